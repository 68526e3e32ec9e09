"""Works out a provider's deferred settings from secrets and from the objects that they refer to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gitstate.config import ProviderConfig, conform, references
from gitstate.diagnostics import Failure
from gitstate.live.connections import Bound
from gitstate.live.found import Found
from gitstate.live.resolver import Referent, Resolver
from gitstate.sdk import UNKNOWN, ProviderError, State, is_known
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


def _sources(value: Any) -> str:
    return ", ".join(sorted(f"`{ref}`" for ref in references(value)))
