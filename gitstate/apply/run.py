"""One run from start to end: lock, plan, approve, execute, roll back, and keep the record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from gitstate.apply.executor import Outcome, Progress, execute
from gitstate.apply.rollback import base_tree, plan_rollback
from gitstate.apply.route import route_of
from gitstate.apply.saved_plan import SavedPlan, present_time
from gitstate.apply.signals import Signals
from gitstate.changes.model import Plan
from gitstate.config import Tree
from gitstate.coordination.gone import gone_owners, left_config, renamed
from gitstate.coordination.locks import LEASE_SECONDS, lock_for
from gitstate.coordination.record import Scopes
from gitstate.coordination.records import Records, unseen
from gitstate.coordination.scopes import Route, moves, scopes_of
from gitstate.coordination.standing import lacked
from gitstate.diagnostics import Diagnostic, Failure, Finding, Severity, error, errors_in, warning
from gitstate.history.lookback import ALL_HISTORY
from gitstate.plan.planner import Planned, make_plan
from gitstate.plan.request import Request
from gitstate.project.headers import headers, named_environments
from gitstate.project.project import Project
from gitstate.safety.findings.siblings import waiting_deletes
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
        self._records = Records(self._lock, project.tree.takes_over)
        self._scopes: Scopes = {}  # where the plan goes
        self._signals = Signals(runtime)
        is_checked_out = request.span.head and not request.span.merging and request.purpose in ("range", "orphans")
        self._notes = [*options.notes, *(project.uncommitted() if is_checked_out else ())]
        self._skipped = False
        self._replacing = (options.saved.asked_at if options.saved else present_time()) if request.replace else None
        self._gone: list[Diagnostic] = []  # told after the run's own work

    @property
    def interrupted(self) -> bool:
        return self._signals.received

    def result(self) -> Result:
        if self._request.span.merging and not self._request.dry_run:
            message = "`A...B` stands for a merge that has not happened, and only commits are applied."
            raise Failure(error("bad_range", message, "Add --dry-run, or merge and then use `A..B`."))
        with self._signals.caught():
            if self._request.dry_run or self._options.approval == "unavailable":
                return self._without_writing().noting(*self._gone)
            with self._lock.held(self._runtime, self._options.lock_timeout, self._listener.notify):
                self._records.read()
                if busy := list(self._records.former_owners_at_work()):
                    raise Failure(*busy)
                return self._under_lock().noting(*self._gone)

    def _without_writing(self) -> Result:
        try:
            self._records.read()
        except Failure as failure:
            self._notes.append(warning("bookmark_unreadable", f"Planning without the record. {failure}"))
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
        # Where deletes wait, the record also tells the other projects that this run has let go of their objects.
        if (plan.changes or waiting_deletes(plan)) and self._request.purpose != "orphans":
            self._records.attempt(plan.head, self._scopes, plan.unproven, self._replacing)
        result = Result(plan, self._execute())
        if result.failed:
            result = result.noting(*self._not_to_repeat(result.outcome))
            return self._roll_back(result, base) if base and not self._runtime.stop_reason else result
        if not self._runtime.may_write():
            return result
        if plan.partial:
            made = None if self._request.exclude or not self._project.tree.terraform else plan.head
            return result.noting(*self._records.note_made(made)) if made else result
        return result.noting(*self._records.complete(plan.head, self._scopes, plan.unproven, self._replacing))

    def _not_to_repeat(self, outcome: Outcome) -> Iterator[Diagnostic]:
        if not self._request.replace:  # as for every Terraform run
            return
        replaced = (each.destroyed for each in self._planned.decisions.values())
        if any(found and found.id in outcome.removed for found in replaced):
            message = "The same --replace would delete the new objects too."
            yield warning("replaced_already", message, "To finish this run, reconcile without it.")

    def _plan(self) -> Plan:
        record = self._records.record
        # Drift is what differs from the applied commit alone.
        self._project.record = (
            replace(record, attempted=(), inherited=(), made=None) if self._request.purpose == "drift" else record
        )
        if record.applied is None and not self._request.bounded:
            self._request = replace(self._request, lookback=ALL_HISTORY)
        self._notes += self._records.warnings
        if self._options.saved:
            self._request = replace(self._request, replaceable=self._options.saved.to_replace(record))
        elif self._request.replace and record.replacing and record.attempted:
            message = "The last run had --replace and didn't finish, so these may be its new objects."
            self._notes.append(warning("replaced_already", message, "To only finish that run, leave out --replace."))
        with self._signals.abortable():
            plan = self._if_not_next() or self._if_renamed() or self._in_scope(self._make_plan())
        objections = self._options.saved.objections(plan, record) if self._options.saved else ()
        plan = replace(plan, diagnostics=(*self._notes, *plan.diagnostics, *objections))
        self._listener.planned(plan)
        return plan

    def _make_plan(self) -> Plan:
        if self._project.tree.terraform:
            message = f"{self._project.header.project} is a Terraform project, which this command doesn't run."
            remedy = "Use `gitstate tf plan`, `tf apply` or `tf destroy`. If it isn't one, write `resources: {}`."
            raise Failure(error("terraform_project", message, remedy, self._project.where))
        self._planned = make_plan(self._project, self._request, self._project.record.applied, self._runtime)
        return self._planned.plan

    def _route(self) -> Route:
        return route_of(self._planned, is_whole=not (self._request.changed or self._request.exclude))

    def _in_scope(self, plan: Plan) -> Plan:
        route, recorded = self._route(), self._records.scopes
        self._scopes = scopes_of(route, recorded)
        moved = list(moves(route, recorded, plan.owner, plan.destroy))
        if moved and self._request.purpose == "drift" and self._records.record.attempted:
            # The scopes on record are the unfinished run's, so only the objects can show where the applied commit went.
            moved = list(moves(route, {}, plan.owner, plan.destroy))
        return replace(plan, diagnostics=(*moved, *plan.diagnostics))

    def _execute(self) -> Outcome:
        return execute(self._planned, self._request.inputs, self._runtime, self._listener)

    def _if_not_next(self) -> Plan | None:
        """A plan with no changes, if this head is not to follow the commits on record."""
        project, request, span = self._project, self._request, self._request.span
        sweeping = request.purpose == "orphans"
        if sweeping and project.record.applied is None:
            message = "No applied commit is on record, so whatever HEAD doesn't declare counts as left behind."
            self._notes.append(warning("no_bookmark", message, "Run this on the branch that is applied, and pull."))
        insists = span.head is None or bool(span.merging) or self._options.stale == "apply"
        problems = [unseen(project.tree.owner, commit) for commit in self._records.missing[:1]]
        if insists or (sweeping and request.dry_run):
            self._notes += [replace(problem, severity="warning") for problem in problems]
            problems = []
        if not problems and (found := lacked(project, span, self._records.places, may_undo=insists or request.destroy)):
            if sweeping:
                message = f"A run wrote for {found.commit[:7]}, which is not in this history, so nothing is searched."
                raise Failure(error("stale", message, "Check out the branch that is applied, and pull."))
            self._skipped = found.kind == "stale" and self._options.stale == "skip"
            said = found.diagnostic(project.record, span.head or "", self._skipped)
            (self._notes if found.kind == "diverged" else problems).append(said)
        return self._empty_plan(problems)

    def _if_renamed(self) -> Plan | None:
        """A plan with no changes, if the project had another name. Also notes each owner that has left the config."""
        project, request = self._project, self._request
        if not (tip := project.store.commit or request.span.base) or request.purpose == "drift":
            return None
        now = dict(headers(project.store)) if request.destroy else {project.repository.folder: project.header}
        found = gone_owners(self._records.ours, project.store, tip, now | project.siblings, project.header.project)
        gone = [each for each in found if each.owner != project.tree.owner]
        if not request.destroy and (refusals := list(renamed(project, gone))):
            return self._empty_plan(refusals)
        # A preview's commit is not merged, and a `destroy` may be one of several that put this right.
        is_preview = project.environment not in named_environments(project.header)
        severity: Severity = "warning" if request.dry_run or request.destroy or is_preview else "error"
        self._gone = [replace(left_config(project.repository, each), severity=severity) for each in gone]
        return None

    def _empty_plan(self, problems: Sequence[Diagnostic]) -> Plan | None:
        project, span = self._project, self._request.span
        plan = Plan(project.header.project, project.environment, span.base, span.head, tuple(problems))
        return plan if problems else None

    def _roll_back(self, failed: Result, base: Tree) -> Result:
        span, applied = self._request.span, self._project.record.applied
        if applied == span.head:
            message = "Nothing is rolled back: an earlier run applied this commit in full."
            return failed.noting(warning("not_rolled_back", message, "To go back all the same, run the reverse range."))
        try:
            with self._signals.abortable():
                back = plan_rollback(self._project, base, self._planned, failed.outcome, self._request, self._runtime)
            if back.plan.changes and not back.plan.refused:
                self._records.attempt(span.base, {}, back.plan.unproven)
        except (Failure, Stopped) as problem:
            return failed.noting(error("rollback_failed", f"Nothing was rolled back: {problem}"))
        plan = back.plan
        self._listener.planned(plan, rolling_back=True)
        if plan.refused:
            return replace(failed, rollback=Result(plan))
        self._records.leave_others()
        inputs = self._request.inputs.without_parameters()
        undone = Result(plan, execute(back, inputs, self._runtime, self._listener))
        if applied and not undone.diagnostics and not self._request.exclude:
            scopes = scopes_of(route_of(back, False), self._scopes)
            undone = undone.noting(*self._records.complete(span.base, scopes, plan.unproven))
        return replace(failed, rollback=undone)
