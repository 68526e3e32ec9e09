"""One JSON document for all the projects."""

from __future__ import annotations

from typing import Any

from gitstate.apply.estate import EstateResult, Part
from gitstate.apply.run import Result
from gitstate.changes.records import change_records
from gitstate.report.document import document, result_document
from gitstate.report.estate.summary import labelled
from gitstate.report.problems import problem_record


def estate_document(estate: EstateResult) -> dict[str, Any]:
    changes, undone, problems = (list[dict[str, Any]]() for _ in range(3))
    for part in estate.parts:
        place = {"project": part.place.project, "environment": part.place.environment}
        problems += [problem_record(each) | place for each in labelled(part.place.owner, part.diagnostics)]
        for result in part.results:
            changes += [record | place for record in _changes(result, len(changes) + 1)]
            if result.rollback:
                undone += [record | place for record in _changes(result.rollback, len(undone) + 1)]
    problems += [problem_record(each) | {"project": None, "environment": None} for each in estate.problems]
    request, projects = estate.request, [_project(part) for part in estate.parts]
    fields: dict[str, Any] = {"environment": estate.environment, "changes": changes, "projects": projects}
    if undone:
        fields["rollback"] = {"changes": undone}
    if request.purpose == "drift":
        fields["complete"] = not estate.failed and all(result.plan.complete for result in estate.results)
    else:
        fields |= {"base": request.span.base, "head": request.shown_head}
    return document(**fields) | {"diagnostics": problems}


def _changes(result: Result, first: int) -> list[dict[str, Any]]:
    pairs = zip(result.plan.changes, change_records(result.plan, first), strict=True)
    return [record | {"status": result.outcome.statuses.get(change, "planned")} for change, record in pairs]


def _project(part: Part) -> dict[str, Any]:
    place, own = part.place, result_document(part.results[-1]) if part.results else {}
    return {
        "project": place.project,
        "environment": place.environment,
        "directory": place.folder or ".",
        "stage": part.stage,
        "state": part.state,
        "skipped_for": list(part.skipped_for),
        "waiting_deletes": own.get("waiting_deletes", []),
        **{name: own[name] for name in ("head", "not_compared", "complete") if name in own},
    }
