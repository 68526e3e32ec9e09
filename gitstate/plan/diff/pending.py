"""The attributes of other projects' objects that those projects have yet to change, such as a task definition's ARN."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from gitstate.config import Declaration, Producer, Ref, Tree, references
from gitstate.diagnostics import Failure
from gitstate.history.ranges import Range
from gitstate.history.stores import CommitStore
from gitstate.plan.diff.reasons.edits_upstream import EditsUpstream
from gitstate.plan.read.lineage import Lineage
from gitstate.project.producers import with_producers
from gitstate.project.project import Project
from gitstate.safety.siblings import tree_of


class Pending(NamedTuple):
    producer: Producer
    attributes: frozenset[str]


def pending_edits(project: Project, lineage: Lineage, span: Range, *, dry_run: bool) -> dict[str, Pending]:
    """By the address of the head's lookup. A run that writes asks only of the projects whose outputs it reads."""
    head, read = lineage.snapshots[0].tree, defaultdict[str, set[str]](set)
    if not any(each.lookup for each in head.resources.values()):
        return {}
    for ref in references([version.declaration.properties for version in lineage.head.values()]):
        if ref.kind == "resource" and _changes_in_place(head[ref.name], ref.attribute):
            read[ref.name].add(ref.attribute)
    if dry_run and any(not head[address].producer for address in read):
        head = with_producers(head, project.store)

    @cache
    def edits(tree: Tree) -> list[EditsUpstream]:
        earlier = _as_last_run(project, span, tree.owner, lineage.connections.offline)
        return [EditsUpstream(then, tree, (), lambda same, is_head: same) for then in earlier]

    pending = {}
    for address, names in read.items():
        if (producer := head[address].producer) and not producer.tree.terraform and (runs := edits(producer.tree)):
            refs = (Ref("resource", producer.address, name) for name in names)
            if edited := frozenset(ref.attribute for ref in refs if all(each.reach(ref, ref) for each in runs)):
                pending[address] = Pending(producer, edited)
    return pending


def _changes_in_place(declaration: Declaration, attribute: str) -> bool:
    kind = declaration.type
    if not declaration.lookup or attribute in kind.key:
        return False
    return bool(kind.outputs[attribute].changes_with) if attribute in kind.outputs else attribute in kind.properties


def _as_last_run(project: Project, span: Range, owner: str, offline: bool) -> list[Tree]:
    """Each version of another project that its objects may be at. None at all if that is unknown, or a later one."""
    head, repository = span.head or span.base, project.repository
    on_record = (commit for each in project.record.others() if each.owner == owner for commit in each.commits)
    commits = [span.base] if offline else list(on_record)
    if not (head and all(commit and repository.is_ancestor(commit, head) for commit in commits)):
        return []
    try:
        trees = [tree_of(owner, CommitStore(repository, commit or "")) for commit in commits]
    except Failure:
        return []
    return [] if None in trees else list(filter(None, trees))
