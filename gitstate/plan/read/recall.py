"""Tells the types that ask for it what the head and history declare, before anything is read."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import Any

from gitstate.config import Ref, masked
from gitstate.diagnostics import Failure
from gitstate.live.resolver import declared_key, declared_properties
from gitstate.plan.read.lineage import Lineage, Version
from gitstate.sdk import UNKNOWN, Desired, Field, ProviderError, ResourceType, Values, is_known
from gitstate.values.inputs import Inputs


def recall(lineage: Lineage) -> None:
    groups: dict[tuple[str, str], list[Version]] = defaultdict(list)
    for identity in lineage.identities:
        if identity.client and identity.type.recall is not ResourceType.recall:
            groups[identity.client.scope, identity.type.name] += identity.versions
    for versions in groups.values():
        head, past = list[Desired](), list[Desired]()
        for version in sorted(versions, key=lambda version: version.age):
            if not version.declaration.lookup and (desired := _desired(lineage, version)):
                (past if version.age else head).append(desired)
        for client in {version.identity.client for version in versions}:
            assert client
            client.api.recall(head, past)


def _desired(lineage: Lineage, version: Version) -> Desired | None:
    try:
        key = _key(lineage, version)
        properties = declared_properties(version.declaration, key, partial(_value, lineage, version), Inputs({}, {}))
    except (Failure, ProviderError):  # the diff reports the head's
        return None
    return Desired(key, masked(properties), version.snapshot.tree.owner, distant=not version.recent)


def _key(lineage: Lineage, version: Version) -> Values:
    return declared_key(version.declaration, partial(_value, lineage, version), Inputs({}, {}))


def _value(lineage: Lineage, version: Version, ref: Ref, _: Field) -> Any:
    if ref.kind == "provider":
        return lineage.provider_value(version, ref)
    other = version.peers.get(ref.name) if ref.kind == "resource" else None
    if other and other.identity.client and is_known(key := _key(lineage, other)):
        return other.identity.client.api.predict(key).get(ref.attribute, UNKNOWN)
    return UNKNOWN
