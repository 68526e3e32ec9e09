"""From what a job was asked to do, and its event, to one gitstate command."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from gitstate.config import Header
from gitstate.config.loader import is_root_module
from gitstate.coordination.locks import lock_for
from gitstate.coordination.records import Records
from gitstate.diagnostics import Diagnostic, Failure, error, some, warning
from gitstate.history.branches import branch_tip
from gitstate.history.files import Files
from gitstate.history.ranges import current_commit, deepen, fetch_commit
from gitstate.history.repository import GitError, Repository
from gitstate.history.stores import CommitStore
from gitstate.hosts.host import Event, Host, PullRequest
from gitstate.project.affected import affected, candidates
from gitstate.project.headers import choose_environment, header_at, header_in
from gitstate.project.selection import select

_UNKNOWN = "0" * 40
_TF_COMMANDS = {"plan": "plan", "reconcile": "apply", "destroy": "destroy"}

CommandName = Literal["plan", "diff", "reconcile", "apply", "destroy", "drift", "affected"]
JobName = CommandName | Literal["preview"]


@dataclass(frozen=True)
class Task:
    command: CommandName
    environment: str | None
    span: str | None = None
    stale: Literal["fail", "skip", "apply"] = "fail"  # what to do if a later commit is already applied
    pending: bool = False  # whether `affected` also lists what lags behind the head
    terraform: bool = False
    only: Sequence[str] | None = None  # with `--all`: the folders that it is limited to, if any

    @property
    def name(self) -> str:
        """Of the command that does it, which for a Terraform project may be one of `tf`'s."""
        return f"tf {_TF_COMMANDS[self.command]}" if self.terraform and self.command in _TF_COMMANDS else self.command

    def __str__(self) -> str:
        return " ".join(filter(None, [self.name, "" if self.only is None else "--all", self.span]))


class Skipped(Exception):
    """There is rightly nothing to do."""


class TaskChooser:
    def __init__(
        self,
        repository: Repository,
        host: Host,
        event: Event,
        environment: str | None,
        only: Sequence[str] | None,
        notes: list[Diagnostic],
    ) -> None:
        """`only` is as a task has it."""
        self._only = only
        self._repository, self._host, self._event = repository, host, event
        self._environment, self._notes = environment, notes

    def task(self, job: JobName) -> Task:
        task = self._native(job)
        if self._only is not None and task.command != "affected":
            return self._for_all(task)
        return self._for_terraform(task) if task.command not in ("affected", "diff") and self._is_terraform() else task

    def _for_all(self, task: Task) -> Task:
        if task.command == "apply":
            raise Failure(error("usage", "A saved plan is for one project.", "Give the `apply` job its folder alone."))
        if task.command != "diff" and self._event.request and self._event.request.untrusted:
            raise Skipped("A request from a fork gets only a diff.")
        return replace(task, only=self._only)

    def _headers(self, commit: str) -> dict[str, Header]:
        """Of the job's projects, by folder."""
        repository = self._repository
        if self._only is None:
            return {repository.folder: header_at(repository, commit)}
        return select(CommitStore(repository, commit), repository.folder, None, self._only).headers

    def _is_terraform(self) -> bool:
        with suppress(Failure):  # the command itself says what is wrong with the config
            files = Files(CommitStore(self._repository, current_commit(self._repository)))
            header_in(self._repository, files)
            return is_root_module(files, self._repository.folder)
        return False

    def _for_terraform(self, task: Task) -> Task:
        if self._event.request and self._event.request.untrusted:
            raise Skipped("Terraform is never run for a request from a fork.")
        return replace(task, terraform=True)

    def _native(self, job: JobName) -> Task:
        request, environment = self._event.request, self._environment
        if job == "preview" or (job == "destroy" and request):
            return self._preview(ending=job == "destroy")
        if job == "affected":
            proposed = request or self._event.queued
            span = self._span() if self._event.base else f"{_UNKNOWN}..{self._event.head}"
            # A run that failed or was cancelled leaves work that no later push's range names.
            return Task(job, environment, span, pending=not proposed)
        if job == "diff" or (job == "plan" and request and request.untrusted):
            return Task("diff", environment, self._span())
        if job == "plan":
            return Task(job, environment, self._current_span(), stale="skip")
        if job == "drift":
            return Task(job, environment)
        self._check_merged(job)
        span = self._current_span()
        if job == "destroy":
            return Task(job, environment)
        return Task(job, environment, span if job == "reconcile" else None, stale="skip")

    def searched(self) -> set[str]:
        """The owners that `affected` chooses from."""
        checked_out = CommitStore(self._repository, current_commit(self._repository))
        return candidates(checked_out, self._repository.folder, self._environment)

    def _preview(self, ending: bool) -> Task:
        request = self._event.request
        if request is None:
            raise Failure(error("ci_event", "A preview belongs to a pull request, and this event has none."))
        if request.untrusted:
            raise Skipped("A request from a fork gets no preview.")
        environment = self._environment or f"pr-{request.number}"
        # The number alone is not enough: request 1 would get `prod-1`, from a GITSTATE_ENV that all jobs share.
        if not re.search(rf"(?:^|[-_])(?:pr|mr|preview|review)[-_]?{request.number}(?:$|[-_])", environment):
            message = f"`{environment}` is not this request's own environment, and a request may change no other."
            raise Failure(error("ci_event", message, f"Leave it unset, or put pr-{request.number} in its name."))
        state = None if ending else self._host.request_state(request)
        if ending or (not state.is_open if state else request.closed):
            return Task("destroy", environment)
        if state and state.head != self._event.head:
            raise Skipped("The request has newer commits, whose own run updates the preview.")
        # A head that is known to be the latest may be an ancestor of the last one, after a force-push.
        base = _UNKNOWN if state else self._replaced(environment)
        return Task("reconcile", environment, f"{base}..{self._event.head}", stale="apply" if state else "skip")

    def _replaced(self, environment: str) -> str:
        """The commit that a force-push took from the request. Another branch may hold it, such as one stacked on it."""
        repository = self._repository
        with suppress(Failure):  # the command itself says what is wrong
            deepen(repository)
            head = fetch_commit(repository, self._event.head) or current_commit(repository)
            for header in self._headers(head).values():
                (records := Records(lock_for(repository, header, environment))).read()
                for commit in repository.independent(records.record.commits):
                    if repository.merge_base(commit, head) not in (commit, head):
                        return commit
        return _UNKNOWN

    def _check_merged(self, command: str) -> None:
        if self._event.request or self._event.queued:
            message = f"This event's commit is not merged, so `{command}` is refused."
            raise Failure(error("ci_event", message, "Run it on a push. Here, use `plan` or `preview`."))
        if (here := current_commit(self._repository)) != self._event.head:
            message = f"The event is for {self._event.head[:7]}, but {here[:7]} is checked out."
            remedy = f"Check out the event's commit. For another, call `gitstate {command}` yourself."
            raise Failure(error("ci_event", message, remedy))

    def _span(self) -> str:
        event = self._event
        if event.request:
            return f"{self._target(event.request)}...{event.head}"
        base = event.base or event.head
        if not event.queued and base != _UNKNOWN and not fetch_commit(self._repository, base):
            message = f"The commit before this push, {base[:7]}, can't be fetched, as happens after a force-push."
            self._notes.append(warning("base_gone", message, "The record and the look-back stand in for it."))
            base = _UNKNOWN
        return f"{base}..{event.head}"

    def _target(self, request: PullRequest) -> str | None:
        """The branch's tip. The event's base can be older than what is applied, whose removal would then be planned."""
        with suppress(GitError):  # a checkout need not keep its credentials
            if request.target and (tip := branch_tip(self._repository, request.target)):
                return tip
        return self._event.base

    def _current_span(self) -> str:
        """The event's range, unless its branch has since moved in a way that the bookmark would not catch."""
        repository, head, branch = self._repository, self._event.head, self._event.branch
        if branch is None or self._event.queued:
            return self._span()
        deepen(repository)
        if (tip := branch_tip(repository, branch)) == head:
            return self._span()
        if tip is None or not repository.is_ancestor(head, tip):
            raise Skipped(f"{head[:7]} is no longer on its branch.")
        headers = self._headers(head)
        if overtaken := self._changed_since([each for each in headers.values() if each.lock in ("none", "file")], tip):
            rest = [folder for folder, header in headers.items() if header.project not in overtaken]
            why = f"The config has changed since {head[:7]}, and without a bookmark this run might undo that."
            if not rest:
                raise Skipped(why)
            self._only = [posixpath.relpath(f"/{folder}", f"/{repository.folder}") for folder in rest]
            self._notes.append(warning("stale", f"Skipped {some(sorted(overtaken))}. {why}"))
        base = self._event.base and fetch_commit(repository, self._event.base)
        # A range that goes back is never stale, so it would undo whatever was applied since.
        return f"{head}..{head}" if base and repository.is_ancestor(head, base) else self._span()

    def _changed_since(self, headers: Sequence[Header], tip: str) -> set[str]:
        """As `affected` judges it, so that a later run is sure to take this one's place."""
        if not headers:
            return set()
        then, now = (CommitStore(self._repository, commit) for commit in (self._event.head, tip))
        environment = choose_environment(headers[0], self._environment) if self._only is None else self._environment
        places = affected(self._repository.at(""), then, now, environment).places
        return {place.project for place in places} & {header.project for header in headers}
