"""What an author says about one type: the object to make, and the values to give it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstate.sdk import Values


@dataclass(frozen=True)
class CaseStep:
    set: Values
    see: Values
    replace: bool = False
    resets: Sequence[str] = ()  # properties that change without being given a value


@dataclass(frozen=True)
class Variant:
    key: Values
    see: Values
    properties: Values = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    key: Values
    base: Values = field(default_factory=dict)
    given: Values = field(default_factory=dict)
    steps: Sequence[CaseStep] = ()
    dropped: Values = field(default_factory=dict)
    keep: Sequence[str] = ()
    variants: Sequence[Variant] = ()
    labels: str | None = None
    deletion: str | None = None
    exclusive: Sequence[str] = ()
    apart: Sequence[str] = ()
    discovered: bool = True


def case_from(data: Values) -> Case:
    try:
        lists: dict[str, Any] = {
            "steps": [CaseStep(**step) for step in data.get("steps", ())],
            "variants": [Variant(**variant) for variant in data.get("variants", ())],
        }
        return Case(**{**data, **lists})
    except TypeError as error:
        raise ValueError(f"The case doesn't fit the format in docs/providers.md: {error}") from None
