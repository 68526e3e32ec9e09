"""Walks a plan's graph in parallel. A failure stops what waits for it, and nothing else."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import Literal

from gitstate.apply.steps import Steps
from gitstate.changes.model import Change, Plan, Step
from gitstate.diagnostics import Diagnostic, Failure, Finding, Refused, error
from gitstate.live.found import ObjectId
from gitstate.plan.decision import Decision
from gitstate.plan.planner import Planned
from gitstate.safety.findings.ownership import ChangedSincePlan
from gitstate.safety.findings.runs import ChangeFailed
from gitstate.sdk import ProviderError, Runtime, Stopped
from gitstate.values.inputs import Inputs

Status = Literal["planned", "done", "failed", "skipped"]


class Progress:
    """Told of each step that has work. `waiting` is called from the step's own thread."""

    def started(self, step: Step) -> None: ...

    def waiting(self, step: Step, cause: str) -> None: ...

    def finished(self, step: Step, failed: bool) -> None: ...


@dataclass(frozen=True)
class Outcome:
    statuses: Mapping[Change, Status] = field(default_factory=dict)
    diagnostics: tuple[Diagnostic | Finding, ...] = ()
    made: frozenset[ObjectId] = frozenset()
    removed: frozenset[ObjectId] = frozenset()


def execute(planned: Planned, inputs: Inputs, runtime: Runtime, progress: Progress) -> Outcome:
    plan, steps = planned.plan, Steps(planned, inputs, runtime)
    order = TopologicalSorter(dict.fromkeys(plan.waits_for, ()))  # so that ties go by the plan's order
    for step, before in plan.waits_for.items():
        order.add(step, *before)
    order.prepare()
    ready = deque(order.get_ready())
    running: dict[Future[None], Step] = {}
    done: set[Step] = set()
    failures: dict[Step, Diagnostic | Finding] = {}

    def complete(step: Step) -> None:
        done.add(step)
        order.done(step)
        ready.extend(order.get_ready())

    def work(step: Step) -> None:
        steps.run(step, lambda cause: progress.waiting(step, inputs.scrub(cause)))

    with ThreadPoolExecutor(runtime.parallelism) as pool:
        while running or (ready and not runtime.stop_reason):
            while ready and not runtime.stop_reason and len(running) < runtime.parallelism:
                if plan.has_work(step := ready.popleft()):
                    progress.started(step)
                    running[pool.submit(work, step)] = step
                else:
                    complete(step)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                step, problem = running.pop(future), future.exception()
                if problem is None:
                    complete(step)
                elif isinstance(problem, Exception):
                    failures[step] = _failure(planned, step, problem, inputs)
                else:
                    raise problem
                progress.finished(step, failed=problem is not None)
    return _outcome(plan, done, failures, steps, runtime.stop_reason)


def _outcome(
    plan: Plan, done: set[Step], failures: Mapping[Step, Diagnostic | Finding], steps: Steps, stop: str | None
) -> Outcome:
    statuses: dict[Change, Status] = dict.fromkeys(plan.changes, "skipped")
    diagnostics = list(failures.values())
    statuses |= {step.change: "failed" for step in failures if step.change}
    statuses |= {step.finishes: "done" for step in done if step.finishes}
    for change in (step.change for step in plan.waits_for if step in done and step.change):
        if statuses[change] != "done":
            statuses[change] = "failed"
            message = f"{change.address}: the old object is deleted, and its replacement is not finished."
            diagnostics.append(error("half_replaced", message, "The next run makes it.", address=change.address))
    if stop and any(status != "done" for status in statuses.values()):
        diagnostics.append(error("stopped", f"The run stopped early: {stop}.", "The next run goes on from here."))
    return Outcome(statuses, tuple(diagnostics), frozenset(steps.made), frozenset(steps.removed))


def _errand(decision: Decision) -> str:
    return "lookup" if decision.late else "resend" if decision.sends else "wait"


def _failure(planned: Planned, step: Step, problem: Exception, inputs: Inputs) -> Diagnostic | Finding:
    if isinstance(problem, Failure | Refused):
        first = inputs.scrubbed(problem.diagnostics[0] if isinstance(problem, Failure) else problem.problems[0])
        return ChangeFailed(step.change, first) if step.change and isinstance(first, ChangedSincePlan) else first
    location = (step.change or planned.decisions[step.address].version).origin.location
    action = step.change.action if step.change else _errand(planned.decisions[step.address])
    if isinstance(problem, Stopped):
        text, remedy = f"{action} was cut short: {problem}", ""
    elif isinstance(problem, ProviderError):
        text, remedy = f"{action} failed: {problem}", problem.remedy
    else:
        text, remedy = f"{action} failed: {type(problem).__name__}: {problem}", "This is a bug. Please report it."
    return inputs.scrubbed(error("change_failed", f"{step.address}: {text}", remedy, location, step.address))
