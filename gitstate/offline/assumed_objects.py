"""The objects that would exist if the base had been applied and nothing had touched them since."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from gitstate.config import Declaration, Estate, Producer, Tree, declares, load, masked
from gitstate.diagnostics import Failure
from gitstate.history.files import Files
from gitstate.history.stores import CommitStore
from gitstate.live.found import Found, ObjectId
from gitstate.live.resolver import Referent
from gitstate.offline.connections import OfflineConnections
from gitstate.plan.diff.produced import gets_key_in_place
from gitstate.plan.read.lineage import Identity, Lineage, Version, is_managed, live_parents
from gitstate.plan.read.observe import key_under
from gitstate.project.headers import named_environments
from gitstate.project.keys_in_use import may_mean
from gitstate.project.project import Project
from gitstate.project.snapshots import Snapshot
from gitstate.sdk import NO_DEFAULT, Field, Live, Marking, Values, is_known
from gitstate.values.compare import forces_replace, same
from gitstate.values.inputs import SymbolicInputs
from gitstate.values.keys import key_can_change
from gitstate.values.symbols import SomeEntries, symbol


class AssumedObjects:
    """Puts objects into the memory of some offline connections."""

    def __init__(self, connections: OfflineConnections) -> None:
        self._connections = connections
        self._objects: dict[Identity, Found] = {}
        self._looked_up: set[ObjectId] = set()  # those of which only a lookup has told so far
        self._labels: set[str] = set()
        self._produced: dict[str, list[tuple[Producer, Found]]] = {}  # for the base's lookups, by address

    def add_applied(self, base: Tree, earlier: Sequence[Snapshot]) -> None:
        """Those of the base, and the earlier ones that `protect` has kept every run from deleting."""
        lineage = Lineage(base, earlier, self._connections)
        protected = (
            i.newest for i in lineage.identities if i.versions and lineage.deletion(i.newest).policy == "protect"
        )
        # A plain lookup of an object that an output names too would assume it to be nobody's.
        produced = (each for each in lineage.head.values() if each.declaration.producer)
        for version in (*produced, *lineage.head.values(), *protected):
            self._object(lineage, version)

    def add_foreign(self, project: Project, head: Tree, base: str | None) -> None:
        """Those that the head counts on and we never made: a sibling's that moved here, lookups and `adopt_id`."""
        lineage = Lineage(head, (), self._connections)
        if base and (new := [it.declaration for it in lineage.head.values() if not self._is_settled(lineage, it)]):
            for then, now in _changed_siblings(project, base, new):
                sibling = Lineage(now, [Snapshot(then)], self._connections)
                for identity in sibling.identities:
                    if (last := next(filter(is_managed, identity.versions), None)) and last.age > 0:
                        self._as_managed(sibling, last)
        for version in lineage.head.values():
            declaration = version.declaration
            has_parents = all(version.peers[address].identity in self._objects for address in live_parents(declaration))
            if has_parents and not self._existing(lineage, version) and (declaration.lookup or declaration.adopt_id):
                if retagged := self._retagged(lineage, version):
                    self._objects[version.identity] = retagged
                else:
                    self._add(lineage, version, _owner_of_lookup(version))
            found = self._objects.get(version.identity)
            unowned = found and found.live.owner is None and found.type.marking is not Marking.NEVER
            if found and unowned and isinstance(declaration.adopt, str):  # the config knows whose it is
                self._connections.memory[version.client].give(found.live.id, declaration.adopt)

    def _is_settled(self, lineage: Lineage, version: Version) -> bool:
        """Whether it can't be about an object that a sibling had until now."""
        if not self._existing(lineage, version):
            return False
        return bool(version.declaration.lookup) or self._objects[version.identity].id not in self._looked_up

    def _as_managed(self, lineage: Lineage, version: Version) -> None:
        """The object as this declaration left it, though either project may have a lookup of it too."""
        if (found := self._object(lineage, version)).id in self._looked_up:
            for address in sorted(version.declaration.depends_on & version.peers.keys()):
                self._objects[version.peers[address].identity] = self._object(lineage, version.peers[address])
            self._add(lineage, version, version.snapshot.tree.owner, found.live)

    def _retagged(self, lineage: Lineage, version: Version) -> Found | None:
        """The base's object for a lookup, if the project that declares it has only changed its key in place."""
        producer, key = version.declaration.producer, self._key(lineage, version)
        if producer is None or key is None:
            return None
        formers = (found for former, found in self._produced.get(producer.address, ()) if former.is_like(producer))
        return next((found for found in formers if gets_key_in_place(found, key, producer)), None)

    def _object(self, lineage: Lineage, version: Version) -> Found:
        identity = version.identity
        if key_can_change(identity.type) and identity.line[0].newest.age == 0:  # one object, whatever its tags were
            identity = next((each for each in identity.line if self._existing(lineage, each.newest)), identity.line[0])
        if identity not in self._objects:
            if not (version.declaration.producer and version.identity is identity and version.age == 0):
                version = identity.newest
            for address in sorted(version.declaration.depends_on & version.peers.keys()):
                self._objects[version.peers[address].identity] = self._object(lineage, version.peers[address])
            if not self._existing(lineage, version):
                self._add(
                    lineage,
                    version,
                    _owner_of_lookup(version) if version.declaration.lookup else version.snapshot.tree.owner,
                )
            if producer := version.declaration.producer:
                self._produced.setdefault(producer.address, []).append((producer, self._objects[identity]))
        return self._objects[identity]

    def _existing(self, lineage: Lineage, version: Version) -> bool:
        key = self._key(lineage, version)
        if key is not None and (
            matches := self._connections.memory[version.client].matching(key, version.declaration.adopt_id)
        ):
            self._objects[version.identity] = Found(version.client, key, matches[0])
        return version.identity in self._objects

    def _key(self, lineage: Lineage, version: Version) -> Values | None:
        parents = {a: self._objects.get(version.peers[a].identity) for a in live_parents(version.declaration)}
        found = {address: parent for address, parent in parents.items() if parent}
        return key_under(lineage, version, found) if len(found) == len(parents) else None

    def _add(self, lineage: Lineage, version: Version, owner: str | None, known: Live | None = None) -> None:
        """What is `known` of it keeps its id and its outputs, which other objects hold by now."""
        client, key, label = version.client, self._key(lineage, version), version.address
        assert key is not None
        while label in self._labels:
            label += "'"
        self._labels.add(label)
        kind, declaration = client.type, version.declaration
        outputs = {name: symbol(f"{label}.{name}") for name in ("id", *kind.outputs)} | dict(client.predict(key))
        outputs = {**known.outputs, "id": known.id} if known else outputs
        made_id = outputs.pop("id")
        bare = Live(declaration.adopt_id or made_id, None if kind.marking is Marking.NEVER else owner, {}, outputs)

        def referent(address: str) -> Referent:
            return Referent(self._objects.get(version.peers[address].identity), label=address)

        resolver = lineage.resolver(version, referent, SymbolicInputs({}, parameters_too=True))
        itself = Referent(Found(client, key, bare))
        properties = {
            name: _undeclared(f"{label}.{name}", spec, bool(declaration.lookup))
            for name, spec in kind.properties.items()
            if name not in key or spec.entries
        }
        declared = resolver.with_itself(version.address, itself).past_properties(declaration, key)
        properties |= {name: value for name, value in declared.items() if is_known(value)}
        properties |= declaration.producer.fixed if declaration.producer else {}
        for name, spec in kind.properties.items() if declaration.lookup else ():
            if spec.entries and isinstance(properties[name], dict):
                properties[name] = SomeEntries(properties[name])
        live = replace(bare, properties=properties | dict(_never_replaced(version)))
        self._connections.memory[client].add(key, live)
        self._objects[version.identity] = found = Found(client, key, live)
        (self._looked_up.add if declaration.lookup else self._looked_up.discard)(found.id)


def _owner_of_lookup(version: Version) -> str | None:
    return version.declaration.producer.tree.owner if version.declaration.producer else None


def _undeclared(name: str, spec: Field, is_lookup: bool) -> Any:
    if spec.entries:
        return {}
    return symbol(name) if is_lookup or spec.default is NO_DEFAULT else spec.default


def _never_replaced(version: Version) -> Iterator[tuple[str, Any]]:
    """The values that it still has, because the commits that changed them would have replaced it under `protect`."""
    declarations = [other.declaration for age, other in enumerate(version.identity.versions) if other.age == age]
    guarded = len(list(takewhile(lambda declaration: declaration.deletion == "protect", declarations)))
    ignored = {path[0] for declaration in declarations[:guarded] for path in declaration.ignore}
    for name, spec in version.declaration.type.properties.items() if guarded else ():
        first, *later = (masked(each.properties.get(name)) for each in reversed(declarations[: guarded + 1]))
        if later and name not in ignored and None not in (first, later[-1]) and is_known([first, *later]):
            for value in later:
                first = first if same(spec, first, value) or forces_replace(spec, first, value) else value
            if not same(spec, first, later[-1]):
                yield name, first


def _changed_siblings(project: Project, base: str, new: Collection[Declaration]) -> Iterator[tuple[Tree, Tree]]:
    """The trees at the base and at the head, where they differ, of the other projects that may have had new objects."""
    store, ours = CommitStore(project.repository, base), {name.partition("/")[0] for name in project.tree.takes_over}
    before, folders = Estate.of(store).headers, Estate.of(project.store).folders
    keys = [(each.type, each.key) for each in new] if before.keys() - {project.repository.folder} else []
    for folder in sorted(may_mean(store, project.environment, keys, past=True, lookups=False).folders):
        if (header := before[folder]) is None or header.project in (project.header.project, *ours):
            continue
        for name in [project.environment] if declares(header, project.environment) else named_environments(header):
            with suppress(Failure):
                then = load(files := Files(store), folder, name, past=True)
                if not then.resources:
                    continue
                if header.project not in folders:
                    yield then, replace(then, resources={}, outputs={})
                    continue
                now = load(current := Files(project.store), folders[header.project][0], name, past=True)
                if current.digest != files.digest:
                    yield then, now
