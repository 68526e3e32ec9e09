"""An object that is also a property of another, under the same id, is left to the one that the head declares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence

from gitstate.config import Declaration, references
from gitstate.diagnostics import Finding
from gitstate.live.found import Found, ObjectId
from gitstate.plan.decision import Decision
from gitstate.plan.diff.inline_items import items_and_wholes
from gitstate.plan.read.lineage import Identity, Lineage, Version, is_managed
from gitstate.plan.read.observe import written_key
from gitstate.safety.findings.declarations import Clash
from gitstate.safety.proposal import Part, Whole
from gitstate.sdk import is_known


def declared_apart(parts: Iterable[Found]) -> dict[ObjectId, set[str]]:
    """For each object, the properties that these stand for."""
    apart: dict[ObjectId, set[str]] = {}
    for part in parts:
        if part.type.part_of:
            kind, name = part.type.part_of
            apart.setdefault((part.client.scope, kind, part.live.id), set()).add(name)
    return apart


def is_inline(part: Found, declarations: Mapping[ObjectId, Declaration]) -> bool:
    """Whether the declaration of the object that it is part of has the property."""
    if part.type.part_of is None:
        return False
    kind, name = part.type.part_of
    whole = declarations.get((part.client.scope, kind, part.live.id))
    return whole is not None and name in whole.properties


def counterparts(lineage: Lineage) -> dict[Identity, list[Identity]]:
    """Pairs, both ways, each part with the head's objects that may be its whole and have declared its property."""
    parts: dict[tuple[str, str], list[Identity]] = defaultdict(list)
    for identity in lineage.identities:
        if identity.client and identity.type.part_of:
            parts[identity.type.part_of].append(identity)
    pairs: dict[Identity, list[Identity]] = defaultdict(list)
    for item, whole in items_and_wholes(lineage):
        pairs[item].append(whole)
        pairs[whole].append(item)
    for (kind, name), members in parts.items():
        wholes: dict[object, list[Identity]] = defaultdict(list)
        for version in lineage.head.values():
            declarations = (each.declaration for each in version.identity.versions)
            if version.declaration.type.name == kind and any(name in each.properties for each in declarations):
                wholes[_written_place(lineage, version)].append(version.identity)
        for part in members if wholes else ():
            version = part.newest
            parents = (version.peers[address] for address in version.declaration.parents if address in version.peers)
            place = _written_place(
                lineage, next((each for each in parents if each.identity.type.name == kind), version)
            )
            for whole in (whole for each in ((place, None) if place else wholes) for whole in wholes.get(each, ())):
                pairs[part].append(whole)
                pairs[whole].append(part)
    return pairs


def parts_and_wholes(decisions: Collection[Decision]) -> tuple[list[Part], dict[tuple[Hashable, str], list[Whole]]]:
    """A whole goes by its place and by its address: a new parent's id is unknown, so then the reference tells."""
    managed = [decision for decision in decisions if is_managed(decision.version)]
    parts, kinds = list[Part](), set[tuple[str, str]]()
    for each in managed:
        if part_of := each.version.declaration.type.part_of:
            kinds.add(part_of)
            places: Sequence[object] = (
                [_place(each)] if is_known(each.key) else sorted(each.version.declaration.parents)
            )
            parts += [Part(each.version.subject(each.key), (part_of[0], place), part_of[1]) for place in places]
    wholes: dict[tuple[Hashable, str], list[Whole]] = defaultdict(list)
    for each in managed if parts else ():
        declaration = each.version.declaration
        for kind, name in kinds.intersection((declaration.type.name, name) for name in declaration.properties):
            for place in (_place(each), declaration.address):
                wholes[(kind, place), name].append(Whole(declaration.address, declaration.where(name)))
    return parts, wholes


def clashes(decisions: Mapping[str, Decision], removals: Sequence[Decision]) -> Iterator[Finding]:
    """Where only its type can tell that an object and what the run sets on its parent would undo each other."""
    children = [each for each in decisions.values() if not each.blocked and is_managed(each.version)]
    for child in (*children, *(each for each in removals if each.destroyed)):
        version, live = child.version, child.found.live if child.found else None
        for name, value in version.declaration.key.items() if version.declaration.parents else ():
            for ref in references(value):
                # By identity, since the parent of a removed object may have a new address, or a new key.
                peer = version.peers.get(ref.name) if ref.kind == "resource" else None
                parent = peer.identity.newest if peer else None
                after = decisions[parent.address].after if parent and parent.age == 0 else {}
                if after and (clash := version.declaration.type.clash(child.key, live, name, after)):
                    yield Clash(version.subject(child.key), detail=clash[0], remedy=clash[1])


def _written_place(lineage: Lineage, version: Version) -> tuple[str, object] | None:
    """None if only a read can tell."""
    client = version.identity.client
    if client is None or references(key := written_key(lineage, version)):
        return None
    return client.scope, client.predict(key).get("id")


def _place(decision: Decision) -> tuple[str, object]:
    client = decision.version.client
    predicted = client.predict(decision.key) if is_known(decision.key) else {}
    return client.scope, predicted.get("id", decision.version.address)
