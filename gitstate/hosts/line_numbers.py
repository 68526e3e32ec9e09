"""A host shows a problem at a line of the event's commit. Ours may be in an old commit, or on the target branch."""

from __future__ import annotations

from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache

from gitstate.diagnostics import Diagnostic, Location
from gitstate.history.files import FileError, Files
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore

_LARGEST = 2**22


def with_lines_of(repository: Repository, head: str, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Each at the same line as `head` has it, or at no line if `head` has dropped it."""

    def lines(commit: str, file: str) -> list[bytes]:
        try:
            return Files(CommitStore(repository, commit)).read(file, _LARGEST).splitlines()
        except FileError:
            return []

    @cache
    def moves(commit: str, file: str) -> dict[int | None, int]:
        blocks = SequenceMatcher(None, lines(commit, file), lines(head, file)).get_matching_blocks()
        return {old + step: new + step for old, new, length in blocks for step in range(1, length + 1)}

    def moved(diagnostic: Diagnostic) -> Diagnostic:
        where = diagnostic.location
        if where is None or where.commit is None or where.commit == head:
            return diagnostic
        return replace(diagnostic, location=Location(where.file, moves(where.commit, where.file).get(where.line), head))

    return list(map(moved, diagnostics)) if repository.commit(head) else diagnostics
