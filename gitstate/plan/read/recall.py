"""Tells the types that ask for it what the head and history declare, before anything is read."""

from __future__ import annotations

from collections import defaultdict

from gitstate.config import masked
from gitstate.diagnostics import Failure
from gitstate.live.resolver import Referent, Resolver
from gitstate.plan.read.lineage import Lineage, Version
from gitstate.sdk import Desired, ProviderError


def recall(lineage: Lineage) -> None:
    groups: dict[tuple[str, str], list[Version]] = defaultdict(list)
    for identity in lineage.identities:
        if identity.client and identity.client.offers("recall"):
            groups[identity.client.scope, identity.type.name] += identity.versions
    for versions in groups.values():
        untried = {identity: lineage.is_untried(identity) for identity in {each.identity for each in versions}}
        head, past = list[Desired](), list[Desired]()
        for version in sorted(versions, key=lambda version: version.age):
            if not version.declaration.lookup and (desired := _desired(lineage, version, untried[version.identity])):
                (past if version.age else head).append(desired)
        for client in {version.identity.client for version in versions}:
            assert client
            client.recall(head, past)


def _desired(lineage: Lineage, version: Version, untried: bool) -> Desired | None:
    try:
        resolver = _resolver(lineage, version)
        properties = resolver.properties(version.declaration, key := resolver.key(version.declaration))
    except (Failure, ProviderError):  # the diff reports the head's
        return None
    return Desired(key, masked(properties), version.snapshot.tree.owner, distant=not version.recent, untried=untried)


def _resolver(lineage: Lineage, version: Version) -> Resolver:
    def referent(address: str) -> Referent:
        if (other := version.peers.get(address)) is None:
            return Referent()
        return Referent(key=_resolver(lineage, other).key(other.declaration), client=other.identity.client)

    return lineage.resolver(version, referent)
