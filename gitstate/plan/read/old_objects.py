"""The real objects that history declared, each with its declarations and the values that they gave it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import attrgetter

from gitstate.config import masked
from gitstate.live.found import Found, ObjectId
from gitstate.live.resolver import Referent, Resolver
from gitstate.plan.read.lineage import Identity, Version
from gitstate.plan.read.observe import Observation
from gitstate.safety.ownership import meant_among
from gitstate.sdk import Values
from gitstate.values.keys import key_can_change


@dataclass
class OldObject:
    found: Found

    direct: list[Version] = field(default_factory=list)
    """The declarations whose own keys find it."""

    indirect: list[Version] = field(default_factory=list)
    """Those that mean this object if its key or a parent's was changed in place, or was about to be."""

    @cached_property
    def versions(self) -> list[Version]:
        """Newest first."""
        return sorted([*self.direct, *self.indirect], key=attrgetter("age"))

    @cached_property
    def managed(self) -> list[Version]:
        return [version for version in self.versions if not version.declaration.lookup]


class OldObjects:
    def __init__(self, observation: Observation) -> None:
        self.observation, self.lineage = observation, observation.lineage
        self.by_id: dict[ObjectId, OldObject] = {}
        self.ambiguous: dict[Identity, list[Found]] = {}
        self._values: dict[Version, Values] = {}
        self._by_identity: dict[Identity, list[Found]] = {}
        identities = observation.lineage.identities
        singled_out = {found[0].id for identity in identities if len(found := observation.direct(identity)) == 1}
        chosen = {identity: self._choose(identity, singled_out) for identity in identities}
        for identity, objects in chosen.items():
            self._by_identity[identity] = objects
            self._add(identity, objects, direct=True)
        for identity, objects in chosen.items():
            own = {found.id for found in observation.direct(identity)}
            others = [found for found in observation.reachable(identity) if found.id not in own]
            if objects:  # a parent's earlier key may have gone to a new object, with a new child
                others = [found for found in others if not (found.id in self.by_id and self.by_id[found.id].direct)]
            elif identity not in self.ambiguous:
                line = identity.line if key_can_change(identity.type) else []
                others = self._by_identity[identity] = others or [found for other in line for found in chosen[other]]
            self._add(identity, others, direct=False)

    def of(self, identity: Identity) -> list[Found]:
        return self._by_identity[identity]

    def versions(self, found: Found) -> list[Version]:
        return self.by_id[found.id].versions if found.id in self.by_id else []

    def declared_values(self, found: Found) -> Iterator[Values]:
        """The properties that each declaration gave it. What came from a secret or a parameter is unknown."""
        return (self.values_of(version) for version in self.versions(found) if not version.declaration.lookup)

    def values_of(self, version: Version) -> Values:
        if version not in self._values:
            self._values[version] = masked(self.resolver(version).past_properties(version.declaration))
        return self._values[version]

    def resolver(self, version: Version) -> Resolver:
        return self.lineage.resolver(version, partial(self._referent, version))

    def _referent(self, version: Version, address: str) -> Referent:
        if (other := version.peers.get(address)) is None:
            return Referent()
        if found := self.of(other.identity):
            return Referent(found[0])
        return Referent(key=masked(other.declaration.key), client=other.identity.client)

    def _choose(self, identity: Identity, singled_out: Collection[ObjectId]) -> list[Found]:
        matches = self.observation.direct(identity)
        meant = meant_among(matches, self.lineage.owners_of(identity.newest), singled_out)
        if len(meant) > 1:
            self.ambiguous[identity] = meant
        return meant if len(meant) == 1 else []

    def _add(self, identity: Identity, objects: list[Found], direct: bool) -> None:
        if objects and (versions := [version for version in identity.versions if version.age > 0]):
            for found in objects:
                old = self.by_id.setdefault(found.id, OldObject(found))
                (old.direct if direct else old.indirect).extend(versions)
