"""A plan and its changes: what every report shows. None of it can reach a provider or git."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gitstate.changes.deletion_policy import DeletionPolicy
from gitstate.changes.uncompared import Uncompared
from gitstate.diagnostics import Diagnostic, Finding, Location, errors_in
from gitstate.sdk import Field, Values, is_known
from gitstate.values.screen import Screen
from gitstate.values.shown import in_one_spelling

Action = Literal["create", "update", "replace", "delete", "adopt", "release"]
Reason = Literal["config", "drift", "history"]
Purpose = Literal["range", "watch", "drift", "orphans"]

Ground = Literal["unowned", "taken", "interrupted", "moved_here", "taken_over", "imported", "lookup", "moved_away"]
"""Why an object's owner changes. The last two are for a release."""


class Origin(NamedTuple):
    """Where a resource is declared, or last was."""

    location: Location
    commit: str | None
    language: Literal["gitstate", "terraform"]
    advice: str = ""  # how to set its options, if it comes from a provider's file


class Subject(NamedTuple):
    """The resource and the object that a finding is about."""

    address: str
    type: str
    key: Values
    origin: Origin


class Existing(NamedTuple):
    """An object as the plan found it."""

    type: str
    scope: str
    key: Values
    id: str
    owner: str | None


@dataclass(frozen=True)
class Delta:
    """One property's change. It holds nothing that is secret, so no report can leak it."""

    before: Any
    after: Any  # may be or hold UNKNOWN
    unknown: bool = False
    sensitive: bool = False  # both values are None, or else have `Hidden` in place of some parts
    forces_replace: bool = False
    normalized: tuple[Any, Any] | None = None  # the two values as they were compared, if the type respells them

    @classmethod
    def of(
        cls, spec: Field | None, before: Any, after: Any, *, hidden: bool | Screen = False, forces: bool = False
    ) -> Delta:
        """With a screen, only the parts that it picks are hidden."""
        unknown, normalized = not is_known(after), None
        if spec and (spec.normalize or spec.satisfies) and hidden is not True:
            normalized = in_one_spelling(spec, before, after)
        if isinstance(hidden, Screen):
            screened = hidden.pair(*(normalized or (before, after)))
            if any(isinstance(side, dict | list) for side in screened):
                return cls(*screened, unknown, True, forces)
        if hidden:
            return cls(None, None, unknown, True, forces)
        if spec and spec.abridged and normalized:
            before, after = normalized
        return cls(before, after, unknown, False, forces, normalized)

    @property
    def is_hidden_whole(self) -> bool:
        return self.sensitive and self.before is None and self.after is None


@dataclass(frozen=True, eq=False)
class Change:
    action: Action
    reason: Reason
    address: str
    type: str
    scope: str
    key: Values  # after the run; may hold UNKNOWN
    origin: Origin
    existing: Existing | None = None
    diff: Mapping[str, Delta] = field(default_factory=dict)
    note: str = ""  # in its provider's words

    # For a delete or a replace
    deletion: DeletionPolicy | None = None
    on_delete: Values = field(default_factory=dict)  # what its type has decided that the delete will do
    follows: tuple[str, ...] = ()  # the addresses whose new objects force this replace
    has_successor: bool = False  # its address now has another key
    creates_first: bool = False  # Terraform's `create_before_destroy`

    # For an adopt or a release
    new_owner: str | None = None
    ground: Ground | None = None

    restores: str | None = None  # the id of the deleted object that a create brings back
    under_another: bool = False  # it can carry no mark, and its parent isn't ours

    @property
    def destroys(self) -> bool:
        return self.action in ("delete", "replace")

    @property
    def is_forced(self) -> bool:
        return self.destroys and self.deletion is not None and self.deletion.policy == "force"

    @property
    def subject(self) -> Subject:
        return Subject(self.address, self.type, self.existing.key if self.existing else self.key, self.origin)


class Step(NamedTuple):
    """A node of the graph that the executor walks. A replace has both a `remove` and a `make`.

    Every head declaration has a `make`, changed or not, so that order carries through the unchanged ones. `last`
    stands between them and the deletes that run last.
    """

    kind: Literal["make", "remove", "release", "last"]
    address: str = ""
    change: Change | None = None

    @property
    def finishes(self) -> Change | None:
        """The change that is complete once this step is."""
        return None if self.kind == "remove" and self.change and self.change.action == "replace" else self.change


LAST = Step("last")


@dataclass(frozen=True, eq=False)
class Plan:
    project: str
    environment: str
    base: str | None
    head: str | None
    diagnostics: tuple[Diagnostic | Finding, ...] = ()
    waits_for: Mapping[Step, tuple[Step, ...]] = field(default_factory=dict)  # in an order in which they can run
    errands: frozenset[str] = frozenset()  # addresses with work that is no change: a late lookup, a wait or a resend
    compared: bool = False  # so having no changes means that none is needed
    destroy: bool = False
    partial: bool = False  # it leaves something out, so even once it is done the head is not applied in full
    unproven: bool = False  # it leaves an unmarked object that may not be ours, so its commit shows nothing to be
    offline: bool = False  # from git alone, against the objects that the base would have left
    staged: bool = False  # its head is the index
    purpose: Purpose = "range"
    undeclared: tuple[Existing, ...] = ()  # for `orphans`: what has our mark, and no declaration in any commit
    not_looked_for: tuple[str, ...] = ()  # for `orphans`: the types that there is no way to list, and why
    complete: bool = True  # for `orphans` and `drift`: nothing was skipped
    uncompared: tuple[Uncompared, ...] = ()  # for `drift`
    changes: tuple[Change, ...] = field(init=False)  # in an order in which they can finish

    def __post_init__(self) -> None:
        object.__setattr__(self, "changes", tuple(step.finishes for step in self.waits_for if step.finishes))

    @property
    def owner(self) -> str:
        return f"{self.project}/{self.environment}"

    @property
    def refused(self) -> bool:
        return bool(errors_in(self.diagnostics))

    def has_work(self, step: Step) -> bool:
        return step.change is not None or (step.kind == "make" and step.address in self.errands)
