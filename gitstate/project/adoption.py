"""How history reads once `tf adopt` has taken over a state.

The adopted commit counts as applied, though gitstate.yaml and the pinned values can only come with a later one.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from gitstate.diagnostics import Diagnostic, error, some
from gitstate.history.differences import commits_since
from gitstate.history.files import FileError, Files, Store
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore, Overlaid
from gitstate.project.project import Project
from gitstate.project.record import Adoption, Record


def is_before_adoption(repository: Repository, commit: str, record: Record) -> bool:
    if not record.adoption or commit in (record.adoption.commit, *record.commits):
        return False
    return repository.is_ancestor(commit, record.adoption.commit)


def store_at(repository: Repository, commit: str, adoption: Adoption | None, head: Store) -> Store:
    store = CommitStore(repository, commit)
    files = _brought(repository, adoption, head) if adoption and commit == adoption.commit else {}
    return Overlaid(store, files) if files else store


def lacking_files(project: Project) -> Iterator[Diagnostic]:
    """Without its pinned values, a run would take the adopted objects for others, and replace them."""
    adoption = project.record.adoption
    if adoption and adoption.commit == project.record.applied:
        brought = _brought(project.repository, adoption, project.own_store)
        if lacking := [path for path in adoption.files if path not in brought]:
            message = f"`gitstate tf adopt` left {some(lacking)} to be committed, and this history lacks that."
            remedy = "Commit or merge it. If it is lost, run `gitstate tf adopt` again."
            yield error("adoption_uncommitted", message, remedy, project.where)


def _brought(repository: Repository, adoption: Adoption, head: Store) -> dict[str, bytes]:
    """Each file as the first commit to change it since has it, or else as the working tree does."""
    adopted, tip, found = CommitStore(repository, adoption.commit), head.commit or repository.commit("HEAD"), {}
    for path in adoption.files:
        commits = commits_since(repository, adoption.commit, tip, [f":(top,literal){path}"]) if tip else []
        stores = [*(CommitStore(repository, commit) for commit in reversed(commits)), head]
        unchanged = None, _content(adopted, path)
        if content := next((each for store in stores if (each := _content(store, path)) not in unchanged), None):
            found[path] = content
    return found


def _content(store: Store, path: str) -> bytes | None:
    with suppress(FileError):
        return Files(store).read(path, 2**26)
    return None
