"""Findings about the other projects of the repository."""

from __future__ import annotations

from dataclasses import dataclass

from gitstate.changes.model import Plan
from gitstate.diagnostics import Finding, Location
from gitstate.safety.findings.about import AboutChange, AboutResource


@dataclass(frozen=True, eq=False)
class SiblingUnreadable(Finding):
    """`detail` is its error."""

    code = "sibling_unreadable"
    config: str
    location: Location | None


@dataclass(frozen=True, eq=False)
class SiblingMayHaveTaken(AboutResource):
    """`detail` is the error that kept us from knowing, if there was one."""

    code = "sibling_unreadable"
    config: str


@dataclass(frozen=True, eq=False)
class UsedByProjects(AboutChange):
    """`names` are their owners."""

    code = "used_by_project"
    at_head: bool  # or else their next runs let go of it


@dataclass(frozen=True, eq=False)
class AwaitsProjects(AboutChange):
    """A delete is put off until the owners in `names` have run."""

    code = "delete_waits"


def waiting_deletes(plan: Plan) -> list[AwaitsProjects]:
    return [each for each in plan.diagnostics if isinstance(each, AwaitsProjects)]


@dataclass(frozen=True, eq=False)
class HandedOver(Finding):
    code = "handed_over"
    config: str
