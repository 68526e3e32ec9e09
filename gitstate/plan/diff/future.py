"""What an expression sees while planning: each object's attributes as they will be after the run."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gitstate.config import Ref
from gitstate.plan.model import Decision
from gitstate.sdk import UNKNOWN, is_known


def is_remade(decision: Decision) -> bool:
    return decision.change is not None and decision.change.action in ("create", "replace")


def future_attribute(decisions: Mapping[str, Decision], ref: Ref, *, predict: bool) -> Any:
    """Without `predict`, a new object's id is unknown even if its key fixes it, so what is tied to it is remade too."""
    decision, name = decisions[ref.name], ref.attribute
    kind, client = decision.version.declaration.type, decision.version.identity.client
    if name in decision.after:
        return decision.after[name]
    if decision.found and not is_remade(decision):
        shifts = name in kind.outputs and any(changed in decision.after for changed in kind.outputs[name].changes_with)
        return UNKNOWN if shifts else decision.found.attribute(name)
    if decision.restores and name in ("id", *kind.outputs):
        return {**decision.restores.outputs, "id": decision.restores.id}.get(name)
    if name in decision.key:
        return decision.key[name]
    if predict and client and is_known(decision.key):
        return client.api.predict(decision.key).get(name, UNKNOWN)
    return UNKNOWN
