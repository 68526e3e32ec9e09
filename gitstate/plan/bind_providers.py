"""Gives providers the settings that only a run knows: a secret, or the endpoint of another provider's object.

Such an object is a parent of everything that the provider manages, so each commit's settings come from the object
that the same commit's key finds, and with no parent there is no child.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from gitstate.config import ProviderConfig, Tree
from gitstate.diagnostics import Diagnostic, Finding
from gitstate.graphs import reachable
from gitstate.live.connections import Bound, Connections
from gitstate.live.found import Found
from gitstate.plan.decision import Decision
from gitstate.plan.find import FoundObjects, only
from gitstate.plan.read.provider_settings import bound_to, with_working_login
from gitstate.project.snapshots import Snapshot
from gitstate.safety.findings.deletes import HostsProvider
from gitstate.sdk import ProviderError
from gitstate.values.inputs import Inputs

_Parent = Callable[[str], Found | None]


def connect(
    written: Tree, head: Tree, past: Sequence[Snapshot], connections: Connections, inputs: Inputs
) -> tuple[Tree, Sequence[Snapshot], list[Diagnostic]]:
    """Open the providers that the `written` config uses, and bind the trees to plan with. Also gives their warnings."""
    if connections.offline:
        return head, past, []
    used = [each.provider for each in written.resources.values()] or written.providers.values()
    opened = connections.open(config for config in used if not config.deferred)
    head, past, warnings = bind(head, past, connections, inputs)
    return head, past, [*opened, *warnings]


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
            replace(snapshot, tree=_bound(snapshot.tree, part.tree, finder, inputs, connections))
            for snapshot, part, finder in zip(snapshots, parts, finders, strict=True)
        ]


def bind_other(tree: Tree, connections: Connections, inputs: Inputs) -> Tree:
    """Another project's tree, whose settings must not come to stand for the head's."""
    if not _has_deferred(tree) or connections.offline:
        return tree
    return bind(replace(tree, providers={}, resources={}), [Snapshot(tree)], connections, inputs)[1][0].tree


def lost_servers(decisions: Mapping[str, Decision]) -> Iterator[Finding]:
    """A replace would take along, unseen by any guard, what another provider has put inside the object."""
    for decision in decisions.values():
        config = decision.version.declaration.provider
        if not isinstance(config, Bound) or decision.blocked:
            continue
        for address in config.hosts:
            host = decisions[address]
            replaced = host.change and host.change.action == "replace"
            if replaced or (host.found and host.found.id) != config.seen.get(address):
                yield HostsProvider(host.version.subject(host.key), config.name)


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
    dependents = tree.dependents()
    waiting = (address for address, declaration in tree.resources.items() if _waits(declaration.provider))
    unreadable = reachable(waiting, lambda address: dependents.get(address, ()))
    return only(tree, [address for address in tree.resources if address in wanted and address not in unreadable])


def _parents(parts: Sequence[Snapshot], connections: Connections, inputs: Inputs) -> list[_Parent]:
    """For each tree, how to get the object at an address. The head's are matched as the plan will match them."""
    objects = FoundObjects(parts[0].tree, connections, parts[1:])
    decisions = objects.decisions(inputs, moved_here=lambda version, found: True)  # the plan will ask

    def earlier(age: int, address: str) -> Found | None:
        found = objects.meant(address, age)
        if age == 0:  # a stranger's server is not sent our credentials
            return None if decisions[address].blocked else decisions[address].found
        return found

    return [partial(earlier, age) for age in range(len(parts))]


def _bound(tree: Tree, part: Tree, parent: _Parent, inputs: Inputs, connections: Connections) -> Tree:
    providers = dict(tree.providers)
    for name, config in tree.providers.items():
        if _waits(config) and config.parents & tree.resources.keys() <= part.resources.keys():
            try:
                # `destroy` empties the head, and an old commit may have lost a provider that is not installed.
                objects = {
                    address: parent(address) if address in tree.resources else None for address in config.parents
                }
                providers[name] = with_working_login(bound_to(config, objects, inputs), objects, inputs, connections)
            except ProviderError as problem:
                providers[name] = Bound.of(config, {}, problem=problem)
    return with_providers(tree, providers) if _has_deferred(tree) else tree
