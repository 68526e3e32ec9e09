"""How an existing object differs from its declaration, and which differences need a new object."""

from __future__ import annotations

from gitstate.live.found import Found
from gitstate.plan.diff.facts import Facts
from gitstate.plan.read.lineage import Version
from gitstate.sdk import Values
from gitstate.values.compare import Dropped, differences, droppable, forces_replace, still_declared


def differing(version: Version, facts: Facts, found: Found, declared: Values, wanted: Values) -> tuple[Values, Dropped]:
    """The value that each differing property should get, and what of that is because config has dropped it."""
    live = found.live
    kept = {*found.type.hidden({**found.key, **live.properties}), *facts.apart.get(found.id, ())}
    candidates = droppable(found.type, live, declared, [*version.declaration.ignore, *((name,) for name in kept)])
    dropped = still_declared(found.type, live, candidates, facts.old.declared_values(found))
    return differences(found.type, live, wanted, dropped), dropped


def forcing_replace(version: Version, facts: Facts, found: Found, after: Values) -> list[str]:
    """A dry run that lacks a secret can't tell whether it changed, and doesn't cry replace."""
    return [
        name
        for name, value in after.items()
        if forces_replace(found.type.properties[name], found.live.properties.get(name), value)
        if not facts.missing.secrets_of(version.declaration.properties.get(name))
    ]
