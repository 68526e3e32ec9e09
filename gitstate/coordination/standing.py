"""How a run's head stands to the commits on record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from gitstate.history.branches import unmerged_branch
from gitstate.history.ranges import Range
from gitstate.history.refs import Refs
from gitstate.project.project import Project

Kind = Literal["stale", "other_branch", "diverged"]


@dataclass(frozen=True)
class Lacked:
    """A commit on record that the head lacks: a later one, one on another branch, or one that was rewritten."""

    kind: Kind
    commit: str
    branch: str = ""


def lacked(project: Project, span: Range, places: Sequence[Refs], *, may_undo: bool) -> Lacked | None:
    """The one that matters most. With `may_undo`, each counts as diverged."""
    found = list(_each_lacked(project, span, places, may_undo))
    return min(found, key=lambda each: ("other_branch", "stale", "diverged").index(each.kind), default=None)


def _each_lacked(project: Project, span: Range, places: Sequence[Refs], may_undo: bool) -> Iterator[Lacked]:
    repository, base, head = project.repository, span.base, span.head or span.base
    if head is None:
        return
    for commit in repository.independent(project.record.commits):
        if repository.is_ancestor(commit, head):
            continue
        if base and repository.is_ancestor(commit, base):
            if not repository.is_ancestor(head, base):  # a reverse range goes back on purpose
                yield Lacked("diverged", commit)
        elif may_undo:
            yield Lacked("diverged", commit)
        elif repository.is_ancestor(head, commit):
            yield Lacked("stale", commit)
        else:
            branch = unmerged_branch(repository, commit, head, places, project.files.watched)
            yield Lacked("other_branch", commit, branch) if branch else Lacked("diverged", commit)
