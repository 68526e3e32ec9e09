"""Why a head declaration has a change: this range's config, drift, or an earlier commit's unfinished work."""

from __future__ import annotations

from collections.abc import Iterable

from gitstate.changes.model import Reason
from gitstate.live.found import Found
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObjects
from gitstate.sdk import Values, is_known
from gitstate.values.compare import same

_WEIGHT: tuple[Reason, ...] = ("drift", "history", "config")


def reason_for(
    old: OldObjects, version: Version, found: Found | None, after: Values, causes: Iterable[Reason]
) -> Reason:
    """`after` holds the changing properties, and `causes` the reasons of the changes that make some unknown."""
    base = next((e for e in version.identity.versions if e.snapshot.is_base), None)
    applied = next((e for e in version.identity.versions if e.snapshot.is_bookmark), None)
    if base is None or base.declaration.lookup:
        return "config"
    before, head = base.snapshot.tree, version.snapshot.tree
    if found and found.live.owner in head.takes_over:
        return "history" if before.owner == head.owner and found.live.owner in before.takes_over else "config"
    if found and any(_declared_otherwise(old, base, version, name) for name in after):
        return "config"
    written = [(each.declaration.key, each.declaration.properties) for each in (base, version)]
    if found and not after and written[0] != written[1]:  # a write that changes no value
        return "config"
    reasons: list[Reason] = ["drift", *causes]
    if old.lineage.has_bookmark:
        changed = applied and found and any(_declared_otherwise(old, applied, version, name) for name in after)
        reasons.append("history" if applied is None or changed else "drift")
    elif found:
        fields, live = found.type.properties, found.live.properties
        known = [name for name, value in after.items() if is_known(value)]
        for earlier in old.versions(found):
            values = old.values_of(earlier)
            for name in known:
                was = values.get(name, fields[name].default)
                if same(fields[name], was, live.get(name)) and _declared_otherwise(old, earlier, version, name):
                    reasons.append("history")
    return weightiest(reasons)


def weightiest(reasons: Iterable[Reason]) -> Reason:
    return max(reasons, key=_WEIGHT.index)


def _declared_otherwise(old: OldObjects, earlier: Version, head: Version, name: str) -> bool:
    spec = head.declaration.type.properties[name]
    written = head.declaration.properties.get(name)
    before, now = old.values_of(earlier).get(name), old.values_of(head).get(name)
    if is_known(before) and is_known(now):
        return not same(spec, before, now)
    return bool(earlier.declaration.properties.get(name) != written)
