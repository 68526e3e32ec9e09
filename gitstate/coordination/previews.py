"""The previews of projects that a branch has added and then dropped again."""

from __future__ import annotations

from collections.abc import Iterator

from gitstate.config import Estate, declares
from gitstate.coordination.record import StoredRecord, recorded_owners
from gitstate.history.refs import places_in
from gitstate.history.repository import Repository
from gitstate.project.departed import seen_in
from gitstate.project.dependencies import Place
from gitstate.project.headers import is_below, named_environments


def former_previews(repository: Repository, now: Estate, environment: str) -> Iterator[Place]:
    """Those with a record, in or below the folder. An environment that config named outright is never one."""
    declared = {header.project for header in now.headers.values() if header and declares(header, environment)}
    for refs in places_in(repository):
        for name, _, its_environment in (owner.partition("/") for owner in recorded_owners(refs)):
            if its_environment != environment or name in declared:
                continue
            commits = filter(refs.obtain, StoredRecord.read(refs, f"{name}/{environment}").commits)
            last = seen_in(repository, commits, name, environment)
            if last and is_below(last.folder, repository.folder) and environment not in named_environments(last.header):
                declared.add(name)
                yield Place(last.folder, name, environment)
