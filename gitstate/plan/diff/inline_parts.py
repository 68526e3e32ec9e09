"""An object that is also a property of another, under the same id, is left to the one that the head declares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from gitstate.config import Declaration, references
from gitstate.diagnostics import Diagnostic, error
from gitstate.live.found import Found, ObjectId
from gitstate.plan.model import Decision
from gitstate.plan.read.lineage import Identity, Lineage, Version
from gitstate.plan.read.observe import written_key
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


def declared_twice(decisions: Collection[Decision]) -> Iterator[Diagnostic]:
    managed = [decision for decision in decisions if not decision.version.declaration.lookup]
    parts = [decision for decision in managed if decision.version.declaration.type.part_of]
    kinds = {decision.version.declaration.type.part_of for decision in parts}
    wholes: dict[tuple[object, object], list[Declaration]] = defaultdict(list)  # by place, and by address
    for decision in managed if parts else ():
        other = decision.version.declaration
        for part_of in kinds.intersection((other.type.name, name) for name in other.properties):
            wholes[part_of, _place(decision)].append(other)
            wholes[part_of, other.address].append(other)
    for part in parts if wholes else ():
        declaration = part.version.declaration
        assert declaration.type.part_of
        name = declaration.type.part_of[1]
        # A new parent's id is unknown, so then the reference tells.
        places: Sequence[object] = [_place(part)] if is_known(part.key) else sorted(declaration.parents)
        for other in (other for place in places for other in wholes[declaration.type.part_of, place]):
            message = f"{declaration.address}: it and the `{name}` of {other.address} would undo each other."
            remedy = f"Keep one: remove {declaration.address}, or `{name}` at {other.where(name)}."
            yield error("clash", message, remedy, declaration.location, declaration.address)


def _written_place(lineage: Lineage, version: Version) -> tuple[str, object] | None:
    """None if only a read can tell."""
    client = version.identity.client
    if client is None or references(key := written_key(lineage, version)):
        return None
    return client.scope, client.api.predict(key).get("id")


def _place(decision: Decision) -> tuple[str, object]:
    client = decision.version.identity.client
    assert client
    predicted = client.api.predict(decision.key) if is_known(decision.key) else {}
    return client.scope, predicted.get("id", decision.version.address)
