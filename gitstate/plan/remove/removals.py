"""What becomes of the old objects that the head no longer resolves to."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from gitstate.changes.deletion_policy import DeletionPolicy
from gitstate.changes.model import Action, Change, Reason
from gitstate.config.lookup_types import is_list
from gitstate.diagnostics import Finding
from gitstate.live.found import ObjectId
from gitstate.live.key_index import KeyIndex
from gitstate.live.twins import Twins
from gitstate.plan.decision import Decision
from gitstate.plan.diff.inline_items import is_left_to_whole
from gitstate.plan.diff.inline_parts import is_inline
from gitstate.plan.diff.lists.decide import takes_over
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObject, OldObjects
from gitstate.plan.read.standings import Standings
from gitstate.safety.findings.ownership import LeftAlone
from gitstate.safety.ownership import Undeclared, is_claimed, is_half_made, shows_owner, what_becomes_of
from gitstate.safety.siblings import Leaving, Siblings
from gitstate.sdk import Marking


class Removals:
    def __init__(
        self,
        old: OldObjects,
        decisions: Mapping[str, Decision],
        siblings: Siblings[ObjectId],
        just_made: Collection[ObjectId],
    ) -> None:
        self.findings: list[Finding] = []
        self._old, self._observation, self._lineage = old, old.observation, old.lineage
        self._decisions, self._siblings = decisions, siblings
        self._standings, self._just_made = Standings(old), just_made
        self._claimed = {decision.found.id: decision for decision in decisions.values() if decision.found}
        self._declarations = {found_id: decision.version.declaration for found_id, decision in self._claimed.items()}
        self._managed = Twins(e.found for e in decisions.values() if e.found and not e.version.declaration.lookup)
        self._lists = [each for each in decisions.values() if is_list(each.version.declaration.type)]
        self._unread = self._unread_declarations()

    def decide(self, excluded: Collection[str], returns: Mapping[ObjectId, str]) -> list[Decision]:
        """`returns` names the owners that released objects go back to."""
        removals: dict[ObjectId, Decision] = {}
        for found_id, old in self._old.by_id.items():
            if self._managed.of(old.found):
                continue
            claimant = self._claimed.get(found_id)
            removal = self._released_by(claimant, old) if claimant else self._removal(old)
            if removal and removal.version.address not in excluded:
                removals[found_id] = removal
        lasts = {found_id: self._old.by_id[found_id].managed[0] for found_id in removals}
        destinations = self._siblings.destinations(
            [Leaving(id, last.subject(removals[id].key), self._lineage.deletion(last)) for id, last in lasts.items()]
        )
        self.findings += destinations.findings
        for found_id, owner in {**destinations.owners, **returns}.items():
            if (removal := removals.get(found_id)) and not shows_owner(self._old.by_id[found_id].found):
                del removals[found_id]
            elif removal:
                old = self._old.by_id[found_id]
                removals[found_id] = _decision("release", removal.version, old, ground="moved_away", new_owner=owner)
        return list(removals.values())

    def _unread_declarations(self) -> dict[ObjectId, list[Version]]:
        """For each object, the declarations that were forgotten or could not be read, and could mean it too."""
        index = KeyIndex(old.found for old in self._old.by_id.values() if old.found.id not in self._claimed)
        unread = defaultdict(list)
        for identity in (*self._observation.forgotten, *self._observation.failures):
            if identity.versions and identity.newest.age > 0:
                scope = identity.client.scope if identity.client else None
                for found_id in index.to(identity.newest.declaration, scope):
                    unread[found_id].append(identity.newest)
        return unread

    def _released_by(self, claimant: Decision, old: OldObject) -> Decision | None:
        is_ours = old.managed and old.found.live.owner in self._lineage.owners
        if claimant.version.declaration.lookup and is_ours and not claimant.blocked:
            return _decision("release", claimant.version, old, ground="lookup")
        return None

    def _removal(self, old: OldObject) -> Decision | None:
        found, (version, deletion) = old.found, self._governing(old)
        if not old.managed or is_inline(found, self._declarations):
            return None
        if is_left_to_whole(found, self._claimed, self._old):
            deletion = replace(deletion, policy="keep")
        if any(takes_over(each.version, each.key, version, found) for each in self._lists):
            is_ours = found.live.owner in self._lineage.owners
            return _decision("release", version, old, ground="lookup") if is_ours else None
        standing = None if shows_owner(found) else self._standings.of(version, found, self._just_made)
        # A mark beside an object can outlive it, and then stands beside whatever takes its place.
        is_sure = found.type.marking is not Marking.NEVER or (standing is None and any(e.recent for e in old.versions))
        may_be_anothers = version.declaration.adopt or self._siblings.owns(found.live.owner)
        head = self._lineage.snapshots[0].tree
        undeclared = Undeclared(
            version.subject(found.key),
            found.live,
            deletion.policy,
            standing,
            lambda: is_sure or self._standings.is_as_declared(found, version),
            is_claimed(
                head, version.address, head.removed, was_adopted=version.recent and bool(version.declaration.adopt)
            ),
            should_be_ours=version.snapshot.is_base and not may_be_anothers,
            is_half_made=is_half_made(found, was_attempted=any(each.snapshot.is_attempted for each in old.managed)),
        )
        outcome = what_becomes_of(undeclared, self._lineage.owners)
        if isinstance(outcome, LeftAlone):
            self.findings.append(outcome)
        elif outcome == "delete":
            successor = self._decisions.get(version.address)
            has_successor = bool(successor and successor.version.declaration.type is found.type)
            on_delete = {"stays_with_its_parent": True} if found.type.comes_with_parent else found.live.on_delete
            return _decision(outcome, version, old, deletion=deletion, on_delete=on_delete, has_successor=has_successor)
        elif outcome == "release" and standing is None:
            return _decision(outcome, version, old, deletion=deletion)
        return None

    def _governing(self, old: OldObject) -> tuple[Version, DeletionPolicy]:
        """The newest declaration's policy, unless another that may be the object's newest is more cautious."""
        newest = min(old.direct or old.indirect, key=lambda version: version.age)
        by_identity = {version.identity: version for version in reversed(old.versions)}
        rivals = [version for version in by_identity.values() if version.age < newest.age or not old.direct]
        rivals += [version for version in self._unread.get(old.found.id, ()) if version.age < newest.age]
        rivals += [version for version in old.versions if version.snapshot.applied_elsewhere]
        rivals += self._unlifted(old) if newest.snapshot.only is not None else []
        is_created = self._standings.is_created(newest, old.found)
        deletions = [(version, self._lineage.deletion(version, is_created)) for version in (newest, *rivals)]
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


def _decision(action: Action, version: Version, old: OldObject, **more: Any) -> Decision:
    found = old.found
    reason: Reason = "config" if any(each.snapshot.is_base for each in old.managed) else "history"
    place = version.address, found.type.name, found.client.scope, found.key, version.origin
    return Decision(version, found.key, found, Change(action, reason, *place, found.existing, **more))
