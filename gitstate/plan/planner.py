"""One plan, from start to end: old tree and new tree, read, diff, removals, guards, order."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gitstate.changes.deletion_policy import named_by
from gitstate.changes.model import Change, Plan
from gitstate.config import Tree
from gitstate.diagnostics import Failure, did_you_mean, error, errors_in, warning
from gitstate.graphs import reachable
from gitstate.live.connections import Connections
from gitstate.plan import orphans
from gitstate.plan.bind_providers import connect, lost_servers
from gitstate.plan.changed.selection import Selection
from gitstate.plan.decision import Decision
from gitstate.plan.diff.head import diff_head
from gitstate.plan.diff.inline_items import declared_twice
from gitstate.plan.diff.inline_parts import clashes
from gitstate.plan.diff.lost_edits import lost_edits
from gitstate.plan.diff.missing_inputs import MissingInputs
from gitstate.plan.diff.on_request import OnRequest, to_replace
from gitstate.plan.diff.ownership import is_unproven
from gitstate.plan.diff.pending import pending_edits
from gitstate.plan.diff.readiness import with_waits
from gitstate.plan.diff.reasons.causes import with_causes
from gitstate.plan.diff.rotation import lowered
from gitstate.plan.diff.uncompared import uncompared, unset_parameters
from gitstate.plan.diff.write_only import leaves_unsent
from gitstate.plan.order.edges import Order
from gitstate.plan.other_projects import explaining, lost_lookups, with_one_notice_each
from gitstate.plan.proposal import doomed_among, propose
from gitstate.plan.read.lineage import Lineage
from gitstate.plan.read.observe import Observation
from gitstate.plan.read.old_objects import OldObjects
from gitstate.plan.read.others import OtherProjects
from gitstate.plan.read.recall import recall
from gitstate.plan.read.standings import Standings
from gitstate.plan.remove.consumers import Consumers
from gitstate.plan.remove.moves import Moves
from gitstate.plan.remove.postponed import Postponed
from gitstate.plan.remove.removals import Removals
from gitstate.plan.remove.sharing import without_shared
from gitstate.plan.remove.users import Users
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, read_past
from gitstate.safety.guards import findings_of
from gitstate.safety.in_use import waiting_for_consumers
from gitstate.sdk import Runtime


@dataclass(frozen=True, eq=False)
class Planned:
    """A plan, and beside it what the executor needs to carry it out."""

    plan: Plan
    lineage: Lineage  # which has the connections
    decisions: Mapping[str, Decision]  # the head's, by address
    removals: Sequence[Decision]
    base_loads: bool = True

    @cached_property
    def by_change(self) -> dict[Change, Decision]:
        return {each.change: each for each in (*self.decisions.values(), *self.removals) if each.change}


def make_plan(project: Project, request: Request, bookmark: str | None, runtime: Runtime) -> Planned:
    past = read_past(project, request.span, bookmark, request.lookback)
    head = project.tree
    if not any(tree.declared for tree in (head, *(snapshot.tree for snapshot in past.snapshots))):
        message = f"No commit in reach declares the environment `{head.environment}`."
        remedy = did_you_mean(head.environment, head.header.environments) or "If one did long ago, raise --lookback."
        raise Failure(error("unknown_environment", message, remedy, project.where))
    if request.destroy and head.declared:
        # The base is this same commit, and brings `removed` for older objects. It must not outrank its own `deletion`.
        head = replace(head, resources={}, outputs={}, removed={})
    connections = Connections(runtime)
    planned = plan_trees(project, head, past, request, connections)
    lost, told = set[str](), head
    # Each plan reads anew, and so may lose another lookup to a producer that is running beside us.
    while more := lost_lookups(planned.plan) - lost:
        lost |= more
        if not (informed := explaining(project, head, past, lost)):
            break
        told, earlier = informed
        planned = plan_trees(project, told, earlier, request, connections)
    return replace(planned, plan=with_one_notice_each(project, told, planned.plan))


def plan_trees(project: Project, head: Tree, past: Past, request: Request, connections: Connections) -> Planned:
    request.check_parameters(project.tree)
    if errors_in(past.diagnostics):
        raise Failure(*past.diagnostics)
    head, snapshots, notes = connect(project.tree, head, past.snapshots, connections, request.inputs)
    lineage = Lineage(head, snapshots, connections, past.record, OtherProjects(project, request.span.base))
    recall(lineage)
    excluded = _excluded(lineage, request.exclude)
    if request.changed and request.replace:
        notes.append(warning("changed_reads_all", "--changed reads everything this time: --replace is given."))
    if request.changed and not request.replace:
        selection = Selection(lineage, request.inputs.parameters, request.lookback, excluded)
        planned = _plan(project, selection.lineage, request, excluded, selection)
        while selection.widen(planned.decisions, planned.removals):
            planned = _plan(project, selection.lineage, request, excluded, selection)
        notes += selection.notices(planned.decisions)
    else:
        planned = _plan(project, lineage, request, excluded)
    problems = dict.fromkeys([*past.diagnostics, *notes, *planned.plan.diagnostics])
    plan = replace(planned.plan, diagnostics=tuple(map(request.inputs.scrubbed, problems)))
    return replace(planned, plan=plan, base_loads=past.base_loads)


def _plan(
    project: Project, lineage: Lineage, request: Request, excluded: set[str], selection: Selection | None = None
) -> Planned:
    head, sweeping = lineage.snapshots[0].tree, request.purpose == "orphans"
    old = OldObjects(Observation(lineage, excluded, selection.reads if selection else None))

    moves = Moves(project, old, request.inputs)
    only_compares = request.purpose in ("drift", "orphans")
    is_range = request.purpose == "range"
    pending = pending_edits(project, lineage, request.span, dry_run=request.dry_run) if is_range else {}
    missing = MissingInputs(request.inputs, request.dry_run, only_compares, request.skipped_parameters, pending)
    on_request = OnRequest(to_replace(request.replace, lineage, excluded), request.replaceable)
    diff = diff_head(old, missing, moves.moved_here, excluded, on_request)
    decisions = orphans.unchanged(diff) if sweeping else with_causes(project, old, request.inputs, diff)

    removing, postponed = (
        Removals(old, decisions, moves.siblings, request.just_made),
        Postponed(old, decisions, excluded),
    )
    standings, unclaimed = Standings(old), removing.decide(excluded, request.returns)
    unclaimed, shared = without_shared(moves.siblings, standings, decisions.values(), unclaimed)
    removals = orphans.left_behind(unclaimed, old) if sweeping else unclaimed
    doomed = doomed_among((*decisions.values(), *removals), old, request)
    consumers = Consumers(project, lineage.connections, request.inputs).of(doomed.values())
    waiting = {
        decision: finding
        for decision, each in (doomed.items() if consumers and not request.destroy else ())
        if each.found and (finding := waiting_for_consumers(each.change, consumers.get(each.found.id, ())))
    }
    removals, put_off = postponed.split(removals, waiting)
    problems = [problem for decision in decisions.values() for problem in decision.problems]
    problems += [*(orphans.waiting(unclaimed, removals) if sweeping else ()), *postponed.diagnostics()]
    problems += [*put_off, *removing.findings, *shared, *clashes(diff, removals), *lost_servers(decisions)]
    problems += () if sweeping else (*lost_edits(old, decisions), *declared_twice(old, decisions))
    problems += () if only_compares else lowered(old, decisions, undoing=request.undoing)
    skipped = tuple(uncompared(old, decisions, missing, excluded) if request.purpose == "drift" else ())
    problems += unset_parameters(skipped, decisions, missing)

    users, unread = Users(old, decisions), selection.owned_elsewhere() if selection else ()
    proposal = propose(project, old, decisions, removals, users, request, unread, consumers)
    problems += findings_of(proposal, lineage.connections.runtime, allow_mass_delete=request.may_delete_all)

    order = Order(decisions, removals, old, users)
    waits_for = order.waits_for()
    decisions = with_waits(lineage, decisions, removals)
    plan = Plan(
        project=head.header.project,
        environment=head.environment,
        base=request.span.base,
        head=request.shown_head,
        diagnostics=(*problems, *order.findings),
        waits_for=waits_for,
        errands=frozenset(address for address, each in decisions.items() if each.has_errand and not sweeping),
        compared=True,
        destroy=request.destroy,
        partial=bool(request.exclude or waiting) or postponed.leaves_work or leaves_unsent(decisions) or sweeping,
        unproven=is_unproven(diff.values(), lineage, standings) or bool(selection and lineage.record.unproven),
        purpose=request.purpose,
        complete=not any(each.is_gap for each in skipped),
        uncompared=skipped,
    )
    if sweeping:
        plan = orphans.with_undeclared(plan, old, request.scan_listener)
    return Planned(plan, lineage, decisions, removals)


def _excluded(lineage: Lineage, patterns: Collection[str]) -> set[str]:
    """The addresses that the patterns name, a loop's or a module's members included, and their dependents."""
    if not patterns:
        return set()
    known = {address for snapshot in lineage.snapshots for address in snapshot.tree.resources}
    named: set[str] = set()
    for pattern in patterns:
        if not (found := named_by(pattern, known)):
            message = f"--exclude {pattern} names nothing in the old tree or the new."
            raise Failure(error("unknown_address", message, did_you_mean(pattern, known)))
        named |= found
    dependents = lineage.snapshots[0].tree.dependents()
    return reachable(named, lambda address: dependents.get(address, ()))
