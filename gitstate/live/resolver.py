"""What a reference is worth. Callers differ only in what they know of each object, which they give as a `Referent`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from gitstate.config import KEEP, Declaration, Ref, conform, masked, references, resolve
from gitstate.config.expressions.deferred import LiveNull
from gitstate.config.schemas.places import as_declared
from gitstate.config.values import settled
from gitstate.diagnostics import Diagnostic, Failure, error, some
from gitstate.live.client import Client
from gitstate.live.found import Found
from gitstate.sdk import UNKNOWN, Field, Live, ProviderError, Values, is_known
from gitstate.values.gaps import has_gap, leaf_by_leaf
from gitstate.values.inputs import Inputs
from gitstate.values.keep_live import sparing_secrets
from gitstate.values.symbols import is_symbolic, resolve_over_symbols, symbol, without_symbols


@dataclass(frozen=True, slots=True)
class Referent:
    """What is known of the object at an address. With nothing known, each of its attributes is `UNKNOWN`."""

    found: Found | None = None
    after: Values = field(default_factory=dict)  # the properties that the run sets on it
    restored: Live | None = None  # the deleted object that the run brings back
    key: Values = field(default_factory=dict)
    client: Client | None = None  # which can tell some outputs from the key
    is_awaited: bool = False  # the run has yet to make it or find it
    label: str = ""  # if it exists but can't be read, its attributes are symbols with this name
    unset: Any = None  # the worth of an attribute that the object lacks

    def attribute(self, name: str, *, is_tied: bool = False) -> Any:
        """To what is remade along with an awaited object, its id is unknown even if the key gives it."""
        if name in self.after:
            return self.after[name]
        if self.found:
            output = self.found.type.outputs.get(name)
            if output and any(changed in self.after for changed in output.changes_with):
                return UNKNOWN
            return self.unset if (value := self.found.attribute(name)) is None else value
        if self.restored and self.client and name in ("id", *self.client.type.outputs):
            return {**self.restored.outputs, "id": self.restored.id}.get(name)
        if name in self.key:
            return self.key[name]
        if self.client and is_known(self.key) and not (is_tied and self.is_awaited):
            return self.client.predict(self.key).get(name, UNKNOWN)
        return symbol(f"{self.label}.{name}") if self.label else UNKNOWN


class Resolver:
    """Without `inputs`, each secret is `UNKNOWN` and each parameter `KEEP`. `offline` values may hold symbols."""

    def __init__(
        self,
        referent: Callable[[str], Referent],
        provider_attribute: Callable[[Ref], Any] = lambda ref: UNKNOWN,
        inputs: Inputs | None = None,
        offline: bool = False,
    ) -> None:
        self._referent, self._provider_attribute = referent, provider_attribute
        self._inputs, self._offline = inputs or Inputs({}, {}), offline

    def value(self, value: Any, spec: Field | None = None, *, is_tied: bool = False, needed: bool = False) -> Any:
        def worth(ref: Ref) -> Any:
            if ref.kind == "resource":
                return self._referent(ref.name).attribute(ref.attribute, is_tied=is_tied)
            return self._provider_attribute(ref) if ref.kind == "provider" else self._inputs.value(ref)

        how = resolve_over_symbols if self._offline else partial(resolve, keep_nulls=True, needed=needed)

        def resolved(part: Any) -> Any:
            return how(part, worth, self._inputs.hide, self._inputs.is_hidden)

        if has_gap(result := resolved(value)) and spec:
            result = leaf_by_leaf(value, spec, resolved)
        return as_declared(result, spec) if spec else settled(result)

    def with_itself(self, address: str, itself: Referent) -> Resolver:
        """Once its key is known, a declaration's properties may refer to the outputs that follow from it."""

        def referent(name: str) -> Referent:
            return itself if name == address else self._referent(name)

        return Resolver(referent, self._provider_attribute, self._inputs, self._offline)

    def key(self, declaration: Declaration, *, needed: bool = True) -> Values:
        return self._conformed(declaration, declaration.key, declaration.type.key, needed)

    def properties(self, declaration: Declaration, key: Values, *, needed: bool = False) -> Values:
        """With what the provider's settings and the key add to them. Leaves may be `UNKNOWN` or `KEEP`."""
        kind = declaration.type
        own = self._conformed(declaration, sparing_secrets(declaration, self._inputs), kind.properties, needed)
        implied = declaration.provider.provider.implied(declaration.provider.settings, kind)
        from_key = {name: value for name, value in key.items() if kind.key[name].entries}
        partners = {name: kind.properties[name].schema for name in (kind.properties[n].sent_with for n in own) if name}
        versions = {name: schema["default"] for name, schema in partners.items() if "default" in schema}
        properties: dict[str, Any] = {}
        for layer in (versions, implied, own, from_key):
            for name, value in layer.items():
                under = properties.get(name)
                properties[name] = _merged(under, value) if kind.properties[name].entries else value
        return properties

    def checked_properties(self, declaration: Declaration, key: Values) -> Values:
        """The same, held to the type's rules across fields, which loading could not apply to deferred values.

        A null from a live attribute is refused. In an old commit it is still an omission, as it was when that ran.
        """
        properties = self.properties(declaration, key, needed=True)
        if references([declaration.key, declaration.properties]):
            seen = [key, masked(properties)]
            found = declaration.type.check(*(without_symbols(seen) if self._offline else seen))
            if problems := [_invalid(declaration, name, text) for name, text in found]:
                raise Failure(*problems)
        return properties

    def past_properties(self, declaration: Declaration, key: Values | None = None) -> Values:
        """An old commit's. If some can't be worked out, they would have stopped its run, so those are unknown."""
        try:
            return self.properties(declaration, self.key(declaration, needed=False) if key is None else key)
        except (Failure, ProviderError):
            return self.properties(replace(declaration, properties=masked(declaration.properties)), key or {})

    def _conformed(self, declaration: Declaration, values: Values, fields: Mapping[str, Field], needed: bool) -> Values:
        result, problems = {}, list[Diagnostic]()
        for name, value in values.items():
            if references(value):
                spec = fields[name]
                is_tied = values is declaration.key or bool(spec.holds and spec.immutable is True)
                try:
                    value = self.value(value, spec, is_tied=is_tied, needed=needed)
                except LiveNull as null:
                    problems.append(_null(declaration, name, null.sources))
                    continue
                if value is None and spec.required:
                    problems.append(_invalid(declaration, name, "it is required, and its expression gave null"))
                elif value is not None and not (self._offline and is_symbolic(value)):
                    value, faults = conform(spec, value)
                    problems += [_invalid(declaration, name, fault) for fault in faults]
            if value is not None:
                result[name] = value
        if problems:
            raise Failure(*problems)
        return result


def _invalid(declaration: Declaration, name: str, text: str) -> Diagnostic:
    message = f"{declaration.address}: `{name}` is not valid once its expressions are resolved: {text}"
    return error("invalid_value", message, location=declaration.where(name), address=declaration.address)


def _null(declaration: Declaration, name: str, sources: list[str]) -> Diagnostic:
    message = (
        f"{declaration.address}: `{name}` needs a value from {some([f'`{each}`' for each in sources])}, and got null."
    )
    remedy = "Use another attribute, or add `| default(...)`. To do without it, write `| default(null)`."
    return error("null_attribute", message, remedy, declaration.where(name), declaration.address)


def _merged(under: Any, over: Any) -> Any:
    """Two mappings, either of which may be missing, not known yet, or left to the live object."""
    if under is None:
        return over
    if isinstance(under, dict) and isinstance(over, dict):
        return under | over
    return UNKNOWN if UNKNOWN in (under, over) else KEEP
