"""What becomes of the old objects that the head no longer resolves to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from gitstate.changes.deletion_policy import Fate
from gitstate.diagnostics import Diagnostic, warning
from gitstate.live.found import Found, ObjectId
from gitstate.live.key_index import Resemblance
from gitstate.plan.diff.inline_parts import is_inline
from gitstate.plan.diff.ownership import parents_are_ours
from gitstate.plan.model import Action, Change, Reason, Target
from gitstate.plan.read.lineage import Entry
from gitstate.plan.read.old_objects import OldObject, OldObjects
from gitstate.plan.remove.moves import Moves
from gitstate.sdk import Marking
from gitstate.values.compare import fits
from gitstate.values.keys import key_text


class Removals:
    def __init__(self, old: OldObjects, targets: Mapping[str, Target], owners: Collection[str], moves: Moves) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._old, self._observation, self._lineage = old, old.observation, old.observation.lineage
        self._owners, self._moves = owners, moves
        self._claimed = {target.found.id: target for target in targets.values() if target.found}
        self._declarations = {found_id: target.entry.declaration for found_id, target in self._claimed.items()}
        self._unread = self._unread_declarations()

    def changes(self, excluded: Collection[str], returns: Mapping[ObjectId, str]) -> list[Change]:
        """`returns` names the owners that released objects go back to."""
        changes = []
        for old in self._old.by_id.values():
            target = self._claimed.get(old.found.id)
            change = self._released_by(target, old) if target else self._removal(old)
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

    def _unread_declarations(self) -> dict[ObjectId, list[Entry]]:
        """For each object, the declarations that were forgotten or could not be read, and could mean it too."""
        resemblance = Resemblance(old.found for old in self._old.by_id.values() if old.found.id not in self._claimed)
        unread = defaultdict(list)
        for identity in (*self._observation.forgotten, *self._observation.failures):
            if identity.entries and identity.newest.age > 0:
                for found_id in resemblance.to(
                    identity.newest.declaration, identity.reach.scope if identity.reach else None
                ):
                    unread[found_id].append(identity.newest)
        return unread

    def _released_by(self, target: Target, old: OldObject) -> Change | None:
        found = old.found
        if (
            not (target.entry.declaration.lookup and old.managed)
            or target.blocked
            or found.live.owner not in self._owners
        ):
            return None
        return Change("release", _reason(old), target.entry, found.reach.scope, found.key, found, note="now a lookup")

    def _removal(self, old: OldObject) -> Change | None:
        found = old.found
        entry, fate = self._governing(old)
        if not old.managed or fate.policy == "forget" or is_inline(found, self._declarations):
            return None
        action: Action = "release" if fate.policy == "keep" else "delete"
        if found.type.marking is Marking.NEVER:
            if action == "release" or not self._may_delete_unmarked(old, entry):
                return None
        elif found.live.owner not in self._owners:
            expected = entry.declaration.adopt or self._moves.is_sibling(found.live.owner)
            if action == "delete" and entry.snapshot.is_base and not expected:
                self._leave(entry, found, f"belongs to {found.live.owner}" if found.live.owner else "has no owner mark")
            return None
        if action == "delete" and found.live.lingers:
            self._leave(entry, found, found.live.lingers)
            return None
        return Change(action, _reason(old), entry, found.reach.scope, found.key, found, fate=fate)

    def _governing(self, old: OldObject) -> tuple[Entry, Fate]:
        """The newest declaration's policy, unless another that may be the object's newest is more cautious."""
        newest = min(old.direct or old.indirect, key=lambda entry: entry.age)
        by_identity = {entry.identity: entry for entry in reversed(old.entries)}
        rivals = [entry for entry in by_identity.values() if entry.age < newest.age or not old.direct]
        rivals += [entry for entry in self._unread.get(old.found.id, ()) if entry.age < newest.age]
        rivals += [entry for entry in old.entries if entry.snapshot.applied_elsewhere]
        rivals += self._unlifted(old) if newest.snapshot.only is not None else []
        fates = [(entry, self._lineage.fate(entry)) for entry in (newest, *rivals)]
        return max(fates, key=lambda pair: pair[1].caution)

    def _unlifted(self, old: OldObject) -> Iterator[Entry]:
        """A merged branch may know nothing of what others said meanwhile, so it lifts only the policies that it saw."""
        lifted: set[str | None] = set()
        for entry in old.entries:
            fate = self._lineage.fate(entry)
            if fate.named or fate.policy not in lifted:
                yield entry
            if entry.snapshot.only is None:
                return
            lifted |= {entry.snapshot.only[entry.address]} - {entry.declaration.deletion}

    def _may_delete_unmarked(self, old: OldObject, entry: Entry) -> bool:
        found = old.found
        if not any(fits(found.type, found.live, version) for version in self._old.versions(found)):
            self._leave(entry, found, "can carry no mark, and is no longer as any commit declared it")
        elif not any(other.recent for other in old.entries) and not parents_are_ours(entry, self._has_our_mark):
            self._leave(entry, found, "can carry no mark, was removed before this range, and its parent isn't ours")
        else:
            return True
        return False

    def _has_our_mark(self, entry: Entry) -> bool:
        return any(found.live.owner in self._owners for found in self._old.of(entry.identity))

    def _leave(self, entry: Entry, found: Found, why: str) -> None:
        message = f"{entry.address}: {found.type.name} {key_text(found.key)} is not deleted, because it {why}."
        self.diagnostics.append(warning("left_alone", message, "", entry.declaration.location, entry.address))


def _reason(old: OldObject) -> Reason:
    return "config" if any(entry.snapshot.is_base for entry in old.managed) else "history"


def _handed_over(change: Change, owner: str) -> Change:
    place = change.scope, change.key, change.found
    return Change("release", change.reason, change.entry, *place, new_owner=owner, note=f"handed over to {owner}")
