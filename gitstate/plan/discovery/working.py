"""The working tree's config, in which `include` may already name the file that is about to be written."""

from __future__ import annotations

from gitstate.config import Tree
from gitstate.history.files import Files, Store
from gitstate.history.repository import Repository
from gitstate.history.stores import WorkingStore
from gitstate.plan.project import Project, config_path


class _Expectant(Files):
    def __init__(self, store: Store, root: str) -> None:
        super().__init__(store)
        self._root = root

    def glob(self, folder: str, pattern: str) -> list[str]:
        return super().glob(folder, pattern) or [self._root]  # which is already read, so it adds nothing


def working_tree(repository: Repository, environment: str | None) -> Tree:
    store = WorkingStore(repository)
    return Project(repository, store, environment, files=_Expectant(store, config_path(repository.folder))).tree
