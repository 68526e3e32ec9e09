"""How an existing object differs from its declaration, and which differences need a new object."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from gitstate.config import references
from gitstate.live.found import Found
from gitstate.plan.diff.facts import Facts
from gitstate.plan.diff.lost_edits import last_applied
from gitstate.plan.diff.members import has_unseen_edit
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObjects
from gitstate.sdk import Values
from gitstate.values.compare import (
    Dropped,
    differences,
    droppable,
    field_of,
    forces_replace,
    meets,
    same,
    still_declared,
)
from gitstate.values.keep_live import as_last_given


def differing(version: Version, facts: Facts, found: Found, declared: Values, wanted: Values) -> tuple[Values, Dropped]:
    """The value that each differing property should get, and what of that is because config has dropped it."""
    live = found.live
    kept = {*found.type.hidden({**found.key, **live.properties}), *facts.apart.get(found.id, ())}
    candidates = droppable(found.type, live, declared, [*version.declaration.ignore, *((name,) for name in kept)])
    dropped = still_declared(found.type, live, candidates, _history(facts.old, found, candidates))
    reset = {name: field_of(found.type, live, name).default for name in dropped if name not in wanted}
    specs = found.type.properties
    at_default = {n for n, value in reset.items() if specs[n].fills_in and meets(specs[n], live.properties[n], value)}
    dropped = {name: values for name, values in dropped.items() if name not in at_default}
    dropped |= _edited_records(facts.old, found, {**reset, **wanted})
    return differences(found.type, live, wanted, dropped), dropped


def _edited_records(old: OldObjects, found: Found, wanted: Values) -> Iterator[tuple[str, list[Any]]]:
    """Each with the values that it is to be changed from.

    Only the last runs count: a value that is the API's own default stays, and would be a change for ever.
    """
    specs = found.type.properties
    names = [name for name in wanted if specs[name].fills_in and wanted[name] is not None]
    if names and (last := last_applied(old, found)):
        runs = [last, *(each for each in old.versions(found) if each.snapshot.is_attempted)]
        for name in names:
            live, earlier = found.live.properties.get(name), (old.values_of(each).get(name) for each in runs)
            if values := [each for each in earlier if has_unseen_edit(specs[name], live, each, wanted[name])]:
                yield name, [live, *values]


def unedited(version: Version, old: OldObjects, found: Found) -> frozenset[str]:
    """Of the properties that `ignore` has a path into, those that are still as the last run declared them."""
    names = {str(name) for name, *path in version.declaration.ignore if path}
    given = old.values_of(last) if names and (last := last_applied(old, found)) else {}
    specs, live = found.type.properties, found.live.properties
    return frozenset(name for name in names & given.keys() if same(specs[name], given[name], live.get(name)))


def _history(old: OldObjects, found: Found, names: Collection[str]) -> Iterator[Values]:
    """No commit has what a secret or a parameter gave, so what the last run sent is taken to be there still."""
    yield from old.declared_values(found)
    if last := last_applied(old, found):
        specs, values, written = found.type.properties, old.values_of(last), last.declaration.properties
        given = (n for n in names if any(ref.kind in ("secret", "parameter") for ref in references(written.get(n))))
        yield {name: as_last_given(specs[name], values.get(name), found.live.properties[name]) for name in given}


def forcing_replace(version: Version, facts: Facts, found: Found, after: Values) -> list[str]:
    """A dry run that lacks a secret can't tell whether it changed, and doesn't cry replace."""
    return [
        name
        for name, value in after.items()
        if forces_replace(found.type.properties[name], found.live.properties.get(name), value)
        if name not in facts.missing.lacking(version.declaration)
    ]
