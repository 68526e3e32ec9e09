"""One environment of one project: its config at the head, and the other projects of its repository."""

from __future__ import annotations

import copy
from functools import cached_property

from gitstate.config import DEFAULT_ENVIRONMENT, Header, Series, Tree
from gitstate.diagnostics import Diagnostic, Failure, Location, did_you_mean, error, some, warning
from gitstate.history.files import Files, Store
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore, WorkingStore
from gitstate.project.headers import (
    choose_environment,
    config_path,
    header_in,
    headers,
)
from gitstate.project.record import Record


class Project:
    record = Record()  # until a run has read it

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
        self.store = self.own_store = store  # they differ only among the siblings of another commit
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
        changed = self.repository.uncommitted(self.files.watched)
        if not changed:
            return []
        message = f"Uncommitted changes are not part of this run: {some(changed)}."
        return [warning("uncommitted_changes", message, "Commit them to apply them. `gitstate plan` previews them.")]
