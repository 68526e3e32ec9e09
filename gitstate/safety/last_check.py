"""The check just before a delete or a change of mark. An approval can take hours, and the plan's reads are that old."""

from __future__ import annotations

from collections.abc import Container

from gitstate.changes.model import Subject
from gitstate.diagnostics import some
from gitstate.live.found import Found
from gitstate.safety.deletes import loss_of
from gitstate.safety.findings.ownership import ChangedSincePlan
from gitstate.sdk import Live, Values
from gitstate.values.compare import fits


def own_properties(found: Found) -> Values:
    """For an object with no mark, these are all that shows it to be the one that the plan meant."""
    return {name: value for name, value in found.live.properties.items() if name in found.type.properties}


def owner_changed(subject: Subject, planned: Live, now: Live) -> ChangedSincePlan | None:
    return None if now.owner == planned.owner else ChangedSincePlan(subject, "owner", detail=now.owner or "")


def unsafe_to_delete(
    subject: Subject, planned: Found, now: Live, deleted: Container[tuple[str, str]], *, has_mark: bool, force: bool
) -> ChangedSincePlan | None:
    """`deleted` is as for `loss_of`. With `force`, the object's contents don't matter."""
    if finding := owner_changed(subject, planned.live, now):
        return finding
    if not has_mark and not fits(planned.type, now, own_properties(planned)):
        return ChangedSincePlan(subject, "properties")
    if now.lingers:
        return ChangedSincePlan(subject, "lingers", detail=now.lingers)
    if not force and (loss := loss_of(planned.client, now, deleted)):
        return ChangedSincePlan(subject, "contents", detail=loss.contents or some(list(loss.ids)))
    return None
