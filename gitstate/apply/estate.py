"""The runs of many projects: side by side where none needs another, and again where a delete had to wait."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from typing import Literal

from gitstate.apply.failures import as_failure
from gitstate.apply.run import Result, Run
from gitstate.apply.signals import Signals
from gitstate.changes.model import Plan
from gitstate.diagnostics import Diagnostic, Failure, Finding, Refused, error, errors_in
from gitstate.plan.request import Request
from gitstate.project.dependencies import Place
from gitstate.safety.findings.deletes import HoldsData, UsedByOutsiders
from gitstate.safety.findings.siblings import AwaitsProjects, UsedByProjects, waiting_deletes
from gitstate.sdk import Runtime

State = Literal["unchanged", "planned", "applied", "waiting", "failed", "skipped"]


@dataclass
class Part:
    """What became of one environment of one project."""

    place: Place
    stage: int = 0
    results: list[Result] = field(
        default_factory=list
    )  # one for each of its runs, but none for a refusal that was lifted
    skipped_for: tuple[str, ...] = ()  # the owners that had to go first, and failed

    @property
    def state(self) -> State:
        if not self.results:
            return "skipped"
        if self.results[-1].failed:
            return "failed"
        if self.waiting:
            return "waiting"
        if any(result.outcome.statuses for result in self.results):
            return "applied"
        return "planned" if self.results[-1].plan.changes else "unchanged"

    @property
    def waiting(self) -> list[AwaitsProjects]:
        """The deletes that are still put off."""
        return waiting_deletes(self.results[-1].plan) if self.results else []

    @property
    def diagnostics(self) -> list[Diagnostic | Finding]:
        """Without what a later run has put right."""
        earlier = (each for result in self.results[:-1] for each in result.diagnostics if not _awaited(each))
        return [*earlier, *(each for last in self.results[-1:] for each in last.diagnostics)]


@dataclass
class EstateResult:
    request: Request
    folder: str
    environment: str | None  # as it was asked for
    parts: list[Part]  # in the order of their stages
    problems: list[Diagnostic] = field(default_factory=list)  # those that belong to no part
    left_out: Collection[str] = ()  # the projects that lack the environment

    @property
    def results(self) -> list[Result]:
        return [result for part in self.parts for result in part.results]

    @property
    def failed(self) -> bool:
        return bool(errors_in(self.problems)) or any(part.state in ("failed", "skipped") for part in self.parts)


class EstateListener:
    def ended(self, place: Place, result: Result) -> None:
        """Called from the main thread, as each run ends."""


class _Everyone(Runtime):
    """Hands a stop on to each run. Signals reach only the main thread."""

    def __init__(self) -> None:
        super().__init__()
        self.runtimes: dict[Place, Runtime] = {}

    def stop(self, reason: str) -> None:
        super().stop(reason)
        for runtime in list(self.runtimes.values()):
            runtime.stop(reason)


class EstateRun:
    def __init__(
        self,
        result: EstateResult,
        after: Mapping[Place, Collection[Place]],
        start: Callable[[Place, Runtime], Run],
        new_runtime: Callable[[], Runtime],
        listener: EstateListener,
        jobs: int,
    ) -> None:
        """It fills in `result`. `start` is called in the run's own thread, which with one job is the main thread."""
        self._result, self._request, self._parts = result, result.request, {part.place: part for part in result.parts}
        self._after, self._start, self._new_runtime, self._listener = after, start, new_runtime, listener
        self._jobs, self._everyone = jobs, _Everyone()
        self._progress: dict[str, int] = {}  # by owner: 1 once it has run but for deletes that wait, 2 once in full
        self._progress_before: dict[Place, Mapping[str, int]] = {}  # as of the start of each one's last run
        self._ahead: dict[Place, tuple[str, ...]] = {}  # of these producers, which were refused until it had let go

    def run(self) -> None:
        with Signals(self._everyone).caught():
            places = list(self._parts)
            while places and not self._everyone.stop_reason:
                self._in_order(places)
                freed = [] if self._request.dry_run else [place for place in self._parts if self._is_freed(place)]
                due = (place for place, part in self._parts.items() if not part.results or place in self._ahead)
                places = freed and list(dict.fromkeys([*freed, *due]))
        unfinished = places or any(part.state in ("failed", "skipped") for part in self._parts.values())
        if self._everyone.stop_reason and unfinished:
            message = f"Not every project was finished: {self._everyone.stop_reason}."
            self._result.problems.append(error("stopped", message, "The same command goes on from here."))

    def _is_freed(self, place: Place) -> bool:
        """Whether the owners that held up one of its deletes may have let go since its run began."""
        part = self._parts[place]
        if not part.results or (part.state == "failed" and not part.results[-1].plan.refused):
            return False
        awaited = filter(None, map(_awaited, part.results[-1].diagnostics))
        now, before = self._progress, self._progress_before[place]
        return any(names <= now.keys() and any(now[name] != before.get(name) for name in names) for names in awaited)

    def _in_order(self, places: list[Place]) -> None:
        order, chosen = TopologicalSorter[Place](dict.fromkeys(places, ())), set(places)
        is_in_turn = self._request.destroy or not self._request.dry_run  # no other plan waits for another
        for place in places if is_in_turn else ():
            order.add(place, *(other for other in self._after[place] if other in chosen))
        order.prepare()
        ready, running = deque(order.get_ready()), dict[Future[Result], Place]()

        def end(place: Place, result: Result | None) -> None:
            if result:
                self._note(place, result)
            order.done(place)
            ready.extend(order.get_ready())

        with ThreadPoolExecutor(self._jobs) as pool:
            while running or (ready and not self._everyone.stop_reason):
                while ready and not self._everyone.stop_reason and len(running) < self._jobs:
                    if not self._takes_turn(place := ready.popleft()):
                        end(place, None)
                        continue
                    self._progress_before[place] = dict(self._progress)
                    if self._jobs == 1:
                        end(place, self._run(place))
                    else:
                        running[pool.submit(self._run, place)] = place
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    end(running.pop(future), future.result())

    def _takes_turn(self, place: Place) -> bool:
        """A consumer goes ahead of a producer that is refused only until it lets go, and runs again after that one."""
        part = self._parts[place]
        if self._request.dry_run or (part.results and place not in self._ahead):
            return True
        part.skipped_for = ()
        if not (failed := self._failed_before(place)):
            self._ahead.pop(place, None)
            return True
        if part.results:
            return self._is_freed(place)
        if all(place.owner in self._lifters(each) for each in self._parts.values() if each.place.owner in failed):
            self._ahead[place] = failed
            return True
        part.skipped_for = failed
        return False

    def _lifters(self, part: Part) -> frozenset[str]:
        """The owners in this run whose runs would end all of its errors, if there are such."""
        awaited = [_awaited(each) for last in part.results[-1:] for each in errors_in(last.diagnostics)]
        names = frozenset[str]().union(*awaited)
        return names if all(awaited) and names <= {place.owner for place in self._parts} else frozenset()

    def _failed_before(self, place: Place) -> tuple[str, ...]:
        parts = [self._parts[other] for other in self._after[place]]
        failed = {part.place.owner for part in parts if part.state == "failed"}
        return tuple(sorted(failed.union(*(self._ahead.get(part.place, part.skipped_for) for part in parts))))

    def _run(self, place: Place) -> Result:
        runtime = self._everyone.runtimes[place] = self._new_runtime()
        if reason := self._everyone.stop_reason:
            runtime.stop(reason)
        run = None
        try:
            with as_failure():
                return (run := self._start(place, runtime)).result()
        except Failure as failure:
            return self._without_plan(place, failure.diagnostics)
        except Refused as refused:
            return self._without_plan(place, refused.problems)
        finally:
            del self._everyone.runtimes[place]
            if run and run.interrupted:  # in the main thread, it caught the signal itself
                self._everyone.stop(runtime.stop_reason or "")

    def _without_plan(self, place: Place, problems: Iterable[Diagnostic | Finding]) -> Result:
        span, head = self._request.span, self._request.shown_head
        return Result(Plan(place.project, place.environment, span.base, head, tuple(problems)))

    def _note(self, place: Place, result: Result) -> None:
        # An owner that has left the config is the estate's problem, and no reason to skip anyone's consumers.
        gone = [each for each in result.outcome.diagnostics if each.code == "owner_gone"]
        self._result.problems += [e for e in gone if isinstance(e, Diagnostic) and e not in self._result.problems]
        rest = tuple(each for each in result.outcome.diagnostics if each.code != "owner_gone")
        plan = replace(result.plan, purpose=self._request.purpose)
        if self._request.destroy and self._request.dry_run:
            changes = (change for each in self._result.results for change in each.plan.changes)
            gone_by_then = {(each.scope, each.existing.id) for each in changes if each.destroys and each.existing}
            plan = _once_destroyed(plan, {each.owner for each in self._parts}, gone_by_then)
        result = replace(result, plan=plan, outcome=replace(result.outcome, diagnostics=rest))
        part = self._parts[place]
        part.results = [*(each for each in part.results if not each.plan.refused), result]
        if plan.compared and not result.failed and (waiting_deletes(plan) or not plan.partial):
            self._progress[place.owner] = max(self._progress.get(place.owner, 0), 1 if plan.partial else 2)
        self._listener.ended(place, result)


def _awaited(problem: Diagnostic | Finding) -> frozenset[str]:
    """The owners whose own runs would end a problem."""
    lifts = isinstance(problem, AwaitsProjects) or (isinstance(problem, UsedByProjects) and not problem.at_head)
    return frozenset(problem.names if lifts and isinstance(problem, Finding) else ())


def _once_destroyed(plan: Plan, owners: set[str], gone: set[tuple[str, str]]) -> Plan:
    """A dry run still sees the consumers that the real run would have destroyed by then, and their objects."""

    def is_emptied(problem: Diagnostic | Finding) -> bool:
        if not isinstance(problem, HoldsData):
            return False
        return bool(problem.all_ids) and all((problem.change.scope, id) in gone for id in problem.all_ids)

    used = [each for each in plan.diagnostics if isinstance(each, UsedByProjects) and owners.issuperset(each.names)]
    changes = {each.change for each in used}
    problems = (
        replace(each, severity="warning") if isinstance(each, UsedByOutsiders) and each.change in changes else each
        for each in plan.diagnostics
        if each not in used and not is_emptied(each)
    )
    return replace(plan, diagnostics=tuple(problems))
