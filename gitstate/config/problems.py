"""What is wrong with a config, gathered so that one run reports all of it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from gitstate.diagnostics import Diagnostic, Failure, Location, did_you_mean, error

MAX_PROBLEMS = 200
_ONCE = ("project_unreadable", "project_cycle")  # their cause is elsewhere, and the same for every reference
_NAMES_TO_COMPARE = 20_000  # a near miss costs tens of microseconds for each known name


class Problem(Exception):
    """One mistake. Code that knows no place raises it bare, and the first caller that knows one adds it."""

    def __init__(
        self,
        code: str,
        message: str,
        remedy: str = "",
        location: Location | None = None,
        near: tuple[str, Collection[str]] | None = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.remedy = remedy
        self.location = location
        self.near = near  # a name and the known ones: a near miss replaces the remedy


class Absent(Problem):
    """Data has no such entry, which the `default` filter forgives."""


class Reported(Exception):
    """This can't be worked out because of a problem that is already on the list."""


def unknown(code: str, message: str, name: str, known: Collection[str], location: Location | None = None) -> Problem:
    """A name that is not among the known ones. The remedy is a near miss, or else the names if they are few."""
    listed = f"Use one of: {', '.join(sorted(known))}." if 0 < len(known) <= 30 else ""
    return Problem(code, message, listed, location, (name, known))


class Problems:
    def __init__(self) -> None:
        self.forgiven: Collection[str] = ()  # codes
        self._found: dict[tuple[str, Location | None], Diagnostic] = {}
        self._names_left = _NAMES_TO_COMPARE

    def add(self, problem: Problem, location: Location | None = None, address: str | None = None) -> None:
        """Note a problem once, however many instances of a loop have it. A broken limit ends the load at once."""
        location = problem.location or location
        slot = problem.message, None if problem.code in _ONCE else location
        if problem.code in self.forgiven or slot in self._found:
            return
        remedy = problem.remedy
        if problem.near and len(problem.near[1]) <= self._names_left:
            self._names_left -= len(problem.near[1])
            remedy = did_you_mean(problem.near[0][:200], problem.near[1]) or remedy
        self._found[slot] = error(problem.code, problem.message, remedy, location, address)
        if len(self._found) == MAX_PROBLEMS:
            stop = error("too_many_problems", f"Stopped after {MAX_PROBLEMS} problems.", "Fix these first.", location)
            raise Failure(*self._sorted(), stop)
        if problem.code == "limit":
            self.raise_any()

    @contextmanager
    def noting(self, location: Location | None = None, address: str | None = None) -> Iterator[None]:
        """Note a problem that the block raises, and carry on after the block."""
        try:
            yield
        except Problem as problem:
            self.add(problem, location, address)
        except Reported:
            pass

    def raise_any(self) -> None:
        if self._found:
            raise Failure(*self._sorted()) from None

    def _sorted(self) -> list[Diagnostic]:
        return sorted(self._found.values(), key=lambda d: (d.location.file, d.location.line or 0) if d.location else ())


def cycle(steps: list[tuple[str, Location]]) -> Problem:
    """Each step needs the next, and the last needs the first."""
    shown = [f"{name} ({location})" for name, location in steps]
    if len(shown) > 20:
        shown[10:-10] = [f"{len(shown) - 20:,} more"]
    path = " -> ".join([*shown, steps[0][0]])
    return Problem("cycle", f"These depend on each other in a cycle: {path}.", "Remove one of the links.", steps[0][1])
