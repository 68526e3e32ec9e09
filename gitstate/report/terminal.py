"""A run as it happens: the plan and the summary on standard output, progress and problems on standard error."""

from __future__ import annotations

import json
import sys
import time
from typing import TYPE_CHECKING

from gitstate.apply.run import Result, RunListener
from gitstate.changes.model import Plan, Step
from gitstate.diagnostics import Diagnostic
from gitstate.report.document import result_document
from gitstate.report.findings import worded
from gitstate.report.markdown import result_comment
from gitstate.report.problems import problem_lines
from gitstate.report.progress import REMIND_SECONDS, live_display
from gitstate.report.streams import write_problem
from gitstate.report.style import emit, paint, safe
from gitstate.report.text import plan_lines, summary_lines

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class Terminal(RunListener):
    def __init__(self, output: str, *, live: bool = True) -> None:
        self._output, self._may_be_live = output, live
        self._shown: set[Diagnostic] = set()
        self._started: dict[Step, float] = {}
        self._reminded: dict[Step, float] = {}
        self._total = self._finished = 0
        self._live: Progress | None = None
        self._tasks: dict[Step, TaskID] = {}

    def notify(self, *diagnostics: Diagnostic) -> None:
        emit(problem_lines(diagnostic for diagnostic in diagnostics if diagnostic not in self._shown), sys.stderr)
        self._shown.update(diagnostics)

    def planned(self, plan: Plan, rolling_back: bool = False) -> None:
        self.close()
        self._total = sum(map(plan.has_work, plan.waits_for))
        self._finished = 0
        if self._output == "text":
            emit(["", *plan_lines(plan, "Rollback")] if rolling_back else self._plan_lines(plan), sys.stdout)
        self.notify(*worded(plan.diagnostics))

    def approves(self, plan: Plan) -> bool:
        if self._output != "text":
            emit(plan_lines(plan), sys.stderr)
        if write_problem(sys.stdout):  # nobody has seen the plan
            return False
        expected = plan.owner if plan.destroy else "yes"
        print(
            f"\nType `{expected}` to {'destroy these' if plan.destroy else 'apply this'}: ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        return sys.stdin.readline().strip() == expected

    def started(self, step: Step) -> None:
        self._started[step] = self._reminded[step] = time.monotonic()
        if self._may_be_live and sys.stderr.isatty():
            self._live = self._live or live_display()
            self._tasks[step] = self._live.add_task(safe(self._name(step)))

    def waiting(self, step: Step, cause: str) -> None:
        if self._live:
            self._live.update(self._tasks[step], description=safe(f"{self._name(step)}: {cause}"))
        elif time.monotonic() - self._reminded[step] >= REMIND_SECONDS:
            self._reminded[step] = time.monotonic()
            emit([paint(f"{self._name(step)}: {cause} ({self._elapsed(step)})")], sys.stderr)

    def finished(self, step: Step, failed: bool) -> None:
        self._finished += 1
        state = paint("FAILED", "red", bold=True) if failed else paint("done", "green")
        line = f"[{self._finished}/{self._total}] {paint(self._name(step))}: {state} ({self._elapsed(step)})"
        if self._live:
            from rich.text import Text

            self._live.remove_task(self._tasks.pop(step))
            self._live.console.print(Text.from_ansi(line))
        else:
            emit([line], sys.stderr)

    def close(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def conclude(self, result: Result) -> None:
        self.close()
        if self._output == "json":
            print(json.dumps(result_document(result), indent=2))
        elif self._output == "markdown":
            emit([result_comment(result)], sys.stdout)
        else:
            emit(
                summary_lines(result) + (summary_lines(result.rollback, "Rolled back") if result.rollback else []),
                sys.stdout,
            )
        self.notify(*worded(result.diagnostics))

    def _elapsed(self, step: Step) -> str:
        return f"{time.monotonic() - self._started[step]:.1f}s"

    def _plan_lines(self, plan: Plan) -> list[str]:
        return plan_lines(plan)

    def _name(self, step: Step) -> str:
        action = step.change.action if step.change else "check"
        half = {"remove": " (delete)", "make": " (create)"}[step.kind] if action == "replace" else ""
        return f"{action} {step.address}{half}"
