"""The three places that config is read from. None of them needs a checkout."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gitstate.history.files import FileError, PathInfo, Store
from gitstate.history.repository import Repository
from gitstate.history.staging import Staging

_SUBMODULE = 0o160000


def _entry(mode: int) -> PathInfo:
    if stat.S_ISDIR(mode):
        return PathInfo("folder")
    if stat.S_ISLNK(mode):
        return PathInfo("link")
    return PathInfo("submodule") if mode == _SUBMODULE else PathInfo("file", bool(mode & stat.S_IXUSR))


class CommitStore(Store):
    """Those of one commit share all that is read or derived, so that each project doesn't read the others again."""

    def __init__(self, repository: Repository, commit: str) -> None:
        self.commit = commit
        self._repository = repository
        shared = repository.of_commit(commit)
        self._objects: dict[str, str] = shared.setdefault("objects", {"": repository.root_tree(commit)})
        self._entries: dict[str, dict[str, PathInfo]] = shared.setdefault("entries", {})
        self._listed: dict[str, str] = shared.setdefault("listed", {})  # the plain files that `folders_with` has seen
        self.derived = shared.setdefault("derived", {})

    def entries(self, folder: str) -> dict[str, PathInfo]:
        if folder not in self._entries:
            listed = self._repository.tree(self._object(folder))
            self._objects.update((f"{folder}/{name}" if folder else name, sha) for sha, _, name in listed)
            self._entries[folder] = {name: _entry(mode) for _, mode, name in listed}
        return self._entries[folder]

    def size(self, path: str) -> int:
        return self._repository.size(self._object(path))

    def content(self, path: str) -> bytes:
        return self._repository.content(self._object(path))

    def folders_with(self, name: str) -> list[str]:
        lines = self._repository.paths("ls-tree", "-r", "-z", self._objects[""])
        files = [line.split("\t", 1) for line in lines if line.endswith(name)]
        self._listed |= {path: details.split()[2] for details, path in files if details.startswith("100")}
        return [folder for folder, _, file in (path.rpartition("/") for _, path in files) if file == name]

    def memo_for(self, path: str) -> dict[object, Any]:
        return self._repository.of_content(self._listed[path]) if path in self._listed else {}

    def _object(self, path: str) -> str:
        if path not in self._objects:
            self.entries(path.rpartition("/")[0])
        return self._objects[path]


class _ListedStore(Store):
    def __init__(self) -> None:
        self._folders: dict[str, dict[str, PathInfo]] = {}

    def entries(self, folder: str) -> dict[str, PathInfo]:
        return self._folders.get(folder, {})

    def folders_with(self, name: str) -> list[str]:
        return sorted(folder for folder, names in self._folders.items() if name in names)

    def _add(self, path: str, entry: PathInfo) -> None:
        while path:
            path, _, name = path.rpartition("/")
            if name in self._folders.setdefault(path, {}):
                return
            self._folders[path][name] = entry
            entry = PathInfo("folder")


class IndexStore(_ListedStore):
    """What `git commit` would commit."""

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository = repository
        self._objects: dict[str, str] = {}
        self._unmerged: set[str] = set()
        for line in repository.paths("ls-files", "--stage", "-z"):
            details, _, path = line.partition("\t")
            mode, self._objects[path], stage = details.split()
            self._unmerged |= {path} if stage != "0" else set()
            self._add(path, _entry(int(mode, 8)))

    def size(self, path: str) -> int:
        if path in self._unmerged:
            raise FileError(f"{path} has a merge conflict. Resolve it, then `git add` it")
        return self._repository.size(self._objects[path])

    def content(self, path: str) -> bytes:
        return self._repository.content(self._objects[path])


class WorkingStore(_ListedStore):
    """What `git add --all` would stage: the files on disk that git tracks or does not ignore, as git would store them.

    What a sparse checkout leaves off the disk comes from the index.
    """

    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository, self._root = repository, repository.root
        self._staging = Staging(repository)
        self._entries: dict[str, dict[str, PathInfo]] = {}
        self._objects: dict[str, str] = {}
        self._sparse: set[str] = set()  # files, and the folders that lead to them
        for line in repository.paths("ls-files", "--cached", "--others", "--exclude-standard", "--stage", "-t", "-z"):
            if line.startswith("?"):
                self._add(line[2:].rstrip("/"), PathInfo("submodule"))  # if it is a folder, it is a repository
                continue
            details, _, path = line.partition("\t")
            tag, mode, self._objects[path], _ = details.split()
            self._add(path, _entry(int(mode, 8)))
            while tag == "S" and path and path not in self._sparse:
                self._sparse.add(path)
                path = path.rpartition("/")[0]

    def folders_with(self, name: str) -> list[str]:
        paths = ((folder, posixpath.join(folder, name)) for folder in super().folders_with(name))
        return [folder for folder, path in paths if path in self._sparse or (self._root / path).exists()]

    def entries(self, folder: str) -> dict[str, PathInfo]:
        if folder not in self._entries:
            # The disk says what each name is now: a tracked folder may have become a link that leads outside.
            listed, modes = super().entries(folder), {}
            with suppress(FileNotFoundError), os.scandir(self._root / folder) as found:
                modes = {item.name: item.stat(follow_symlinks=False).st_mode for item in found if item.name in listed}
            entries = {name: entry for name, entry in listed.items() if posixpath.join(folder, name) in self._sparse}
            for name, mode in modes.items():
                if not stat.S_ISDIR(mode):
                    entries[name] = self._as_staged(_entry(mode), listed[name])
                elif listed[name].kind in ("folder", "submodule"):
                    entries[name] = listed[name]
            self._entries[folder] = entries
        return self._entries[folder]

    def size(self, path: str) -> int:
        if self._is_off_disk(path):
            return self._repository.size(self._objects[path])
        return (self._root / path).stat().st_size

    def content(self, path: str) -> bytes:
        if self._is_off_disk(path):
            return self._repository.content(self._objects[path])
        file = self._root / path
        try:
            if file.is_symlink():
                return os.fsencode(file.readlink())
            data = file.read_bytes()
        except OSError as problem:
            raise FileError(f"{path} can't be read: {problem.strerror}") from problem
        return self._staging.stored(path, data, self._objects.get(path))

    def _is_off_disk(self, path: str) -> bool:
        return path in self._sparse and path in self._objects and not os.path.lexists(self._root / path)

    def _as_staged(self, on_disk: PathInfo, indexed: PathInfo) -> PathInfo:
        """Where the file system has no execute bits or no links, git keeps what the index says."""
        if on_disk == indexed or on_disk.kind != "file" or indexed.kind == "folder":
            return on_disk
        if indexed.kind == "link":
            return on_disk if self._staging.is_on("core.symlinks") else indexed
        if on_disk.executable == indexed.executable or self._staging.is_on("core.filemode"):
            return on_disk
        return PathInfo("file", indexed.executable)


class Overlaid(Store):
    """Another store, with some files added to its folders or replaced."""

    def __init__(self, under: Store, files: Mapping[str, bytes]) -> None:
        self.commit, self.under, self.files = under.commit, under, files

    def entries(self, folder: str) -> dict[str, PathInfo]:
        added = {name: PathInfo("file") for parent, name in map(posixpath.split, self.files) if parent == folder}
        return self.under.entries(folder) | added

    def size(self, path: str) -> int:
        return len(self.files[path]) if path in self.files else self.under.size(path)

    def content(self, path: str) -> bytes:
        return self.files[path] if path in self.files else self.under.content(path)

    def folders_with(self, name: str) -> list[str]:
        added = (folder for folder, file in map(posixpath.split, self.files) if file == name)
        return sorted({*self.under.folders_with(name), *added})


def repository_of(store: Store) -> Repository:
    if isinstance(store, Overlaid):
        return repository_of(store.under)
    assert isinstance(store, CommitStore | IndexStore | WorkingStore)
    return store._repository
