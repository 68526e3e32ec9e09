"""The project that `destroy` is asked for, which HEAD may no longer have."""

from __future__ import annotations

from gitstate.config import DEFAULT_ENVIRONMENT, declares
from gitstate.config.rendered.freshness import overlook_targets
from gitstate.coordination.record import StoredRecord
from gitstate.diagnostics import Failure, error
from gitstate.history.ranges import Range, current_commit, deepen
from gitstate.history.refs import places_in
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.departed import Sighting, last_project_in, last_seen, seen_in
from gitstate.project.headers import checked_name, headers
from gitstate.project.project import Project


def project_to_destroy(
    repository: Repository, name: str | None, environment: str | None, *, must_declare: bool = False
) -> tuple[Project, Range]:
    """By its name, or else its folder. With `must_declare`, as of a commit that still has the environment too."""
    head = current_commit(repository)
    deepen(repository)
    store = _as_it_is(repository, head)
    now = dict(headers(store))
    folders = {header.project: folder for folder, header in now.items() if header}
    if name is None and repository.folder not in now and (name := last_project_in(repository, head)) in folders:
        message = f"The project {name} has moved to {folders[name] or 'the root'}, and is still in the config."
        raise Failure(error("no_config", message, "Name that folder with -C."))
    folder = repository.folder if name is None else folders.get(checked_name(name, "a project"))
    header = None if folder is None else now.get(folder)
    lacks_it = must_declare and header and environment and not declares(header, environment)
    name = header.project if header else name
    last = _last(repository, head, name, environment, folder) if name and (folder is None or lacks_it) else None
    if last and now.get(last.folder, True) is not None:  # a config that is only broken has not left
        then = Project(repository.at(last.folder), _as_it_is(repository, last.commit), environment)
        overlook_targets((among := then.among_siblings_at(head)).store)
        return among, Range(last.commit, last.commit)
    if folder is None and last is None:
        what = f"{name}/{environment}" if environment else name
        raise Failure(error("no_config", f"No commit of this history declares {what}.", "Check the name."))
    place = repository.at(last.folder if last else folder or "")
    return Project(place, store, environment, may_be_gone=not must_declare), Range(head, head)


def _as_it_is(repository: Repository, commit: str) -> CommitStore:
    """A stale target must not keep an environment running."""
    overlook_targets(store := CommitStore(repository, commit))
    return store


def _last(repository: Repository, head: str, name: str, environment: str | None, folder: str | None) -> Sighting | None:
    if last := last_seen(repository, head, name, None if folder is None else environment, folder):
        if environment is None or declares(last.header, environment):
            return last
        if last := last_seen(repository, last.commit, name, environment, last.folder):
            return last
    owner = f"{name}/{checked_name(environment or DEFAULT_ENVIRONMENT, 'an environment')}"
    recorded = (
        commit
        for refs in places_in(repository)
        for commit in StoredRecord.read(refs, owner).commits
        if refs.obtain(commit)
    )
    return seen_in(repository, recorded, name, environment)
