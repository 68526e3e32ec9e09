"""One run from start to end: lock, plan, approve, execute, roll back or move the bookmark."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from gitstate.apply.executor import Outcome, Progress, execute
from gitstate.apply.rollback import base_tree, plan_rollback
from gitstate.apply.saved_plan import SavedPlan
from gitstate.apply.signals import Signals
from gitstate.changes.model import Plan
from gitstate.config import Tree
from gitstate.coordination.bookmark import Bookmark, standing
from gitstate.coordination.locks import LEASE_SECONDS, lock_for
from gitstate.diagnostics import Diagnostic, Failure, Finding, error, errors_in, warning
from gitstate.plan.planner import Planned, make_plan
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.record import Record
from gitstate.sdk import Runtime, Stopped

Stale = Literal["fail", "skip", "apply"]


class RunListener(Progress):
    """Whoever watches a run."""

    def notify(self, diagnostic: Diagnostic) -> None: ...

    def planned(self, plan: Plan, rolling_back: bool = False) -> None: ...

    def approves(self, plan: Plan) -> bool:
        return False


@dataclass(frozen=True)
class RunOptions:
    approval: Literal["given", "ask", "unavailable"] = "unavailable"
    stale: Stale = "fail"
    rollback: bool = False
    lock_timeout: float = 0
    lease_seconds: float = LEASE_SECONDS
    saved: SavedPlan | None = None
    notes: Sequence[Diagnostic] = ()  # to show with the plan


@dataclass(frozen=True)
class Result:
    plan: Plan
    outcome: Outcome = field(default_factory=Outcome)  # no statuses unless it was executed
    rollback: Result | None = None

    @property
    def diagnostics(self) -> tuple[Diagnostic | Finding, ...]:
        return (
            *self.plan.diagnostics,
            *self.outcome.diagnostics,
            *(self.rollback.diagnostics if self.rollback else ()),
        )

    @property
    def failed(self) -> bool:
        return bool(errors_in(self.diagnostics))

    def noting(self, *diagnostics: Diagnostic) -> Result:
        return replace(self, outcome=replace(self.outcome, diagnostics=(*self.outcome.diagnostics, *diagnostics)))


class Run:
    _planned: Planned  # once there is a plan

    def __init__(
        self, project: Project, request: Request, options: RunOptions, runtime: Runtime, listener: RunListener
    ) -> None:
        self._project, self._request, self._options = project, request, options
        self._runtime, self._listener = runtime, listener
        self._lock = lock_for(project.repository, project.header, project.environment, options.lease_seconds)
        self._bookmark = Bookmark(self._lock)
        self._signals = Signals(runtime)
        is_checked_out = request.span.head and not request.span.merging and request.purpose in ("range", "orphans")
        self._notes = [*options.notes, *(project.uncommitted() if is_checked_out else ())]
        self._skipped = False

    @property
    def interrupted(self) -> bool:
        return self._signals.received

    def result(self) -> Result:
        if self._request.span.merging and not self._request.dry_run:
            message = "`A...B` stands for a merge that has not happened, and only commits are applied."
            raise Failure(error("bad_range", message, "Add --dry-run, or merge and then use `A..B`."))
        with self._signals.caught():
            if self._request.dry_run or self._options.approval == "unavailable":
                return self._without_writing()
            with self._lock.held(self._runtime, self._options.lock_timeout, self._listener.notify):
                self._bookmark.read()
                return self._under_lock()

    def _without_writing(self) -> Result:
        try:
            self._bookmark.read()
        except Failure as failure:
            self._notes.append(warning("bookmark_unreadable", f"Planning without the bookmark. {failure}"))
        plan = self._plan()
        if self._request.dry_run or plan.refused or not plan.changes:
            return Result(plan)
        message = "Nothing was changed: there is no terminal to ask for approval."
        return Result(plan).noting(
            error("approval_required", message, "Pass --yes to apply, or --dry-run to only plan.")
        )

    def _under_lock(self) -> Result:
        plan = self._plan()
        if plan.refused or self._skipped:
            return Result(plan)
        base = base_tree(self._project, self._planned) if self._options.rollback and plan.changes else None
        with self._signals.abortable():
            if plan.changes and self._options.approval == "ask" and not self._listener.approves(plan):
                return Result(plan).noting(error("not_approved", "Nothing was changed: the plan was not approved."))
        result = Result(plan, self._execute())
        if result.failed:
            return self._roll_back(result, base) if base and not self._runtime.stop_reason else result
        if plan.partial or not self._runtime.may_write():
            return result
        return result.noting(*self._bookmark.move(plan.head))

    def _plan(self) -> Plan:
        applied = self._bookmark.commit
        self._project.record = Record(applied, (), bool(applied), self._lock.refs is not None)
        with self._signals.abortable():
            plan = self._if_stale() or self._make_plan()
        objections = self._options.saved.objections(plan) if self._options.saved else ()
        plan = replace(plan, diagnostics=(*self._notes, *plan.diagnostics, *objections))
        self._listener.planned(plan)
        return plan

    def _make_plan(self) -> Plan:
        if self._project.tree.terraform:
            message = f"{self._project.header.project} is a Terraform project, which this command doesn't run."
            remedy = "Use `gitstate tf plan`, `tf apply` or `tf destroy`. If it isn't one, write `resources: {}`."
            raise Failure(error("terraform_project", message, remedy, self._project.where))
        self._planned = make_plan(self._project, self._request, self._bookmark.commit, self._runtime)
        return self._planned.plan

    def _execute(self) -> Outcome:
        return execute(self._planned, self._request.inputs, self._runtime, self._listener)

    def _if_stale(self) -> Plan | None:
        """A plan with no changes, if this head is not to be applied."""
        span, applied = self._request.span, self._bookmark.commit
        if applied is None and self._request.purpose == "orphans":
            message = "No applied commit is on record, so whatever HEAD doesn't declare counts as left behind."
            self._notes.append(warning("no_bookmark", message, "Run this on the branch that is applied, and pull."))
        position = standing(self._project.repository, span, applied)
        if position == "follows" or applied is None:
            return None
        if self._request.purpose == "orphans":
            message = f"The last applied commit, {applied[:7]}, is not in this history, so nothing is searched."
            raise Failure(error("stale", message, "Check out the branch that is applied, and pull."))
        if position == "diverged" or span.head is None or self._request.destroy or self._options.stale == "apply":
            message = (
                f"The last applied commit, {applied[:7]}, is not in this history, so this undoes what only it has."
            )
            remedy = "That is right after an amend or a force-push. On a branch, merge or rebase first."
            self._notes.append(warning("bookmark_diverged", message, remedy))
            return None
        message = f"This run is stale: {applied[:7]}, which comes after {span.head[:7]}, is already applied."
        remedy = (
            f"Pass --stale skip to succeed without changes. To go back on purpose, use {applied[:7]}..{span.head[:7]}."
        )
        self._skipped = self._options.stale == "skip"
        note = warning("stale", f"{message} Skipped.") if self._skipped else error("stale", message, remedy)
        return Plan(self._project.header.project, self._project.environment, span.base, span.head, (note,))

    def _roll_back(self, failed: Result, base: Tree) -> Result:
        span, applied = self._request.span, self._bookmark.commit
        if applied == span.head:
            message = "Nothing is rolled back: an earlier run applied this commit in full."
            return failed.noting(warning("not_rolled_back", message, "To go back all the same, run the reverse range."))
        try:
            with self._signals.abortable():
                back = plan_rollback(self._project, base, self._planned, failed.outcome, self._request, self._runtime)
        except (Failure, Stopped) as problem:
            return failed.noting(error("rollback_failed", f"Nothing was rolled back: {problem}"))
        plan = back.plan
        self._listener.planned(plan, rolling_back=True)
        if plan.refused:
            return replace(failed, rollback=Result(plan))
        inputs = self._request.inputs.without_parameters()
        undone = Result(plan, execute(back, inputs, self._runtime, self._listener))
        if applied and not undone.diagnostics and not self._request.exclude:
            undone = undone.noting(*self._bookmark.move(span.base))
        return replace(failed, rollback=undone)
