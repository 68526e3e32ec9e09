"""Finds the objects of some declarations, for whatever needs them outside a plan."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from gitstate.config import Declaration, Tree
from gitstate.graphs import reachable
from gitstate.live.connections import Connections
from gitstate.live.found import Found
from gitstate.plan.decision import Decision
from gitstate.plan.diff.answers import MovedHere
from gitstate.plan.diff.head import diff_head
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.read.lineage import Lineage
from gitstate.plan.read.observe import Observation
from gitstate.plan.read.old_objects import OldObjects
from gitstate.plan.read.others import OtherProjects
from gitstate.plan.read.recall import recall
from gitstate.project.snapshots import Snapshot
from gitstate.sdk import ProviderError
from gitstate.values.inputs import Inputs


def only(tree: Tree, addresses: Collection[str], *, keys_only: bool = False) -> Tree:
    """The tree with these resources and what they need. With `keys_only`, no property is read, and so no secret."""

    def needs(declaration: Declaration) -> frozenset[str]:
        return declaration.parents | declaration.provider.parents if keys_only else declaration.depends_on

    kept = reachable(addresses, lambda address: needs(tree[address]) & tree.resources.keys())
    resources = {
        address: replace(each, properties={}, depends_on=needs(each)) if keys_only else each
        for address, each in tree.resources.items()
        if address in kept
    }
    return replace(tree, resources=resources, outputs={})


class FoundObjects:
    """What the keys of a tree, and of its `past`, find. Each provider that they use must be bound."""

    def __init__(
        self,
        tree: Tree,
        connections: Connections,
        past: Sequence[Snapshot] = (),
        *,
        is_whole: bool = False,
        may_fail: Collection[str] = (),
        others: OtherProjects | None = None,
    ) -> None:
        """Types are told of the declarations only if the tree `is_whole`, and our own.

        An address that `may_fail` doesn't take along the keys that were read with it.
        """
        self._lineage = Lineage(tree, past, connections, others=others)
        if is_whole:
            recall(self._lineage)
        self._observation = Observation(self._lineage, may_fail)

    @cached_property
    def old(self) -> OldObjects:
        return OldObjects(self._observation)

    def matches(self, address: str, age: int = 0) -> list[Found]:
        """Every object that has the key, whoever owns it. Raises the `ProviderError` of a read that failed."""
        identity = self._lineage.versions[age][address].identity
        if problem := self._observation.failures.get(identity):
            raise problem
        return self._observation.direct(identity)

    def meant(self, address: str, age: int = 0) -> Found | None:
        """The one that a commit meant, even if its key has since been changed in place. Raises if that is unclear."""
        identity = self._lineage.versions[age][address].identity
        if len(self.matches(address, age)) > 1 and identity in self.old.ambiguous:
            raise ProviderError(f"the key of {address} matches several objects")
        return next(iter(self.old.of(identity)), None)

    def decisions(self, inputs: Inputs, moved_here: MovedHere) -> dict[str, Decision]:
        """Which one each declaration of the tree means, and what is secret in it, just as a plan would have it."""
        return diff_head(self.old, MissingInputs(inputs, dry_run=True), moved_here)
