"""What `diff` prints: one plan as any other, or several together."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gitstate.changes.records import change_records
from gitstate.diagnostics import Diagnostic
from gitstate.offline.projects import Review
from gitstate.report.document import document
from gitstate.report.findings import worded
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit, paint
from gitstate.report.text import FROM_GIT, plan_lines


def show_review(review: Review, as_json: bool) -> None:
    if as_json:
        print(json.dumps(document(review_diagnostics(review), **_fields(review)), indent=2))
    else:
        emit(list(_lines(review)), sys.stdout)
    emit(problem_lines(review_diagnostics(review)), sys.stderr)


def review_diagnostics(review: Review) -> list[Diagnostic]:
    return [
        replace(diagnostic, message=f"{diagnostic.message} (in {plan.owner})") if review.several else diagnostic
        for plan in review.plans
        for diagnostic in worded(plan.diagnostics)
    ] + review.problems


def _lines(review: Review) -> Iterator[str]:
    for plan in review.plans:
        if lines := plan_lines(plan, "Diff"):
            yield from (*lines, "")
    if not review.plans and not review.failed:
        yield paint("No project's config has changed.", "green", bold=True)
    elif review.plans:
        yield paint(FROM_GIT)


def _fields(review: Review) -> dict[str, Any]:
    def only(names: set[str]) -> str | None:
        return next(iter(names)) if len(names) == 1 else None

    changes: list[dict[str, Any]] = []
    for plan in review.plans:
        place = {"project": plan.project, "environment": plan.environment} if review.several else {}
        changes += [record | place for record in change_records(plan, len(changes) + 1)]
    return {
        "project": only({plan.project for plan in review.plans}),
        "environment": None if review.several else review.plans[0].environment,
        "base": review.span.base,
        "head": review.span.merging or review.span.head,
        "changes": changes,
    }
