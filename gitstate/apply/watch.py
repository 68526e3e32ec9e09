"""Follows a branch: fetch, reconcile, wait, and again, until a signal stops it."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gitstate.apply.failures import as_failure
from gitstate.apply.run import Result, Run, RunListener, RunOptions
from gitstate.apply.signals import Signals
from gitstate.diagnostics import Diagnostic, Failure, Finding, error, errors_in
from gitstate.history.branches import branch_tip, default_branch
from gitstate.history.ranges import Range, resolve_range
from gitstate.history.repository import Repository
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.sdk import Runtime, Stopped

_LONGEST_BACK_OFF = 900.0  # unless the interval itself is longer


class WatchListener:
    """Told of each event."""

    def started(self, branch: str) -> None: ...

    def fetched(self, commit: str) -> None: ...

    def ran(self, result: Result) -> None: ...

    def failed(self, problems: Sequence[Diagnostic | Finding], pause: float) -> None: ...

    def stopped(self) -> None: ...


@dataclass(frozen=True)
class WatchOptions:
    directory: Path
    environment: str | None
    branch: str | None
    interval: float
    options: RunOptions
    request: Callable[[Range], Request]
    runtime: Callable[[], Runtime]


class Watch:
    def __init__(self, watch_options: WatchOptions, listener: WatchListener) -> None:
        self._options, self._listener = watch_options, listener
        self._clock = watch_options.runtime()
        self._signals = Signals(self._clock)
        self._tip: str | None = None
        self._done: str | None = None  # the last tip that was applied without an error
        self._failures = 0
        self._retry_at = 0.0

    def follow(self) -> None:
        """What is wrong from the start, such as the folder, ends it. Later failures are logged and tried again."""
        with closing(Repository(self._options.directory)) as repository:
            branch = self._options.branch or default_branch(repository) or "HEAD"
            Project.at(repository, _tip_of(repository, branch), self._options.environment)
        self._listener.started(branch)
        with self._signals.caught(), suppress(Stopped):
            while not self._clock.stop_reason:
                pause = self._round(branch)
                with self._signals.abortable():
                    self._clock.sleep(pause)
        self._listener.stopped()

    def _round(self, branch: str) -> float:
        """The seconds until the next. A commit that fails is retried ever later, while a new one runs at once."""
        fetched = False
        try:
            # Opened anew each time, so that nothing that was read outlives its round.
            with as_failure(), closing(Repository(self._options.directory)) as repository:
                with self._signals.abortable():
                    tip, fetched = _tip_of(repository, branch), True
                if tip != self._tip:
                    self._tip, self._failures, self._retry_at = tip, 0, 0
                    self._listener.fetched(tip)
                if self._clock.now() < self._retry_at:
                    return self._options.interval
                result = self._reconcile(repository, tip)
            self._listener.ran(result)
            problems: Sequence[Diagnostic | Finding] = errors_in(result.diagnostics)
        except Failure as failure:
            problems = failure.diagnostics
        if not problems:
            self._failures = 0
        elif not self._clock.stop_reason:
            pause = self._back_off(problems)
            self._listener.failed(problems, pause)
            self._retry_at = self._clock.now() + pause
            return self._options.interval if fetched else pause
        return self._options.interval

    def _back_off(self, problems: Sequence[Diagnostic | Finding]) -> float:
        interval = self._options.interval
        if problems[0].code == "locked":  # another run is doing the work
            return interval
        self._failures += 1
        longest = min(interval * 2 ** min(self._failures, 30), _LONGEST_BACK_OFF)
        return max(interval, longest * random.uniform(0.75, 1))

    def _reconcile(self, repository: Repository, tip: str) -> Result:
        project = Project.at(repository, tip, self._options.environment)
        request = self._options.request(self._range(project, tip))
        if tip == self._done:
            # Most rounds find nothing to do, and need not take the lock from a merge job to see that.
            looked = self._run(project, replace(request, dry_run=True))
            if looked.failed or not looked.plan.changes:
                return looked
        result = self._run(project, request)
        self._done = self._done if result.failed or request.dry_run else tip
        return result

    def _range(self, project: Project, tip: str) -> Range:
        """From the last tip that was applied here. A branch that was reset is stale, not a rollback on purpose."""
        repository, done = project.repository, self._done
        was_reset = done and done != tip and repository.is_ancestor(tip, done) and project.header.lock != "none"
        return resolve_range(repository, f"{done if done and not was_reset else f'{tip}~1'}..{tip}")

    def _run(self, project: Project, request: Request) -> Result:
        if self._clock.stop_reason:
            raise Stopped(self._clock.stop_reason)
        run = Run(project, request, self._options.options, self._options.runtime(), RunListener())
        try:
            return run.result()
        finally:
            if run.interrupted:
                self._clock.stop("it was interrupted")


def _tip_of(repository: Repository, branch: str) -> str:
    tip = branch_tip(repository, branch) if repository.remote else repository.commit(f"refs/heads/{branch}")
    if tip is None:
        raise Failure(error("no_branch", f"There is no branch `{branch}` to follow.", "Name one with --branch."))
    return tip
