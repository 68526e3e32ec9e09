"""One environment of one project: its config at the head, and the other projects of its repository."""

from __future__ import annotations

import copy
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from gitstate.config import CONFIG_NAME, DEFAULT_ENVIRONMENT, Header, Series, Tree, read_header
from gitstate.diagnostics import Diagnostic, Failure, Location, did_you_mean, error, warning
from gitstate.history.files import FileError, Files, Store
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore, WorkingStore

_NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")


class Project:
    def __init__(
        self,
        repository: Repository,
        store: Store,
        environment: str | None,
        *,
        may_be_gone: bool = False,
        files: Files | None = None,
    ):
        """With `may_be_gone`, the environment need not be one that the config still declares."""
        self.repository = repository
        self.store = store
        self.files = files or Files(store)
        self.header = header_in(repository, self.files)
        self.environment = choose_environment(self.header, environment, self.where)
        self.series = Series(self.environment)
        self.tree: Tree = self.series.head(self.files, repository.folder)
        if not self.tree.declared and not may_be_gone:
            known = self.header.environments or (DEFAULT_ENVIRONMENT,)
            remedy = f"{did_you_mean(self.environment, known)} It has: {', '.join(known)}.".strip()
            message = f"The project {self.header.project} has no environment `{self.environment}`."
            raise Failure(error("unknown_environment", message, remedy, self.where))
        for folder, header in self.siblings.items():
            if header and header.project == self.header.project:
                message = (
                    f"{config_path(folder)} is also named {header.project}: each would delete the other's objects."
                )
                raise Failure(error("duplicate_project", message, "Give the newer one another `project`.", self.where))

    @classmethod
    def at(cls, repository: Repository, commit: str | None, environment: str | None) -> Project:
        """At a commit, or in the working tree."""
        return cls(repository, CommitStore(repository, commit) if commit else WorkingStore(repository), environment)

    def among_siblings_at(self, commit: str) -> Project:
        """This project, with the other projects as another commit has them."""
        other = copy.copy(self)
        other.store = CommitStore(self.repository, commit)
        other.siblings = {f: h for f, h in headers(other.store) if not h or h.project != self.header.project}
        return other

    @property
    def where(self) -> Location:
        return Location(config_path(self.repository.folder), None, self.store.commit)

    @cached_property
    def siblings(self) -> dict[str, Header | None]:
        return {folder: header for folder, header in headers(self.store) if folder != self.repository.folder}

    def uncommitted(self) -> list[Diagnostic]:
        """A warning if the working tree's config has changes that a run of commits leaves out."""
        status = ["--no-optional-locks", "status", "--porcelain", "--no-renames", "--untracked-files=all", "-z", "--"]
        changed = [line[3:] for line in self.repository.paths(*status, *sorted(self.files.watched))]
        if not changed:
            return []
        message = f"Uncommitted changes are not part of this run: {some(changed)}."
        return [warning("uncommitted_changes", message, "Commit them to apply them. `gitstate plan` previews them.")]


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
    for folder in store.folders_with(CONFIG_NAME):
        try:
            yield folder, read_header(Files(store), folder)
        except Failure:
            yield folder, None


def named_environments(header: Header) -> list[str]:
    """Those that the config names outright, leaving out globs."""
    return [name for name in header.environments or (DEFAULT_ENVIRONMENT,) if _NAME.fullmatch(name)]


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


def some(names: list[str], limit: int = 5) -> str:
    """A list for a message, cut short."""
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")
