"""Where a repository's projects are, and which environments each has."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from gitstate.config import CONFIG_NAME, DEFAULT_ENVIRONMENT, Estate, Header, declares, read_header
from gitstate.diagnostics import Failure, Location, error
from gitstate.history.files import FileError, Files, Store
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")


def header_at(repository: Repository, commit: str) -> Header:
    return header_in(repository, Files(CommitStore(repository, commit)))


def header_in(repository: Repository, files: Files) -> Header:
    path = config_path(repository.folder)
    try:
        present = files.exists(path)
    except FileError as problem:
        raise Failure(error("no_config", f"{problem}.")) from None
    if not present:
        place = f"Commit {files.commit[:7]}" if files.commit else "This repository"
        remedy = "Name its folder with -C, or start one with `gitstate init`, and commit it."
        raise Failure(error("no_config", f"{place} has no {path}.", remedy))
    return read_header(files, repository.folder)


def choose_environment(header: Header, asked: str | None, where: Location | None = None) -> str:
    if asked is None and header.environments:
        message = f"The project {header.project} has environments: {', '.join(header.environments)}."
        raise Failure(error("environment_required", message, "Choose one with --env or GITSTATE_ENV.", where))
    return checked_name(DEFAULT_ENVIRONMENT if asked is None else asked, "an environment")


def checked_name(name: str, what: str) -> str:
    if not _NAME.fullmatch(name):
        remedy = "Use lower-case letters, digits, `_` and `-`, starting with a letter or digit."
        raise Failure(error("bad_name", f"`{name}` can't name {what}.", remedy))
    return name


def headers(store: Store) -> Iterator[tuple[str, Header | None]]:
    """Every project's folder, with None for a header that can't be read."""
    return iter(Estate.of(store).headers.items())


def named_environments(header: Header) -> list[str]:
    """Those that the config names outright, leaving out globs."""
    return [name for name in header.environments or (DEFAULT_ENVIRONMENT,) if _NAME.fullmatch(name)]


def environments_near(header: Header, environment: str) -> list[str]:
    """Those of a project that another's environment may deal with: its namesake, and the named ones."""
    return list(dict.fromkeys([*([environment] if declares(header, environment) else []), *named_environments(header)]))


def sample_environments(header: Header) -> list[str]:
    """Each that is named, and one made-up name for each glob."""

    def sample(pattern: str) -> str:
        others = [other for other in header.environments if other != pattern]
        names = [pattern.replace("*", filler) for filler in ("1", "2", "3", "x", "sample")]
        return next((name for name in names if not any(fnmatchcase(name, other) for other in others)), names[0])

    return list(dict.fromkeys(map(sample, header.environments or (DEFAULT_ENVIRONMENT,))))


def is_below(folder: str, top: str) -> bool:
    return not top or f"{folder}/".startswith(f"{top}/")


def config_path(folder: str) -> str:
    return posixpath.join(folder, CONFIG_NAME)
