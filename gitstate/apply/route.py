"""Where a plan of gitstate config goes, in the terms of the check on scopes."""

from __future__ import annotations

from gitstate.config import ProviderConfig
from gitstate.coordination.scopes import Route
from gitstate.plan.planner import Planned
from gitstate.safety.findings.ownership import LeftAlone
from gitstate.sdk import ResourceType


def route_of(planned: Planned, is_whole: bool) -> Route:
    """`is_whole` says that every object was read."""
    head, *past = planned.lineage.snapshots
    recorded = [snapshot.tree for snapshot in past if snapshot.on_record]
    base = [snapshot.tree for snapshot in past if snapshot.is_base]
    # The head of a `destroy` has no resources, and so none of the objects from which its providers get their settings.
    trees = [*base, *recorded] if planned.plan.destroy else [head.tree, *recorded]
    now: dict[str, ProviderConfig] = {name: each for tree in reversed(trees) for name, each in tree.providers.items()}
    kinds: dict[str, dict[type[ResourceType], None]] = {}
    for declaration in trees[0].resources.values() if trees else ():
        kinds.setdefault(declaration.provider.name, {})[declaration.type] = None
    applied = [each for snapshot in past if snapshot.is_bookmark for each in snapshot.tree.resources.values()]
    decisions = (*planned.decisions.values(), *planned.removals)
    occupied = {each.version.declaration.provider.name for each in decisions if each.found}
    spared = {each.address for each in planned.plan.diagnostics if isinstance(each, LeftAlone)}
    occupied |= {each.provider.name for each in applied if each.address in spared}
    vacant = {each.provider.name for each in applied if not each.lookup} - occupied
    earlier = [config for tree in recorded for config in tree.providers.values()]
    return Route(
        planned.lineage.connections, now, earlier, kinds, vacant if is_whole and not planned.plan.refused else ()
    )
