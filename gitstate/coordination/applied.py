"""A project as of the commit that was last applied in full."""

from __future__ import annotations

from gitstate.coordination.bookmark import Bookmark
from gitstate.coordination.locks import lock_for
from gitstate.diagnostics import Diagnostic, warning
from gitstate.history.ranges import current_commit, deepen
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.headers import choose_environment, header_at, headers
from gitstate.project.project import Project


def applied_project(repository: Repository, environment: str | None) -> tuple[Project, list[Diagnostic]]:
    """Without a bookmark, as of HEAD. The project is followed if its folder has moved since."""
    head = current_commit(repository)
    deepen(repository)
    header = header_at(repository, head)
    name = choose_environment(header, environment)
    lock = lock_for(repository, header, name)
    bookmark = Bookmark(lock)
    bookmark.read()
    notes = []
    if lease := lock.holder():
        notes.append(warning("run_in_progress", f"{lease.describe()} holds the lock, so its work may show as drift."))
    if bookmark.commit is None:
        message = f"No applied commit is on record for {lock.owner}, so this compares with HEAD."
        return Project.at(repository, head, name), [*notes, warning("no_bookmark", message)]
    store = CommitStore(repository, bookmark.commit)
    folders = [folder for folder, then in headers(store) if then and then.project == header.project]
    return Project(repository.at(folders[0]) if folders else repository, store, name), notes
