"""An object that is also a property of another, under the same id, is left to the one that the head declares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from gitstate.config import Declaration
from gitstate.diagnostics import Diagnostic, error
from gitstate.plan.model import Target
from gitstate.plan.observe import Found, ObjectId
from gitstate.sdk import is_known


def declared_apart(parts: Iterable[Found]) -> dict[ObjectId, set[str]]:
    """For each object, the properties that these stand for."""
    apart: dict[ObjectId, set[str]] = {}
    for part in parts:
        if part.type.part_of:
            kind, name = part.type.part_of
            apart.setdefault((part.reach.scope, kind, part.live.id), set()).add(name)
    return apart


def is_inline(part: Found, declarations: Mapping[ObjectId, Declaration]) -> bool:
    """Whether the declaration of the object that it is part of has the property."""
    if part.type.part_of is None:
        return False
    kind, name = part.type.part_of
    whole = declarations.get((part.reach.scope, kind, part.live.id))
    return whole is not None and name in whole.properties


def declared_twice(targets: Collection[Target]) -> Iterator[Diagnostic]:
    managed = [target for target in targets if not target.entry.declaration.lookup]
    parts = [target for target in managed if target.entry.declaration.type.part_of]
    kinds = {target.entry.declaration.type.part_of for target in parts}
    wholes: dict[tuple[object, object], list[Declaration]] = defaultdict(list)  # by place, and by address
    for target in managed if parts else ():
        other = target.entry.declaration
        for part_of in kinds.intersection((other.type.name, name) for name in other.properties):
            wholes[part_of, _place(target)].append(other)
            wholes[part_of, other.address].append(other)
    for part in parts if wholes else ():
        declaration = part.entry.declaration
        assert declaration.type.part_of
        name = declaration.type.part_of[1]
        # A new parent's id is unknown, so then the reference tells.
        places: Sequence[object] = [_place(part)] if is_known(part.key) else sorted(declaration.parents)
        for other in (other for place in places for other in wholes[declaration.type.part_of, place]):
            message = f"{declaration.address}: it and the `{name}` of {other.address} would undo each other."
            remedy = f"Keep one: remove {declaration.address}, or `{name}` at {other.where(name)}."
            yield error("clash", message, remedy, declaration.location, declaration.address)


def _place(target: Target) -> tuple[str, object]:
    reach = target.entry.identity.reach
    assert reach
    predicted = reach.api.predict(target.key) if is_known(target.key) else {}
    return reach.scope, predicted.get("id", target.entry.address)
