"""What a project's credentials must be allowed to do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from gitstate.config import references
from gitstate.config.lookup_types import is_list, is_partial, named_type
from gitstate.history.lookback import ALL_HISTORY
from gitstate.history.ranges import working_range
from gitstate.project.project import Project
from gitstate.project.snapshots import read_past
from gitstate.sdk import Provider

Use = Literal["plan", "apply", "discover"]


def needed_actions(project: Project, use: Use, lookback: int | None) -> dict[type[Provider], list[str]]:
    """A type that has left the config is still read, and its objects deleted: on a first run, however long ago."""
    past = read_past(project, working_range(project.repository), None, ALL_HISTORY if lookback is None else lookback)
    actions: dict[type[Provider], set[str]] = defaultdict(set)
    for tree in (project.tree, *(snapshot.tree for snapshot in past.snapshots)):
        for declaration in tree.resources.values():
            allowed = declaration.type.permissions
            writes = allowed.write if use == "apply" and not declaration.lookup else ()
            actions[declaration.provider.provider].update(allowed.read, writes)
            if is_list(declaration.type) and is_partial(named_type(declaration.type), declaration.key):
                actions[declaration.provider.provider].update(allowed.scan)
        for ref in references([tree.outputs, *(each.properties for each in tree.resources.values())]):
            provider = (
                tree.providers[ref.name].provider if ref.kind == "provider" and ref.name in tree.providers else None
            )
            if provider and ref.attribute in provider.facts:
                actions[provider].update(provider.facts[ref.attribute].permissions.read)
    for config in project.tree.providers.values() if use == "discover" else ():
        for kind in (each for each in config.provider.types if each.is_listed and not each.lookup_only):
            actions[config.provider].update(kind.permissions.read, kind.permissions.scan)
    return {provider: sorted(names) for provider, names in actions.items() if names}


def in_parts(provider: type[Provider], actions: Sequence[str]) -> list[list[str]]:
    """A part ends where one more action would make the provider warn, as it does of a policy that is too large."""

    def warns(part: Sequence[str]) -> bool:
        return bool((policy := provider.policy(part)) and policy[1])

    parts: list[list[str]] = [[]]
    for action in actions:
        if parts[-1] and warns([*parts[-1], action]) and not warns(parts[-1]):
            parts.append([])
        parts[-1].append(action)
    return parts
