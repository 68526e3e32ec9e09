"""What a finding can be about."""

from __future__ import annotations

from dataclasses import dataclass

from gitstate.changes.model import Change, Subject
from gitstate.diagnostics import Finding


@dataclass(frozen=True, eq=False)
class AboutResource(Finding):
    subject: Subject

    @property
    def address(self) -> str:
        return self.subject.address


@dataclass(frozen=True, eq=False)
class AboutChange(Finding):
    change: Change

    @property
    def address(self) -> str:
        return self.change.address
