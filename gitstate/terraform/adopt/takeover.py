"""`tf adopt`: check, write the files, mark, put it on record, and plan. Each step can be taken again."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from gitstate.apply.handle import Handle
from gitstate.apply.run import Result
from gitstate.config.terraform.modules import LOCK_FILE
from gitstate.diagnostics import Diagnostic, Failure, Finding, Refused, error, errors_in, some, warning
from gitstate.project.project import Project
from gitstate.project.record import Adoption
from gitstate.safety.last_check import owner_changed
from gitstate.sdk import Live, ProviderError
from gitstate.terraform.adopt.check import Check, Examination, examined
from gitstate.terraform.adopt.newcomer import OWN_FILES, Newcomer
from gitstate.terraform.rebuild.evaluation import Match
from gitstate.terraform.run import TerraformRun

_CODE = (".tf", ".tofu", ".tfvars", ".tf.json", ".tofu.json", ".tfvars.json")


@dataclass(frozen=True)
class Takeover:
    check: Check
    marked: int = 0
    files: list[str] = field(default_factory=list)  # to be committed, by their names in the root module's folder
    result: Result | None = None  # of the plan that follows. None unless the state is taken over

    @property
    def diagnostics(self) -> list[Diagnostic | Finding]:
        return list(self.result.diagnostics if self.result else self.check.diagnostics)


class TakeoverRun(TerraformRun):
    def __init__(self, newcomer: Newcomer, *arguments: Any) -> None:
        super().__init__(newcomer.project, *arguments)
        self._newcomer = newcomer

    def take_over(self, allow_changes: bool, approves: Callable[[Check], bool]) -> Takeover:
        commit = self._adopted_commit()
        with self._signals.caught(), self._lock.held(self._runtime, self._options.lock_timeout, self._listener.notify):
            self._records.read()
            if busy := list(self._records.former_owners_at_work()):
                raise Failure(*busy)
            taken = self._marked(allow_changes, approves)
            if errors_in(taken.check.diagnostics):
                return taken
            files = self._uncommitted(OWN_FILES)
            self._runtime.before_write()
            self._records.adopt(Adoption(commit, tuple(files)), self._scopes)
            self._project = Project.at(self._project.repository, None, self._project.environment)
            with self._checkouts:
                result = Result(self._plan())
            if not (result.failed or result.plan.changes):
                result = result.noting(*self._records.complete(commit, self._scopes, result.plan.unproven))
            return replace(taken, files=list(map(posixpath.basename, files)), result=result.noting(*_left(result)))

    def _adopted_commit(self) -> str:
        """It will count as applied, so it must have the code that is checked."""
        project, commit = self._project, self._request.span.base
        if not self._newcomer.state.instances:
            remedy = (
                "Check the folder and the workspace. Code that has made nothing yet needs only `gitstate tf apply`."
            )
            raise Failure(error("no_state", "The state has no resources.", remedy))
        changed = set(project.repository.uncommitted(project.files.watched)) - {*self._paths((*OWN_FILES, LOCK_FILE))}
        changed = {path for path in changed if "/.terraform/" not in f"/{path}"}
        code = sorted(path for path in changed if path.endswith(_CODE) or not project.repository.is_untracked(path))
        if code or not commit:
            message = f"Only a commit can be adopted, and {some(code) or 'the code'} has changes that are in none."
            raise Failure(error("uncommitted_changes", message, "Commit the code as it was last applied."))
        return commit

    def _marked(self, allow_changes: bool, approves: Callable[[Check], bool]) -> Takeover:
        with self._checkouts:
            with self._signals.abortable():
                looking = examined(self._newcomer, self._request, self._runtime, allow_changes)
                examination = self._checkouts.enter_context(looking)
                self._planner, self._terraform_plan = examination.planner, examination.plan
                check, unmarked = examination.check, examination.unmarked
                problems = list(self._in_scope(replace(examination.plan, diagnostics=())).diagnostics)
                problems += () if errors_in(check.diagnostics) else _beyond_marks(examination)
                if not (errors_in([*check.diagnostics, *problems]) or approves(check)):
                    problems.append(error("not_approved", "Nothing was changed: the adoption was not approved."))
            if not errors_in([*check.diagnostics, *problems]):
                for path, content in self._newcomer.files.items():
                    (self._project.repository.root / path).write_bytes(content)
                problems += self._mark_all(examination, unmarked)
            problems = list(map(self._request.inputs.scrubbed, problems))
            return Takeover(replace(check, diagnostics=[*check.diagnostics, *problems]), len(unmarked))

    def _mark_all(self, examination: Examination, unmarked: list[Match]) -> list[Diagnostic | Finding]:
        """Terraform marks the objects that only it can reach."""
        ours = [match for match in unmarked if match.found]
        outcomes = self._runtime.map(lambda match: self._mark(match, examination.address_mark(match)), ours)
        if (problems := [problem for each in outcomes for problem in each]) or ours == unmarked:
            return problems
        return self._apply(replace(examination.plan, waits_for={}), {})

    def _mark(self, match: Match, address: str | None) -> list[Diagnostic | Finding]:
        found = match.found
        assert found
        owner, subject = self._project.tree.owner, match.subject._replace(key=found.key)
        handle = Handle(self._runtime, found.client, subject, frozenset(), None, lambda cause: None)

        def find() -> list[Live]:
            lives = [each.live for each in handle.matches(match.live.id)]
            if changed := [
                c for live in lives if live.owner != owner and (c := owner_changed(subject, match.live, live))
            ]:
                raise Refused(*changed)
            return lives

        try:
            handle.note(owner, find, **({"address": address} if address else {}))
        except Refused as refused:
            return list(refused.problems)
        except ProviderError as problem:
            message = f"{match.address}: its mark could not be written: {problem}"
            remedy = f"{problem.remedy} Then run `gitstate tf adopt` again.".strip()
            return [error("provider", message, remedy, match.definition.location, match.address)]
        return []

    def _uncommitted(self, names: tuple[str, ...]) -> list[str]:
        return sorted(self._project.repository.uncommitted(f":(top,literal){path}" for path in self._paths(names)))

    def _paths(self, names: tuple[str, ...]) -> list[str]:
        return [posixpath.join(self._project.tree.folder, name) for name in names]


def _beyond_marks(examination: Examination) -> Iterator[Diagnostic]:
    """Where Terraform has to write a mark, it would make its other changes too."""
    theirs = [match.address for match in examination.unmarked if not match.found]
    others = (change.address for change in examination.plan.changes if change.action not in ("update", "adopt"))
    changing = sorted({*others, *(row.address for row in examination.check.rows if row.changes)})
    if theirs and changing:
        message = f"Only an apply can mark {some(theirs)}, and that would also change {some(changing)}."
        yield error("not_applied", message, "Apply the code with the real state first.")


def _left(result: Result) -> Iterator[Diagnostic]:
    if changing := [change.address for change in result.plan.changes]:
        message = f"The state is taken over, and the plan is not empty: {some(changing)} would change."
        yield warning("plan_not_empty", message, "The next `gitstate tf apply` makes these changes.")
