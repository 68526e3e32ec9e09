"""One plan, from start to end: old tree and new tree, observe, diff, guards, order."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from gitstate.changes.deletion_policy import matches
from gitstate.config import Tree
from gitstate.diagnostics import Failure, did_you_mean, error
from gitstate.live.connections import Connections
from gitstate.plan import orphans
from gitstate.plan.bind_providers import bind, lost_servers
from gitstate.plan.changed.selection import Selection
from gitstate.plan.diff.decide import Diff
from gitstate.plan.diff.inline_parts import declared_twice
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.guards import deletes
from gitstate.plan.guards.removed_entries import unmatched_removals
from gitstate.plan.model import Plan
from gitstate.plan.order.edges import Order
from gitstate.plan.read.lineage import Lineage
from gitstate.plan.read.observe import Observation
from gitstate.plan.read.old_objects import OldObjects
from gitstate.plan.read.recall import recall
from gitstate.plan.remove.moves import Moves
from gitstate.plan.remove.postponed import Postponed
from gitstate.plan.remove.removals import Removals
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, read_past
from gitstate.sdk import Runtime


def make_plan(project: Project, request: Request, bookmark: str | None, runtime: Runtime) -> Plan:
    past = read_past(project, request.span, bookmark, request.lookback)
    head = project.tree
    if not any(tree.declared for tree in (head, *(snapshot.tree for snapshot in past.snapshots))):
        message = f"No commit in reach declares the environment `{head.environment}`."
        remedy = did_you_mean(head.environment, head.header.environments) or "If one did long ago, raise --lookback."
        raise Failure(error("unknown_environment", message, remedy, project.where))
    if request.destroy and head.declared:
        # The base is this same commit, and brings `removed` for older objects. It must not outrank its own `deletion`.
        head = replace(head, resources={}, outputs={}, removed={})
    return plan_trees(project, head, past, request, runtime)


def plan_trees(
    project: Project, head: Tree, past: Past, request: Request, runtime: Runtime, connections: Connections | None = None
) -> Plan:
    _check_parameters(project.tree, request)
    if any(diagnostic.severity == "error" for diagnostic in past.diagnostics):
        raise Failure(*past.diagnostics)
    diagnostics, snapshots = list(past.diagnostics), past.snapshots
    if connections is None:
        connections = Connections(runtime)
        used = [each.provider for each in project.tree.resources.values()] or project.tree.providers.values()
        diagnostics += connections.open(config for config in used if not config.deferred)
        head, snapshots, warnings = bind(head, snapshots, connections, request.inputs)
        diagnostics += warnings
    lineage = Lineage(head, snapshots, connections)
    recall(lineage)
    excluded = _excluded(lineage, request.exclude)
    if request.changed:
        selection = Selection(lineage, request.inputs.parameters, request.lookback, excluded)
        while selection.widen(plan := _plan(project, selection.lineage, request, excluded, selection)):
            pass
        diagnostics += selection.notices(plan)
    else:
        plan = _plan(project, lineage, request, excluded)
    diagnostics = [*map(request.inputs.scrubbed, dict.fromkeys([*diagnostics, *plan.diagnostics]))]
    return replace(plan, diagnostics=tuple(diagnostics), base_loads=past.base_loads)


def _plan(
    project: Project, lineage: Lineage, request: Request, excluded: set[str], selection: Selection | None = None
) -> Plan:
    head, runtime = lineage.snapshots[0].tree, lineage.connections.runtime
    owners = tuple(dict.fromkeys([head.owner, *head.takes_over]))
    observation = Observation(lineage, excluded, selection.reads if selection else None)
    old, moves = OldObjects(observation, owners), Moves(project, observation, request.inputs)
    missing = MissingInputs(request.inputs, request.dry_run, only_compares=request.purpose in ("drift", "orphans"))
    diff = Diff(old, owners, missing, excluded, moves.moved_here)
    sweeping = request.purpose == "orphans"
    decisions = orphans.unchanged(diff.decisions) if sweeping else diff.decisions
    removals, postponed = Removals(old, decisions, owners, moves), Postponed(old, decisions, owners, excluded)
    unclaimed = removals.changes(excluded, request.returns)
    removing = postponed.without(orphans.left_behind(unclaimed, old) if sweeping else unclaimed)
    order = Order(decisions, removing, old)
    waits_for = order.waits_for()
    changes = tuple(step.finishes for step in waits_for if step.finishes)

    diagnostics = list(orphans.waiting(unclaimed, removing) if sweeping else diff.diagnostics)
    diagnostics += [*postponed.diagnostics(), *removals.diagnostics, *order.diagnostics]
    diagnostics += deletes.overlapping_keys(decisions)
    diagnostics += deletes.clashes(changes, diff.decisions)
    diagnostics += declared_twice(diff.decisions.values())
    diagnostics += lost_servers(decisions)
    diagnostics += deletes.swapped_keys(changes, old)
    diagnostics += unmatched_removals(project, lineage, changes)
    diagnostics += deletes.protected_elsewhere(changes, old)
    diagnostics += deletes.deletion_policies(changes, head.commit, runtime)
    diagnostics += deletes.held_from_outside(changes, diff.decisions, head.commit, runtime)
    if not (request.allow_mass_delete or request.destroy):
        elsewhere = selection.owned_elsewhere(owners) if selection else ()
        diagnostics += deletes.mass_delete(changes, old, decisions, owners, request.just_made, elsewhere)
    plan = Plan(
        project=head.header.project,
        environment=head.environment,
        base=request.span.base,
        head=None if request.destroy else request.span.merging or request.span.head,
        diagnostics=tuple(diagnostics),
        changes=changes,
        waits_for=waits_for,
        decisions=decisions,
        lineage=lineage,
        owners=owners,
        destroy=request.destroy,
        partial=bool(request.exclude) or postponed.leaves_work or sweeping,
        purpose=request.purpose,
    )
    return orphans.with_undeclared(plan, old) if sweeping else plan


def _excluded(lineage: Lineage, patterns: Collection[str]) -> set[str]:
    """The addresses that the patterns name, a loop's or a module's members included, and their dependents."""
    if not patterns:
        return set()
    known = {address for snapshot in lineage.snapshots for address in snapshot.tree.resources}
    named: set[str] = set()
    for pattern in patterns:
        found = {a for a in known if any(matches(form, a) for form in (pattern, f"{pattern}[*", f"{pattern}.*"))}
        if not found:
            message = f"--exclude {pattern} names nothing in the old tree or the new."
            raise Failure(error("unknown_address", message, did_you_mean(pattern, known)))
        named |= found
    for address, declaration in lineage.snapshots[0].tree.resources.items():  # each after all that it depends on
        if not named.isdisjoint(declaration.depends_on):
            named.add(address)
    return named


def _check_parameters(tree: Tree, request: Request) -> None:
    unknown = [name for name in request.inputs.parameters if name not in tree.parameters]
    if unknown:
        remedy = did_you_mean(unknown[0], tree.parameters) or "List it under `parameters` in gitstate.yaml."
        raise Failure(error("unknown_parameter", f"--set {unknown[0]}: the config has no such parameter.", remedy))
