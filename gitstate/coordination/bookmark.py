"""The ref that says which commit was last applied in full."""

from __future__ import annotations

from typing import Literal

from gitstate.coordination.locks import Lock
from gitstate.diagnostics import Diagnostic, Failure, warning
from gitstate.history.ranges import Range
from gitstate.history.refs import BOOKMARKS
from gitstate.history.repository import Repository

Standing = Literal["follows", "stale", "diverged"]


class Bookmark:
    def __init__(self, lock: Lock) -> None:
        self._refs, self._name = lock.refs, BOOKMARKS + lock.owner
        self.commit: str | None = None

    def read(self) -> None:
        self.commit = self._refs.read(self._name) if self._refs else None

    def move(self, commit: str | None) -> list[Diagnostic]:
        """The objects are right whether or not this works, so a failure is only a warning."""
        try:
            if self._refs is None or commit == self.commit or self._refs.swap(self._name, self.commit, commit):
                return []
            cause = "another run moved it"
        except Failure as failure:
            cause = str(failure)
        return [warning("bookmark_not_moved", f"The bookmark {self._name} was not moved: {cause}")]


def standing(repository: Repository, span: Range, bookmark: str | None) -> Standing:
    """How a range's head stands to the last applied commit."""
    head = span.head or span.base
    if bookmark is None or head is None or repository.is_ancestor(bookmark, head):
        return "follows"
    if span.base and span.base != head and repository.is_ancestor(head, span.base):
        # A reverse range goes back on purpose, though perhaps not from as far ahead as the bookmark now is.
        return "follows" if repository.is_ancestor(bookmark, span.base) else "diverged"
    return "stale" if repository.is_ancestor(head, bookmark) else "diverged"
