"""A project as of the commit that was last applied in full."""

from __future__ import annotations

from contextlib import suppress

from gitstate.config.rendered.freshness import overlook_targets
from gitstate.coordination.locks import lock_for
from gitstate.coordination.records import Records, unseen
from gitstate.diagnostics import Diagnostic, Failure, warning
from gitstate.history.ranges import current_commit, deepen
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.adoption import store_at
from gitstate.project.headers import choose_environment, header_at, headers
from gitstate.project.project import Project


def applied_project(repository: Repository, environment: str | None) -> tuple[Project, list[Diagnostic]]:
    """With none on record, as of HEAD. The project is followed if its folder has moved since."""
    head = current_commit(repository)
    deepen(repository)
    header = header_at(repository, head)
    name = choose_environment(header, environment)
    lock = lock_for(repository, header, name)
    records = Records(lock)
    records.read()
    record, notes = records.record, []
    if record.applied is None and records.missing:
        raise Failure(unseen(lock.owner, records.missing[-1]))
    if record.attempted:
        message = f"A run of {record.attempted[0][:7]} didn't finish, so its work may show as drift."
        notes.append(warning("run_unfinished", message))
    if lease := lock.holder():
        notes.append(warning("run_in_progress", f"{lease.describe()} holds the lock, so its work may show as drift."))
    if record.applied is None:
        message = f"No applied commit is on record for {lock.owner}, so this compares with HEAD."
        return Project.at(repository, head, name), [*notes, warning("no_bookmark", message)]
    store = store_at(repository, record.applied, record.adoption, CommitStore(repository, head))
    folders = [folder for folder, then in headers(store) if then and then.project == header.project]
    place = repository.at(folders[0]) if folders else repository
    with suppress(Failure):
        return Project(place, store, name), notes
    overlook_targets(store)  # a rollback may have gone to a commit with a stale one
    return Project(place, store, name), notes
