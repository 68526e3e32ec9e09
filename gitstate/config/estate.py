"""All the projects of one commit, each loaded once however many others read its outputs."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, TypeVar

from gitstate.config.incremental.reuse import Reuse
from gitstate.config.loader import load_among, read_header
from gitstate.config.problems import Problem, unknown
from gitstate.config.tree import CONFIG_NAME, Header, Tree
from gitstate.diagnostics import Diagnostic, Failure
from gitstate.history.files import Files, Store
from gitstate.history.repository import GitError

T = TypeVar("T")

_MOST_NESTED = 3  # loads on the Python stack


class Loaded(NamedTuple):
    """A tree or its problems, and what was read to find that out."""

    files: Files
    tree: Tree | None = None
    problems: tuple[Diagnostic, ...] = ()


class _Wanted(NamedTuple):
    folder: str
    environment: str
    past: bool


class _TooDeep(Exception):
    """Unwinds the Python stack. The loads that were on it start again once the deepest one is done."""


def load(files: Files, folder: str, environment: str, *, past: bool = False) -> Tree:
    """Raises `Failure` with every problem. With `past`, rules that a release may tighten are not enforced."""
    loaded = Estate.of(files.store).loaded(folder, environment, past=past)
    files.include(loaded.files)
    if loaded.tree is None:
        raise Failure(*loaded.problems)
    return loaded.tree


class Estate:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._loaded: dict[_Wanted, Loaded] = {}
        self._headers: dict[str, Header | None] = {}
        self._waiting: dict[_Wanted, None] = {}  # each for the next
        self._nested = 0
        self._hints: dict[str, str] = {}

    @classmethod
    def of(cls, store: Store) -> Estate:
        return store.once(cls, lambda: cls(store))

    @cached_property
    def headers(self) -> dict[str, Header | None]:
        """By folder, with None for one that can't be read."""
        return {folder: self._header(folder) for folder in self.store.folders_with(CONFIG_NAME)}

    @cached_property
    def folders(self) -> dict[str, list[str]]:
        """Of each project's name."""
        found: dict[str, list[str]] = {}
        for folder, header in self.headers.items():
            if header:
                found.setdefault(header.project, []).append(folder)
        return found

    def loaded(self, folder: str, environment: str, *, past: bool = False) -> Loaded:
        if (wanted := _Wanted(folder, environment, past)) not in self._loaded:
            self._until_done(wanted, lambda: self._load(wanted))
        return self._loaded[wanted]

    def trees_of(self, owner: str, *, past: bool = False) -> Iterator[Tree]:
        """One for each folder that has its project's name and loads."""
        name, _, environment = owner.partition("/")
        for folder in self.folders.get(name, ()):
            if tree := self.loaded(folder, environment, past=past).tree:
                yield tree

    def around(
        self,
        files: Files,
        folder: str,
        environment: str,
        past: bool,
        attempt: Callable[[Neighbours], T],
        hints: dict[str, str] | None = None,
    ) -> T:
        """Run a load, which may be started more than once. `hints` keeps where projects were, for other commits."""
        self._hints = {} if hints is None else hints
        return self._until_done(_Wanted(folder, environment, past), lambda: attempt(Neighbours(self, files, past)))

    def locate(self, name: str) -> tuple[str, Header] | None:
        """Raises a `Problem` if several projects have the name."""
        if name in self._hints and (header := self._header(self._hints[name])) and header.project == name:
            return self._hints[name], header
        if not (folders := self.folders.get(name)):
            return None
        if len(folders) > 1:
            message = f"The projects in {folders[0] or '.'} and {folders[1] or '.'} are both named {name}."
            raise Problem("duplicate_project", message, "Give the newer one another `project`.")
        header = self._header(folder := folders[0])
        assert header
        self._hints[name] = folder
        return folder, header

    def needed(self, folder: str, environment: str, past: bool) -> Loaded:
        """For a load that is under way."""
        if (wanted := _Wanted(folder, environment, past)) in self._waiting:
            raise self._cycle(wanted)
        if wanted not in self._loaded:
            self._waiting[wanted] = None
            if self._nested >= _MOST_NESTED:
                raise _TooDeep
            self._load(wanted)
            del self._waiting[wanted]
        return self._loaded[wanted]

    def _until_done(self, first: _Wanted, attempt: Callable[[], T]) -> T:
        self._waiting = {first: None}
        while True:
            self._nested = 0
            with suppress(_TooDeep):
                while (deepest := next(reversed(self._waiting))) != first:
                    self._load(deepest)
                    del self._waiting[deepest]
                return attempt()

    def _load(self, wanted: _Wanted) -> None:
        files = Files(self.store)
        self._nested += 1
        try:
            loaded = Loaded(files, load_among(Neighbours(self, files, wanted.past), files, *wanted, Reuse(None)))
        except GitError:
            raise
        except Failure as failure:
            loaded = Loaded(files, problems=failure.diagnostics)
        self._nested -= 1
        self._loaded[wanted] = loaded

    def _header(self, folder: str) -> Header | None:
        if folder not in self._headers:
            memo = self.store.memo_for(posixpath.join(folder, CONFIG_NAME))
            with suppress(Failure):
                memo[Header] = memo.get(Header) or read_header(Files(self.store), folder)
            self._headers[folder] = memo.get(Header)
        return self._headers[folder]

    def _owner(self, wanted: _Wanted) -> str:
        header = self._header(wanted.folder)
        return f"{header.project if header else wanted.folder}/{wanted.environment}"

    def _cycle(self, again: _Wanted) -> Problem:
        ring = list(self._waiting)
        path = " -> ".join(map(self._owner, [*ring[ring.index(again) :], again]))
        message = f"These projects read each other's outputs in a cycle: {path}."
        return Problem("project_cycle", message, "Move what they share into a project that reads neither.")


class Neighbours:
    """The other projects, as one load asks for them. What they were read from then counts as read by that load."""

    def __init__(self, estate: Estate, files: Files, past: bool) -> None:
        self._estate, self._files, self._past = estate, files, past

    def header(self, name: str) -> Header:
        return self._located(name)[1]

    def headers(self) -> dict[str, Header | None]:
        return self._estate.headers

    def tree(self, name: str, environment: str) -> Tree:
        loaded = self._estate.needed(self._located(name)[0], environment, self._past)
        self._files.depend_on(loaded.files)
        if loaded.tree:
            return loaded.tree
        cause = next((each for each in loaded.problems if each.code == "project_cycle"), loaded.problems[0])
        if cause.code in ("project_cycle", "project_unreadable"):
            raise Problem(cause.code, cause.message, cause.remedy)
        message = f"The outputs of {name}/{environment} can't be read, because of {cause.location}: {cause.message}"
        raise Problem("project_unreadable", message, cause.remedy)

    def _located(self, name: str) -> tuple[str, Header]:
        if found := self._estate.locate(name):
            return found
        self._files.watched.add(f":(top,glob)**/{CONFIG_NAME}")
        problem = unknown("unknown_project", f"This repository has no project `{name}`.", name, self._estate.folders)
        if broken := [folder for folder, header in self._estate.headers.items() if header is None]:
            problem.message += f" It may be the one in {broken[0] or '.'}, whose {CONFIG_NAME} can't be read."
        raise problem
