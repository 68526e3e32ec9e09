"""An object that is one item of another's list or mapping, as a role's attached policy is, may be declared apart."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gitstate.diagnostics import Finding
from gitstate.live.found import Found, ObjectId
from gitstate.plan.decision import Decision
from gitstate.plan.read.lineage import Identity, Lineage, is_managed
from gitstate.plan.read.old_objects import OldObjects
from gitstate.safety.findings.declarations import Clash
from gitstate.sdk import ResourceType, Values, is_known
from gitstate.values.compare import same

Items = Mapping[str, frozenset[str]]  # by property


def whole_of(item: Found) -> tuple[ObjectId, str] | None:
    """The object that it is an item of, and the property."""
    if item.type.item_of is None:
        return None
    parent, name, _ = item.type.item_of
    return (item.client.scope, str(item.type.parent_fields[parent]), item.attribute(parent)), name


def items_apart(items: Iterable[Found]) -> dict[ObjectId, dict[str, frozenset[str]]]:
    """For each object, the items that these stand for."""
    apart: dict[ObjectId, dict[str, frozenset[str]]] = defaultdict(dict)
    for item in items:
        if (whole := whole_of(item)) and item.type.item_of:
            id, name = whole
            apart[id][name] = apart[id].get(name, frozenset()) | {item.attribute(item.type.item_of[2])}
    return dict(apart)


def managed_items(old: OldObjects) -> Iterator[Found]:
    """The head's, and those that it has just dropped, which are for their own removal to deal with."""
    for identity in old.lineage.identities:
        if identity.type.item_of and any(each.recent and is_managed(each) for each in identity.versions):
            yield from old.observation.reachable(identity)


def is_left_to_whole(item: Found, wholes: Mapping[ObjectId, Decision], old: OldObjects) -> bool:
    """Whether the head's declaration of the object that it is an item of has it, or else takes it out."""
    whole = whole_of(item)
    decision = wholes.get(whole[0]) if whole else None
    if not (whole and decision) or decision.is_remade:
        return False
    name = whole[1]
    if (
        name in decision.after
        and decision.found
        and _has(item.type, item.key, decision.found.live.properties.get(name))
    ):
        return True
    return _has(item.type, item.key, old.values_of(decision.version).get(name))


def is_listed(item: Found, resolved: Mapping[ObjectId, Values]) -> bool:
    """Whether its parent's list turns out to have it. `resolved` has what the run has given each object so far."""
    whole = whole_of(item)
    return whole is not None and _has(item.type, item.key, resolved.get(whole[0], {}).get(whole[1]))


def declared_twice(old: OldObjects, decisions: Mapping[str, Decision]) -> Iterator[Finding]:
    """An entry of a mapping has a value, which the two declarations would take turns to set."""
    managed = [each for each in decisions.values() if is_managed(each.version) and not each.blocked]
    for item in managed:
        declaration = item.version.declaration
        if declaration.type.item_of is None:
            continue
        parent, name, _ = declaration.type.item_of
        for whole in (decisions[address] for address in sorted(declaration.depends_on)):
            is_kind = whole.version.declaration.type.name == declaration.type.parent_fields[parent]
            if is_kind and name in whole.version.declaration.properties and _is_parent(whole, item, parent):
                entries = old.values_of(whole.version).get(name)
                if isinstance(entries, dict) and _has(declaration.type, item.key, entries):
                    detail = f"`{name}` of {whole.version.address} has an entry of the same name"
                    yield Clash(item.version.subject(item.key), detail=detail, remedy="Keep one of the two.")


def _is_parent(whole: Decision, item: Decision, attribute: str) -> bool:
    client, named = whole.version.client, item.key[attribute]
    if not is_known([named, whole.key]):
        return whole.version.address in item.version.declaration.parents
    ids = [client.predict(whole.key).get("id"), whole.found and whole.found.live.id]
    return (
        client.scope == item.version.client.scope and (item.found.attribute(attribute) if item.found else named) in ids
    )


def _has(kind: type[ResourceType], key: Values, items: Any) -> bool:
    assert kind.item_of
    name = kind.item_of[2]
    return isinstance(items, list | dict) and any(same(kind.key[name], key[name], each) for each in items)


def items_and_wholes(lineage: Lineage) -> Iterator[tuple[Identity, Identity]]:
    """Each item with the head's objects that it depends on, and whose declarations have had its property."""
    for item in lineage.identities:
        if item.type.item_of:
            parent, name, _ = item.type.item_of
            version = item.newest
            for whole in (
                version.peers[each].identity for each in version.declaration.depends_on & version.peers.keys()
            ):
                is_kind = whole.newest.age == 0 and whole.type.name == item.type.parent_fields[parent]
                if is_kind and any(name in each.declaration.properties for each in whole.versions):
                    yield item, whole
