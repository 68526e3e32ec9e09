"""The Plan: what every report shows and what the executor runs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gitstate.changes.deletion_policy import DeletionPolicy
from gitstate.diagnostics import Diagnostic
from gitstate.live.found import Found
from gitstate.plan.read.lineage import Lineage, Version
from gitstate.sdk import Live, ResourceType, Values
from gitstate.values.compare import Dropped

Action = Literal["create", "update", "replace", "delete", "adopt", "release"]
Reason = Literal["config", "drift", "history"]
Purpose = Literal["range", "watch", "drift", "orphans"]


@dataclass(frozen=True)
class Delta:
    """One property's change. A sensitive one holds neither value, so no report can leak it."""

    before: Any
    after: Any  # may be or hold UNKNOWN
    unknown: bool = False
    sensitive: bool = False
    forces_replace: bool = False


@dataclass(frozen=True, eq=False)
class Change:
    action: Action
    reason: Reason
    version: Version  # the head's declaration, or for a delete or release the newest old one
    scope: str
    key: Values
    found: Found | None = None  # the object as it is now
    diff: Mapping[str, Delta] = field(default_factory=dict)
    dropped: Dropped = field(default_factory=dict)
    deletion: DeletionPolicy | None = None  # what governs its delete
    new_owner: str | None = None  # for an adopt, or a release to another project
    note: str = ""

    @property
    def address(self) -> str:
        return self.version.address

    @property
    def type(self) -> type[ResourceType]:
        return self.version.declaration.type

    @property
    def destroys(self) -> bool:
        return self.action in ("delete", "replace")


@dataclass(frozen=True, eq=False)
class Decision:
    """A head declaration, and the object that it resolves to now."""

    version: Version
    key: Values  # after the run; may hold UNKNOWN
    found: Found | None = None
    change: Change | None = None
    after: Values = field(default_factory=dict)  # the properties that the run sets
    wanted: frozenset[str] = frozenset()  # what to read of it
    hidden: frozenset[str] = frozenset()
    late: bool = False  # a lookup that waits for what this run creates
    blocked: bool = False  # excluded or refused, or behind one that is: the run leaves it alone
    restores: Live | None = None  # the deleted object that its create brings back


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
    diagnostics: tuple[Diagnostic, ...] = ()
    changes: tuple[Change, ...] = ()  # in an order in which they can finish
    waits_for: Mapping[Step, tuple[Step, ...]] = field(default_factory=dict)  # in an order in which they can run
    decisions: Mapping[str, Decision] = field(default_factory=dict)
    lineage: Lineage | None = None
    owners: tuple[str, ...] = ()  # ours, then those of `takes_over`
    destroy: bool = False
    base_loads: bool = True
    partial: bool = False  # it leaves something out, so even once it is done the head is not applied in full
    offline: bool = False  # from git alone, against the objects that the base would have left
    staged: bool = False  # its head is the index
    purpose: Purpose = "range"
    undeclared: tuple[Found, ...] = ()  # for `orphans`: what has our mark, and no declaration in any commit
    complete: bool = True  # for `orphans`: nothing was unreadable

    @property
    def owner(self) -> str:
        return f"{self.project}/{self.environment}"

    def has_work(self, step: Step) -> bool:
        return step.change is not None or (step.kind == "make" and self.decisions[step.address].late)

    @property
    def refused(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)
