"""Looks up every old and new key, in bulk, parents before their children."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product

from gitstate.config import references
from gitstate.config.lookup_types import is_list
from gitstate.live.client import Client
from gitstate.live.found import Found, ObjectId, progress_of
from gitstate.live.resolver import Referent
from gitstate.plan.read.lineage import Identity, Lineage, Version, live_parents
from gitstate.plan.read.terraform_outputs import announce_outputs
from gitstate.sdk import Live, ProviderError, Query, State, Values
from gitstate.values.keys import canonical_key, key_can_change

_Slot = tuple[str, str, str]  # scope, type, canonical key


Reads = dict[tuple[Client, _Slot], tuple[set[str], list[Found]]]  # the properties asked for, and the answer


@dataclass
class _Ask:
    client: Client
    key: Values
    id: str | None
    wanted: set[str]
    required: bool
    timeout: float | None
    lookup: bool


class Observation:
    """What exists for each identity of a lineage. `excluded` addresses are read, but may fail alone.

    Observations that share `reads` don't ask for the same thing twice.
    """

    def __init__(self, lineage: Lineage, excluded: Collection[str] = (), reads: Reads | None = None) -> None:
        self.lineage = lineage
        self.failures: dict[Identity, ProviderError] = {}
        self.forgotten = {identity for identity in lineage.identities if self._is_forgotten(identity)}
        self._excluded = excluded
        self._reads: Reads = {} if reads is None else reads
        self._answers: dict[_Slot, list[Found] | ProviderError] = {}
        self._objects: dict[ObjectId, Live] = {}
        self._direct: dict[Identity, list[Found]] = {}
        self._reachable: dict[Identity, list[Found]] = {}
        self._known_keys: dict[Hashable, tuple[Values, _Slot]] = {}  # each round of reads goes over them all
        self._wanted = _wanted(lineage)
        announce_outputs(lineage)
        while asks := self._resolve_all():
            self._read(asks)

    def direct(self, identity: Identity) -> list[Found]:
        """The objects with its key, under the parents that its own commit's keys find."""
        return self._direct.get(identity, [])

    def reachable(self, identity: Identity) -> list[Found]:
        """Those, and the ones under a parent whose key has been changed in place."""
        return self._reachable.get(identity, [])

    def matches(self, client: Client, key: Values, object_id: str | None = None) -> list[Found] | None:
        """None if the key was not read."""
        answer = self._answers.get(slot_of(client, key, object_id))
        return self._current(answer) if isinstance(answer, list) else None

    def wanted(self, identity: Identity) -> frozenset[str]:
        return frozenset(self._wanted[identity.line[0]])

    def _is_forgotten(self, identity: Identity) -> bool:
        if key_can_change(identity.type) and identity.line[0].newest.age == 0:
            return False
        return identity.newest.age > 0 and self.lineage.deletion(identity.newest).policy == "forget"

    def _resolve_all(self) -> dict[_Slot, _Ask]:
        """Match each identity with the answers so far, and return the keys that are still to be read."""
        asks: dict[_Slot, _Ask] = {}
        for _ in range(2):  # a key changed in place can name a parent that comes later in the list
            for identity in self.lineage.identities:
                if identity.problem:
                    self.failures[identity] = identity.problem
                elif identity not in self.forgotten:
                    self._resolve(identity, asks)
            if asks:
                break
        return asks

    def _resolve(self, identity: Identity, asks: dict[_Slot, _Ask]) -> None:
        version = identity.newest
        direct = self._under(version, self.direct, asks)
        if version.age == 0 and version.declaration.adopt_id and not direct:
            direct = self._under(version, self.direct, asks, version.declaration.adopt_id)
        self._direct[identity] = direct
        others = self._under(version, self._through_line, asks) if version.declaration.parents else []
        self._reachable[identity] = _distinct([*direct, *others])

    def _through_line(self, identity: Identity) -> list[Found]:
        line = identity.line if key_can_change(identity.type) else [identity]
        return _distinct(found for member in line for found in self.reachable(member))

    def _under(
        self,
        version: Version,
        objects_of: Callable[[Identity], list[Found]],
        asks: dict[_Slot, _Ask],
        object_id: str | None = None,
    ) -> list[Found]:
        identity, found = version.identity, []
        assert identity.client
        for key, slot in self._keys(version, objects_of, object_id):
            answer = self._answers.get(slot)
            if isinstance(answer, list):
                found += self._current(answer)
            elif answer is not None:
                self.failures[identity] = answer
            else:
                timeout = version.declaration.timeout
                lookup = bool(version.declaration.lookup) and not version.declaration.producer
                ask = asks.setdefault(slot, _Ask(identity.client, key, object_id, set(), False, timeout, lookup))
                ask.wanted |= self._wanted[identity.line[0]]
                ask.required |= version.address not in self._excluded and identity.recent
        return found

    def _keys(
        self, version: Version, objects_of: Callable[[Identity], list[Found]], object_id: str | None
    ) -> Iterator[tuple[Values, _Slot]]:
        assert version.identity.client
        parents = live_parents(version.declaration)
        for objects in product(*(objects_of(version.peers[address].identity) for address in parents)):
            if (place := (version, object_id, *(found.id for found in objects))) not in self._known_keys:
                key = key_under(self.lineage, version, dict(zip(parents, objects, strict=True)))
                self._known_keys[place] = key, slot_of(version.identity.client, key, object_id)
            yield self._known_keys[place]

    def _current(self, answer: list[Found]) -> list[Found]:
        return [f if f.live is self._objects[f.id] else replace(f, live=self._objects[f.id]) for f in answer]

    def _read(self, asks: dict[_Slot, _Ask]) -> None:
        batches: dict[Client, dict[_Slot, _Ask]] = defaultdict(dict)
        earlier: dict[_Slot, list[Found] | ProviderError] = {}
        for slot, ask in asks.items():
            if (read := self._reads.get((ask.client, slot))) and ask.wanted <= read[0]:
                earlier[slot] = read[1]
            else:
                batches[ask.client][slot] = ask
        fresh = self.lineage.connections.runtime.map(self._read_batch, batches.values())
        for slot, answer in (item for answers in fresh for item in answers.items()):
            if isinstance(answer, list):
                self._reads[asks[slot].client, slot] = asks[slot].wanted, answer
        for answers in (earlier, *fresh):
            self._answers |= answers
            for found in (found for answer in answers.values() if isinstance(answer, list) for found in answer):
                # Two keys can find one object, each reading other properties.
                known, live = self._objects.get(found.id, found.live), found.live
                if known is not live:
                    properties, outputs = {**known.properties, **live.properties}, {**known.outputs, **live.outputs}
                    live = replace(live, properties=properties, outputs=outputs)
                self._objects[found.id] = live

    def _read_batch(self, batch: dict[_Slot, _Ask]) -> dict[_Slot, list[Found] | ProviderError]:
        try:
            return dict(zip(batch, self._find(list(batch.values())), strict=True))
        except ProviderError as problem:
            required = {slot: ask for slot, ask in batch.items() if ask.required}
            parts = [{slot: ask} for slot, ask in batch.items() if not ask.required] + ([required] if required else [])
            if len(parts) == 1:
                return dict.fromkeys(batch, problem)
        # One long-gone key, such as a name that is now a stranger's, must not make the others unreadable.
        answers = self.lineage.connections.runtime.map(self._read_batch, parts)
        return {slot: answer for part in answers for slot, answer in part.items()}

    def _find(self, asks: list[_Ask]) -> list[list[Found]]:
        """An object that is being deleted is neither present nor absent, so wait for it to go."""
        client, results = asks[0].client, dict[int, list[Found]]()
        runtime = self.lineage.connections.runtime
        start = runtime.now()
        for _ in runtime.attempts(max(ask.timeout or client.type.timeout for ask in asks)):
            pending = [(index, ask) for index, ask in enumerate(asks) if index not in results]
            answers = client.find([Query(ask.key, frozenset(ask.wanted), ask.id, ask.lookup) for _, ask in pending])
            for (index, ask), lives in zip(pending, answers, strict=True):
                going, timeout = (
                    [live for live in lives if live.state is State.GOING],
                    ask.timeout or client.type.timeout,
                )
                if not going:
                    results[index] = [Found(ask.client, ask.key, live) for live in lives]
                elif runtime.now() - start >= timeout:
                    message = f"{going[0].id} is still being deleted after {timeout:g} s{progress_of(going[0])}"
                    raise ProviderError(message, "Run again once it is gone.")
            if len(results) == len(asks):
                break
        return [results[index] for index in range(len(asks))]


def key_under(lineage: Lineage, version: Version, parents: Mapping[str, Found]) -> Values:
    key: Values = lineage.resolver(version, lambda address: Referent(parents[address])).value(version.declaration.key)
    return key


def written_key(lineage: Lineage, version: Version) -> Values:
    """The key as far as it is known with no read. The attributes that need a parent stay deferred."""
    resolver = lineage.resolver(version, lambda _: Referent())
    return {
        name: resolver.value(value) if {ref.kind for ref in references(value)} == {"provider"} else value
        for name, value in version.declaration.key.items()
    }


def slot_of(client: Client, key: Values, object_id: str | None = None) -> _Slot:
    asked = [canonical_key(client.type, key), object_id, is_list(client.type)]
    return client.scope, client.type.name, json.dumps(asked, sort_keys=True)


def _distinct(objects: Iterable[Found]) -> list[Found]:
    return list({found.id: found for found in objects}.values())


def _wanted(lineage: Lineage) -> dict[Identity, set[str]]:
    """For the newest identity of each line, the properties that any commit declared or the head refers to."""
    wanted: dict[Identity, set[str]] = defaultdict(set)
    for identity in lineage.identities:
        names, properties, settings = wanted[identity.line[0]], None, None
        names.update(identity.type.key)
        if producer := identity.newest.declaration.producer:
            names.update(producer.fixed)
        for version in identity.versions:
            if version.declaration.properties is not properties:
                names.update(properties := version.declaration.properties)
            if (provider := version.declaration.provider).settings != settings:
                settings = provider.settings
                names.update(provider.provider.implied(settings, identity.type))
    head = lineage.snapshots[0].tree
    for ref in references([head.outputs, *(declaration.properties for declaration in head.resources.values())]):
        if ref.kind == "resource" and ref.name in lineage.head:
            wanted[lineage.head[ref.name].identity.line[0]].add(ref.attribute)
    for age, snapshot in enumerate(lineage.snapshots):
        for ref in references([config.deferred for config in snapshot.tree.providers.values()]):
            if ref.kind == "resource" and ref.name in lineage.versions[age]:
                wanted[lineage.versions[age][ref.name].identity.line[0]].add(ref.attribute)
    for identity, names in wanted.items():
        names -= {name for name in names if name not in identity.type.properties}
    return wanted
