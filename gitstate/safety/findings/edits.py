"""Findings about edits that an existing object can't take."""

from __future__ import annotations

from dataclasses import dataclass

from gitstate.safety.findings.about import AboutResource


@dataclass(frozen=True, eq=False)
class FixedAtCreation(AboutResource):
    """A value that only the create call takes has been changed, added or dropped."""

    code = "fixed_at_creation"
    name: str
    can_rotate: bool = False


@dataclass(frozen=True, eq=False)
class DroppedButStays(AboutResource):
    """Config has dropped a property that no update can take off the object."""

    code = "dropped_but_stays"
    name: str


@dataclass(frozen=True, eq=False)
class CannotLower(AboutResource):
    """Config has lowered a least value, which the object already exceeds."""

    code = "cannot_lower"
    name: str


@dataclass(frozen=True, eq=False)
class CannotUnrotate(AboutResource):
    """Config has lowered or dropped the version of a generated value."""

    code = "cannot_lower"
    name: str
    reached: int


@dataclass(frozen=True, eq=False)
class CannotSend(AboutResource):
    """A write-only value must follow its source, and the object takes none in its present state."""

    code = "cannot_send"
    name: str
