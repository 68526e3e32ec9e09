"""Which of the objects that aren't ready a run waits for: those that an earlier run may have written and not seen work.

One that was complete once, and has fallen ill since, holds nothing up.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gitstate.config import references
from gitstate.graphs import reachable
from gitstate.plan.decision import Decision
from gitstate.plan.read.lineage import Lineage, Version, is_managed
from gitstate.sdk import State


def with_waits(
    lineage: Lineage, decisions: Mapping[str, Decision], removals: Sequence[Decision]
) -> dict[str, Decision]:
    result = dict(decisions)
    if unready := [address for address, decision in decisions.items() if _is_unready(decision)]:
        unproven = _since_applied(lineage) if lineage.has_bookmark else _without_bookmark(lineage, decisions, removals)
        result |= {address: replace(decisions[address], awaited=True) for address in unproven.intersection(unready)}
    return result


def _is_unready(decision: Decision) -> bool:
    stays = decision.change is None or decision.change.action == "update"
    is_ours = is_managed(decision.version) and not decision.blocked
    return stays and is_ours and bool(decision.found and decision.found.live.state in (State.BUSY, State.UNSETTLED))


def _since_applied(lineage: Lineage) -> set[str]:
    record, edited = lineage.record, set[str]()
    if record.applied in record.attempted:  # that run repaired drift, and nothing says where
        return set(lineage.head)
    for address, version in lineage.head.items():
        recorded = [each for each in version.identity.versions if each.snapshot.on_record or each.snapshot.is_bookmark]
        if not any(each.snapshot.is_bookmark for each in recorded) or _differs(version, recorded):
            edited.add(address)
    return _following(lineage, edited | _using(lineage, "parameter", "secret")) if record.attempted else edited


def _without_bookmark(lineage: Lineage, decisions: Mapping[str, Decision], removals: Sequence[Decision]) -> set[str]:
    """The base is taken for applied, unless the plan has work left over from before it."""
    if lineage.record.attempted or any(each.change and each.change.reason == "history" for each in removals):
        return set(lineage.head)
    edited = _using(lineage, "parameter")
    for address, version in lineage.head.items():
        base = [each for each in version.identity.versions if each.snapshot.is_base]
        if not base or _differs(version, base):
            edited.add(address)
    behind = [address for address, each in decisions.items() if each.change and each.change.reason != "config"]
    return _following(lineage, edited) | reachable(behind, lambda a: lineage.head[a].declaration.depends_on)


def _differs(version: Version, others: Iterable[Version]) -> bool:
    return any(other.declaration.properties != version.declaration.properties for other in others)


def _using(lineage: Lineage, *kinds: str) -> set[str]:
    return {
        address
        for address, version in lineage.head.items()
        if any(ref.kind in kinds for ref in references(version.declaration.properties))
    }


def _following(lineage: Lineage, addresses: set[str]) -> set[str]:
    """These, and whatever takes a value from one."""
    users: dict[str, list[str]] = {}
    for address, version in lineage.head.items():
        for ref in references([version.declaration.key, version.declaration.properties]):
            if ref.kind == "resource":
                users.setdefault(ref.name, []).append(address)
    return reachable(addresses, lambda address: users.get(address, ()))
