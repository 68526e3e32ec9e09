"""Gives providers the settings that only a run knows: a secret, or the endpoint of another provider's object.

Such an object is a parent of everything that the provider manages, so each commit's settings come from the object
that the same commit's key finds, and with no parent there is no child.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from gitstate.config import ProviderConfig, Tree
from gitstate.diagnostics import Diagnostic, error
from gitstate.live.connections import Bound, Connections
from gitstate.live.found import Found
from gitstate.plan.diff.decide import Diff
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.model import Decision
from gitstate.plan.read.lineage import Lineage
from gitstate.plan.read.observe import Observation
from gitstate.plan.read.old_objects import OldObjects
from gitstate.plan.read.provider_settings import bound_to
from gitstate.project.snapshots import Snapshot
from gitstate.sdk import ProviderError
from gitstate.values.inputs import Inputs

_Parent = Callable[[str], Found | None]


def bind(
    head: Tree, past: Sequence[Snapshot], connections: Connections, inputs: Inputs
) -> tuple[Tree, tuple[Snapshot, ...], list[Diagnostic]]:
    """The same trees with every provider bound, and the head's bound ones connected."""
    snapshots = [replace(s, tree=_unbound(s.tree)) if _has_deferred(s.tree) else s for s in (Snapshot(head), *past)]
    warnings: list[Diagnostic] = []
    while True:
        head = snapshots[0].tree
        used = {declaration.provider.name: declaration.provider for declaration in head.resources.values()}
        warnings += connections.open(config for config in used.values() if isinstance(config, Bound))
        waiting = [config for snapshot in snapshots for config in snapshot.tree.providers.values() if _waits(config)]
        if not waiting:
            return head, tuple(snapshots[1:]), warnings
        wanted = {address for config in waiting for address in config.parents}
        parts = [replace(snapshot, tree=_within_reach(snapshot.tree, wanted)) for snapshot in snapshots]
        finders = _parents(parts, connections, inputs)
        snapshots = [
            replace(snapshot, tree=_bound(snapshot.tree, part.tree, finder, inputs))
            for snapshot, part, finder in zip(snapshots, parts, finders, strict=True)
        ]


def bind_other(tree: Tree, connections: Connections, inputs: Inputs) -> Tree:
    """Another project's tree, whose settings must not come to stand for the head's."""
    if not _has_deferred(tree) or not connections.reads_live:
        return tree
    return bind(replace(tree, providers={}, resources={}), [Snapshot(tree)], connections, inputs)[1][0].tree


def lost_servers(decisions: Mapping[str, Decision]) -> Iterator[Diagnostic]:
    """A replace would take along, unseen by any guard, what another provider has put inside the object."""
    for decision in decisions.values():
        config = decision.version.declaration.provider
        if not isinstance(config, Bound) or decision.blocked:
            continue
        for address in config.hosts:
            host = decisions[address]
            replaced = host.change and host.change.action == "replace"
            if replaced or (host.found and host.found.id) != config.seen.get(address):
                message = f"{address} would be replaced, and the provider {config.name} keeps objects in it."
                remedy = f"Give {address} a new key as well: they are then made in the new one, and deleted in the old."
                yield error("in_use", message, remedy, host.version.declaration.location, address)


def _has_deferred(tree: Tree) -> bool:
    return any(config.deferred for config in tree.providers.values())


def _waits(config: ProviderConfig) -> bool:
    return bool(config.deferred) and not isinstance(config, Bound)


def with_providers(tree: Tree, providers: Mapping[str, ProviderConfig]) -> Tree:
    resources = {a: replace(each, provider=providers[each.provider.name]) for a, each in tree.resources.items()}
    return replace(tree, providers=providers, resources=resources)


def _unbound(tree: Tree) -> Tree:
    """A rollback plans with trees that were bound before the run changed their parents."""
    return with_providers(tree, {name: c.written if isinstance(c, Bound) else c for name, c in tree.providers.items()})


def _within_reach(tree: Tree, wanted: Collection[str]) -> Tree:
    """The wanted resources that can be read by now, with all that they depend on."""
    reachable: set[str] = set()
    for address, declaration in tree.resources.items():
        if not _waits(declaration.provider) and declaration.depends_on & tree.resources.keys() <= reachable:
            reachable.add(address)
    needed = reachable.intersection(wanted)
    for address in reversed(list(tree.resources)):
        if address in needed:
            needed |= tree[address].depends_on & reachable
    return replace(tree, resources={a: each for a, each in tree.resources.items() if a in needed}, outputs={})


def _parents(parts: Sequence[Snapshot], connections: Connections, inputs: Inputs) -> list[_Parent]:
    """For each tree, how to get the object at an address. The head's are matched as the plan will match them."""
    head = parts[0].tree
    owners = (head.owner, *head.takes_over)
    lineage = Lineage(head, parts[1:], connections)
    old = OldObjects(Observation(lineage), owners)
    decisions = Diff(
        old, owners, MissingInputs(inputs, dry_run=True), (), lambda _, found: bool(found.live.owner)
    ).decisions

    def earlier(age: int, address: str) -> Found | None:
        identity = lineage.versions[age][address].identity
        if problem := old.observation.failures.get(identity):
            raise problem
        if identity in old.ambiguous:
            raise ProviderError(f"the key of {address} matches several objects")
        if age == 0:  # a stranger's server is not sent our credentials
            return None if decisions[address].blocked else decisions[address].found
        return next(iter(old.of(identity)), None)

    return [partial(earlier, age) for age in range(len(parts))]


def _bound(tree: Tree, part: Tree, parent: _Parent, inputs: Inputs) -> Tree:
    providers = dict(tree.providers)
    for name, config in tree.providers.items():
        if _waits(config) and config.parents & tree.resources.keys() <= part.resources.keys():
            try:
                # `destroy` empties the head, and an old commit may have lost a provider that is not installed.
                objects = {
                    address: parent(address) if address in tree.resources else None for address in config.parents
                }
                providers[name] = bound_to(config, objects, inputs)
            except ProviderError as problem:
                providers[name] = Bound.of(config, {}, problem=problem)
    return with_providers(tree, providers) if _has_deferred(tree) else tree
