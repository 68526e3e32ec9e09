"""Everything that the safety rules can find. `gitstate/report/findings.py` has the words for each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from gitstate.changes.deletion_policy import Policy
from gitstate.changes.model import Change, Step, Subject
from gitstate.diagnostics import Diagnostic, Finding, Location


class Lift(NamedTuple):
    """The line of config that would allow a delete: this policy, as the resource's own or under `removed`."""

    policy: Literal["if_empty", "force"]
    under: Literal["deletion", "removed"]


@dataclass(frozen=True, eq=False)
class AboutResource(Finding):
    subject: Subject

    @property
    def address(self) -> str:
        return self.subject.address


@dataclass(frozen=True, eq=False)
class AboutChange(Finding):
    change: Change

    @property
    def address(self) -> str:
        return self.change.address


# A delete or a replace


@dataclass(frozen=True, eq=False)
class Undeletable(AboutChange):
    """`detail` says why the API would refuse."""

    code = "undeletable"


@dataclass(frozen=True, eq=False)
class Unchecked(AboutChange):
    """`detail` is the error of a guard's read."""

    code = "unreadable"
    question: Literal["contents", "holders"]


@dataclass(frozen=True, eq=False)
class Protected(AboutChange):
    code = "protected"
    policy: Policy
    lift: Lift


@dataclass(frozen=True, eq=False)
class ProtectedWhereApplied(AboutChange):
    """By the applied commit, which the head's history lacks."""

    code = "protected"
    policy: Policy
    commit: str


@dataclass(frozen=True, eq=False)
class HoldsData(AboutChange):
    """`detail` is the data in its type's words, if all of it would be lost. `names` are the ids of objects in it."""

    code = "holds_data"
    lift: Lift


@dataclass(frozen=True, eq=False)
class InUse(AboutChange):
    """By an object that config or history declares: its address, if the head has one for it."""

    code = "in_use"
    user: str | Subject
    field: str = ""


@dataclass(frozen=True, eq=False)
class UsedByOutsiders(AboutChange):
    """`names` are the objects that the API says use it. With a `lift`, a forced delete would take it off them."""

    code = "in_use"
    lift: Lift | None


@dataclass(frozen=True, eq=False)
class HostsProvider(AboutResource):
    """It would be replaced, and another provider keeps objects in it."""

    code = "in_use"
    provider: str


@dataclass(frozen=True, eq=False)
class KeysSwapped(AboutChange):
    code = "keys_swapped"
    other: str


@dataclass(frozen=True, eq=False)
class MassDelete(Finding):
    code = "mass_delete"
    owner: str
    destroyed: int
    total: int
    addresses: tuple[str, ...]  # those that `removed` doesn't name
    policy: Literal["if_empty", "force"]


@dataclass(frozen=True, eq=False)
class Cycle(Finding):
    code = "cycle"
    steps: tuple[Step, ...]

    @property
    def first(self) -> Change:
        return next(step.change for step in self.steps if step.change)

    @property
    def address(self) -> str:
        return self.first.address


# What the head declares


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


# Ownership


@dataclass(frozen=True, eq=False)
class Conflict(AboutResource):
    code = "conflict"
    scope: str
    owner: str | None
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
    """It differs from config and can carry no mark, and nothing else says that it is ours."""

    code = "not_ours"


@dataclass(frozen=True, eq=False)
class LeftAlone(AboutResource):
    """It is no longer declared, and is not deleted. `detail` is its owner, or its type's account of why it lingers."""

    code = "left_alone"
    why: Literal["unmarked", "anothers", "edited", "strange_parent", "lingers", "forgotten_parent"]


@dataclass(frozen=True, eq=False)
class ChangedSincePlan(AboutResource):
    """`detail` is its new owner, why it lingers, or its contents."""

    code = "changed_hands"
    what: Literal["owner", "properties", "lingers", "contents", "key"]


# Other projects of the repository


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
class HandedOver(Finding):
    code = "handed_over"
    config: str


# What a run did with another finding


@dataclass(frozen=True, eq=False)
class ChangeFailed(AboutChange):
    """The last look before its write found this."""

    code = "change_failed"
    cause: ChangedSincePlan


@dataclass(frozen=True, eq=False)
class NotRestored(Finding):
    """This kept a rollback from undoing something."""

    code = "not_restored"
    cause: Diagnostic | Finding

    @property
    def address(self) -> str | None:
        return self.cause.address
