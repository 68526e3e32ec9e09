"""A plan from git alone: the usual planner, run against the objects that the base would have left."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from gitstate.changes.deletion_policy import matches_any
from gitstate.changes.model import Plan
from gitstate.config import Tree
from gitstate.diagnostics import Diagnostic, warning
from gitstate.history.ranges import Range, is_complete
from gitstate.history.stores import IndexStore
from gitstate.offline.assumed_objects import AssumedObjects
from gitstate.offline.assumed_servers import doubtful_places, rebound
from gitstate.offline.connections import OfflineConnections
from gitstate.plan.other_projects import among_producers
from gitstate.plan.planner import Planned, plan_trees
from gitstate.plan.read.terraform_outputs import unseen_outputs
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, Snapshot, read_past
from gitstate.values.inputs import SymbolicInputs
from gitstate.values.symbols import is_symbolic

_UNDER_PROTECT = 3  # versions to look back by default. Each costs a load, and this runs on every commit


def offline_plan(project: Project, request: Request, *, full_lookback: bool) -> Plan:
    if project.tree.terraform:
        message = "Only Terraform can say what its code comes to, so nothing is compared."
        note = warning("terraform_project", message, "Run `gitstate tf plan`.", project.where)
        return Plan(project.header.project, project.environment, request.span.base, request.span.head, (note,))
    past = _past(project, request, full_lookback)
    head = project.tree
    if _rekeys_a_lookup(head, past):
        head, past = among_producers(project, head, past)
    snapshots = past.snapshots
    connections = OfflineConnections([head, *(snapshot.tree for snapshot in snapshots)])
    objects = AssumedObjects(connections)
    applied = _from_base(project, request.span, snapshots)
    for snapshot in applied:
        if snapshot.tree.commit == applied[0].tree.commit:  # several with `takes_over`
            earlier = [
                s for s in applied if s.tree.commit != snapshot.tree.commit and s.tree.owner == snapshot.tree.owner
            ]
            objects.add_applied(snapshot.tree, earlier)
    objects.add_foreign(project, head, request.span.base)
    request = replace(request, inputs=SymbolicInputs(request.inputs.parameters), dry_run=True)
    planned = plan_trees(project, head, past, request, connections)
    while bound := rebound(head, planned.decisions):
        head, planned = bound, plan_trees(project, bound, past, request, connections)
    # `protect` doesn't stop a move to another project, so one that an earlier commit made is over.
    if moved := [change for change in planned.plan.changes if change.reason == "history" and change.new_owner]:
        for change in moved:
            found = planned.by_change[change].found
            assert found
            connections.memory[found.client].give(found.live.id, change.new_owner)
        planned = plan_trees(project, head, past, request, connections)
    plan, doubts = (
        planned.plan,
        (*_doubtful_updates(planned), *doubtful_places(planned.lineage), *unseen_outputs(planned.lineage)),
    )
    staged = isinstance(project.store, IndexStore)
    return replace(plan, diagnostics=(*plan.diagnostics, *doubts), offline=True, staged=staged)


def _rekeys_a_lookup(head: Tree, past: Past) -> bool:
    """Whether that means another object depends on the project that declares it, if one does."""
    olds = (old for snapshot in past.snapshots if snapshot.is_base for old in snapshot.tree.resources.values())
    pairs = ((old, head.resources.get(old.address)) for old in olds if old.lookup and not old.producer)
    return any(new and new.lookup and new.key != old.key for old, new in pairs)


def _doubtful_updates(planned: Planned) -> Iterator[Diagnostic]:
    for change, decision in planned.by_change.items():
        declaration = decision.version.declaration
        for name, delta in change.diff.items() if change.action == "update" else ():
            unseen = delta.before == {} or (isinstance(delta.before, str) and is_symbolic(delta.before))
            if unseen and callable(declaration.type.properties[name].immutable):
                message = f"{change.address}: this may be a replacement, depending on the `{name}` that it has now."
                yield warning("may_replace", message, "`gitstate plan` tells.", declaration.where(name), change.address)


def _past(project: Project, request: Request, full_lookback: bool) -> Past:
    """Commits before the base matter only for what a refusal has left standing, so most runs need not load them."""
    span, repository = request.span, project.repository
    if not span.base or not is_complete(repository):
        return read_past(project, span, None, 0)
    if full_lookback:
        return read_past(project, span, None, request.lookback)
    guarded = any(each.deletion == "protect" for each in project.tree.resources.values())
    guarded = guarded or repository.mentions("protect", span.base, project.files.watched, _UNDER_PROTECT)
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
