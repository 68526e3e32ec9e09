"""A line for each project, and the problems of all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from gitstate.apply.estate import EstateResult, Part, State
from gitstate.changes.model import Change
from gitstate.diagnostics import Diagnostic, Finding, some
from gitstate.report.findings import worded
from gitstate.report.style import counted, paint
from gitstate.report.text import ACTIONS, awaited_text

_COLOURS: dict[State, str | None] = {
    "failed": "red",
    "skipped": "yellow",
    "waiting": "yellow",
    "applied": "green",
    "planned": "cyan",
    "unchanged": None,
}


def summary_lines(estate: EstateResult) -> list[str]:
    width = max((len(part.place.owner) for part in estate.parts), default=0)
    lines = [f"  {part_line(estate, part, width)}" for part in estate.parts]
    if estate.left_out:
        lack = f"no environment `{estate.environment}`" if estate.environment else "only environments that need --env"
        lines.append(paint(f"Left out, with {lack}: {some(list(estate.left_out), 20)}."))
    return [paint("Summary:", bold=True), *lines, paint(totals(estate), "red" if estate.failed else "green", bold=True)]


def part_line(estate: EstateResult, part: Part, width: int = 0) -> str:
    state = paint(f"{_word(estate, part.state):<9}", _COLOURS[part.state])
    return f"{paint(part.place.owner.ljust(width))}  {state}  {paint('; '.join(_details(part)))}".rstrip()


def totals(estate: EstateResult) -> str:
    states = Counter(part.state for part in estate.parts)
    counts = [f"{states[state]} {_word(estate, state)}" for state in _COLOURS if states[state]]
    return f"{counted(len(estate.parts), 'environment')}{': ' if counts else ''}{', '.join(counts)}."


def diagnostics_of(estate: EstateResult) -> list[Diagnostic]:
    each = (one for part in estate.parts for one in labelled(part.place.owner, part.diagnostics))
    return [*each, *estate.problems]


def labelled(owner: str, problems: Iterable[Diagnostic | Finding]) -> list[Diagnostic]:
    return [replace(each, message=f"{each.message} (in {owner})") for each in dict.fromkeys(worded(problems))]


def _word(estate: EstateResult, state: State) -> str:
    if state == "applied" and estate.request.destroy:
        return "destroyed"
    return "drifted" if state == "planned" and estate.request.purpose == "drift" else state


def _details(part: Part) -> list[str]:
    if not part.results:
        return [f"because {some(list(part.skipped_for))} failed" if part.skipped_for else "it was not started"]
    last = part.results[-1]
    done = [change for result in part.results for change, how in result.outcome.statuses.items() if how == "done"]
    left = [change for change in last.plan.changes if last.outcome.statuses.get(change) != "done"]
    details = [
        done and f"done: {_counts(done, '{} {}')}",
        left and f"{'not done: ' if part.state == 'failed' else ''}{_counts(left, '{} to {}')}",
        part.waiting and f"{len(part.waiting)} to DELETE after {awaited_text(last.plan)}",
        not last.plan.complete and "not all could be compared",
        last.rollback and ("its rollback failed" if last.rollback.failed else "rolled back"),
        not (last.plan.compared or last.failed) and "nothing was compared",
    ]
    return [each for each in details if isinstance(each, str)]


def _counts(changes: list[Change], form: str) -> str:
    counts = Counter(change.action for change in changes)
    return ", ".join(form.format(counts[action], word) for action, (_, word, _) in ACTIONS.items() if counts[action])
