"""Keeps a run off the unmarked objects that another environment of the project has applied too."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.diagnostics import Finding
from gitstate.live.found import ObjectId
from gitstate.plan.decision import Decision
from gitstate.plan.read.standings import Standings
from gitstate.safety.findings.ownership import Shared
from gitstate.safety.ownership import left_to_sharer, shows_owner
from gitstate.safety.siblings import Siblings


def without_shared(
    siblings: Siblings[ObjectId],
    standings: Standings,
    decisions: Iterable[Decision],
    removals: Sequence[Decision],
) -> tuple[list[Decision], list[Finding]]:
    """The removals that may go ahead, and a finding for each change to such an object."""
    changing = [each for each in decisions if each.change and not each.version.declaration.adopt]
    at_stake = {
        found.id: each
        for each in (*changing, *removals)
        if (found := each.found) and not shows_owner(found) and standings.of(each.version, found) == "on_record"
    }
    sharers = siblings.sharers({id: id[0] for id in at_stake})
    shared = {at_stake[id]: owner for id, owner in sharers.items()}
    findings: list[Finding] = [
        left_to_sharer(change.subject, owner) if change.action == "delete" else Shared(change.subject, detail=owner)
        for each, owner in shared.items()
        if (change := each.change)
    ]
    return [each for each in removals if each not in shared], findings
