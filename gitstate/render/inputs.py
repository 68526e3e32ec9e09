"""The files that one target is made from, as a commit of the working tree would hold them."""

from __future__ import annotations

import glob
import os
import posixpath
import sys
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import Protocol

from gitstate.config.problems import Problem
from gitstate.config.rendered import digests
from gitstate.config.rendered.recipes import Recipe, relative
from gitstate.history.files import Files, Store, is_lfs_pointer


class Supply(Protocol):
    store: Store  # the working tree, with all that `make_first` has written

    def make_first(self, path: str, below: Callable[[Recipe], bool] | None = None) -> None:
        """Render the other target that holds a path, and those below the path that pass a test."""


class Inputs:
    """Paths are from the repository's root. Asking about one first renders the target that holds it, if any does."""

    def __init__(self, recipe: Recipe, root: Path, supply: Supply) -> None:
        self.root = root
        self.reads: dict[str, None] = {}  # globs, for the ledger
        self._recipe, self._supply = recipe, supply

    def kind(self, path: str) -> str | None:
        self._supply.make_first(self.real(path))
        if not (real := self.real(path)):
            return "folder"
        return entry.kind if (entry := digests.entry_at(self._store, real)) else None

    def real(self, path: str) -> str:
        return Files(self._store).real(path)

    def add(self, path: str) -> list[str]:
        """A file, or all that is below a folder."""
        return self.add_glob(glob.escape(relative(path, self._recipe.folder)))

    def add_glob(self, pattern: str) -> list[str]:
        """Relative to gitstate.yaml."""
        recipe = self._recipe
        parts = posixpath.normpath(posixpath.join(glob.escape(recipe.folder), pattern)).split("/")
        start = "/".join(takewhile(lambda part: part == glob.escape(part) and part != ".", parts))
        self._supply.make_first(start, lambda other: _may_match(parts, other))
        for path in digests.input_paths(self._store, recipe, [pattern]).values():  # links may lead to other targets
            self._supply.make_first(path)
        found = digests.matching(files := Files(self._store), recipe, pattern)
        if files.closed:
            message = f"its input {min(files.closed)} is a submodule, or a link to something that no commit holds."
            raise Problem("invalid_input", message, "Leave it out, or bring its files in with a `git` target.")
        self.reads[pattern] = None
        return found

    def read(self, path: str) -> bytes:
        files = Files(self._store)
        data = files.read(path, sys.maxsize)
        if is_lfs_pointer(data) and is_lfs_pointer(data := (self.root / files.real(path)).read_bytes()):
            raise Problem("lfs_pointer", f"its input {path} is only a Git LFS pointer.", "Run `git lfs pull`.")
        return digests.plain(data) if _is_text(data) else data

    def whole(self) -> bytes:
        """The recipe and every input, to search."""
        arguments = (os.fsencode(each) for each in self._recipe.fields.get("run", ()))
        return b"\n".join([*arguments, *(Files(self._store).read(path, sys.maxsize) for path in self._paths.values())])

    @property
    def digest(self) -> str:
        return digests.inputs_digest(self._store, self._recipe, self._paths)

    def copy_to(self, scratch: Path) -> None:
        """A program that runs there can read nothing that the digest leaves out, and gets LF on every machine."""
        for real in set(self._paths.values()):
            (scratch / real).parent.mkdir(parents=True, exist_ok=True)
            (scratch / real).write_bytes(self.read(real))
        files = Files(store := self._store)
        for pattern in self.reads:
            for path in digests.matching(files, self._recipe, pattern):
                files.real(path)
        for path in sorted(digests.paths_asked_for(files)):
            if (entry := digests.entry_at(store, path)) and entry.kind == "link":
                (scratch / path).parent.mkdir(parents=True, exist_ok=True)
                (scratch / path).symlink_to(os.fsdecode(store.content(path)))

    @property
    def _paths(self) -> dict[str, str]:
        return digests.input_paths(self._store, self._recipe, self.reads)

    @property
    def _store(self) -> Store:
        return self._supply.store


def _is_text(data: bytes) -> bool:
    return b"\0" not in data and data.decode(errors="replace").encode() == data


def _may_match(parts: Sequence[str], recipe: Recipe) -> bool:
    """Whether a glob, with all that is below its matches, reaches a target that need not exist yet."""
    names = recipe.target.split("/")
    pending = [(1 if parts == ["."] else 0, 0)]
    for part, name in pending:
        if part == len(parts) or (name == len(names) and recipe.renderer == "git"):  # which may give a folder
            return True
        if parts[part] == "**":
            steps = [(part + 1, name), (part, name + 1)] if name < len(names) else []
            pending += [step for step in steps if step not in pending]
        elif name < len(names) and fnmatchcase(names[name], parts[part]):
            pending.append((part + 1, name + 1))
    return False
