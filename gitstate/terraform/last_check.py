"""Terraform asks nobody before a delete. So changes are checked just before it starts, and again while they wait."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from gitstate.changes.model import Change
from gitstate.safety.findings.ownership import ChangedSincePlan
from gitstate.safety.last_check import owner_changed, unsafe_to_delete
from gitstate.sdk import Runtime
from gitstate.terraform.planner import Planner
from gitstate.terraform.rebuild.evaluation import Match


def changed_since_plan(
    planner: Planner, runtime: Runtime, changes: Container[Change]
) -> dict[Change, ChangedSincePlan]:
    """For each of these changes that is to an object that one of our types can read."""
    changing = {i.change: i.placed.match for i in planner.items if i.placed and i.change and i.change.existing}
    doomed = (match for change, match in changing.items() if change.destroys)
    deleted = {match.found.scoped_id for match in doomed if match.found and not match.is_part}
    matches = {change: match for change, match in (changing | planner.releases).items() if change in changes}
    finder = planner.context.finder
    finder.read([match.search for match in matches.values()], afresh=True)

    def check(change: Change, match: Match) -> ChangedSincePlan | None:
        if not (planned := match.found) or not (row := match.search.rule.row):
            return None
        now = next((found.live for found in finder.objects(match.search) if found.live.id == match.live.id), None)
        if now is None:
            return ChangedSincePlan(match.subject, "key")
        if not change.destroys:
            return owner_changed(match.subject, planned.live, now)
        if match.is_part:  # of its parent, only the properties that describe the part count
            described = {name: value for name, value in planned.live.properties.items() if name in row.wanted}
            planned, now = (
                replace(planned, live=replace(planned.live, properties=described)),
                replace(now, lingers=None),
            )
        force = change.is_forced or match.is_part
        return unsafe_to_delete(match.subject, planned, now, deleted, has_mark=match.marked, force=force)

    findings = runtime.map(lambda change: check(change, matches[change]), matches)
    return {change: finding for change, finding in zip(matches, findings, strict=True) if finding}
