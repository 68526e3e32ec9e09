"""A plan from git alone: the usual planner, run against the objects that the base would have left."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitstate.diagnostics import Diagnostic, warning
from gitstate.history.ranges import Range, is_complete
from gitstate.history.stores import IndexStore
from gitstate.offline.assumed_objects import SupposedObjects, SymbolicInputs
from gitstate.offline.assumed_servers import doubtful_places, rebound
from gitstate.offline.clients import StandIn, StandInConnections, with_stand_ins
from gitstate.plan.guards.removed_entries import matches_any
from gitstate.plan.model import Plan
from gitstate.plan.planner import plan_trees
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, Snapshot, read_past
from gitstate.values.symbols import is_symbolic

_UNDER_PROTECT = 3  # versions to look back by default. Each costs a load, and this runs on every commit


def offline_plan(project: Project, request: Request, *, full_lookback: bool) -> Plan:
    if project.tree.terraform:
        message = "Only Terraform can say what its code comes to, so nothing is compared."
        note = warning("terraform_project", message, "Run `gitstate tf plan`.", project.where)
        return Plan(project.header.project, project.environment, request.span.base, request.span.head, (note,))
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
    arguments = replace(past, snapshots=snapshots), request, connections.runtime, connections
    plan = plan_trees(project, head, *arguments)
    while bound := rebound(head, plan):
        head, plan = bound, plan_trees(project, bound, *arguments)
    # `protect` doesn't stop a move to another project, so one that an earlier commit made is over.
    if moved := [change for change in plan.changes if change.reason == "history" and change.new_owner]:
        for change in moved:
            assert change.found and isinstance(change.found.client.api, StandIn)
            change.found.client.api.give(change.found.live.id, change.new_owner)
        plan = plan_trees(project, head, *arguments)
    assert plan.lineage
    diagnostics = (*plan.diagnostics, *_doubtful_updates(plan), *doubtful_places(plan.lineage))
    return replace(plan, diagnostics=diagnostics, offline=True, staged=isinstance(project.store, IndexStore))


def _doubtful_updates(plan: Plan) -> Iterator[Diagnostic]:
    for change in plan.changes:
        for name, delta in change.diff.items() if change.action == "update" else ():
            unseen = delta.before == {} or (isinstance(delta.before, str) and is_symbolic(delta.before))
            if unseen and callable(change.type.properties[name].immutable):
                message = f"{change.address}: this may be a replacement, depending on the `{name}` that it has now."
                where = change.version.declaration.where(name)
                yield warning("may_replace", message, "`gitstate plan` tells.", where, change.address)


def _past(project: Project, request: Request, full_lookback: bool) -> Past:
    """Commits before the base matter only for what a refusal has left standing, so most runs need not load them."""
    span, repository = request.span, project.repository
    if not span.base or not is_complete(repository):
        return read_past(project, span, None, 0)
    if full_lookback:
        return read_past(project, span, None, request.lookback)
    guarded = repository.mentions("protect", span.base, project.files.watched, _UNDER_PROTECT)
    past = read_past(project, span, None, _UNDER_PROTECT if guarded else 0)
    inherited = {pattern for snapshot in past.snapshots if snapshot.is_base for pattern in snapshot.tree.removed}
    declared = {address for snapshot in past.snapshots for address in snapshot.tree.resources}
    explained = all(matches_any(pattern, declared) for pattern in project.tree.removed.keys() - inherited)
    return past if past.base_loads and explained else read_past(project, span, None, request.lookback)


def _from_base(project: Project, span: Range, snapshots: Sequence[Snapshot]) -> Sequence[Snapshot]:
    """The base and what came before it. If it never loaded, the newest version before it that did comes first."""
    start = next((index for index, snapshot in enumerate(snapshots) if snapshot.is_base), None)
    if start is None and span.base:
        commits = ((index, s.tree.commit or "") for index, s in enumerate(snapshots) if s.only is None)
        start = next((index for index, commit in commits if project.repository.is_ancestor(commit, span.base)), None)
    return () if start is None else snapshots[start:]
