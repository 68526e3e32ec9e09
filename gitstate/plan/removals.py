"""What becomes of the old objects that the head no longer resolves to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from gitstate.diagnostics import Diagnostic, error, warning
from gitstate.plan.compare import fits
from gitstate.plan.deletion import Fate
from gitstate.plan.holds import Holds
from gitstate.plan.lineage import Entry, Identity, live_parents
from gitstate.plan.model import Action, Change, Reason, Target
from gitstate.plan.moves import Moves
from gitstate.plan.observe import Found, ObjectId
from gitstate.plan.old_objects import OldObject, OldObjects
from gitstate.plan.ownership import ambiguity, key_text, parents_are_ours
from gitstate.plan.project import some
from gitstate.plan.remedies import removed_lines
from gitstate.sdk import Marking


class Removals:
    def __init__(
        self,
        old: OldObjects,
        targets: Mapping[str, Target],
        owners: tuple[str, ...],
        excluded: Collection[str],
        moves: Moves,
    ) -> None:
        self._moves = moves
        self.diagnostics: list[Diagnostic] = []
        self._old, self._observation, self._lineage = old, old.observation, old.observation.lineage
        self._targets, self._owners, self._excluded = targets, owners, excluded
        self._unplaced: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for identity in self._lineage.identities:
            if identity.reach is None:
                self._unplaced[_written(identity.newest)].append(identity.newest)

    def changes(self) -> list[Change]:
        claimed = {target.found.id: target for target in self._targets.values() if target.found}
        changes = []
        for old in self._old.by_id.values():
            target = claimed.get(old.found.id)
            if change := self._released_by(target, old) if target else self._removal(old):
                changes.append(change)
        changes = self._handed_over([change for change in changes if change.address not in self._excluded])
        return self._not_held_back(changes)

    def _released_by(self, target: Target, old: OldObject) -> Change | None:
        if not target.entry.declaration.lookup or target.blocked or old.found.live.owner not in self._owners:
            return None
        managed = next((entry for entry in old.entries if not entry.declaration.lookup), None)
        if managed is None:
            return None
        reason: Reason = "config" if managed.snapshot.is_base else "history"
        found = old.found
        return Change("release", reason, target.entry, found.reach.scope, found.key, found, note="now a lookup")

    def _removal(self, old: OldObject) -> Change | None:
        found, managed = old.found, [entry for entry in old.entries if not entry.declaration.lookup]
        entry, fate = self._governing(old)
        if not managed or fate.policy == "forget":
            return None
        action: Action = "release" if fate.policy == "keep" else "delete"
        if found.type.marking is Marking.NEVER:
            if action == "release" or not self._may_delete_unmarked(old, entry):
                return None
        elif found.live.owner not in self._owners:
            expected = entry.declaration.adopt or self._moves.is_sibling(found.live.owner)
            if action == "delete" and entry.snapshot.is_base and not expected:
                whose = f"belongs to {found.live.owner}" if found.live.owner else "has no owner mark"
                self._leave(entry, found, whose)
            return None
        reason: Reason = "config" if any(other.snapshot.is_base for other in managed) else "history"
        return Change(action, reason, entry, found.reach.scope, found.key, found, fate=fate)

    def _governing(self, old: OldObject) -> tuple[Entry, Fate]:
        """The newest declaration's policy, unless a newer one that may mean the same object is more cautious."""
        newest = min(old.direct or old.indirect, key=lambda entry: entry.age)
        by_identity = {entry.identity: entry for entry in reversed(old.entries)}
        rivals = [entry for entry in by_identity.values() if entry.age < newest.age or not old.direct]
        rivals += [entry for entry in self._unplaced.get(_written(newest), ()) if entry.age < newest.age]
        fates = [(entry, self._lineage.fate(entry)) for entry in (newest, *rivals)]
        return max(fates, key=lambda pair: pair[1].caution)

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
        self.diagnostics.append(
            warning("left_alone", message, location=entry.declaration.location, address=entry.address)
        )

    def _handed_over(self, changes: list[Change]) -> list[Change]:
        leaving = [change for change in changes if change.entry.age > 0]
        commits = {change.entry.snapshot.tree.commit or "" for change in leaving}
        destinations = self._moves.destinations([change.found for change in leaving if change.found], commits)
        self.diagnostics += destinations.refusals
        result = []
        for change in changes:
            owner = change.found and destinations.owners.get(change.found.id)
            if not owner:
                result.append(change)
            elif change.type.marking is not Marking.NEVER:
                place = change.scope, change.key, change.found
                result.append(
                    Change("release", change.reason, change.entry, *place, new_owner=owner, note=f"moved to {owner}")
                )
        return result

    def _not_held_back(self, changes: list[Change]) -> list[Change]:
        """Leave out each delete that something unreadable or excluded may still need, and those of its parents."""
        deletes = {change.found.id: change for change in changes if change.found and change.action == "delete"}
        blocked = [target for target in self._targets.values() if target.blocked]
        pending = [*self._unreadable(), *(identity for target in blocked for identity in target.entry.identity.line)]
        pending += [identity for identity in self._lineage.identities if identity.newest.address in self._excluded]
        unread = {(i.type, i.reach and i.reach.scope) for i in self._observation.failures if i.newest.age == 0}
        pending += [change.entry.identity for change in deletes.values() if (change.type, change.scope) in unread]
        holds, seen, held = Holds(change.found for change in deletes.values() if change.found), set(), set[ObjectId]()
        while pending:
            if (identity := pending.pop()) in seen:
                continue
            seen.add(identity)
            parents = [e.peers[a].identity for e in identity.entries for a in e.declaration.depends_on if a in e.peers]
            pending += [parent for parent in parents if parent.newest.age > 0]
            for found in self._old.of(identity):
                held.add(found.id)
                pending += [deletes[other].entry.identity for other in holds.of(found)]
            if identity.newest.age == 0:  # its object under an earlier parent stays with it
                held.update(found.id for found in self._observation.reachable(identity))
        return [
            change for change in changes if not (change.action == "delete" and change.found and change.found.id in held)
        ]

    def _unreadable(self) -> list[Identity]:
        """Report what could not be read: an error, or a warning where only the look-back names it."""
        observation = self._observation
        failures = {i: problem for i, problem in observation.failures.items() if i not in observation.forgotten}
        groups: dict[tuple[bool, str, str], list[Entry]] = defaultdict(list)
        for identity, problem in failures.items():
            if identity.newest.address not in self._excluded and any(entry.counts for entry in identity.entries):
                groups[_is_recent(identity), str(problem), problem.remedy].append(identity.newest)
        for (recent, text, remedy), entries in groups.items():
            self.diagnostics.append(_read_failure(entries, recent, text, remedy))
        ambiguous = {i: matches for i, matches in self._old.ambiguous.items() if i.newest.age > 0}
        for identity, matches in ambiguous.items():
            found = ambiguity(identity.newest.declaration, matches)
            if identity.newest.address not in self._excluded:
                report = error if _is_recent(identity) else warning
                lines = removed_lines([identity.newest.address], "forget")
                remedy = f"Delete the ones that it didn't mean, or leave them all:\n{lines}"
                self.diagnostics.append(report(found.code, found.message, remedy, found.location, found.address))
        self._warn_of_forgotten_parents()
        return [*failures, *ambiguous]

    def _warn_of_forgotten_parents(self) -> None:
        forgotten = self._observation.forgotten
        for identity in self._lineage.identities if forgotten else ():
            entry = identity.newest
            parents = [a for a in live_parents(entry.declaration) if entry.peers[a].identity in forgotten]
            if parents and entry.snapshot.is_base and identity not in forgotten:
                message = (
                    f"{entry.address} can be found only through {parents[0]}, which is forgotten, so it stays too."
                )
                self.diagnostics.append(warning("left_alone", message, "", entry.declaration.location, entry.address))


def _written(entry: Entry) -> tuple[str, str]:
    return entry.declaration.type.name, repr(entry.declaration.key)


def _is_recent(identity: Identity) -> bool:
    return any(entry.recent for entry in identity.entries)


def _read_failure(entries: Iterable[Entry], recent: bool, text: str, remedy: str) -> Diagnostic:
    entries = list(entries)
    first, names = entries[0], sorted({entry.address for entry in entries})
    if gone := sorted({entry.address for entry in entries if entry.age > 0}):
        remedy = f"{remedy}\nTo leave the old objects as they are, add:\n{removed_lines(gone, 'forget')}".strip()
    if recent and first.snapshot.is_base and first.identity.reach is None:
        before = f"{(first.snapshot.tree.commit or '')[:7]}~1..HEAD"
        remedy += f"\nIf those settings were a mistake that never ran, start the range before them instead: {before}"
    if recent:
        return error("unreadable", f"Can't read {some(names)}: {text}", remedy, first.declaration.location)
    message = f"Can't check whether {some(names)}, removed earlier, still exists, so its delete is skipped: {text}"
    return warning("unreadable", message, remedy, first.declaration.location)
