"""Works out a provider's deferred settings from secrets and from the objects that they refer to."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gitstate.config import ProviderConfig, conform, references
from gitstate.diagnostics import Failure
from gitstate.live.connections import Bound, Connections
from gitstate.live.found import Found
from gitstate.live.resolver import Referent, Resolver
from gitstate.sdk import UNKNOWN, ProviderError, State, generation, is_known
from gitstate.values.inputs import Inputs


def bound_to(config: ProviderConfig, parents: Mapping[str, Found | None], inputs: Inputs) -> Bound:
    """A credential that is missing is left out, so that the provider looks in its usual places."""

    def referent(address: str) -> Referent:
        found = parents[address]
        return Referent(found, unset=UNKNOWN if found and found.live.state is State.BUSY else None)

    resolver = Resolver(referent, inputs=inputs)
    values, pending = {}, False
    for name, written in config.deferred.items():
        spec = config.provider.settings[name]
        try:
            value = resolver.value(written)
        except Failure as failure:
            raise ProviderError(f"`{name}` can't be worked out: {failure}") from None
        if value is None and not spec.sensitive:  # its default could be another server
            raise ProviderError(f"`{name}` comes from {_sources(written)}, which has no value")
        if not is_known(value):
            pending |= not spec.sensitive
        elif value is not None:
            values[name], faults = conform(spec, value)
            if faults:
                raise ProviderError(
                    f"`{name}` is not valid once its expressions are resolved: {inputs.scrub(faults[0])}"
                )
    seen = {address: found.id for address, found in parents.items() if found}
    return Bound.of(config, values, pending=pending, seen=seen)


def with_working_login(
    config: Bound, parents: Mapping[str, Found | None], inputs: Inputs, connections: Connections, *, again: bool = False
) -> Bound:
    """After a rotation, a server has the previous password until a run sends it the new one, and that takes a plan."""
    rotated = {address: found for address, found in parents.items() if found and _is_rotated(found)}
    if not rotated or config.pending or connections.accepts(config, again=again):
        return config
    for address, found in rotated.items():
        try:
            values = found.client.previous(found.live)
        except ProviderError:  # the failed login says more
            return config
        inputs.hide(dict(values))
        rotated[address] = replace(found, live=replace(found.live, properties={**found.live.properties, **values}))
    before = bound_to(config.written, {**parents, **rotated}, inputs)
    differing = (name for name, value in before.settings.items() if value != config.settings.get(name))
    is_same_server = all(config.provider.settings[name].sensitive for name in differing)
    return before if is_same_server and connections.accepts(before) else config


def _is_rotated(found: Found) -> bool:
    recipes = (found.live.properties.get(name) for name, spec in found.type.properties.items() if spec.generates)
    return any(generation(recipe) > 1 for recipe in recipes)


def _sources(value: Any) -> str:
    return ", ".join(sorted(f"`{ref}`" for ref in references(value)))
