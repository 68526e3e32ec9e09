"""Findings about whose an object is."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from gitstate.safety.findings.about import AboutResource


@dataclass(frozen=True, eq=False)
class Conflict(AboutResource):
    """`detail` is the object's owner, if it has one."""

    code = "conflict"
    scope: str
    can_be_marked: bool = True


@dataclass(frozen=True, eq=False)
class AmbiguousKey(AboutResource):
    """`names` are the objects' ids."""

    code = "ambiguous_key"
    is_removed: bool = False


@dataclass(frozen=True, eq=False)
class AdoptWouldReplace(AboutResource):
    """`detail` is the property's present value, unless that is hidden."""

    code = "adopt_would_replace"
    name: str


@dataclass(frozen=True, eq=False)
class NotOurs(AboutResource):
    """It is as declared, but has no mark, and nothing else says whose it is."""

    code = "not_ours"


@dataclass(frozen=True, eq=False)
class LeftAlone(AboutResource):
    """It is no longer declared, and is not deleted. `detail` is its owner, or its type's account of why it lingers."""

    code = "left_alone"
    why: Literal[
        "unmarked", "anothers", "edited", "strange_parent", "unproven", "shared", "lingers", "forgotten_parent"
    ]


@dataclass(frozen=True, eq=False)
class Shared(AboutResource):
    """It has no mark, and the environment in `detail` has it on record too."""

    code = "conflict"


@dataclass(frozen=True, eq=False)
class MayBeAdopted(AboutResource):
    """A destroy would keep it because of `adopt`, against a stated `deletion`, though we may have created it."""

    code = "may_be_adopted"


@dataclass(frozen=True, eq=False)
class ParentNotFound(AboutResource):
    """It is to be deleted, and can be found only through the lookup in `detail`. `names` are objects that may be it."""

    code = "lookup_not_found"


@dataclass(frozen=True, eq=False)
class ChangedSincePlan(AboutResource):
    """`detail` is its new owner, why it lingers, or its contents."""

    code = "changed_hands"
    what: Literal["owner", "properties", "lingers", "contents", "key"]
