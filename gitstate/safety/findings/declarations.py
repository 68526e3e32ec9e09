"""Findings about what the head declares."""

from __future__ import annotations

from dataclasses import dataclass

from gitstate.diagnostics import Finding, Location
from gitstate.safety.findings.about import AboutResource


@dataclass(frozen=True, eq=False)
class OverlappingKey(AboutResource):
    code = "overlapping_keys"
    other: str


@dataclass(frozen=True, eq=False)
class DeclaredTwice(AboutResource):
    """It is also a property of another resource."""

    code = "clash"
    other: str
    name: str
    where: Location


@dataclass(frozen=True, eq=False)
class Clash(AboutResource):
    """`detail` is its type's account of how it and its parent's properties would undo each other."""

    code = "clash"


@dataclass(frozen=True, eq=False)
class RemovedMatchesNothing(Finding):
    code = "removed_matches_nothing"
    pattern: str
    location: Location
    members: str | None  # the pattern for a loop's or a module's members, if that would match
    nearest: str | None
