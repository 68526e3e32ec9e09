"""Ties the declarations of many commits together: by identity first, then by address."""

from __future__ import annotations

import copy
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstate.changes.deletion_policy import Fate, fate_of
from gitstate.config import Declaration, Ref, Tree, references, resolve
from gitstate.diagnostics import Failure
from gitstate.live.connections import Connections, Reach
from gitstate.project.snapshots import Snapshot
from gitstate.sdk import ProviderError, ResourceType, Values
from gitstate.values.keys import canonical_key


# Identities and entries point at each other across all of history, so a generated repr would never end.
@dataclass(eq=False, repr=False)
class Identity:
    """A scope, a type and a key, in which a parent stands as its own identity."""

    number: int
    reach: Reach | None  # None when its scope is unknown
    problem: ProviderError | None
    line: list[Identity] = field(init=False)  # every identity that its address has had without a break
    entries: list[Entry] = field(default_factory=list)  # newest first
    first_seen: Entry = field(init=False)  # stands in where a branch only inherited it, and it has no entries

    @property
    def newest(self) -> Entry:
        return self.entries[0] if self.entries else self.first_seen

    @property
    def recent(self) -> bool:
        return any(entry.recent for entry in self.entries)

    @property
    def type(self) -> type[ResourceType]:
        return self.newest.declaration.type


@dataclass(eq=False, repr=False, slots=True)
class Entry:
    """A declaration in its place in history. Nothing changes one, but a frozen class is slower to make."""

    declaration: Declaration
    snapshot: Snapshot
    age: int  # 0 at the head
    identity: Identity
    peers: Mapping[str, Entry]  # the same commit's, by address

    @property
    def address(self) -> str:
        return self.declaration.address

    @property
    def recent(self) -> bool:
        """Whether more than the look-back names it."""
        return self.age == 0 or self.snapshot.is_base or self.snapshot.is_bookmark


class Lineage:
    def __init__(self, head: Tree, past: Sequence[Snapshot], connections: Connections) -> None:
        self.connections = connections
        self.snapshots = [Snapshot(head), *past]
        self._identities: dict[str, Identity] = {}
        self._removed = [(age, s.tree.removed) for age, s in enumerate(self.snapshots) if s.tree.removed]
        self._reaches: dict[tuple[int, type[ResourceType]], Reach] = {}
        self.entries: dict[int, Mapping[str, Entry]] = {}  # by age, then address
        self.head = newer = self._add(0, {})
        branches = []
        for age, snapshot in enumerate(past, 1):
            if snapshot.only is None:
                newer = self._add(age, newer)
            else:
                branches.append((age, newer))
        # Last, because a branch's stale keys must not decide which line the mainline's belong to.
        for age, merged in branches:
            self._add(age, merged)
        for identity in self._identities.values() if branches else ():
            identity.entries.sort(key=lambda entry: entry.age)

    @property
    def identities(self) -> list[Identity]:
        """Each after the parents in its key."""
        return list(self._identities.values())

    def narrowed(self, chosen: Collection[Identity]) -> Lineage:
        """Only these identities, which must include all that they need."""
        part = copy.copy(self)
        part._identities = {name: identity for name, identity in self._identities.items() if identity in chosen}
        part.head = {address: entry for address, entry in self.head.items() if entry.identity in chosen}
        return part

    def fate(self, entry: Entry) -> Fate:
        later = [removed for age, removed in self._removed if age < entry.age]
        if older := entry.snapshot.predating:
            later = [{pattern: to for pattern, to in removed.items() if older.get(pattern) != to} for removed in later]
        return fate_of(entry.declaration, later)

    def provider_value(self, entry: Entry, ref: Ref) -> Any:
        return self._provider_value(entry.snapshot.tree, ref)

    def _provider_value(self, tree: Tree, ref: Ref) -> Any:
        return self.connections.connection(tree.providers[ref.name]).attributes[ref.attribute]

    def _add(self, age: int, newer: Mapping[str, Entry]) -> dict[str, Entry]:
        snapshot, entries = self.snapshots[age], dict[str, Entry]()
        alike = newer if newer and _same_providers(snapshot.tree, next(iter(newer.values())).snapshot.tree) else {}
        for address, declaration in snapshot.tree.resources.items():
            if (twin := alike.get(address)) and _same_key(twin, declaration, entries):
                entry = Entry(declaration, snapshot, age, twin.identity, entries)
            else:
                entry = self._identified(age, declaration, entries, newer.get(address))
            entries[address] = entry
            if snapshot.only is None or address in snapshot.only:
                entry.identity.entries.append(entry)
        self.entries[age] = entries
        return entries

    def _identified(self, age: int, declaration: Declaration, peers: Mapping[str, Entry], newer: Entry | None) -> Entry:
        snapshot, problem = self.snapshots[age], None
        reach: Reach | None
        try:
            reach = self._reach(declaration)
            place: Any = [reach.scope, self._key(snapshot.tree, declaration, peers)]
        except (ProviderError, Failure) as failed:
            if age == 0:
                raise
            reach, problem = None, failed if isinstance(failed, ProviderError) else ProviderError(str(failed))
            place = [declaration.provider.settings, repr(declaration.key)]
        name = json.dumps([declaration.type.name, place], sort_keys=True)
        identity = self._identities.get(name) or Identity(len(self._identities), reach, problem)
        entry = Entry(declaration, snapshot, age, identity, peers)
        if name not in self._identities:
            self._identities[name], identity.first_seen = identity, entry
            identity.line = _line_to_join(newer, declaration, reach)
            identity.line.append(identity)
        return entry

    def _reach(self, declaration: Declaration) -> Reach:
        slot = id(declaration.provider), declaration.type
        if slot not in self._reaches:
            self._reaches[slot] = self.connections.reach(declaration.provider, declaration.type)
        return self._reaches[slot]

    def _key(self, tree: Tree, declaration: Declaration, entries: Mapping[str, Entry]) -> Values:
        def lookup(ref: Ref) -> Any:
            if ref.kind == "provider":
                return self._provider_value(tree, ref)
            return f"\0{entries[ref.name].identity.number}.{ref.attribute}\0"

        if not references(declaration.key):
            return canonical_key(declaration.type, declaration.key)
        key: Values = resolve(declaration.key, lookup)
        return key if live_parents(declaration) else canonical_key(declaration.type, key)


def _same_providers(tree: Tree, other: Tree) -> bool:
    return tree.providers == other.providers and not any(config.deferred for config in tree.providers.values())


def _same_key(twin: Entry, declaration: Declaration, peers: Mapping[str, Entry]) -> bool:
    """Commits share the very key of a declaration that the loader has carried over."""
    if twin.declaration.key is not declaration.key or twin.declaration.type is not declaration.type:
        return False
    for address in declaration.parents:
        ours, theirs = peers.get(address), twin.peers.get(address)
        if ours is None or theirs is None or ours.identity is not theirs.identity:
            return False
    return True


def _line_to_join(newer: Entry | None, declaration: Declaration, reach: Reach | None) -> list[Identity]:
    if newer and reach and newer.identity.reach and newer.identity.reach.scope == reach.scope:
        return newer.identity.line if newer.declaration.type is declaration.type else []
    return []


def live_parents(declaration: Declaration) -> list[str]:
    """The addresses whose real objects its key needs."""
    return sorted({ref.name for ref in references(declaration.key) if ref.kind == "resource"})
