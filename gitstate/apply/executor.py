"""Walks a plan's graph in parallel. A failure stops what waits for it, and nothing else."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Literal

from gitstate.apply.steps import Steps
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.live.found import ObjectId
from gitstate.plan.model import Change, Plan, Step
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
    diagnostics: tuple[Diagnostic, ...] = ()
    made: frozenset[ObjectId] = frozenset()
    removed: frozenset[ObjectId] = frozenset()

    @property
    def complete(self) -> bool:
        return not self.diagnostics


def execute(plan: Plan, inputs: Inputs, runtime: Runtime, progress: Progress) -> Outcome:
    steps = Steps(plan, inputs, runtime)
    blockers = {step: len(before) for step, before in plan.waits_for.items()}
    followers: dict[Step, list[Step]] = defaultdict(list)
    for step, before in plan.waits_for.items():
        for other in before:
            followers[other].append(step)
    ready = deque(step for step, count in blockers.items() if not count)
    running: dict[Future[None], Step] = {}
    done: set[Step] = set()
    failures: dict[Step, Diagnostic] = {}

    def complete(step: Step) -> None:
        done.add(step)
        for follower in followers[step]:
            blockers[follower] -= 1
            if not blockers[follower]:
                ready.append(follower)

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
                    failures[step] = inputs.scrubbed(_failure(plan, step, problem))
                else:
                    raise problem
                progress.finished(step, failed=problem is not None)
    return _outcome(plan, done, failures, steps, runtime.stop_reason)


def _outcome(plan: Plan, done: set[Step], failures: dict[Step, Diagnostic], steps: Steps, stop: str | None) -> Outcome:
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
        diagnostics.append(error("stopped", f"The run stopped early: {stop}.", "The same command goes on from here."))
    return Outcome(statuses, tuple(diagnostics), frozenset(steps.made), frozenset(steps.removed))


def _failure(plan: Plan, step: Step, problem: Exception) -> Diagnostic:
    if isinstance(problem, Failure):
        return problem.diagnostics[0]
    declaration = (step.change or plan.decisions[step.address]).version.declaration
    action = step.change.action if step.change else "lookup"
    if isinstance(problem, Stopped):
        text, remedy = f"{action} was cut short: {problem}", ""
    elif isinstance(problem, ProviderError):
        text, remedy = f"{action} failed: {problem}", problem.remedy
    else:
        text, remedy = f"{action} failed: {type(problem).__name__}: {problem}", "This is a bug. Please report it."
    return error("change_failed", f"{step.address}: {text}", remedy, declaration.location, step.address)
