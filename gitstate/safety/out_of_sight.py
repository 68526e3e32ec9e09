"""The guard against deleting an object whose declaration is still there, where the head doesn't read it."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from gitstate.changes.model import Change
from gitstate.config import Estate, Tree, limits
from gitstate.config.outline import Outline, Written
from gitstate.config.yaml.document import decoded
from gitstate.diagnostics import Finding
from gitstate.history.differences import changed_paths, ignored_paths, uncommitted_paths
from gitstate.history.files import FileError, Files, Store
from gitstate.history.stores import CommitStore
from gitstate.project.headers import config_path, is_below, sample_environments
from gitstate.project.project import Project
from gitstate.safety.findings.unseen import Hiding, OutOfSight
from gitstate.safety.proposal import Proposal

_Place = tuple[Hiding, str]
_Declaring = dict[str, dict[str, set[str]]]  # for each name, the files that declare it, with all that they declare
_Files = Callable[[], Iterable[tuple[str, bytes | None]]]

_SAYS_NOTHING = re.compile(r"\s*(?:(?:---|\.\.\.|null)\s*)?(?:(?:#|//).*)?")
_PROSE = (".md", ".rst", ".adoc")  # which may quote a block
_TERRAFORMS_OWN = ".terraform"  # it has copies of modules


def still_declared(proposal: Proposal) -> Iterator[Finding]:
    if not proposal.history.follows_config:
        return
    head, since = _Head(proposal.history.project), dict[Tree, _Since]()
    hidden: dict[_Place, list[Change]] = defaultdict(list)
    for doomed in proposal.doomed:
        if doomed.is_plain_delete and doomed.change.address not in proposal.declared:
            if doomed.tree not in since:
                since[doomed.tree] = _Since(doomed.tree, head)
            if place := since[doomed.tree].place_of(doomed.change.address):
                hidden[place].append(doomed.change)
    yield from (OutOfSight(tuple(changes), *place) for place, changes in hidden.items())


class _Contents:
    """A store's files. One that is absent or can't be read has `None`."""

    def __init__(self, store: Store) -> None:
        self.files = Files(store)
        self._data: dict[str, bytes | None] = {}

    def __getitem__(self, path: str) -> bytes | None:
        if path not in self._data:
            self._data[path] = None
            with suppress(FileError):
                self._data[path] = self.files.read(path, limits.PROVIDER_FILE_BYTES)
        return self._data[path]


class _Head:
    def __init__(self, project: Project) -> None:
        self.project, self.contents = project, _Contents(project.store)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.project.tree, self.contents.files)

    @cached_property
    def uncommitted(self) -> set[str]:
        return uncommitted_paths(self.project.repository)

    def reads(self, path: str) -> bool:
        with suppress(FileError):
            path = self.contents.files.real(path)
        return path in self.project.tree.sources

    @property
    def read_by_others(self) -> set[str]:
        """By any environment of any project, even one that doesn't load: what moved there is in plain sight."""
        return self.project.store.once("read by any project", self._read_by_any)

    def _read_by_any(self) -> set[str]:
        estate = Estate.of(self.project.store)
        read = set(map(config_path, estate.headers))
        for folder, header in estate.headers.items():
            for environment in sample_environments(header) if header else ():
                read |= estate.loaded(folder, environment).files.sources
        return read

    def on_disk(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """The files at these paths, and in those that are checked-out repositories."""
        root = self.project.repository.root
        for path in sorted(paths):
            inside = os.walk(root / path) if (root / path / ".git").exists() else ()
            files = [root / path, *(root / folder / name for folder, _, names in inside for name in names)]
            for file in files:
                with suppress(OSError):
                    is_ours = {".git", _TERRAFORMS_OWN}.isdisjoint(file.relative_to(root).parts)
                    if is_ours and file.is_file() and file.stat().st_size <= limits.PROVIDER_FILE_BYTES:
                        yield file.relative_to(root).as_posix(), file.read_bytes()


class _Since:
    """What has become of the text of an earlier commit."""

    def __init__(self, tree: Tree, head: _Head) -> None:
        assert tree.commit
        repository = head.project.repository
        self._tree, self._head = tree, head
        self._then, self._now = _Contents(CommitStore(repository, tree.commit)), head.contents
        self._outline = Outline(tree, self._then.files)
        store, commit = head.project.store, tree.commit
        self._changed = store.once(("changed since", commit), lambda: changed_paths(repository, commit, store))
        self._searches: dict[object, _Declaring] = {}

    def place_of(self, address: str) -> _Place | None:
        """Where the first block that the address needs, and the head lacks, is hidden."""
        for name, block in self._outline.path_to(address).items():
            if (now := self._head.outline[name]) is None:
                return self._hiding(block)
            if now.source != block.source:
                return None  # the call asks for another module
        return self._lost_values

    def _hiding(self, block: Written) -> _Place | None:
        file, head = self._then.files.real(block.file), self._head
        if file in self._emptied:
            return "emptied", file
        for path in self._closed:
            if path in head.project.files.closed or is_below(file, path):
                return "closed", path
        # A copy, such as an editor's backup, also has what stayed in the file.
        stayed = self._names(self._now[block.file], block) if head.reads(block.file) else set()
        now = self._among_changed(block, self._now) | self._declaring(block, self._sources_now)
        now = {path: names for path, names in now.items() if not head.reads(path)}
        before = self._among_changed(block, self._then).keys() - self._tree.sources if now else set()
        if len(now) > len(before):  # otherwise an example or the like was only edited or moved
            for path in sorted(now, key=lambda path: (path in before, path)):
                if stayed.isdisjoint(now[path]) and path not in head.read_by_others:
                    return "unread", path
        for path, names in self._declaring(block, self._on_disk).items():
            was_there = self._now[path] is not None and block.name in self._names(self._then[path], block)
            is_seen = block.name in self._names(self._now[path], block) and path in head.read_by_others
            if stayed.isdisjoint(names) and not was_there and not is_seen:
                return "uncommitted", path
        return None

    def _declaring(self, block: Written, files: _Files) -> dict[str, set[str]]:
        """Those that have a block of the same name, each with all the names that it has."""
        if (slot := (files, block.reader.name if block.reader else "")) not in self._searches:
            self._searches[slot] = self._search(block, files())
        return self._searches[slot].get(block.name, {})

    def _among_changed(self, block: Written, contents: _Contents) -> dict[str, set[str]]:
        """The same, in the files that differ. All projects read them alike, unless a provider does the reading."""
        slot = "declaring", self._tree.commit, contents is self._now, block.reader.name if block.reader else ""
        searches = self._searches if block.reader else self._head.project.store.derived
        if slot not in searches:
            searches[slot] = self._search(block, ((path, contents[path]) for path in self._changed))
        return searches[slot].get(block.name, {})

    def _search(self, like: Written, files: Iterable[tuple[str, bytes | None]]) -> _Declaring:
        found: _Declaring = defaultdict(dict)
        for path, data in (each for each in files if not each[0].endswith(_PROSE)):
            for name in (names := self._names(data, like)):
                found[name][path] = names
        return found

    def _sources_now(self) -> Iterator[tuple[str, bytes | None]]:
        return ((path, self._now[path]) for path in self._tree.sources if not self._head.reads(path))

    def _on_disk(self) -> Iterator[tuple[str, bytes]]:
        project = self._head.project
        ignored = ignored_paths(project.repository, project.files.watched, self._tree.sources)
        submodules = self._closed_changes
        return self._head.on_disk(self._head.uncommitted | ignored | submodules)

    @cached_property
    def _closed(self) -> list[str]:
        """The submodules, and the links that can't be followed, that are new."""
        closed = self._closed_changes.union(filter(self._now.files.is_closed, self._head.project.files.closed))
        return sorted(path for path in closed if not self._then.files.is_closed(path))

    @property
    def _closed_changes(self) -> set[str]:
        slot, is_closed = ("closed since", self._tree.commit), self._now.files.is_closed
        return self._head.project.store.once(slot, lambda: set(filter(is_closed, self._changed)))

    @cached_property
    def _emptied(self) -> set[str]:
        return set(filter(self._is_emptied, self._tree.files & self._head.project.tree.files & self._changed))

    @cached_property
    def _lost_values(self) -> _Place | None:
        """For blocks that are all still there: a file that may have fed their loop or their condition."""
        if self._emptied:
            return "emptied", min(self._emptied)
        gone = {self._then[path] for path in self._tree.sources & self._changed if self._now[path] is None} - {
            None,
            b"",
        }
        renamed = (path for path in sorted(self._changed) if gone and self._now[path] in gone)
        return next((("unread", path) for path in renamed if not self._head.reads(path)), None)

    def _names(self, data: bytes | None, like: Written) -> set[str]:
        return self._outline.names_in(data, like) if data else set()

    def _is_emptied(self, path: str) -> bool:
        """To comment a file's text out is to remove it on purpose."""
        if (now := self._now[path]) is None or (then := self._then[path]) is None:
            return False
        text = decoded(now)
        if not all(map(_SAYS_NOTHING.fullmatch, text.splitlines())):
            return False
        said = {line.strip() for line in decoded(then).splitlines() if not _SAYS_NOTHING.fullmatch(line)}
        return bool(said) and said.isdisjoint(line.lstrip("#/ \t").rstrip() for line in text.splitlines())
