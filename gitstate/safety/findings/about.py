"""What a finding can be about."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from gitstate.changes.model import Change, Subject
from gitstate.diagnostics import Finding


@dataclass(frozen=True, eq=False)
class AboutResource(Finding):
    subject: Subject

    @property
    def address(self) -> str:
        return self.subject.address

    def scrubbed(self, scrub: Callable[[str], str]) -> Self:
        def cleaned(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {name: cleaned(item) for name, item in value.items()}
            return scrub(value) if isinstance(value, str) else value

        return replace(super().scrubbed(scrub), subject=self.subject._replace(key=cleaned(self.subject.key)))


@dataclass(frozen=True, eq=False)
class AboutChange(Finding):
    change: Change

    @property
    def address(self) -> str:
        return self.change.address
