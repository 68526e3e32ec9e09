"""The folder that is assessed, which need have no gitstate.yaml, and need not be in a git repository."""

from __future__ import annotations

import os
import posixpath
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gitstate.config import CONFIG_NAME
from gitstate.diagnostics import Diagnostic, Failure, Location
from gitstate.history.files import FileError, PathInfo, Store
from gitstate.history.repository import Repository
from gitstate.history.stores import Overlaid, WorkingStore

_STARTER = b"version: 1\nproject: assessed-folder\nterraform: {}\n"
_REMEDIES = {
    "terraform_code": "A run has only the repository's own files. Commit what is missing, or call it by a git source.",
    "no_key": "Write out what says which object it means, or move it to a root module with a backend.",
}
_AT_THE_TOP = (".git", ".github", ".gitlab-ci.yml", ".circleci")
_MOST_LEVELS, _MOST_FOLDERS = 4, 20_000  # of a search where there is no repository to bound it


@dataclass(frozen=True)
class Folder:
    top: Path  # of the repository, or else of the file system
    path: str  # from `top`
    store: Store
    repository: Repository | None
    has_config: bool

    @property
    def from_top(self) -> str | None:
        """Its path in its repository, or in what looks like a copy of one."""
        if self.repository:
            return self.path
        here = self.top / self.path
        tops = (each for each in (here, *here.parents[:-1]) if _is_top(each))
        return next(("/".join(here.relative_to(top).parts) for top in tops), None)

    def shown(self, diagnostic: Diagnostic) -> Diagnostic:
        """With a place and a remedy. Where there is no repository, paths are from the folder."""
        where = diagnostic.location or Location(self.path or ".")
        diagnostic = replace(diagnostic, remedy=diagnostic.remedy or _REMEDIES.get(diagnostic.code, ""))
        if where.file == posixpath.join(self.path, CONFIG_NAME) and not self.has_config:
            where = where._replace(file=self.path or ".", line=None)
        if self.repository:
            return replace(diagnostic, location=where)
        where = where._replace(file=posixpath.relpath(f"/{where.file}", f"/{self.path}"))
        return replace(diagnostic, location=where).scrubbed(lambda text: text.replace(f"{self.path}/", ""))


@contextmanager
def opened(directory: Path) -> Iterator[Folder]:
    """In a repository it has what a commit of the working tree would have, as a run does."""
    repository = None
    try:
        repository = Repository(directory)
    except Failure as failure:
        if failure.diagnostics[0].code != "no_repository":
            raise
    if repository:
        with closing(repository):
            if (store := WorkingStore(repository)).entries(repository.folder):
                yield _with_config(Folder(repository.root, repository.folder, store, repository, True))
                return
    real = directory.resolve()
    top = Path(real.anchor)
    yield _with_config(Folder(top, "/".join(real.parts[1:]), DiskStore(top, real, hides=".terraform"), None, True))


def _with_config(folder: Folder) -> Folder:
    """As if it had the least that a gitstate.yaml can say, unless it has one."""
    if CONFIG_NAME in folder.store.entries(folder.path):
        return folder
    store = Overlaid(folder.store, {posixpath.join(folder.path, CONFIG_NAME): _STARTER})
    return replace(folder, store=store, has_config=False)


def _is_top(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in _AT_THE_TOP)


class DiskStore(Store):
    """`folders_with` looks around `start`."""

    def __init__(self, top: Path, start: Path, hides: str = "") -> None:
        self._top, self._start, self._hides = top, start, hides
        self._entries: dict[str, dict[str, PathInfo]] = {}

    def entries(self, folder: str) -> dict[str, PathInfo]:
        if folder not in self._entries:
            found = self._entries[folder] = {}
            with suppress(OSError), os.scandir(self._top / folder) as items:
                for each in (each for each in items if each.name not in (".git", self._hides)):
                    if each.is_symlink():
                        found[each.name] = PathInfo("link")
                    elif each.is_dir() or each.is_file():
                        found[each.name] = PathInfo("folder" if each.is_dir() else "file")
            if self._start.is_relative_to(here := self._top / folder) and here != self._start:  # it may not be listable
                found[self._start.relative_to(here).parts[0]] = PathInfo("folder")
        return self._entries[folder]

    def size(self, path: str) -> int:
        return (self._top / path).stat().st_size

    def content(self, path: str) -> bytes:
        file = self._top / path
        try:
            return os.fsencode(file.readlink()) if file.is_symlink() else file.read_bytes()
        except OSError as problem:
            raise FileError(f"{path} can't be read: {problem.strerror}") from problem

    def folders_with(self, name: str) -> list[str]:
        return sorted(folder for folder in self._near if name in self.entries(folder))

    @cached_property
    def _near(self) -> list[str]:
        """The nearest first, up to what looks like the top of a repository's copy."""
        found: dict[str, None] = {}
        for above in (self._start, *self._start.parents[:-1])[: _MOST_LEVELS + 1]:
            pending = deque(["/".join(above.relative_to(self._top).parts)])
            while pending and len(found) < _MOST_FOLDERS:
                if (folder := pending.popleft()) not in found:
                    found[folder] = None
                    names = (name for name, entry in self.entries(folder).items() if entry.kind == "folder")
                    pending += (posixpath.join(folder, name) for name in names if not name.startswith("."))
            if _is_top(above):
                break
        return list(found)
