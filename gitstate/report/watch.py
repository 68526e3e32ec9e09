"""`watch`'s log: one line for each event, as text or as JSON. What stays the same is said once."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from gitstate.apply.run import Result
from gitstate.apply.watch import WatchListener
from gitstate.diagnostics import Diagnostic, Finding
from gitstate.report.document import FORMAT_VERSION, result_document
from gitstate.report.findings import worded
from gitstate.report.problems import problem_record
from gitstate.report.streams import write_problem
from gitstate.report.style import counted, emit, paint
from gitstate.sdk import Stopped


class WatchLog(WatchListener):
    def __init__(self, output: str) -> None:
        self._output = output
        self._warned: set[Diagnostic] = set()
        self._standing: object = None  # what the last round found, if it wrote nothing

    def started(self, branch: str) -> None:
        self._line("started", f"following {branch}", branch=branch)

    def fetched(self, commit: str) -> None:
        self._line("fetched", commit[:7], commit=commit)

    def ran(self, result: Result) -> None:
        warnings = [found for found in worded(result.diagnostics) if found.severity == "warning"]
        for warning in warnings:
            if warning not in self._warned:
                self._line("warning", _text(warning), diagnostic=problem_record(warning))
        self._warned = set(warnings)
        plan, document = result.plan, result_document(result)
        standing = None if result.outcome.statuses else (plan.head, document["changes"])
        if standing and standing == self._standing:
            return
        self._standing = standing or (plan.head, [])
        for change in document["changes"]:
            text = f"{change['action']} {change['address']} ({change['reason']}): {change['status']}"
            self._line("change", text, change=change)
        if not result.failed and plan.compared:
            event = "applied" if result.outcome.statuses else "differs" if plan.changes else "in_sync"
            text = f"{plan.owner} at {(plan.head or '')[:7]}, {counted(len(plan.changes), 'change')}"
            self._line(event, text, project=plan.project, environment=plan.environment, commit=plan.head)

    def failed(self, problems: Sequence[Diagnostic | Finding], pause: float) -> None:
        self._standing, said = None, worded(problems)
        text = f"{' '.join(map(_text, said))} Trying again in {pause:.0f} s."
        self._line("failed", text, diagnostics=list(map(problem_record, said)), retry_in=round(pause, 3))

    def stopped(self) -> None:
        self._line("stopped", "")

    def _line(self, event: str, text: str, **fields: Any) -> None:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        if self._output == "json":
            print(json.dumps({"format_version": FORMAT_VERSION, "time": now, "event": event, **fields}), flush=True)
        else:
            emit([paint(f"{now} {event} {' '.join(text.split())}".rstrip())], sys.stdout)
        if event != "stopped" and write_problem(sys.stdout):  # or it would go on changing things with nobody told
            raise Stopped("its log can't be written")


def _text(problem: Diagnostic) -> str:
    return f"{f'{problem.location}: ' if problem.location else ''}{problem.message} {problem.remedy}"
