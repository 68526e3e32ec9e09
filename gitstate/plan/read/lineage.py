"""Ties the declarations of many commits together: by identity first, then by address."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gitstate.changes.deletion_policy import DeletionPolicy, deletion_of, without_inherited
from gitstate.changes.model import Origin, Subject
from gitstate.config import Declaration, Tree, references
from gitstate.config.lookup_types import is_list
from gitstate.diagnostics import Failure
from gitstate.live.client import Client
from gitstate.live.connections import Connections
from gitstate.live.resolver import Referent, Resolver
from gitstate.plan.read.others import OtherProjects
from gitstate.project.record import Record
from gitstate.project.snapshots import Snapshot
from gitstate.sdk import ProviderError, ResourceType, Values
from gitstate.values.inputs import Inputs
from gitstate.values.keys import canonical_key


# Identities and versions point at each other across all of history, so a generated repr would never end.
@dataclass(eq=False, repr=False)
class Identity:
    """A scope, a type and a key, in which a parent stands as its own identity."""

    number: int
    client: Client | None  # None when its scope is unknown
    problem: ProviderError | None
    line: list[Identity] = field(init=False)  # every identity that its address has had without a break
    versions: list[Version] = field(default_factory=list)  # newest first
    first_seen: Version = field(init=False)  # stands in where a branch only inherited it, and it has no versions

    @property
    def newest(self) -> Version:
        return self.versions[0] if self.versions else self.first_seen

    @property
    def recent(self) -> bool:
        return any(version.recent for version in self.versions)

    @property
    def type(self) -> type[ResourceType]:
        return self.newest.declaration.type


@dataclass(eq=False, repr=False, slots=True)
class Version:
    """A declaration in its place in history. Nothing changes one, but a frozen class is slower to make."""

    declaration: Declaration
    snapshot: Snapshot
    age: int  # 0 at the head
    identity: Identity
    peers: Mapping[str, Version]  # the same commit's, by address

    @property
    def address(self) -> str:
        return self.declaration.address

    @property
    def recent(self) -> bool:
        """Whether more than the look-back names it."""
        return self.age == 0 or self.snapshot.is_base or self.snapshot.is_bookmark or self.snapshot.is_attempted

    @property
    def client(self) -> Client:
        """Only a version whose scope is known has one, as each of the head's is."""
        assert self.identity.client
        return self.identity.client

    @property
    def origin(self) -> Origin:
        return Origin(self.declaration.location, self.snapshot.tree.commit, "gitstate", self.declaration.advice)

    def subject(self, key: Values) -> Subject:
        return Subject(self.address, self.declaration.type.name, key, self.origin)


class Lineage:
    def __init__(
        self,
        head: Tree,
        past: Sequence[Snapshot],
        connections: Connections,
        record: Record | None = None,
        others: OtherProjects | None = None,
    ) -> None:
        self.connections, self.record, self.others = connections, record or Record(), others
        self.snapshots = [Snapshot(head), *past]
        self.owners = head.owners
        self.has_bookmark = any(snapshot.is_bookmark for snapshot in past)
        self._identities: dict[str, Identity] = {}
        self._removed = [(age, s.tree.removed) for age, s in enumerate(self.snapshots) if s.tree.removed]
        self._clients: dict[tuple[int, type[ResourceType]], Client] = {}
        self.versions: dict[int, Mapping[str, Version]] = {}  # by age, then address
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
            identity.versions.sort(key=lambda version: version.age)

    @property
    def identities(self) -> list[Identity]:
        """Each after the parents in its key."""
        return list(self._identities.values())

    def narrowed(self, chosen: Collection[Identity]) -> Lineage:
        """Only these identities, which must include all that they need."""
        part = copy.copy(self)
        part._identities = {name: identity for name, identity in self._identities.items() if identity in chosen}
        part.head = {address: version for address, version in self.head.items() if version.identity in chosen}
        return part

    def deletion(self, version: Version, is_created: bool = False) -> DeletionPolicy:
        later = [removed for age, removed in self._removed if age < version.age]
        later, declaration = [*without_inherited(later, version.snapshot.predating)], version.declaration
        declared = declaration.deletion_for(is_created)
        return deletion_of(version.address, declared, later, is_lookup=bool(declaration.lookup))

    def owners_of(self, version: Version) -> tuple[str, ...]:
        """Whose mark singles out its object among several."""
        producer = version.declaration.producer
        return producer.tree.owners if producer else self.owners

    def is_untried(self, identity: Identity) -> bool:
        """Whether no run can have applied any of its declarations."""
        commits = {version.snapshot.tree.commit for version in identity.versions if is_managed(version)}
        if self.record.exists:
            return commits.isdisjoint(self.record.commits)
        return all(version.age == 0 for version in identity.versions)

    def resolver(self, version: Version, referent: Callable[[str], Referent], inputs: Inputs | None = None) -> Resolver:
        return self.connections.resolver(version.snapshot.tree, referent, inputs)

    def _add(self, age: int, newer: Mapping[str, Version]) -> dict[str, Version]:
        snapshot, versions = self.snapshots[age], dict[str, Version]()
        alike = newer if newer and _same_providers(snapshot.tree, next(iter(newer.values())).snapshot.tree) else {}
        for address, declaration in snapshot.tree.resources.items():
            if (twin := alike.get(address)) and _same_key(twin, declaration, versions):
                version = Version(declaration, snapshot, age, twin.identity, versions)
            else:
                version = self._identified(age, declaration, versions, newer.get(address) or _heir(declaration, newer))
            versions[address] = version
            if snapshot.only is None or address in snapshot.only:
                version.identity.versions.append(version)
        self.versions[age] = versions
        return versions

    def _identified(
        self, age: int, declaration: Declaration, peers: Mapping[str, Version], newer: Version | None
    ) -> Version:
        snapshot, problem = self.snapshots[age], None
        client: Client | None
        try:
            client = self._client(declaration)
            place: Any = [client.scope, self._key(snapshot.tree, declaration, peers)]
        except (ProviderError, Failure) as failed:
            if age == 0:
                raise
            client, problem = None, failed if isinstance(failed, ProviderError) else ProviderError(str(failed))
            place = [declaration.provider.settings, repr(declaration.key)]
        name = json.dumps([declaration.type.name, is_list(declaration.type), place], sort_keys=True)
        identity = self._identities.get(name) or Identity(len(self._identities), client, problem)
        version = Version(declaration, snapshot, age, identity, peers)
        if name not in self._identities:
            self._identities[name], identity.first_seen = identity, version
            identity.line = _line_to_join(newer, declaration, client)
            identity.line.append(identity)
        return version

    def _client(self, declaration: Declaration) -> Client:
        slot = id(declaration.provider), declaration.type
        if slot not in self._clients:
            self._clients[slot] = self.connections.client(declaration.provider, declaration.type)
        return self._clients[slot]

    def _key(self, tree: Tree, declaration: Declaration, versions: Mapping[str, Version]) -> Values:
        if not references(declaration.key):
            return canonical_key(declaration.type, declaration.key)
        resolver = self.connections.resolver(tree, lambda name: Referent(label=f"\0{versions[name].identity.number}"))
        key: Values = resolver.value(declaration.key)
        return key if live_parents(declaration) else canonical_key(declaration.type, key)


def _same_providers(tree: Tree, other: Tree) -> bool:
    return tree.providers == other.providers and not any(config.deferred for config in tree.providers.values())


def _same_key(twin: Version, declaration: Declaration, peers: Mapping[str, Version]) -> bool:
    """Commits share the very key of a declaration that the loader has carried over."""
    if twin.declaration.key is not declaration.key or twin.declaration.type is not declaration.type:
        return False
    for address in declaration.parents:
        ours, theirs = peers.get(address), twin.peers.get(address)
        if ours is None or theirs is None or ours.identity is not theirs.identity:
            return False
    return True


def _heir(declaration: Declaration, newer: Mapping[str, Version]) -> Version | None:
    """The lookup of the same resource of another project, which has another address once that project is renamed."""
    if (old := declaration.producer) is None:
        return None
    alike = (each for each in newer.values() if (new := each.declaration.producer) and old.is_like(new))
    rest = declaration.address.split(".", 2)[-1]  # the parts of a Terraform output have one producer
    return next((each for each in alike if each.address.split(".", 2)[-1] == rest), None)


def _line_to_join(newer: Version | None, declaration: Declaration, client: Client | None) -> list[Identity]:
    if newer and client and newer.identity.client and newer.identity.client.scope == client.scope:
        return newer.identity.line if newer.declaration.type is declaration.type else []
    return []


def is_managed(version: Version) -> bool:
    """At the head, anything but a lookup is ours, or becomes so before its dependents change."""
    return not version.declaration.lookup


def live_parents(declaration: Declaration) -> list[str]:
    """The addresses whose real objects its key needs."""
    return sorted({ref.name for ref in references(declaration.key) if ref.kind == "resource"})
