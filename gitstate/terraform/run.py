"""The core's run, with Terraform to plan and to apply: the lock, the approval and the record are the same."""

from __future__ import annotations

import json
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gitstate.apply.executor import Outcome, Status
from gitstate.apply.run import Result, Run
from gitstate.changes.model import Change, Plan, Step
from gitstate.coordination.scopes import Route
from gitstate.diagnostics import Diagnostic, Failure, Finding, Refused, error, errors_in
from gitstate.project.adoption import lacking_files
from gitstate.safety.findings.ownership import ChangedSincePlan
from gitstate.safety.findings.runs import ChangeFailed
from gitstate.sdk import ProviderError, ResourceType, Stopped
from gitstate.terraform.created import Created
from gitstate.terraform.guards.unadopted import unadopted
from gitstate.terraform.last_check import changed_since_plan
from gitstate.terraform.marks import Marks, handle_for
from gitstate.terraform.outputs.files import hand_over
from gitstate.terraform.outputs.publishing import Publisher
from gitstate.terraform.planner import Planner, planner_for
from gitstate.terraform.process import program
from gitstate.terraform.process.state_for_plain import for_plain_use
from gitstate.terraform.rebuild.evaluation import Match

_WATCH_SECONDS = 0.1
_RECHECK_SECONDS = 5


class TerraformRun(Run):
    _planner: Planner
    _terraform_plan: Plan
    _publisher: Publisher | None = None

    def __init__(self, *arguments: Any, state_file: Path | None = None) -> None:
        """The rebuilt state goes to `state_file`, unless the plan is refused: Terraform alone would have no guards."""
        super().__init__(*arguments)
        self._state_file = state_file
        self._checkouts = ExitStack()

    def result(self) -> Result:
        with self._checkouts:
            result = super().result()
            if self._state_file and not result.failed:
                with open(self._state_file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    head, planned = self._planner.head, (item.instance for item in self._planner.items)
                    file.write(for_plain_use(head.checkout.refreshed_state(), planned, head.code))
            return result

    def _make_plan(self) -> Plan:
        if lacking := list(lacking_files(self._project)):
            raise Failure(*lacking)
        self._planner = self._checkouts.enter_context(planner_for(self._project, self._request, self._runtime))
        plan, request = self._planner.plan(self._project.record.applied), self._request
        doubles = unadopted(self._planner.items, self._planner.head, self._project, self._planner.context)
        self._terraform_plan = plan = replace(plan, diagnostics=(*plan.diagnostics, *doubles))
        if not (plan.refused or request.dry_run or request.exclude):
            self._publisher = Publisher.of(self._planner.context.toolchain, self._project.tree)
        return self._terraform_plan

    def _route(self) -> Route:
        planner, plan = self._planner, self._terraform_plan
        connections, head = planner.context.finder.connections, planner.head
        kinds: dict[str, list[type[ResourceType]]] = {name: [] for name in connections.opened}
        for name, _, kind in connections.asked:
            kinds.get(name, []).append(kind)
        now = {config.name: config for config in reversed(connections.asked.values())} | connections.opened
        # That a commit of the look-back still leads to the recorded scope doesn't show that this one left it.
        olds = (item.placed.old for item in planner.items if item.placed and item.placed.old)
        left = {
            match.search.scope for match in (*(old.match for old in olds if old.recent), *planner.releases.values())
        }
        earlier = [
            config
            for (_, _, kind), config in connections.asked.items()
            if not plan.compared or config.provider.pinned_scope(config.settings, kind) in left
        ]
        expected = head.searches if plan.destroy else [change for change in plan.changes if change.reason == "drift"]
        found = head.matches or any(change.existing for change in plan.changes)
        vacant = self._project.record.applied and expected and not found and not plan.refused
        return Route(connections, now, earlier, kinds, kinds.keys() if vacant else (), can_pin=False)

    def _execute(self) -> Outcome:
        plan = self._terraform_plan
        statuses: dict[Change, Status] = dict.fromkeys(plan.changes, "skipped")
        problems: list[Diagnostic | Finding] = []
        checkout = self._planner.head.checkout
        outputs_from, unknown = checkout.refreshed_state, self._planner.unknown_outputs
        try:
            problems += changed_since_plan(self._planner, self._runtime, statuses).values()
            if not problems and any(change.action != "release" for change in plan.changes):
                outputs_from, unknown = checkout.applied_state, set()
                marks = Marks(self._planner, self._runtime)
                try:
                    problems += marks.before_apply() or self._apply(plan, statuses, marks)
                finally:
                    try:
                        problems += marks.after_apply(statuses)
                    finally:
                        problems += Created(self._planner, self._runtime, self._project.record).check(statuses)
            for change, match in self._planner.releases.items() if not problems else ():
                problems += self._release(change, match, statuses)
            if not errors_in(problems):
                root = self._project.repository.root
                problems += hand_over(self._planner.items, self._planner.head, outputs_from(), root)
            if self._publisher and not errors_in(problems):
                self._runtime.before_write()
                outputs = {} if plan.destroy else json.loads(outputs_from())["outputs"]
                problems += self._publisher.publish(outputs, unknown)
        except ProviderError as problem:
            problems.append(error("provider", str(problem), problem.remedy))
        except Stopped as stop:
            problems.append(error("stopped", f"The run stopped: {stop}.", "Run the same command again."))
        return Outcome(statuses, tuple(map(self._request.inputs.scrubbed, problems)))

    @contextmanager
    def _guarding(self, waiting: set[Change], problems: list[Diagnostic | Finding]) -> Iterator[None]:
        """A delete may wait for minutes behind other changes. The run stops if its object gets data meanwhile."""
        over = threading.Event()

        def guard() -> None:
            while not (over.wait(_RECHECK_SECONDS) or self._runtime.stop_reason):
                with suppress(ProviderError, Stopped):  # the object may be going just now
                    found = changed_since_plan(self._planner, self._runtime, waiting.copy()).items()
                    if filled := [ChangeFailed(change, each) for change, each in found if each.what == "contents"]:
                        problems.extend(filled)
                        self._runtime.stop("an object that it was to delete now holds data")

        (thread := threading.Thread(target=guard, daemon=True)).start()
        try:
            yield
        finally:
            over.set()
            thread.join()

    def _apply(
        self, plan: Plan, statuses: dict[Change, Status], marks: Marks | None = None
    ) -> list[Diagnostic | Finding]:
        changes = {item.instance.address: item.change for item in self._planner.items}
        left, problems = {step for step in plan.waits_for if step.kind != "release"}, list[Diagnostic | Finding]()
        waiting = {change for change in plan.changes if change.destroys and not change.is_forced}
        self._runtime.before_write()
        self._runtime.sleep(0)
        with self._planner.head.checkout.applying() as process, self._guarding(waiting, problems):
            threading.Thread(target=self._watch, args=(process,), daemon=True).start()
            for event in program.events(process.stdout or ()):
                hook, kind = event.get("hook", {}), event.get("type")
                if event.get("diagnostic", {}).get("severity") == "error":
                    problems.append(program.diagnostic_of(event["diagnostic"], self._project.tree))
                if not (change := changes.get(hook.get("resource", {}).get("addr"))):
                    continue
                step = Step("remove" if hook.get("action") == "delete" else "make", change.address, change)
                waiting -= {change} if step.kind == "remove" else set()
                if step in left and kind == "apply_start":
                    statuses[change] = "failed"  # until it is known to be done
                    self._listener.started(step)
                elif step in left and kind == "apply_progress":
                    self._listener.waiting(step, "Terraform is at work")
                elif step in left and kind in ("apply_complete", "apply_errored"):
                    if marks and kind == "apply_complete" and hook.get("action") == "create":
                        marks.on_create(change)
                    self._listener.finished(step, kind == "apply_errored")
                    left -= {step} if kind == "apply_complete" else set()
                    if left.isdisjoint(step._replace(kind=half) for half in ("make", "remove")):
                        statuses[change] = "done"
            if process.wait() == 0 and not self._runtime.stop_reason:
                statuses |= {change: "done" for change in changes.values() if change}
                return []
        if reason := self._runtime.stop_reason:
            filled = [each for each in problems if isinstance(each, ChangeFailed)]
            return [*filled, error("stopped", f"The run stopped: {reason}.", "Run the same command again.")]
        return problems or [
            error("terraform_failed", f"The apply ended with status {process.returncode}.", "Run again.")
        ]

    def _watch(self, process: program.Process) -> None:
        """Terraform finishes the calls in flight at the first SIGINT. Without the lock, it gets no time for that."""
        asked = False
        while process.poll() is None:
            if not self._runtime.may_write():
                self._runtime.stop("the lock was lost")
                process.kill()
            elif self._runtime.stop_reason and not asked:
                asked = True
                process.send_signal(signal.SIGINT)
            time.sleep(_WATCH_SECONDS)

    def _release(self, change: Change, match: Match, statuses: dict[Change, Status]) -> list[Finding]:
        step = Step("release", change.address, change)
        handle = handle_for(self._runtime, change, match.search, partial(self._listener.waiting, step))
        self._runtime.sleep(0)
        self._listener.started(step)
        statuses[change] = "failed"
        try:
            handle.mark(match.live, change.new_owner)
            statuses[change] = "done"
        except Refused as refused:
            return [ChangeFailed(change, each) for each in refused.problems if isinstance(each, ChangedSincePlan)]
        finally:
            self._listener.finished(step, statuses[change] == "failed")
        return []
