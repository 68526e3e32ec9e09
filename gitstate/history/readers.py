"""One repository for several threads."""

from __future__ import annotations

import threading

from gitstate.history.files import Store
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore, WorkingStore


def store_at(repository: Repository, commit: str | None) -> Store:
    return CommitStore(repository, commit) if commit else WorkingStore(repository)


class Readers:
    """Threads may share neither git's object reader nor what is derived from a store, so each keeps its own."""

    def __init__(self, repository: Repository, store: Store) -> None:
        self._root, self._commit = repository.root, store.commit
        self._by_thread = {threading.get_ident(): (repository, store)}
        self._opened: list[Repository] = []

    def mine(self) -> tuple[Repository, Store]:
        if (thread := threading.get_ident()) not in self._by_thread:
            self._opened.append(repository := Repository(self._root))
            self._by_thread[thread] = repository, store_at(repository, self._commit)
        return self._by_thread[thread]

    def close(self) -> None:
        for repository in self._opened:
            repository.close()
