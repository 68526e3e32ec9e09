"""For each environment: the applied commit, what is pending, and who holds the lock. From git alone."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from gitstate.config import Header, declares, load
from gitstate.coordination.lease import Lease
from gitstate.coordination.locks import lock_for
from gitstate.coordination.record import StoredRecord
from gitstate.diagnostics import Failure
from gitstate.history.files import Files
from gitstate.history.refs import BOOKMARKS, LOCKS, RUNS
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.headers import named_environments

Position = Literal["applied", "pending", "ahead", "diverged", "undeclared", "unknown"]


@dataclass(frozen=True)
class EnvironmentStatus:
    name: str
    state: Position
    applied: str | None
    attempted: tuple[str, ...]  # newest first
    pending: list[tuple[str, str]]  # the commits that change its config, with their subjects, oldest first
    lock: Lease | None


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
