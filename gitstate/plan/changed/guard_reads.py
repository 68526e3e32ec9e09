"""What the guards must know of the declarations that `--changed` leaves out of a plan."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from gitstate.config import Ref
from gitstate.graphs import reachable
from gitstate.live.found import Found, ObjectId
from gitstate.live.holds import Holds
from gitstate.live.key_index import KeyIndex
from gitstate.plan.decision import Decision
from gitstate.plan.read.lineage import Identity, Lineage, is_managed
from gitstate.plan.read.observe import Observation, Reads, written_key
from gitstate.safety.ownership import counts_as_ours
from gitstate.sdk import Live, ResourceType, is_known
from gitstate.values.keys import key_can_change


class GuardReads:
    def __init__(self, whole: Lineage, reads: Reads, excluded: Collection[str]) -> None:
        self.seen: set[Identity] = set()
        self._whole, self._reads, self._excluded = whole, reads, excluded

    def concerned(
        self, decisions: Mapping[str, Decision], removals: Sequence[Decision], chosen: Set[Identity]
    ) -> list[Identity]:
        """Those that have to join the plan for it to be judged as a full one would be."""
        others = [identity for identity in self._whole.identities if identity not in chosen]
        doomed = [each.destroyed for each in (*decisions.values(), *removals) if each.destroyed]
        return list(_namesakes(self._whole, decisions, removals, others)) or list(self._in_the_way(doomed, others))

    def owned(self, chosen: Set[Identity]) -> Iterator[set[ObjectId]]:
        """Our other objects, read in growing batches for as long as more are asked for."""
        rest = [version.identity for version in self._whole.head.values() if is_managed(version)]
        rest, size = [identity for identity in rest if identity not in chosen], 2
        while rest:
            batch, rest, size = rest[:size], rest[size:], size * 4
            observation = self._observe(batch)
            objects = (found for identity in batch for found in observation.direct(identity))
            yield {found.id for found in objects if counts_as_ours(found, self._whole.owners)}

    def _in_the_way(self, doomed: Sequence[Found], others: Iterable[Identity]) -> Iterator[Identity]:
        """Those that would block a delete or hold it back. No declaration says what an object points at by now."""
        kinds = {found.type.name for found in doomed}
        suspects = []
        for identity in others if doomed else ():
            if identity.newest.address in self._excluded:
                yield identity
            elif identity.newest.age > 0 or (is_managed(identity.newest) and _may_hold(identity.type, kinds)):
                suspects.append(identity)
        if suspects:
            observation, holds = self._observe(suspects), Holds(doomed)
            for identity in suspects:
                in_doubt = identity in observation.failures or len(observation.direct(identity)) > 1
                if in_doubt or any(holds.of(found) for found in observation.reachable(identity)):
                    yield identity

    def _observe(self, identities: Iterable[Identity]) -> Observation:
        needed = reachable(identities, needs)
        self.seen |= needed
        return Observation(self._whole.narrowed(needed), self._excluded, self._reads)


def needs(identity: Identity) -> Iterator[Identity]:
    """Its earlier keys, and whatever any of its declarations depended on."""
    yield from identity.line
    for version in identity.versions or [identity.first_seen]:
        yield from (version.peers[a].identity for a in version.declaration.depends_on if a in version.peers)


def _identifying(kind: type[ResourceType]) -> list[str]:
    """The attributes that no two objects of one type and scope share."""
    return ["id", *(name for name, output in kind.outputs.items() if output.identifies)]


def _may_hold(kind: type[ResourceType], held: Collection[str]) -> bool:
    holding = [spec.holds for specs in (kind.key, kind.properties, kind.outputs) for spec in specs.values()]
    return any(what is True or what in held for what in holding)


def _is_settled(decision: Decision) -> bool:
    """Whether a complete run has seen that no other declaration means its object, which keeps its key."""
    identity = decision.version.identity
    stays = not key_can_change(identity.type) and (decision.change is None or decision.change.action == "update")
    applied = [version for version in identity.versions if version.snapshot.is_bookmark]
    return stays and any(is_managed(version) for version in applied)


def _namesakes(
    lineage: Lineage, decisions: Mapping[str, Decision], removals: Sequence[Decision], others: Iterable[Identity]
) -> Iterator[Identity]:
    """Those whose keys could mean an object of the plan, as it is or as it will be."""
    objects = [each.found for each in removals if each.found]
    names: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    settled: set[ObjectId] = set()
    for address, decision in decisions.items():
        if found := decision.found:
            objects.append(found)
            for name in _identifying(found.type):
                names[found.client.scope, found.type.name, name].add(str(found.attribute(name)))
        if found and _is_settled(decision):
            settled.add(found.id)
        elif decision.change and (client := decision.version.identity.client):
            key, after = ({k: v for k, v in values.items() if is_known(v)} for values in (decision.key, decision.after))
            objects.append(Found(client, key, Live(f"\0{address}", None, after)))
    by_id, kinds = {found.id: found for found in objects}, {found.type for found in objects}
    key_index = KeyIndex(objects)

    def is_under_another(identity: Identity, found: Found) -> bool:
        """Whether the object's key names one of the plan's in the place of this identity's parent, or none at all.

        A parent that could mean one of the plan's objects joins the plan itself, and this is then asked again.
        """
        version = identity.newest
        for name, ref in version.declaration.key.items():
            if not (isinstance(ref, Ref) and ref.kind == "resource"):
                continue
            parent, value = version.peers[ref.name].identity, found.attribute(name)
            if parent.client and parent.newest.age == 0 and ref.attribute in _identifying(parent.type):
                decision = decisions.get(parent.newest.address)
                if decision and decision.found and value == decision.found.attribute(ref.attribute):
                    continue
                if value is None or str(value) in names[parent.client.scope, parent.type.name, ref.attribute]:
                    return True
        return False

    for identity in (identity for identity in others if identity.type in kinds):
        version = identity.newest
        # A full plan goes by the bare text of an old key that it can't read, to choose the more cautious `deletion`.
        if identity.client is None or (removals and version.age > 0):
            if key_index.to(version.declaration, identity.client.scope if identity.client else None):
                yield identity
        else:
            alike = key_index.to(replace(version.declaration, key=written_key(lineage, version)), identity.client.scope)
            alike -= settled if version.age == 0 else set()
            if not all(is_under_another(identity, by_id[found_id]) for found_id in alike):
                yield identity
