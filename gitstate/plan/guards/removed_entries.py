"""Entries of `removed` that match nothing. A misspelled `keep` would let through the delete it was meant to stop."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from gitstate.changes.deletion_policy import matches
from gitstate.config import Tree, load
from gitstate.diagnostics import Diagnostic, Failure, did_you_mean, error, warning
from gitstate.history.files import Files
from gitstate.history.stores import CommitStore
from gitstate.plan.model import Change
from gitstate.plan.read.lineage import Lineage
from gitstate.project.headers import sample_environments
from gitstate.project.project import Project


def unmatched_removals(project: Project, lineage: Lineage, changes: Sequence[Change]) -> Iterator[Diagnostic]:
    head, *past = (snapshot.tree for snapshot in lineage.snapshots)
    known = {address for tree in past for address in tree.resources} if head.removed else set()
    deleting = any(change.action == "delete" and change.deletion and not change.deletion.named for change in changes)
    widened: set[Tree] = set()
    for pattern, policy in head.removed.items():
        # One that every commit in reach already had is merely old: its object has passed out of the look-back.
        before = next((s.tree for s in lineage.snapshots[1:] if s.only is None and pattern not in s.tree.removed), None)
        if before and before not in widened and not matches_any(pattern, known):
            widened.add(before)
            known.update(_in_any_environment(project, before))
        if before and not matches_any(pattern, known):
            members = [form for form in (f"{pattern}[*]", f"{pattern}.*") if matches_any(form, known)]
            remedy = f"For all of its members, write `{members[0]}`." if members else did_you_mean(pattern, known)
            report = error if deleting and policy in ("keep", "forget") else warning
            message = f"`removed` names {pattern}, which no earlier commit in reach declared."
            yield report("removed_matches_nothing", message, remedy or "Correct it, or take it out.", project.where)


def matches_any(pattern: str, addresses: Collection[str]) -> bool:
    return pattern in addresses or ("*" in pattern and any(matches(pattern, address) for address in addresses))


def _in_any_environment(project: Project, tree: Tree) -> Iterator[str]:
    for name in sample_environments(tree.header) if tree.commit else ():
        with suppress(Failure):
            yield from load(
                Files(CommitStore(project.repository, tree.commit or "")), tree.folder, name, past=True
            ).resources
