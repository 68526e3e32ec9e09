"""Tells the types that ask for it what the head and history declare, before anything is read."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import Any

from gitstate.config import Ref, masked
from gitstate.diagnostics import Failure
from gitstate.live.resolver import declared_key, declared_properties
from gitstate.plan.read.lineage import Entry, Lineage
from gitstate.sdk import UNKNOWN, Desired, Field, ProviderError, ResourceType, Values, is_known
from gitstate.values.inputs import Inputs


def recall(lineage: Lineage) -> None:
    groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for identity in lineage.identities:
        if identity.reach and identity.type.recall is not ResourceType.recall:
            groups[identity.reach.scope, identity.type.name] += identity.entries
    for entries in groups.values():
        head, past = list[Desired](), list[Desired]()
        for entry in sorted(entries, key=lambda entry: entry.age):
            if not entry.declaration.lookup and (desired := _desired(lineage, entry)):
                (past if entry.age else head).append(desired)
        for reach in {entry.identity.reach for entry in entries}:
            assert reach
            reach.api.recall(head, past)


def _desired(lineage: Lineage, entry: Entry) -> Desired | None:
    try:
        key = _key(lineage, entry)
        properties = declared_properties(entry.declaration, key, partial(_value, lineage, entry), Inputs({}, {}))
    except (Failure, ProviderError):  # the diff reports the head's
        return None
    return Desired(key, masked(properties), entry.snapshot.tree.owner, distant=not entry.recent)


def _key(lineage: Lineage, entry: Entry) -> Values:
    return declared_key(entry.declaration, partial(_value, lineage, entry), Inputs({}, {}))


def _value(lineage: Lineage, entry: Entry, ref: Ref, _: Field) -> Any:
    if ref.kind == "provider":
        return lineage.provider_value(entry, ref)
    other = entry.peers.get(ref.name) if ref.kind == "resource" else None
    if other and other.identity.reach and is_known(key := _key(lineage, other)):
        return other.identity.reach.api.predict(key).get(ref.attribute, UNKNOWN)
    return UNKNOWN
