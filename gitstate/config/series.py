"""One environment of one project, loaded at one commit after another."""

from __future__ import annotations

from contextlib import suppress

from gitstate.config.estate import Estate, Neighbours
from gitstate.config.incremental.reuse import InDoubt, Remembered, Reuse
from gitstate.config.loader import attempt_load, load_among
from gitstate.config.tree import Tree
from gitstate.diagnostics import Failure
from gitstate.history.files import Files


class Series:
    """Loads the head, then old commits, as `load` does. Of an old one, it works out only what differs from the last."""

    def __init__(self, environment: str) -> None:
        self._environment = environment
        self._last: Remembered | None = None
        self._folders: dict[str, str] = {}  # of the projects whose outputs it reads

    def head(self, files: Files, folder: str) -> Tree:
        return self._load(files, folder, past=False)

    def old(self, files: Files, folder: str) -> Tree:
        return self._load(files, folder, past=True)

    def _load(self, files: Files, folder: str, past: bool) -> Tree:
        def attempt(others: Neighbours) -> tuple[Tree, Reuse]:
            place = others, files, folder, self._environment, past
            if past:
                with suppress(Failure, InDoubt), files.trial():
                    return attempt_load(*place, reuse := Reuse(self._last)), reuse
            return load_among(*place, reuse := Reuse(None)), reuse

        tree, reuse = Estate.of(files.store).around(files, folder, self._environment, past, attempt, self._folders)
        self._last = reuse.remembered
        return tree
