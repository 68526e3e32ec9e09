"""Narrows a plan to what history left behind. The head's own changes are a reconcile's business, and are not made."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from gitstate.changes.model import Plan
from gitstate.diagnostics import Diagnostic, warning
from gitstate.live.key_index import KeyIndex
from gitstate.live.scan import ScanListener, scan
from gitstate.live.twins import Twins
from gitstate.plan.decision import Decision
from gitstate.plan.read.old_objects import OldObjects
from gitstate.values.keys import key_text


def unchanged(decisions: Mapping[str, Decision]) -> dict[str, Decision]:
    """One that has a change pending counts as excluded, so whatever it still needs stays."""
    return {
        address: replace(
            each, change=None, after={}, late=False, blocked=each.blocked or each.late or bool(each.change), problems=()
        )
        for address, each in decisions.items()
    }


def left_behind(removals: Sequence[Decision], old: OldObjects) -> list[Decision]:
    """Not what the applied commit declares: the commit that removes it may be waiting for approval."""
    return [each for each in removals if each.found and not any(v.recent for v in old.versions(each.found))]


def waiting(removals: Sequence[Decision], chosen: Sequence[Decision]) -> Iterator[Diagnostic]:
    listed = set(chosen)
    for declaration, key in ((each.version.declaration, each.key) for each in removals if each not in listed):
        message = (
            f"{declaration.address}: {declaration.type.name} {key_text(key)} is not counted as an orphan, because the "
            "applied commit declares it, or something that stays or can't be read may need it."
        )
        remedy = "`gitstate reconcile` deals with it, in order."
        yield warning("not_an_orphan", message, remedy, declaration.location, declaration.address)


def with_undeclared(plan: Plan, old: OldObjects, listener: ScanListener) -> Plan:
    """Add what has our mark, and no declaration in any commit. A mark can be copied, so these are only listed."""
    lineage = old.lineage
    connections, configs = lineage.connections, lineage.snapshots[0].tree.providers.values()
    opened = connections.open(configs)
    seen = scan(connections, configs, listener=listener)
    known = set(old.by_id)
    known |= {found.id for matches in old.ambiguous.values() for found in matches}
    twins = Twins(each.found for each in old.by_id.values())
    ours = [found for found in seen.found if found.live.owner in lineage.owners and not twins.of(found)]
    key_index = KeyIndex(ours)
    known.update(*(key_index.to(unread.newest.declaration) for unread in old.observation.failures))
    undeclared = tuple(found.existing._replace(key=found.key_as_read) for found in ours if found.id not in known)
    diagnostics = tuple(dict.fromkeys([*plan.diagnostics, *opened, *seen.diagnostics]))
    complete = seen.complete and not old.observation.failures
    return replace(
        plan, undeclared=undeclared, not_looked_for=seen.not_looked_for, complete=complete, diagnostics=diagnostics
    )
