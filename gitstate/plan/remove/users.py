"""The objects that may point at one which is to be deleted. The guards and the order both go by these."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from gitstate.live.found import Found, ObjectId
from gitstate.live.holds import Holds
from gitstate.plan.decision import Decision
from gitstate.plan.read.lineage import is_managed
from gitstate.plan.read.old_objects import OldObjects


class Users:
    def __init__(self, old: OldObjects, decisions: Mapping[str, Decision]) -> None:
        self.kept = {each.found.id: each for each in decisions.values() if each.found and not each.destroyed}
        # Not lookups: one may be part of its parent and go with it, as a network's built-in firewall does.
        self.objects = {found_id: each.found for found_id, each in old.by_id.items() if each.managed}
        self.objects |= {d.found.id: d.found for d in decisions.values() if d.found and is_managed(d.version)}
        self._dropped: dict[ObjectId, set[ObjectId]] = {}

    def lets_go(self, user: ObjectId, held: Found) -> bool:
        """Whether an update points it elsewhere."""
        if user not in self._dropped:
            decision, found = self.kept.get(user), self.objects.get(user)
            dropped = self._holds.of(found).keys() - self._holds.of(found, decision.after) if decision and found else ()
            self._dropped[user] = set(dropped)
        return held.id in self._dropped[user]

    @cached_property
    def _holds(self) -> Holds:
        return Holds(self.objects.values())
