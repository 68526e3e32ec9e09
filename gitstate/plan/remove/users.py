"""The objects that may point at one which is to be deleted. The guards and the order both go by these."""

from __future__ import annotations

from collections.abc import Mapping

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

    def lets_go(self, user: ObjectId, held: Found) -> bool:
        """Whether an update points it elsewhere."""
        holds, decision, found = Holds([held]), self.kept.get(user), self.objects.get(user)
        return bool(decision and found and holds.of(found) and not holds.of(found, decision.after))
