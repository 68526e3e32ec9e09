"""Many runs on one terminal."""

from __future__ import annotations

import json
import sys
from collections import deque

from gitstate.apply.estate import EstateListener, EstateResult
from gitstate.apply.run import Result, RunListener
from gitstate.changes.model import Plan, Step
from gitstate.diagnostics import Diagnostic
from gitstate.project.dependencies import Place
from gitstate.report.estate.document import estate_document
from gitstate.report.estate.markdown import estate_comment
from gitstate.report.estate.summary import labelled, summary_lines
from gitstate.report.findings import worded
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit
from gitstate.report.terminal import Terminal
from gitstate.report.text import closing_lines, plan_lines
from gitstate.report.text import summary_lines as outcome_lines


class EstateTerminal(EstateListener):
    """A run that writes shows its plan before it does. Dry runs are shown in the order of their stages."""

    def __init__(self, estate: EstateResult, output: str, *, alone: bool) -> None:
        """`alone` says that one project runs at a time."""
        self._estate, self._output = estate, output
        self._terminals = {part.place: _ProjectTerminal(output, part.place.owner, alone) for part in estate.parts}
        self._unshown = deque(estate.parts if estate.request.dry_run else ())

    def of(self, place: Place) -> RunListener:
        return RunListener() if self._estate.request.dry_run else self._terminals[place]

    def ended(self, place: Place, result: Result) -> None:
        if not self._estate.request.dry_run:
            self._terminals[place].conclude(result)
        while self._unshown and self._unshown[0].results:
            part = self._unshown.popleft()
            self._terminals[part.place].planned(part.results[-1].plan)
            self._terminals[part.place].conclude(part.results[-1])

    def close(self) -> None:
        for terminal in self._terminals.values():
            terminal.close()

    def conclude(self) -> None:
        estate = self._estate
        for part in (part for part in self._unshown if part.results):  # after an interrupt
            self._terminals[part.place].planned(part.results[-1].plan)
        still = [each for part in estate.parts for each in labelled(part.place.owner, part.waiting)]
        emit(problem_lines([*(() if estate.request.dry_run else still), *estate.problems]), sys.stderr)
        if self._output == "json":
            print(json.dumps(estate_document(estate), indent=2))
        elif self._output == "markdown":
            emit([estate_comment(estate)], sys.stdout)
        else:
            emit(summary_lines(estate), sys.stdout)


class _ProjectTerminal(Terminal):
    """Each line says whose it is. Only a run that has the terminal to itself gets a live display."""

    def __init__(self, output: str, owner: str, alone: bool) -> None:
        super().__init__(output, live=alone)
        self._owner = owner

    def notify(self, *diagnostics: Diagnostic) -> None:
        # Only the end of all the runs shows which deletes still wait.
        super().notify(*labelled(self._owner, (each for each in diagnostics if each.code != "delete_waits")))

    def conclude(self, result: Result) -> None:
        self.close()
        lines = outcome_lines(result, f"Applied {self._owner}")
        lines += outcome_lines(result.rollback, f"Rolled back {self._owner}") if result.rollback else []
        if lines and self._output == "text":
            emit([*filter(None, lines), ""], sys.stdout)
        self.notify(*worded(result.diagnostics))

    def _plan_lines(self, plan: Plan) -> list[str]:
        return [*plan_lines(plan), ""] if plan.changes or closing_lines(plan) else []

    def _name(self, step: Step) -> str:
        return f"{self._owner}: {super()._name(step)}"
