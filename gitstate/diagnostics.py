"""What gitstate tells a user when something is wrong: where, what, and what to do next."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Location(NamedTuple):
    file: str  # from the repository's root
    line: int | None = None
    commit: str | None = None  # None for the working tree or the index

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Literal["error", "warning"]
    code: str  # stable, for scripts
    message: str
    remedy: str = ""
    location: Location | None = None
    address: str | None = None


def error(
    code: str, message: str, remedy: str = "", location: Location | None = None, address: str | None = None
) -> Diagnostic:
    return Diagnostic("error", code, message, remedy, location, address)


def warning(
    code: str, message: str, remedy: str = "", location: Location | None = None, address: str | None = None
) -> Diagnostic:
    return Diagnostic("warning", code, message, remedy, location, address)


class Failure(Exception):
    """Ends a command with exit status 1, carrying every problem that was found."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__("; ".join(diagnostic.message for diagnostic in diagnostics))
        self.diagnostics = diagnostics


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A remedy that names the nearest known name, or "" when none is near."""
    near = difflib.get_close_matches(name, list(known), n=1)
    return f"Did you mean `{near[0]}`?" if near else ""


def some(names: list[str], limit: int = 5) -> str:
    """A list for a message, cut short."""
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")
