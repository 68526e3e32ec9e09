"""The JSON document. Fields may be added, never changed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from gitstate.diagnostics import Diagnostic
from gitstate.report.problems import problem_record

if TYPE_CHECKING:
    from gitstate.apply.run import Result

FORMAT_VERSION = 1


def document(diagnostics: Iterable[Diagnostic] = (), **fields: Any) -> dict[str, Any]:
    """With no fields, what a run prints when it fails before it has a plan."""
    empty: dict[str, Any] = {"project": None, "environment": None, "base": None, "head": None, "changes": []}
    return {"format_version": FORMAT_VERSION, **empty, **fields, "diagnostics": list(map(problem_record, diagnostics))}


def result_document(result: Result) -> dict[str, Any]:
    from gitstate.report.findings import worded

    plan = result.plan
    fields = {"project": plan.project, "environment": plan.environment, "base": plan.base, "head": plan.head}
    rollback = {"rollback": {"changes": _changes(result.rollback)}} if result.rollback else {}
    undeclared = [
        {"type": each.type, "scope": each.scope, "key": each.key, "object_id": each.id} for each in plan.undeclared
    ]
    uncompared = [each._asdict() for each in plan.uncompared]
    orphans: dict[str, Any] = {"undeclared": undeclared, "not_looked_for": plan.not_looked_for}
    drift: dict[str, Any] = {"not_compared": uncompared}
    gaps = {"orphans": orphans, "drift": drift}.get(plan.purpose)
    scanned = {**gaps, "complete": plan.complete} if gaps else {}
    waiting = {"waiting_deletes": listed} if (listed := _waiting(result)) else {}
    return document(worded(result.diagnostics), **fields, changes=_changes(result), **waiting, **rollback, **scanned)


def _waiting(result: Result) -> list[dict[str, Any]]:
    from gitstate.changes.records import plain
    from gitstate.safety.findings.siblings import waiting_deletes

    return [
        {"address": it.address, "type": it.type, "key": plain(it.subject.key), "waits_for": list(each.names)}
        for each in waiting_deletes(result.plan)
        for it in [each.change]
    ]


def _changes(result: Result) -> list[dict[str, Any]]:
    from gitstate.changes.records import change_records

    pairs = zip(result.plan.changes, change_records(result.plan), strict=True)
    return [record | {"status": result.outcome.statuses.get(change, "planned")} for change, record in pairs]
