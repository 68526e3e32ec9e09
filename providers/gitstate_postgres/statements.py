"""The parts of a statement, for modules that must load without psycopg. Plain text is always a quoted name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

Row = dict[str, Any]


@dataclass(frozen=True, repr=False)
class Value:
    value: str | int | bool | None


class Sql:
    """A template of ours, with a part for each `{}`. A list of parts is joined with commas."""

    def __init__(self, template: str, *parts: Part) -> None:
        self.template, self.parts = template, parts

    @classmethod
    def spaced(cls, parts: Sequence[Part]) -> Sql:
        return cls(" ".join("{}" for _ in parts), *parts)


@dataclass(frozen=True)
class Quoted:
    """An object's name as the server itself has quoted it, such as a function's with its arguments."""

    text: str


Part: TypeAlias = "str | Value | Sql | Quoted | Sequence[Part]"
