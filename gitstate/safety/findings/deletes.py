"""Findings about a delete or a replace."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from gitstate.changes.deletion_policy import Policy
from gitstate.changes.model import Change, Step, Subject
from gitstate.diagnostics import Finding
from gitstate.safety.findings.about import AboutChange, AboutResource


class Lift(NamedTuple):
    """The line of config that would allow a delete: this policy, as the resource's own or under `removed`."""

    policy: Literal["if_empty", "force"]
    under: Literal["deletion", "removed"]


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
    all_ids: tuple[str, ...] = ()  # it holds nothing once these have gone. They are never shown


@dataclass(frozen=True, eq=False)
class MayHoldData(AboutChange):
    """None of our types can read it."""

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
