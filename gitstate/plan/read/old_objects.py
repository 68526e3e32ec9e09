"""The real objects that history declared, each with its declarations and the values that they gave it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

from gitstate.config import Ref, masked, references
from gitstate.diagnostics import Failure
from gitstate.live.found import Found, ObjectId
from gitstate.live.resolver import declared_key, declared_properties
from gitstate.plan.read.lineage import Identity, Version
from gitstate.plan.read.observe import Observation
from gitstate.sdk import UNKNOWN, Field, ProviderError, Values
from gitstate.values.inputs import Inputs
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
    def __init__(self, observation: Observation, owners: Collection[str]) -> None:
        self.observation = observation
        self.by_id: dict[ObjectId, OldObject] = {}
        self.ambiguous: dict[Identity, list[Found]] = {}
        self._owners = owners
        self._values: dict[Version, Values] = {}
        self._by_identity: dict[Identity, list[Found]] = {}
        identities = observation.lineage.identities
        # A broad old key also matches objects that other keys single out, and those are not what it meant.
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
        def lookup(ref: Ref, _: Field) -> Any:
            if ref.kind == "provider":
                return self.observation.lineage.provider_value(version, ref)
            return (
                self._attribute(version.peers[ref.name], ref.attribute)
                if ref.name in version.peers and ref.attribute
                else UNKNOWN
            )

        if version not in self._values:
            declaration, no_inputs = version.declaration, Inputs({}, {})
            try:
                key = declared_key(declaration, lookup, no_inputs)
                self._values[version] = masked(declared_properties(declaration, key, lookup, no_inputs))
            except (Failure, ProviderError):
                static = masked(declaration.properties)
                self._values[version] = declared_properties(
                    replace(declaration, properties=static), {}, lookup, no_inputs
                )
        return self._values[version]

    def _attribute(self, version: Version, name: str) -> Any:
        if found := self.of(version.identity):
            return found[0].attribute(name)
        if version.identity.client and not references(version.declaration.key):
            return version.identity.client.api.predict(version.declaration.key).get(name, UNKNOWN)
        return UNKNOWN

    def _choose(self, identity: Identity, singled_out: Collection[ObjectId]) -> list[Found]:
        matches = self.observation.direct(identity)
        if len(matches) < 2:
            return matches
        ours = [found for found in matches if found.live.owner in self._owners and found.id not in singled_out]
        if len(ours) > 1:
            self.ambiguous[identity] = ours
        return ours if len(ours) == 1 else []

    def _add(self, identity: Identity, objects: list[Found], direct: bool) -> None:
        if objects and (versions := [version for version in identity.versions if version.age > 0]):
            for found in objects:
                old = self.by_id.setdefault(found.id, OldObject(found))
                (old.direct if direct else old.indirect).extend(versions)
