"""Reads a `lookup: all` that had to wait for what the run makes."""

from __future__ import annotations

from collections.abc import Mapping

from gitstate.apply.handle import Handle
from gitstate.config.expressions.lists import lists_needed
from gitstate.config.lookup_types import named_type
from gitstate.diagnostics import Failure
from gitstate.live.found import Found
from gitstate.live.lookups import has_key, members_of, narrowed
from gitstate.plan.decision import Decision
from gitstate.plan.diff.lists.decide import ListDecision
from gitstate.plan.diff.lists.guards import emptied, has_value
from gitstate.sdk import Live, NotYet
from gitstate.values.inputs import Inputs


def read_list(
    lookup: ListDecision,
    handle: Handle,
    decisions: Mapping[str, Decision],
    objects: Mapping[str, Found],
    inputs: Inputs,
) -> Live:
    """`objects` has what the finished steps left. A listing may lag behind them."""
    declaration = lookup.version.declaration
    place = handle.client.scope, named_type(declaration.type)
    own = (objects[address] for address in declaration.depends_on if not decisions[address].version.declaration.lookup)
    expected = {each.live.id for each in own if (each.client.scope, each.type) == place and has_key(each, handle.key)}

    def attempt() -> Live:
        (found,) = handle.matches()
        members = [each for each in members_of(found) if each.live.id not in lookup.left_out - expected]
        if missing := expected.difference(each.live.id for each in members):
            raise NotYet(f"{min(missing)} is not listed yet", "Run again to plan from what exists now.")
        if not (members or lookup.left_out):
            _refuse_losses(lookup, handle, decisions)
        return narrowed(found.live, members, {}, lambda name, v: name in lookup.hidden or bool(inputs.secrets_in(v)))

    return handle.persist(attempt)


def _refuse_losses(lookup: Decision, handle: Handle, decisions: Mapping[str, Decision]) -> None:
    """The plan showed their values as unknown, and not as emptied."""
    for user in decisions.values():
        declaration = user.version.declaration
        for name in user.change.diff if user.change and user.found and not user.is_remade else ():
            is_needed = lookup.version.address in lists_needed(declaration.properties.get(name))
            if is_needed and user.found and has_value(user.found, name):
                raise Failure(emptied(declaration, name, lookup, handle.key))
