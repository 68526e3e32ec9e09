"""Findings about a delete that follows from config which no run has read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from gitstate.changes.model import Change, Subject
from gitstate.diagnostics import Finding, Location

Hiding = Literal["unread", "uncommitted", "closed", "emptied"]


@dataclass(frozen=True, eq=False)
class AboutDeletes(Finding):
    changes: tuple[Change, ...]

    @property
    def address(self) -> str | None:
        return self.changes[0].address if len(self.changes) == 1 else None


@dataclass(frozen=True, eq=False)
class OutOfSight(AboutDeletes):
    code = "out_of_sight"
    hiding: Hiding
    path: str


@dataclass(frozen=True, eq=False)
class CautionSkipped(AboutDeletes):
    """A commit that doesn't count may have asked to spare them."""

    code = "caution_skipped"
    location: Location
    loads: bool


@dataclass(frozen=True, eq=False)
class SquashWouldDelete(Finding):
    code = "squash_would_delete"
    subjects: tuple[Subject, ...]
    policy: Literal["keep", "forget"]
