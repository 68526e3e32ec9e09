"""A plan from git alone: the usual planner, run against the objects that the base would have left."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.history.ranges import Range, is_complete
from gitstate.history.stores import IndexStore
from gitstate.plan.model import Plan
from gitstate.plan.past import Past, Snapshot, read_past
from gitstate.plan.planner import Request, plan_trees
from gitstate.plan.project import Project
from gitstate.plan.stand_ins import StandInConnections, with_stand_ins
from gitstate.plan.supposed import SupposedObjects, SymbolicInputs

_UNDER_PROTECT = 3  # versions to look back by default. Each costs a load, and this runs on every commit
_PROTECT = "protect"


def offline_plan(project: Project, request: Request, *, full_lookback: bool) -> Plan:
    past = _past(project, request, full_lookback)
    snapshots = tuple(replace(snapshot, tree=with_stand_ins(snapshot.tree)) for snapshot in past.snapshots)
    head = with_stand_ins(project.tree)
    connections = StandInConnections([head, *(snapshot.tree for snapshot in snapshots)])
    objects = SupposedObjects(connections)
    applied = _from_base(project, request.span, snapshots)
    for snapshot in applied:
        if snapshot.tree.commit == applied[0].tree.commit:  # several with `takes_over`
            earlier = [
                s for s in applied if s.tree.commit != snapshot.tree.commit and s.tree.owner == snapshot.tree.owner
            ]
            objects.add_applied(snapshot.tree, earlier)
    objects.add_foreign(project, head, request.span.base)
    request = replace(request, inputs=SymbolicInputs(request.inputs.parameters, {}), dry_run=True)
    plan = plan_trees(project, head, replace(past, snapshots=snapshots), request, connections.runtime, connections)
    return replace(plan, offline=True, staged=isinstance(project.store, IndexStore))


def _past(project: Project, request: Request, full_lookback: bool) -> Past:
    """Commits before the base matter only for what a refusal has left standing, so most runs need not load them."""
    span, repository, depth = request.span, project.repository, request.lookback
    if span.head is None and not is_complete(repository):
        depth = 0
    past = read_past(project, span, None, depth if full_lookback else 0)
    if full_lookback or not depth or not span.base:
        return past
    inherited = {pattern for snapshot in past.snapshots if snapshot.is_base for pattern in snapshot.tree.removed}
    declared = {address for snapshot in past.snapshots for address in snapshot.tree.resources}
    if not past.base_loads or project.tree.removed.keys() - inherited - declared:
        return read_past(project, span, None, depth)
    if repository.mentions(_PROTECT, span.base, project.files.watched, _UNDER_PROTECT):
        return read_past(project, span, None, _UNDER_PROTECT)
    return past


def _from_base(project: Project, span: Range, snapshots: Sequence[Snapshot]) -> Sequence[Snapshot]:
    """The base and what came before it. If it never loaded, the newest version before it that did comes first."""
    start = next((index for index, snapshot in enumerate(snapshots) if snapshot.is_base), None)
    if start is None and span.base:
        commits = ((index, s.tree.commit or "") for index, s in enumerate(snapshots) if s.only is None)
        start = next((index for index, commit in commits if project.repository.is_ancestor(commit, span.base)), None)
    return () if start is None else snapshots[start:]
