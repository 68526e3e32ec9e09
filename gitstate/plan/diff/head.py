"""Decides the head's declarations in dependency order, and between rounds reads what they ask for."""

from __future__ import annotations

from collections.abc import Collection
from graphlib import TopologicalSorter
from heapq import heappop, heappush

from gitstate.config import Ref
from gitstate.plan.decision import Decision
from gitstate.plan.diff.answers import Answers, MovedHere, Unanswered
from gitstate.plan.diff.decide import decide
from gitstate.plan.diff.facts import Facts
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.diff.on_request import OnRequest
from gitstate.plan.diff.rotation import with_rotation
from gitstate.plan.diff.write_only import secrets_to_pass_on, with_resends
from gitstate.plan.read.old_objects import OldObjects


def diff_head(
    old: OldObjects,
    missing: MissingInputs,
    moved_here: MovedHere,
    excluded: Collection[str] = (),
    on_request: OnRequest | None = None,
) -> dict[str, Decision]:
    """By address, in the head's order."""
    sent: set[Ref] = set()
    while True:  # the users of one secret are in no order, so one may be decided before another is known to get it
        facts = Facts(
            old, missing, Answers(old.lineage.connections.runtime, moved_here), sent, on_request or OnRequest()
        )
        decisions = _decide_all(facts, excluded)
        if not (more := secrets_to_pass_on(decisions) - sent):
            return with_resends(old.lineage, decisions)
        sent |= more


def _decide_all(facts: Facts, excluded: Collection[str]) -> dict[str, Decision]:
    head = facts.old.lineage.head
    position = {address: number for number, address in enumerate(head)}
    order = TopologicalSorter({address: version.declaration.depends_on for address, version in head.items()})
    order.prepare()
    addresses, ready, asking = list(head), list[int](), list[int]()  # both hold positions
    while order.is_active():
        for address in order.get_ready():
            heappush(ready, position[address])
        if not ready:
            facts.answers.fetch()
            ready, asking = sorted(asking), []
        address = addresses[heappop(ready)]
        try:
            facts.decided[address] = with_rotation(decide(head[address], facts, excluded=address in excluded), facts)
            order.done(address)
        except Unanswered:
            asking.append(position[address])
    return {address: facts.decided[address] for address in head}
