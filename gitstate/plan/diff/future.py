"""What an expression sees while planning: each object's attributes as they will be after the run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gitstate.config import Ref
from gitstate.plan.model import Target
from gitstate.sdk import UNKNOWN, is_known


def is_remade(target: Target) -> bool:
    return target.change is not None and target.change.action in ("create", "replace")


def future_attribute(targets: Mapping[str, Target], ref: Ref, *, predict: bool) -> Any:
    """Without `predict`, a new object's id is unknown even if its key fixes it, so what is tied to it is remade too."""
    target, name = targets[ref.name], ref.attribute
    kind, reach = target.entry.declaration.type, target.entry.identity.reach
    if name in target.after:
        return target.after[name]
    if target.found and not is_remade(target):
        shifts = name in kind.outputs and any(changed in target.after for changed in kind.outputs[name].changes_with)
        return UNKNOWN if shifts else target.found.attribute(name)
    if target.restores and name in ("id", *kind.outputs):
        return {**target.restores.outputs, "id": target.restores.id}.get(name)
    if name in target.key:
        return target.key[name]
    if predict and reach and is_known(target.key):
        return reach.api.predict(target.key).get(name, UNKNOWN)
    return UNKNOWN
