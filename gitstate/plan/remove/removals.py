"""What becomes of the old objects that the head no longer resolves to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from gitstate.changes.deletion_policy import DeletionPolicy
from gitstate.diagnostics import Diagnostic, warning
from gitstate.live.found import Found, ObjectId
from gitstate.live.key_index import KeyIndex
from gitstate.plan.diff.inline_parts import is_inline
from gitstate.plan.diff.ownership import parents_are_ours
from gitstate.plan.model import Action, Change, Decision, Reason
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObject, OldObjects
from gitstate.plan.remove.moves import Moves
from gitstate.sdk import Marking
from gitstate.values.compare import fits
from gitstate.values.keys import key_text


class Removals:
    def __init__(
        self, old: OldObjects, decisions: Mapping[str, Decision], owners: Collection[str], moves: Moves
    ) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._old, self._observation, self._lineage = old, old.observation, old.observation.lineage
        self._owners, self._moves = owners, moves
        self._claimed = {decision.found.id: decision for decision in decisions.values() if decision.found}
        self._declarations = {found_id: decision.version.declaration for found_id, decision in self._claimed.items()}
        self._unread = self._unread_declarations()

    def changes(self, excluded: Collection[str], returns: Mapping[ObjectId, str]) -> list[Change]:
        """`returns` names the owners that released objects go back to."""
        changes = []
        for old in self._old.by_id.values():
            decision = self._claimed.get(old.found.id)
            change = self._released_by(decision, old) if decision else self._removal(old)
            if change and change.address not in excluded:
                changes.append((change, old))
        destinations = self._moves.destinations([(old.found, old.managed[0]) for _, old in changes])
        self.diagnostics += destinations.diagnostics
        owners = {**destinations.owners, **returns}
        return [
            _handed_over(change, owners[old.found.id]) if old.found.id in owners else change
            for change, old in changes
            if not (old.found.id in owners and change.type.marking is Marking.NEVER)
        ]

    def _unread_declarations(self) -> dict[ObjectId, list[Version]]:
        """For each object, the declarations that were forgotten or could not be read, and could mean it too."""
        key_index = KeyIndex(old.found for old in self._old.by_id.values() if old.found.id not in self._claimed)
        unread = defaultdict(list)
        for identity in (*self._observation.forgotten, *self._observation.failures):
            if identity.versions and identity.newest.age > 0:
                for found_id in key_index.to(
                    identity.newest.declaration, identity.client.scope if identity.client else None
                ):
                    unread[found_id].append(identity.newest)
        return unread

    def _released_by(self, decision: Decision, old: OldObject) -> Change | None:
        found = old.found
        if (
            not (decision.version.declaration.lookup and old.managed)
            or decision.blocked
            or found.live.owner not in self._owners
        ):
            return None
        return Change(
            "release", _reason(old), decision.version, found.client.scope, found.key, found, note="now a lookup"
        )

    def _removal(self, old: OldObject) -> Change | None:
        found = old.found
        version, deletion = self._governing(old)
        if not old.managed or deletion.policy == "forget" or is_inline(found, self._declarations):
            return None
        action: Action = "release" if deletion.policy == "keep" else "delete"
        if found.type.marking is Marking.NEVER:
            if action == "release" or not self._may_delete_unmarked(old, version):
                return None
        elif found.live.owner not in self._owners:
            expected = version.declaration.adopt or self._moves.is_sibling(found.live.owner)
            if action == "delete" and version.snapshot.is_base and not expected:
                self._leave(
                    version, found, f"belongs to {found.live.owner}" if found.live.owner else "has no owner mark"
                )
            return None
        if action == "delete" and found.live.lingers:
            self._leave(version, found, found.live.lingers)
            return None
        return Change(action, _reason(old), version, found.client.scope, found.key, found, deletion=deletion)

    def _governing(self, old: OldObject) -> tuple[Version, DeletionPolicy]:
        """The newest declaration's policy, unless another that may be the object's newest is more cautious."""
        newest = min(old.direct or old.indirect, key=lambda version: version.age)
        by_identity = {version.identity: version for version in reversed(old.versions)}
        rivals = [version for version in by_identity.values() if version.age < newest.age or not old.direct]
        rivals += [version for version in self._unread.get(old.found.id, ()) if version.age < newest.age]
        rivals += [version for version in old.versions if version.snapshot.applied_elsewhere]
        rivals += self._unlifted(old) if newest.snapshot.only is not None else []
        deletions = [(version, self._lineage.deletion(version)) for version in (newest, *rivals)]
        return max(deletions, key=lambda pair: pair[1].caution)

    def _unlifted(self, old: OldObject) -> Iterator[Version]:
        """A merged branch may know nothing of what others said meanwhile, so it lifts only the policies that it saw."""
        lifted: set[str | None] = set()
        for version in old.versions:
            deletion = self._lineage.deletion(version)
            if deletion.named or deletion.policy not in lifted:
                yield version
            if version.snapshot.only is None:
                return
            lifted |= {version.snapshot.only[version.address]} - {version.declaration.deletion}

    def _may_delete_unmarked(self, old: OldObject, version: Version) -> bool:
        found = old.found
        if not any(fits(found.type, found.live, values) for values in self._old.declared_values(found)):
            self._leave(version, found, "can carry no mark, and is no longer as any commit declared it")
        elif not any(other.recent for other in old.versions) and not parents_are_ours(version, self._has_our_mark):
            self._leave(version, found, "can carry no mark, was removed before this range, and its parent isn't ours")
        else:
            return True
        return False

    def _has_our_mark(self, version: Version) -> bool:
        return any(found.live.owner in self._owners for found in self._old.of(version.identity))

    def _leave(self, version: Version, found: Found, why: str) -> None:
        message = f"{version.address}: {found.type.name} {key_text(found.key)} is not deleted, because it {why}."
        self.diagnostics.append(warning("left_alone", message, "", version.declaration.location, version.address))


def _reason(old: OldObject) -> Reason:
    return "config" if any(version.snapshot.is_base for version in old.managed) else "history"


def _handed_over(change: Change, owner: str) -> Change:
    place = change.scope, change.key, change.found
    return Change("release", change.reason, change.version, *place, new_owner=owner, note=f"handed over to {owner}")
