"""Gathers the evidence for objects that have no mark. `gitstate.safety.ownership` weighs it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property

from gitstate.config import references
from gitstate.live.client import Client
from gitstate.live.found import Found, ObjectId
from gitstate.plan.read.lineage import Version, is_managed
from gitstate.plan.read.old_objects import OldObjects
from gitstate.safety.ownership import Evidence, Standing, shows_owner, standing_of
from gitstate.sdk import Marking, Values, is_known
from gitstate.values.compare import fits

_Place = tuple[str | None, str | None, str]  # a scope and a type, or None for any, and an id


class Standings:
    def __init__(self, old: OldObjects) -> None:
        self._old, self._lineage, self._owners = old, old.lineage, old.lineage.owners

    def of(self, version: Version, found: Found, just_made: Collection[ObjectId] = ()) -> Standing:
        record = self._lineage.record
        if not record.is_kept and self._lineage.snapshots[0].tree.header.lock != "none":
            return "ours"  # a command that reads no refs writes nothing, and takes history to have been applied
        versions = [each for each in (version, *self._old.versions(found)) if is_managed(each)]
        is_ours = found.live.accounted_for
        if is_ours is None or (not is_ours and self._may_be_our_doing(version)):
            is_ours = self.has_our_parent(version, found.key, found)
        evidence = Evidence(
            found.id in just_made or is_ours,
            {each.snapshot.tree.commit for each in versions},
            lambda: self.is_as_declared(found, version),
            not record.exists and self._is_first_run(version),
            found.type.marks_beside,
        )
        return standing_of(evidence, record)

    def is_in_doubt(self, version: Version, found: Found) -> bool:
        """Whether it has no mark, and is neither shown to be ours nor adopted."""
        if shows_owner(found) or version.declaration.adopt:
            return False
        return self.of(version, found) in ("unproven", "anothers")

    def is_newly_declared(self, found: Found) -> bool:
        """Whether the applied commit, or with none on record the base, didn't manage it."""
        record, snapshots = self._lineage.record, (e.snapshot for e in self._old.versions(found) if is_managed(e))
        if record.applied:
            return all(each.tree.commit != record.applied for each in snapshots)
        return record.exists or not any(each.is_base for each in snapshots)

    def is_as_declared(self, found: Found, version: Version) -> bool:
        """A value that came from a parameter or a secret may have been anything, but not since long ago."""

        def given(each: Version) -> Values:
            values = self._old.values_of(each)
            return {name: value for name, value in values.items() if is_known(value) or not each.recent}

        versions = (each for each in (version, *self._old.versions(found)) if is_managed(each))
        return any(fits(found.type, found.live, given(each)) for each in versions)

    def has_our_parent(self, version: Version, key: Values, found: Found | None = None) -> bool:
        """At the head, anything but a lookup is ours, or becomes so before its dependents change."""
        kinds, ours = version.declaration.type.parent_fields, []
        for parent in self._referred_to(version):
            if parent.declaration.type.marking is Marking.NEVER and is_managed(parent):
                ours.append(self.has_our_parent(parent, {}))
            else:
                marks = (each.live.owner for each in self._old.of(parent.identity))
                ours.append(is_managed(parent) if version.age == 0 else any(mark in self._owners for mark in marks))
        if not kinds:
            return bool(ours) and all(ours)
        for named, is_declared in self._named(version.client, key, found):
            ours.append(is_declared if version.age == 0 else named.live.owner in self._owners)
        return any(ours) or (version.age == 0 and found is None and self._names_a_new_parent(version, key))

    def _names_a_new_parent(self, version: Version, key: Values) -> bool:
        """`resources.role.name` is plain text by now, and a parent that is yet to be made has no id to match it."""
        kinds = version.declaration.type.parent_fields
        return any(
            parent.client.predict(parent.declaration.key).get("id") == key[name]
            for parent in (version.peers[address] for address in version.declaration.depends_on)
            if is_managed(parent) and parent.identity.type.marking is not Marking.NEVER
            if parent.client.scope == version.client.scope and not references(parent.declaration.key)
            for name, kind in kinds.items()
            if kind == parent.identity.type.name and isinstance(key.get(name), str)
        )

    def is_created(self, version: Version, found: Found) -> bool:
        """Whether we created it, and didn't adopt it. One with no mark goes by its parent."""
        makers = [found]
        if found.type.marking is Marking.NEVER and not found.live.owner:
            makers += [each for parent in self._referred_to(version) for each in self._old.of(parent.identity)]
            makers += self.named_parents(found)
        return any(each.live.owner in self._owners and each.live.creator in self._owners for each in makers)

    def named_parents(self, found: Found) -> list[Found]:
        return [each for each, _ in self._named(found.client, found.key, found)]

    def _referred_to(self, version: Version) -> list[Version]:
        declaration, peers = version.declaration, version.peers
        if not (kinds := declaration.type.parent_fields):
            return [peers[address] for address in declaration.parents if address in peers]
        refs = [(ref, kind) for name, kind in kinds.items() for ref in references(declaration.key.get(name))]
        named = ((peers.get(ref.name), kind) for ref, kind in refs if ref.kind == "resource")
        return [peer for peer, kind in named if peer and kind in (None, peer.declaration.type.name)]

    def _named(self, client: Client, key: Values, found: Found | None) -> Iterator[tuple[Found, bool]]:
        """The parents whose ids it has, however config came by them, and whether the head manages each."""
        kind = client.type
        for name, parent in kind.parent_fields.items():
            if isinstance(value := found.attribute(name) if found else key.get(name), str):
                spellings, spec = [value], kind.key.get(name) or kind.properties.get(name)
                with suppress(ValueError):
                    spellings += [spec.canonical(value)] if spec else []
                places = ((scope, parent, text) for text in spellings for scope in (client.scope, None))
                yield from (self._marked[place] for place in places if place in self._marked)

    @cached_property
    def _marked(self) -> dict[_Place, tuple[Found, bool]]:
        """The objects that can carry a mark, by all that a child may call them."""
        index: dict[_Place, tuple[Found, bool]] = {}
        for identity in self._lineage.identities:
            is_ours = identity.newest.age == 0 and is_managed(identity.newest)
            for found in self._old.of(identity) if identity.type.marking is not Marking.NEVER else ():
                names = [found.scoped_id, *((None, name) for name in found.identifiers)]
                for place in ((scope, kind, name) for scope, name in names for kind in (found.type.name, None)):
                    index[place] = found, is_ours or index.get(place, (found, False))[1]
        return index

    def _may_be_our_doing(self, version: Version) -> bool:
        """Whether a key that looks untried may have been applied: no record says, or a commit kept its object."""
        lineage, record = self._lineage, self._lineage.record
        if not (record.exists or (record.is_kept and self._is_first_run(version))):
            return True
        return any(each.age > 0 and lineage.deletion(each).policy == "keep" for each in version.identity.versions)

    def _is_first_run(self, version: Version) -> bool:
        if self._shows_a_mark is None:
            return self._lineage.is_untried(version.identity)
        return not self._shows_a_mark

    @cached_property
    def _shows_a_mark(self) -> bool | None:
        """Whether any object has our mark. None if no earlier run would have left one."""
        identities = self._lineage.identities
        if any(found.live.owner in self._owners for identity in identities for found in self._old.of(identity)):
            return True
        marked = (each for each in identities if each.type.marking is not Marking.NEVER and is_managed(each.newest))
        return False if any(each.newest.age == 0 and len(each.versions) > 1 for each in marked) else None
