"""Values that an object generates for itself, and makes anew when config raises their version."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from gitstate.config import Declaration, Ref, masked, references
from gitstate.diagnostics import Finding
from gitstate.plan.decision import Decision
from gitstate.plan.diff.facts import Facts
from gitstate.plan.read.lineage import Lineage
from gitstate.plan.read.old_objects import OldObjects
from gitstate.safety.findings.edits import CannotUnrotate
from gitstate.sdk import ResourceType, generation


def generators(kind: type[ResourceType]) -> dict[str, str]:
    """For each property whose value can be generated, the one that says how."""
    return {spec.generates: name for name, spec in kind.properties.items() if spec.generates}


def written_generation(declaration: Declaration, attribute: str) -> Any:
    """The version that config gives an attribute, even if another project declares the object."""
    declaration = declaration.producer.declaration if declaration.producer else declaration
    name = generators(declaration.type).get(attribute, "")
    return generation(None if (name,) in declaration.ignore else declaration.properties.get(name))


def looked_up_values(lineage: Lineage) -> set[Ref]:
    """Those that someone else may rotate, or copy from a rotated one, with no edit that our config shows."""
    lookups = {a: each.declaration for a, each in lineage.head.items() if each.declaration.lookup}
    used = references([each.declaration.properties for each in lineage.head.values()] if lookups else [])
    return {
        ref
        for ref in used
        if ref.kind == "resource" and ref.name in lookups
        if ref.hidden or ref.attribute in generators(lookups[ref.name].type)
    }


def with_rotation(decision: Decision, facts: Facts) -> Decision:
    """Notes the values that the run rotates, or that the project which declares the object has yet to."""
    declaration, change = decision.version.declaration, decision.change
    if decision.blocked or not decision.found or decision.is_remade:
        return decision
    if declaration.producer and (behind := frozenset(_behind(decision, facts))):
        problem = facts.missing.not_produced(declaration, declaration.producer)
        return replace(decision, rotated=behind, problems=(*decision.problems, problem))
    if change is None:
        return decision
    if rotated := [value for value, name in generators(declaration.type).items() if name in decision.after]:
        note = f"rotates: a new `{'`, `'.join(rotated)}` is generated, and takes the present one's place"
        return replace(decision, rotated=frozenset(rotated), change=replace(change, note=note))
    for ref in sorted(references([declaration.properties.get(name) for name in change.diff]), key=str):
        source = facts.decided.get(ref.name) if ref.kind == "resource" else None
        if source and ref.attribute in source.rotated and not change.note:
            return replace(decision, change=replace(change, note=f"gets the new `{ref.attribute}` of {ref.name}"))
    return decision


def _behind(lookup: Decision, facts: Facts) -> Iterator[str]:
    """Only those that this project reads. It must not take the old value, and then count its commit as applied."""
    assert lookup.found
    for attribute, name in generators(lookup.found.type).items():
        live = lookup.found.live.properties.get(name)
        declared = masked(written_generation(lookup.version.declaration, attribute))
        is_known = isinstance(declared, int) and (isinstance(live, dict) or not facts.old.lineage.connections.offline)
        if is_known and attribute in lookup.wanted and declared > generation(live):
            yield attribute


def lowered(old: OldObjects, decisions: Mapping[str, Decision], *, undoing: bool) -> Iterator[Finding]:
    """No earlier value is kept, so none can come back. Were the lower number taken, a later raise would do nothing."""
    for decision in decisions.values():
        version, found = decision.version, decision.found
        if not found or decision.blocked or decision.is_remade:
            continue
        for name in generators(found.type).values():
            if name not in version.declaration.properties or (name,) in version.declaration.ignore:
                continue
            wanted, live = generation(old.values_of(version).get(name)), generation(found.live.properties.get(name))
            # Config that has never given a version takes any, as when it adopts the object.
            stated = (old.values_of(each).get(name) for each in (version, *old.versions(found)) if each.recent)
            is_stated = any(isinstance(each, dict) and "version" in each for each in stated)
            if is_stated and isinstance(wanted, int) and isinstance(live, int) and wanted < live:
                yield CannotUnrotate(version.subject(found.key), name, live, severity="warning" if undoing else "error")
