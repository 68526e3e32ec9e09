"""For each environment: the applied commit, what is pending, and who holds the lock. From git alone."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Literal

from gitstate.config import Header, declares, load
from gitstate.coordination.lease import Lease
from gitstate.coordination.locks import lock_for
from gitstate.coordination.record import StoredRecord
from gitstate.diagnostics import Diagnostic, Failure
from gitstate.history.files import Files
from gitstate.history.readers import Readers
from gitstate.history.refs import BOOKMARKS, LOCKS, RUNS
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.dependencies import Dependencies
from gitstate.project.headers import named_environments
from gitstate.project.selection import Selection
from gitstate.sdk import Runtime

Position = Literal["applied", "pending", "ahead", "diverged", "undeclared", "unknown"]


@dataclass(frozen=True)
class EnvironmentStatus:
    name: str
    state: Position
    applied: str | None
    attempted: tuple[str, ...]  # newest first
    pending: list[tuple[str, str]]  # the commits that change its config, with their subjects, oldest first
    lock: Lease | None


@dataclass(frozen=True)
class ProjectStatus:
    project: str
    folder: str
    environments: Sequence[EnvironmentStatus]
    problems: Sequence[Diagnostic] = ()


def project_statuses(
    repository: Repository, head: str, selection: Selection, environment: str | None, jobs: int
) -> list[ProjectStatus]:
    """Producers first. With no `environment`, also the projects that have only previews."""
    store = CommitStore(repository, head)
    stages = dict.fromkeys(selection.headers if environment is None else (), 0)
    for place, stage in Dependencies(store, selection.places).stages(set(selection.places)).items():
        stages[place.folder] = max(stage, stages.get(place.folder, 0))

    def of(folder: str) -> ProjectStatus:
        header = selection.headers[folder]
        try:
            return ProjectStatus(
                header.project, folder, statuses(readers.mine()[0].at(folder), header, head, environment)
            )
        except Failure as failure:
            return ProjectStatus(header.project, folder, (), failure.diagnostics)

    with closing(Readers(repository, store)) as readers:
        return Runtime(jobs).map(of, sorted(stages, key=lambda folder: (stages[folder], folder)))


def statuses(repository: Repository, header: Header, head: str, only: str | None) -> list[EnvironmentStatus]:
    refs = lock_for(repository, header, "").refs
    in_refs = refs.listed(*(f"{kind}{header.project}/*" for kind in (BOOKMARKS, RUNS, LOCKS))) if refs else {}
    others = sorted(name.rpartition("/")[2] for name in in_refs)
    result = []
    for name in [only] if only else dict.fromkeys([*named_environments(header), *others]):
        lock = lock_for(repository, header, name)
        stored = StoredRecord.read(refs, lock.owner) if refs and name in others else None
        applied, attempted = (stored.applied, stored.attempted) if stored else (None, ())
        if not declares(header, name):
            state, pending = _UNDECLARED
        elif refs and applied and not refs.obtain(applied):
            state, pending = "diverged", []
        else:
            state, pending = _compare(repository, name, applied, head)
        state = "pending" if attempted and state == "applied" else state
        result.append(EnvironmentStatus(name, state, applied, attempted, pending, lock.holder()))
    return result


_UNDECLARED: tuple[Position, list[tuple[str, str]]] = "undeclared", []


def _compare(
    repository: Repository, name: str, applied: str | None, head: str
) -> tuple[Position, list[tuple[str, str]]]:
    if applied is None:
        return "unknown", []
    then, now = (Files(CommitStore(repository, commit)) for commit in (applied, head))
    for files in (then, now):
        with suppress(Failure):  # what a broken config read still tells whether it changed
            load(files, repository.folder, name, past=True)
    same = then.digest == now.digest
    if repository.is_ancestor(head, applied):
        return "applied" if same else "ahead", []
    pending = repository.subjects(applied, head, then.watched | now.watched)
    if repository.is_ancestor(applied, head):
        return "pending" if pending else "applied", pending  # even a revert may have a failed run's work to undo
    return ("applied", []) if same else ("diverged", pending)
