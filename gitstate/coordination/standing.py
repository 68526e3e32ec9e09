"""How a run's head stands to the commits on record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from gitstate.diagnostics import Diagnostic, error, warning
from gitstate.history.branches import unmerged_branch
from gitstate.history.ranges import Range
from gitstate.history.refs import Refs
from gitstate.project.project import Project
from gitstate.project.record import Record

Kind = Literal["stale", "other_branch", "diverged"]


@dataclass(frozen=True)
class Lacked:
    """A commit on record that the head lacks: a later one, one on another branch, or one that was rewritten."""

    kind: Kind
    commit: str
    branch: str = ""

    def diagnostic(self, record: Record, head: str, skipped: bool) -> Diagnostic:
        commit, head = self.commit[:7], head[:7]
        applied = "applied in part" if self.commit in record.attempted else "applied"
        if self.kind == "diverged":
            message = f"{commit} was {applied} and is not in this history, so this undoes what only it has."
            remedy = "That is right after an amend or a force-push. On a branch, merge or rebase first."
            return warning("bookmark_diverged", message, remedy)
        if self.kind == "other_branch":
            message = f"{commit}, on the branch {self.branch}, is already {applied}, and {head} lacks it."
            remedy = f"Merge or rebase first. To undo what only that branch has, use the range {commit}..{head}."
            return error("other_branch", message, remedy)
        message = f"This run is stale: {commit}, which comes after {head}, is already {applied}."
        remedy = f"Pass --stale skip to succeed without changes. To go back on purpose, use {commit}..{head}."
        return warning("stale", f"{message} Skipped.") if skipped else error("stale", message, remedy)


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
