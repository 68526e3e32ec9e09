"""Diagnostics as text and as JSON data."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gitstate.diagnostics import Diagnostic
from gitstate.history.trial_merge import on_branches
from gitstate.report.style import paint


def problem_lines(diagnostics: Iterable[Diagnostic]) -> list[str]:
    """Errors come last, where the eye lands."""
    lines = []
    for diagnostic in sorted(map(on_branches, diagnostics), key=lambda d: d.severity == "error"):
        where = diagnostic.location
        place = f"{where}{f' at {where.commit[:7]}' if where.commit else ''}: " if where else ""
        label = paint(f"{diagnostic.severity}:", "red" if diagnostic.severity == "error" else "yellow", bold=True)
        first, *rest = [*diagnostic.message.split("\n"), *diagnostic.remedy.splitlines()]
        lines += [f"{label} {paint(place + first)}", *(paint(f"  {line}") for line in rest)]
    return lines


def problem_record(diagnostic: Diagnostic) -> dict[str, Any]:
    where = (diagnostic := on_branches(diagnostic)).location
    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "file": where and where.file,
        "line": where and where.line,
        "commit": where and where.commit,
        "remedy": diagnostic.remedy or None,
        "address": diagnostic.address,
    }
