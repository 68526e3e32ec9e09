"""What gitstate tells a user when something is wrong: where, what, and what to do next."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple, Self

Severity = Literal["error", "warning"]


class Location(NamedTuple):
    file: str  # from the repository's root
    line: int | None = None
    commit: str | None = None  # None for the working tree or the index

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: Severity
    code: str  # stable, for scripts
    message: str
    remedy: str = ""
    location: Location | None = None
    address: str | None = None

    def scrubbed(self, scrub: Callable[[str], str]) -> Self:
        return replace(self, message=scrub(self.message), remedy=scrub(self.remedy))


@dataclass(frozen=True, eq=False, kw_only=True)
class Finding:
    """What a safety rule found, as data. `gitstate.safety.findings` has the kinds, and `gitstate.report` words them."""

    code: ClassVar[str]
    severity: Severity = "error"

    # Text from a provider or its API goes only in these three, which are searched for secrets.
    detail: str = ""
    remedy: str = ""
    names: tuple[str, ...] = ()

    @property
    def address(self) -> str | None:
        return None

    def scrubbed(self, scrub: Callable[[str], str]) -> Self:
        return replace(self, detail=scrub(self.detail), remedy=scrub(self.remedy), names=tuple(map(scrub, self.names)))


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


class Refused(Exception):
    """Like `Failure`, but its problems may be findings that have yet to be worded."""

    def __init__(self, *problems: Diagnostic | Finding) -> None:
        self.problems = problems


def errors_in(problems: Iterable[Diagnostic | Finding]) -> list[Diagnostic | Finding]:
    return [problem for problem in problems if problem.severity == "error"]


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A remedy that names the nearest known name, or "" when none is near."""
    near = difflib.get_close_matches(name, list(known), n=1)
    return f"Did you mean `{near[0]}`?" if near else ""


def some(names: list[str], limit: int = 5) -> str:
    """A list for a message, cut short."""
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")
