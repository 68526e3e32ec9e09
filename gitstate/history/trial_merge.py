"""The merge commit that `A...B` stands for is on no branch, so what is said of it must point at `B` or `A` instead."""

from __future__ import annotations

import re
from dataclasses import replace
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from gitstate.diagnostics import Diagnostic, Failure, Location

if TYPE_CHECKING:
    from gitstate.history.repository import Repository

_FILE_AND_LINE = re.compile(r"(?<![^\s(])([^\s()`]+):(\d+)\b")


class _TrialMerge:
    def __init__(self, repository: Repository, commit: str, base: str, branch: str) -> None:
        self._repository, self._commit, self._base, self._branch = repository, commit, base, branch
        self._files: dict[tuple[str, str], list[str] | None] = {}
        self._moves: dict[tuple[str, str], dict[int, int]] = {}

    def told(self, diagnostic: Diagnostic) -> Diagnostic:
        where = diagnostic.location
        is_in_it = where is not None and where.commit == self._commit
        where = self._place(where) if where and is_in_it else where

        def place(match: re.Match[str]) -> str:
            if self._lines(self._commit, match[1]) is None:
                return match[0]
            other = self._place(Location(match[1], int(match[2])))
            return f"{other}" if where and other.commit == where.commit else f"{other} at {(other.commit or '')[:7]}"

        def text(said: str) -> str:
            said = _FILE_AND_LINE.sub(place, said) if is_in_it else said
            return said.replace(self._commit, self._branch).replace(self._commit[:7], self._branch[:7])

        return replace(diagnostic, location=where, message=text(diagnostic.message), remedy=text(diagnostic.remedy))

    def _place(self, where: Location) -> Location:
        """On the branch if that has the line, since it is what the user is working on."""
        having = [side for side in (self._branch, self._base) if self._lines(side, where.file) is not None]
        for side in having if where.line else ():
            if line := self._moved(side, where.file).get(where.line or 0):
                return Location(where.file, line, side)
        return Location(where.file, None, next(iter(having), self._branch))

    def _moved(self, side: str, file: str) -> dict[int, int]:
        if (side, file) not in self._moves:
            merged, theirs = self._lines(self._commit, file) or [], self._lines(side, file) or []
            blocks = (
                [(0, 0, len(merged))]
                if merged == theirs
                else SequenceMatcher(None, merged, theirs).get_matching_blocks()
            )
            self._moves[side, file] = {old + n: new + n for old, new, size in blocks for n in range(1, size + 1)}
        return self._moves[side, file]

    def _lines(self, commit: str, file: str) -> list[str] | None:
        if (commit, file) not in self._files:
            try:
                self._files[commit, file] = self._repository.run("cat-file", "blob", f"{commit}:{file}").split("\n")
            except Failure:
                self._files[commit, file] = None
        return self._files[commit, file]


_MADE: dict[str, _TrialMerge] = {}  # an error can be reported long after the code that knew the range has unwound


def make_trial_merge(repository: Repository, tree: str, base: str, branch: str) -> str:
    commit = repository.make_commit(tree, f"Preview of merging {branch} into {base}", base, branch)
    _MADE[commit] = _TrialMerge(repository, commit, base, branch)
    return commit


def on_branches(diagnostic: Diagnostic) -> Diagnostic:
    """The same, naming only commits and lines that the user can open."""
    for merge in list(_MADE.values()):
        diagnostic = merge.told(diagnostic)
    return diagnostic
