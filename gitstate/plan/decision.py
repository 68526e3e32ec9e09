"""A declaration, its object, and what the run does about it. The plan holds only the last, as a `Change`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from gitstate.changes.model import Change
from gitstate.diagnostics import Diagnostic, Finding
from gitstate.live.found import Found
from gitstate.live.resolver import Referent
from gitstate.plan.read.lineage import Version
from gitstate.sdk import UNKNOWN, Live, Values
from gitstate.values.compare import Dropped


@dataclass(frozen=True, eq=False)
class Decision:
    version: Version  # the head's, or for a delete or a release the old one that governs it
    key: Values  # after the run; may hold UNKNOWN
    found: Found | None = None
    change: Change | None = None
    after: Values = field(default_factory=dict)  # the properties that the run sets
    dropped: Dropped = field(default_factory=dict)
    apart: Mapping[str, frozenset[str]] = field(default_factory=dict)  # by property, items that others declare
    unedited: frozenset[str] = frozenset()  # properties whose ignored parts nobody else has changed
    kept: frozenset[str] = frozenset()  # properties that stay as they are, though their source has moved
    wanted: frozenset[str] = frozenset()  # what to read of it
    hidden: frozenset[str] = frozenset()
    late: bool = False  # a lookup that waits for what this run creates
    write_only: frozenset[str] = frozenset()  # those properties of its existing object, if the run may send them
    sends: frozenset[str] = frozenset()  # those of them that it sends though their version is the same
    rotated: frozenset[str] = frozenset()  # properties whose generated values are yet to be made anew
    awaited: bool = False  # its object isn't ready, and no run is known to have seen it work
    blocked: bool = False  # excluded or refused, or behind one that is: the run leaves it alone
    restores: Live | None = None  # the deleted object that its create brings back
    problems: tuple[Diagnostic | Finding, ...] = ()

    @property
    def is_remade(self) -> bool:
        return self.change is not None and self.change.action in ("create", "replace")

    @property
    def has_errand(self) -> bool:
        """Whether its step has work, even with no change."""
        return self.late or self.awaited or bool(self.sends)

    @property
    def overwritten(self) -> frozenset[str]:
        """The properties that are generated anew, or in which a write-only value that is sent may turn up."""
        sends = self.sends or not self.write_only.isdisjoint(self.after)
        return self.rotated.union(self.hidden.difference(self.version.declaration.properties) if sends else ())

    @property
    def destroyed(self) -> Found | None:
        return self.found if self.change and self.change.destroys else None

    @property
    def referent(self) -> Referent:
        """Its object as it will be after the run."""
        found = None if self.is_remade else self.found
        after = dict.fromkeys(self.overwritten, UNKNOWN) | dict(self.after)
        return Referent(found, after, self.restores, self.key, self.version.identity.client, is_awaited=True)
