"""Where history last declared a project or an environment that has left the config."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from gitstate.config import CONFIG_NAME, Header, declares, read_header
from gitstate.diagnostics import Failure
from gitstate.history.files import Files
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.headers import config_path, headers


@dataclass(frozen=True)
class Sighting:
    commit: str
    folder: str
    header: Header


def last_seen(
    repository: Repository, tip: str, name: str, environment: str | None, folder: str | None, since: Iterable[str] = ()
) -> Sighting | None:
    """On the tip's first-parent line, as far back as the history of `since`. `folder` is where the project is now."""
    paths = [f":(top,glob)**/{CONFIG_NAME}"] if folder is None else [f":(top,literal){config_path(folder)}"]
    edits = repository.edits(tip, since, paths, name if folder is None else None)
    commits = [tip, *filter(None, map(repository.first_parent, edits))]
    return seen_in(repository, commits, name, environment, folder)


def seen_in(
    repository: Repository, commits: Iterable[str], name: str, environment: str | None, folder: str | None = None
) -> Sighting | None:
    """In the first of some commits that declares it. `folder` is looked in first."""
    for commit in commits:
        usual = None if folder is None else header_or_none(repository, commit, folder)
        found = [(folder or "", usual)] if usual and usual.project == name else headers(CommitStore(repository, commit))
        for place, header in found:
            if header and header.project == name and (environment is None or declares(header, environment)):
                return Sighting(commit, place, header)
    return None


def last_project_in(repository: Repository, tip: str) -> str | None:
    """The name of the project that the repository's folder last had."""
    edits = repository.edits(tip, (), [f":(top,literal){config_path(repository.folder)}"])
    before = filter(None, map(repository.first_parent, edits))
    return next(
        (then.project for each in before if (then := header_or_none(repository, each, repository.folder))), None
    )


def header_or_none(repository: Repository, commit: str, folder: str) -> Header | None:
    with suppress(Failure):
        return read_header(Files(CommitStore(repository, commit)), folder)
    return None
