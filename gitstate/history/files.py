"""The files of a commit, of the index or of the working tree, behind one interface that can't leave the repository."""

from __future__ import annotations

import hashlib
import posixpath
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Literal, TypeVar

T = TypeVar("T")

MAX_LINKS = 16
MAX_LINKED_PATHS = 100_000  # below one folder: a few links to folders that hold more of them multiply

_LFS_POINTER = re.compile(rb"version https://\S+\r?\n(?:ext-.*\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*")


class MissingObject(Exception):
    """Not a `Failure`, which from an old commit would be taken for config that never loaded, and skipped."""


class FileError(Exception):
    """A path can't be read. The message names it and says why."""


class FileTooLarge(FileError):
    """A file has more bytes than its reader allows."""


@dataclass(frozen=True, slots=True)
class PathInfo:
    kind: Literal["file", "folder", "link", "submodule"]
    executable: bool = False


def is_lfs_pointer(data: bytes) -> bool:
    """Whether it is what a commit holds in place of a file that Git LFS stores."""
    return _LFS_POINTER.fullmatch(data) is not None


class Store(ABC):
    """Raw access by exact path from the repository's root, following no link."""

    commit: str | None = None

    @cached_property
    def derived(self) -> dict[object, Any]:
        """For its readers to keep what they have worked out from it."""
        return {}

    def once(self, slot: object, work_out: Callable[[], T]) -> T:
        """The first reader to ask works it out, and the others get the same."""
        if slot not in self.derived:
            self.derived[slot] = work_out()
        kept: T = self.derived[slot]
        return kept

    @abstractmethod
    def entries(self, folder: str) -> dict[str, PathInfo]:
        """A folder's children by name."""

    @abstractmethod
    def size(self, path: str) -> int: ...

    @abstractmethod
    def content(self, path: str) -> bytes:
        """A file's bytes, or a link's target."""

    @abstractmethod
    def folders_with(self, name: str) -> list[str]:
        """The folders that hold a file of this name."""

    def memo_for(self, path: str) -> dict[object, Any]:
        """For what follows from a file's content alone. Commits that have the same content there may share it."""
        return {}


class Files:
    """Reads a store for one load of config, and remembers what that load depended on.

    Paths are from the repository's root and may contain `..`. Links are followed while they stay inside.
    """

    def __init__(self, store: Store, *, may_grow: bool = False) -> None:
        self.commit = store.commit
        self.may_grow = may_grow  # `include` may name a file that is about to be written
        self.watched: set[str] = set()  # git pathspecs: a change to any may change the config
        self.globs_enter_links = True  # for `**`
        self.linked: set[str] = set()  # the links to folders that `**` has entered
        self.closed: set[str] = set()  # the submodules, and links that lead nowhere, that a glob could not enter
        self.store = store
        self._hashes: dict[str, str] = {}
        self._reads: set[tuple[str, bool]] = set()  # real paths, and whether each was read only as data

    @property
    def digest(self) -> str:
        """Equal for two loads that read the same content, whatever their commits. Saved plans store it."""
        listing = "".join(f"{path}\0{content}\0" for path, content in sorted(self._hashes.items()))
        return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()

    @property
    def paths(self) -> frozenset[str]:
        """The files that were read, by their real paths."""
        return frozenset(path for path, _ in self._reads)

    @property
    def sources(self) -> frozenset[str]:
        """Those that were read as config or code."""
        return frozenset(path for path, is_data in self._reads if not is_data)

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Forgets what the block has read, if it raises."""
        watched, hashes, reads = set(self.watched), dict(self._hashes), set(self._reads)
        try:
            yield
        except Exception:
            self.watched, self._hashes, self._reads = watched, hashes, reads
            raise

    def depend_on(self, other: Files) -> None:
        """Another load's result went into this one. Its files count for `watched` and `digest`, but stay its own."""
        self.watched |= other.watched
        self._hashes |= other._hashes

    def include(self, other: Files) -> None:
        """As if all that another has read had been read through this one."""
        self.depend_on(other)
        self._reads |= other._reads
        self.linked |= other.linked
        self.closed |= other.closed

    def exists(self, path: str) -> bool:
        real, entry = self._resolve(path)
        self._watch(real)
        return entry is not None and entry.kind == "file"

    def read(self, path: str, limit: int, *, is_data: bool = False) -> bytes:
        """A file's bytes. One of more than `limit` bytes is refused unread."""
        real, entry = self._resolve(path)
        self._watch(real)
        if entry is None:
            raise FileError(f"{real} does not exist" + (" in this commit" if self.commit else ", or git ignores it"))
        if entry.kind != "file":
            raise FileError(f"{real or '.'} is a {entry.kind}, not a file")
        if (size := self.store.size(real)) > limit:
            raise FileTooLarge(f"{real} has {size:,} bytes, and the limit is {limit:,}")
        data = self.store.content(real)
        self._hashes[posixpath.normpath(path)] = hashlib.sha256(data).hexdigest() + ("x" if entry.executable else "")
        self._reads.add((real, is_data))
        return data

    def real(self, path: str) -> str:
        """The same path with no link in it."""
        return self._resolve(path)[0]

    def is_closed(self, path: str) -> bool:
        """Whether it is a submodule, or a link to something that is not here."""
        folder, _, name = path.rpartition("/")
        try:
            entry = self.store.entries(self._folder(folder)).get(name)
        except FileError:
            return False
        if entry is not None and entry.kind == "link":
            self._linked_folder(path)
        return path in self.closed or (entry is not None and entry.kind == "submodule")

    def content_digest(self, path: str) -> str:
        """Of a file, or of all that is below a folder. Empty, and not watched, for a path that is neither."""
        try:
            entry = self._resolve(path)[1]
            paths = (
                [posixpath.join(path, name) for name in self.walk(path)] if entry and entry.kind == "folder" else [path]
            )
        except FileError:
            return ""
        digest = hashlib.sha256()
        for each in paths if entry else ():
            with suppress(FileError):  # a submodule, or a link that can't be followed
                data = self.read(each, sys.maxsize, is_data=True)
                digest.update(ascii([each, hashlib.sha256(data).digest()]).encode())
        return digest.hexdigest() if entry else ""

    def is_executable(self, path: str) -> bool:
        entry = self._resolve(path)[1]
        return entry is not None and entry.executable

    def walk(self, folder: str) -> list[str]:
        """Every file below a folder, sorted, relative to it. A link that can't be entered is listed."""
        self._watch(self.real(folder))
        found, linked = [], 0
        pending: list[tuple[str, str, tuple[str, ...]]] = [(self._folder(folder), "", ())]
        for real, prefix, above in pending:  # `above` are the folders that hold the links on the way
            entries = self.store.entries(real)
            if (linked := linked + (len(entries) if above else 0)) > MAX_LINKED_PATHS:
                raise FileTooLarge(f"The links in {folder} lead to more than {MAX_LINKED_PATHS:,} files and folders")
            for name, entry in entries.items():
                path = posixpath.join(real, name)
                target = self._linked_folder(path) if entry.kind == "link" else None
                if entry.kind == "folder":
                    pending.append((path, f"{prefix}{name}/", above))
                elif target and not any(f"{each}/".startswith(f"{target}/") for each in (*above, real)):
                    self._watch(target)
                    pending.append((target, f"{prefix}{name}/", (*above, real)))
                else:
                    found.append(prefix + name)
        return sorted(found)

    def glob(self, folder: str, pattern: str) -> list[str]:
        """The files that match a pattern relative to a folder, sorted. `**` stands for any number of folders."""
        if pattern.startswith("/"):
            raise FileError(f"{pattern} is outside the repository")
        parts = [part for part in pattern.split("/") if part not in ("", ".")]
        return sorted(set(self._match(self._folder(folder), parts))) if parts else []

    def _match(self, start: str, parts: list[str]) -> Iterator[str]:
        pending, seen = [(start, 0)], set()
        while pending:
            if (state := pending.pop()) in seen:
                continue
            seen.add(state)
            folder, index = state
            part, last = parts[index], index == len(parts) - 1
            names = [part]
            if any(char in part for char in "*?["):
                self._watch_glob(folder, parts[index:])
                entries = self.store.entries(folder)
                if part == "**":
                    pending += [(each, index) for each in self._subfolders(folder)]
                    if not last:
                        pending.append((folder, index + 1))
                        continue
                names = [name for name in entries if fnmatchcase(name, part)]
            for name in names:
                real, entry = self._resolve(path := posixpath.join(folder, name))
                if last or entry is None:
                    self._watch(real)
                if entry is not None and last and entry.kind == "file":
                    yield posixpath.normpath(path)
                elif entry is not None and not last and entry.kind == "folder":
                    pending.append((real, index + 1))
                elif entry is not None and not last and entry.kind == "submodule":
                    self.closed.add(real)

    def _subfolders(self, folder: str) -> Iterator[str]:
        """A link to a folder above would only bring in what the glob was written to leave out."""
        for name, entry in self.store.entries(folder).items():
            path = posixpath.join(folder, name)
            if entry.kind == "folder":
                yield path
            elif entry.kind == "submodule":
                self.closed.add(path)
            elif entry.kind == "link" and self.globs_enter_links:
                target = self._linked_folder(path)
                if target and not path.startswith(f"{target}/"):
                    self.linked.add(path)
                    yield target

    def _linked_folder(self, link: str) -> str | None:
        try:
            real, entry = self._resolve(link)
        except FileError:
            real, entry = link, None
        if entry is None or entry.kind == "submodule":
            self.closed.add(link)
        return real if entry and entry.kind == "folder" else None

    def _folder(self, path: str) -> str:
        real, entry = self._resolve(path)
        if entry is not None and entry.kind == "folder":
            return real
        self._watch(real)
        if entry is not None and entry.kind == "submodule":
            raise FileError(f"{real} is a submodule, whose files are not part of this repository's commits")
        raise FileError(f"{real} is not a folder" + (" in this commit" if self.commit else ""))

    def _resolve(self, path: str) -> tuple[str, PathInfo | None]:
        if path.startswith("/"):
            raise FileError(f"{path} is outside the repository")
        pending, done, links = path.split("/")[::-1], list[str](), 0
        entry: PathInfo | None = PathInfo("folder")
        while pending:
            name = pending.pop()
            if name in ("", "."):
                continue
            if entry is not None and entry.kind == "submodule":
                raise FileError(f"{path} is in a submodule, whose files are not part of this repository's commits")
            if name == "..":
                if not done:
                    raise FileError(f"{path} is outside the repository")
                done.pop()
                entry = entry and PathInfo("folder")
                continue
            entry = self.store.entries("/".join(done)).get(name) if entry and entry.kind == "folder" else None
            if entry is None or entry.kind != "link":
                done.append(name)
                continue
            self._watch(link := "/".join([*done, name]))
            target = self.store.content(link).decode(errors="surrogateescape")
            if target.startswith("/"):
                raise FileError(f"{link} is a link to outside the repository")
            if (links := links + 1) > MAX_LINKS:
                raise FileError(f"{path} goes through more than {MAX_LINKS} links")
            pending += target.split("/")[::-1]
            entry = PathInfo("folder")
        return "/".join(done), entry

    def _watch(self, path: str) -> None:
        self.watched.add(f":(top,literal){path}")

    def _watch_glob(self, folder: str, parts: list[str]) -> None:
        if ".." in parts:
            self._watch(folder)
            return
        escaped = "".join(f"\\{char}" if char in "*?[\\" else char for char in folder)
        self.watched.add(f":(top,glob){posixpath.join(escaped, *parts)}")
