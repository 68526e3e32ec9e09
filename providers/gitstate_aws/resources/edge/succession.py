"""Records that take the place of others which they can't stand beside, as an A does a CNAME's.

A plan deletes the old record and then creates the new one. A resolver that asked in between would remember that the
name has neither, so the delete is held back, and goes into the create's batch. If that fails, the old record stays.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import NamedTuple

from gitstate_aws.client import Reply
from gitstate_aws.resources.edge import dns, routing
from gitstate_aws.resources.edge.record_sets import RecordSets, Swap, record_id


class Marked(NamedTuple):
    item: Reply
    mark: Reply | None


@dataclass
class Succession:
    """Of one name in one zone. Hold `lock` while using it, up to the end of the write."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    coming: dict[str, Reply] = field(default_factory=dict)  # by id, what is known of those that the plan creates
    complete: set[str] = field(default_factory=set)  # the ids of those of which all is known
    leaving: dict[str, Marked] = field(default_factory=dict)
    early: dict[str, Marked] = field(default_factory=dict)  # made in another's batch, ahead of their own create

    def hold_back(self, id: str, old: Marked) -> bool:
        """Whether a create that is still to come will delete it."""
        if any(_clash(old.item, new) for new in self.coming.values()):
            self.leaving[id] = old
        return id in self.leaving

    def giving_way(self, records: RecordSets, new: Reply) -> list[Marked]:
        """The held-back records that this one can't stand beside. A write whose reply was lost may have taken some."""
        rivals = {id: old for id, old in self.leaving.items() if _clash(old.item, new)}
        name = dns.name(new["Name"])
        there = {record_id(records.zone, item) for item in records.named([name])[name]} if rivals else set()
        return [old for id, old in rivals.items() if id in there]

    def joint_heirs(self, id: str, gone: list[Marked]) -> dict[str, Reply]:
        """The other new records that take over from these, as an AAAA does with an A, if they can be written now."""
        others = {other: self.coming[other] for other in sorted(self.complete & self.coming.keys() - {id})}
        return {other: new for other, new in others.items() if any(_clash_by_key(old.item, new) for old in gone)}


def deleting(gone: list[Marked]) -> list[Swap]:
    return [(item, None) for old in gone for item in old if item]


def _clash_by_key(first: Reply, second: Reply) -> bool:
    if first["Type"] != second["Type"]:
        return "CNAME" in (first["Type"], second["Type"])
    return ("SetIdentifier" in first) != ("SetIdentifier" in second)


def _clash(first: Reply, second: Reply) -> bool:
    return _clash_by_key(first, second) or (first["Type"] == second["Type"] and routing.clash(first, second))
