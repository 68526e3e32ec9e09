"""A plan's changes as JSON data: what `--format json` prints and what a saved plan holds."""

from __future__ import annotations

from typing import Any

from gitstate.changes.model import LAST, Change, Delta, Plan, Step
from gitstate.sdk import UNKNOWN
from gitstate.values.screen import Hidden
from gitstate.values.symbols import is_symbolic


def change_records(plan: Plan, first: int = 1) -> list[dict[str, Any]]:
    ids = {change: f"c{number}" for number, change in enumerate(plan.changes, first)}
    records = {change: _record(change, ids[change]) for change in plan.changes}
    for record in records.values() if plan.offline else ():
        record.update(object_id=None, scope=None if is_symbolic(record["scope"]) else record["scope"])
    nearest: dict[Step, set[Step]] = {}  # the steps with a change that each waits for, through those without one
    for step, before in plan.waits_for.items():
        direct = (other for other in before if other != LAST and step != LAST)
        nearest[step] = {found for other in direct for found in ([other] if other.change else nearest[other])}
        if step.change is None:
            continue
        record = records[step.change]
        record["runs_last"] = LAST in before
        for other in nearest[step]:
            if other.change and other.change is not step.change:
                record["after" if other.finishes else "after_delete_of"].append(ids[other.change])
    for record in records.values():
        for name in ("after", "after_delete_of"):
            record[name] = sorted(set(record[name]), key=lambda change_id: int(change_id[1:]))
    return list(records.values())


def _record(change: Change, change_id: str) -> dict[str, Any]:
    record = {
        "id": change_id,
        "after": [],
        "action": change.action,
        "reason": change.reason,
        "status": "planned",
        "address": change.address,
        "type": change.type,
        "scope": change.scope,
        "key": plain(change.key),
        "diff": {name: delta_record(delta) for name, delta in change.diff.items()},
        "object_id": change.existing.id if change.existing else None,
        "after_delete_of": [],
        "runs_last": False,
    }
    if change.existing and change.action in ("adopt", "release"):
        record["owner"] = {"before": change.existing.owner, "after": change.new_owner}
        record["owner"] |= {"interrupted": True} if change.ground == "interrupted" else {}
    if compared := {name: sides for name, delta in change.diff.items() if (sides := _as_compared(delta))}:
        record["compared"] = compared
    return record | ({"on_delete": dict(change.on_delete)} if change.on_delete else {})


def _as_compared(delta: Delta) -> dict[str, Any] | None:
    """A server's spelling and config's also differ in defaults and order, which are no change."""
    if delta.normalized in (None, (delta.before, delta.after)) or delta.before is None:
        return None
    return dict(zip(("before", "after"), map(plain, delta.normalized or ()), strict=True))


def delta_record(delta: Delta) -> dict[str, Any]:
    flags = {"unknown": delta.unknown, "sensitive": delta.sensitive, "forces_replace": delta.forces_replace}
    return {"before": plain(delta.before), "after": plain(delta.after)} | {
        flag: True for flag, on in flags.items() if on
    }


def plain(value: Any) -> Any:
    """What is unknown or hidden is null, and the entry around it says `unknown` or `sensitive`."""
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return None if value is UNKNOWN or isinstance(value, Hidden) else value


def may_be_equal(first: Any, second: Any) -> bool:
    """For `plain` values with hidden parts: whether all that both show agrees. A hidden item may sort anywhere."""
    if isinstance(first, dict) and isinstance(second, dict):
        return all(may_be_equal(first[name], second[name]) for name in first.keys() & second.keys())
    if None not in (first, second) and (isinstance(first, list) or isinstance(second, list)):
        sides = [side if isinstance(side, list) else [side] for side in (first, second)]
        return all(
            item in others or any(may_be_equal(item, other) for other in others)
            for items, others in (sides, sides[::-1])
            for item in items
        )
    return None in (first, second) or bool(first == second)
