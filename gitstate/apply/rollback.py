"""After a failure, a plan back to the base: as much of it as the guards allow, and what it can't restore."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from gitstate.apply.executor import Outcome
from gitstate.config import Declaration, Tree, load, references
from gitstate.config.rendered.freshness import overlook_targets
from gitstate.diagnostics import Diagnostic, Failure, Finding, error, errors_in, warning
from gitstate.history.files import Files
from gitstate.history.ranges import Range
from gitstate.history.stores import CommitStore
from gitstate.live.connections import Connections
from gitstate.plan.planner import Planned, plan_trees
from gitstate.plan.request import Request
from gitstate.project.project import Project
from gitstate.project.snapshots import Past, Snapshot
from gitstate.safety.findings.edits import CannotUnrotate
from gitstate.safety.findings.ownership import LeftAlone
from gitstate.safety.findings.runs import NotRestored
from gitstate.sdk import Runtime


def base_tree(project: Project, planned: Planned) -> Tree:
    """The tree to go back to. Asked for before the first write, so that --rollback never promises in vain."""
    old = next((snapshot.tree for snapshot in planned.lineage.snapshots if snapshot.is_base), None)
    try:
        if not planned.base_loads:
            raise Failure(error("", "it is unknown, or never loaded"))
        if old is None or not old.declared or old.commit is None:
            return replace(project.tree, commit=planned.plan.base, resources={}, outputs={}, removed={})
        overlook_targets(store := CommitStore(project.repository, old.commit))
        tree = load(Files(store), old.folder, old.environment)
    except Failure as failure:
        message = (
            f"--rollback needs a base to go back to, and this one can't be applied: {failure.diagnostics[0].message}"
        )
        raise Failure(error("no_rollback", message, "Name an earlier base, or leave out --rollback.")) from None
    # Its `removed` is about what came before it, not about what the failed head declares.
    ours = project.tree
    return replace(tree, header=ours.header, environment=ours.environment, takes_over=ours.takes_over, removed={})


def plan_rollback(
    project: Project, base: Tree, failed: Planned, outcome: Outcome, request: Request, runtime: Runtime
) -> Planned:
    released = {c.address: c for c, status in outcome.statuses.items() if (c.action, status) == ("release", "done")}
    resources = {
        address: replace(declaration, adopt=released[address].new_owner or True) if address in released else declaration
        for address, declaration in base.resources.items()
    }
    adopted = [change for change in failed.plan.changes if change.action == "adopt" and change.ground != "interrupted"]
    older = (replace(snapshot, is_base=False) for snapshot in failed.lineage.snapshots[1:])
    undone = Snapshot(_undoable(project.tree, failed, {change.address for change in adopted}), is_base=True)
    past = Past((undone, *older), record=failed.lineage.record.attempting(failed.plan.head, failed.plan.unproven))
    staying = dict(_staying(failed, base))
    span = Range(request.span.head, request.span.base)
    taken = filter(None, (failed.by_change[change].found for change in adopted))
    owners = {found.id: found.live.owner for found in taken if found.live.owner not in failed.lineage.owners}
    request = replace(
        request,
        span=span,
        inputs=request.inputs.without_parameters(),
        just_made=outcome.made,
        changed=False,
        replace=(),
        undoing=True,
        exclude=(*request.exclude, *staying),
        returns={found_id: owner for found_id, owner in owners.items() if owner},
    )
    project = project.among_siblings_at(span.head) if span.head else project
    notes: list[Diagnostic | Finding] = [*_beyond_restoring(failed, outcome, base)]
    made = {change.address for change, status in outcome.statuses.items() if status != "skipped"}
    for address, why in staying.items():
        if address in made or failed.decisions[address].found:
            notes.append(warning("not_restored", f"{address} stays, because {why}.", address=address))
    while True:
        planned = plan_trees(project, replace(base, resources=resources), past, request, Connections(runtime))
        refusals = errors_in(planned.plan.diagnostics)
        addresses = {refusal.address for refusal in refusals if refusal.address} - set(request.exclude)
        if not addresses:
            left = [
                NotRestored(each, severity="warning")
                for each in planned.plan.diagnostics
                if isinstance(each, LeftAlone | CannotUnrotate)
            ]
            return replace(planned, plan=replace(planned.plan, diagnostics=(*notes, *left, *refusals)))
        notes += [NotRestored(refusal, severity="warning") for refusal in refusals if refusal.address]
        request = replace(request, exclude=(*request.exclude, *sorted(addresses)))


def _staying(failed: Planned, base: Tree) -> Iterator[tuple[str, str]]:
    """What the base lacks and is not undone, with the reason. It keeps our mark, so the head can be tried again."""
    for address, decision in failed.decisions.items():
        declaration, is_new = decision.version.declaration, decision.found is None
        if address in base.resources or declaration.lookup:
            continue
        if is_new and (declaration.deletion == "keep" or declaration.adopt) and not declaration.created_deletion:
            yield address, "it is never deleted under `deletion: keep` or `adopt`"
        versions = decision.version.identity.versions
        if (
            not is_new
            and any(e.snapshot.is_bookmark for e in versions)
            and not any(e.snapshot.is_base for e in versions)
        ):
            yield address, "an earlier, complete run made it"


def _undoable(head: Tree, failed: Planned, adopted: Collection[str]) -> Tree:
    """The failed head, changed so that undoing it deletes nothing adopted, and no data that was there before it."""

    def cautious(declaration: Declaration) -> Declaration:
        decision = failed.decisions.get(declaration.address)  # none for what --changed left unread
        existed = decision is None or decision.found is not None
        if declaration.adopt or declaration.address in adopted:
            created = None if existed else declaration.created_deletion
            return replace(declaration, deletion="keep", created_deletion=created)
        return replace(declaration, deletion="if_empty") if existed and declaration.deletion == "force" else declaration

    return replace(head, resources={address: cautious(item) for address, item in head.resources.items()})


def _beyond_restoring(failed: Planned, outcome: Outcome, base: Tree) -> Iterator[Diagnostic]:
    for change, status in outcome.statuses.items():
        address, decision = change.address, failed.by_change[change]
        declared = decision.version.declaration.properties
        if decision.found and decision.found.id in outcome.removed and address in base.resources:
            message = f"{address} was deleted. A rollback makes a new object, without the old one's id or contents."
            yield warning("not_restored", message, address=address)
        elif change.action == "update" and status != "skipped":
            for name in change.diff:
                if any(ref.kind in ("parameter", "secret") for ref in references(declared.get(name))):
                    message = (
                        f"{address}: `{name}` came from a parameter or a secret, whose earlier value git doesn't have."
                    )
                    yield warning("not_restored", message, address=address)
