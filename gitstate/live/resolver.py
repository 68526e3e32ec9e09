"""From a declaration's deferred values to the properties that its object should have."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from gitstate.config import KEEP, Declaration, Ref, conform, masked, references, resolve
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.sdk import UNKNOWN, Field, Values
from gitstate.values.inputs import Inputs
from gitstate.values.symbols import TakesSymbols, is_symbolic, resolve_over_symbols

Lookup = Callable[[Ref, Field], Any]


def declared_key(declaration: Declaration, lookup: Lookup, inputs: Inputs) -> Values:
    return _resolved(declaration, declaration.key, declaration.type.key, lookup, inputs)


def declared_properties(declaration: Declaration, key: Values, lookup: Lookup, inputs: Inputs) -> Values:
    """With what the provider's settings and the key add to them. Leaves may be `UNKNOWN` or `KEEP`."""
    kind = declaration.type
    own = _resolved(declaration, declaration.properties, kind.properties, lookup, inputs)
    implied = declaration.provider.provider.implied(declaration.provider.settings, kind)
    from_key = {name: value for name, value in key.items() if kind.key[name].entries}
    partners = {name: kind.properties[name].schema for name in (kind.properties[n].sent_with for n in own) if name}
    versions = {name: schema["default"] for name, schema in partners.items() if "default" in schema}
    properties: dict[str, Any] = {}
    for layer in (versions, implied, own, from_key):
        for name, value in layer.items():
            under = properties.get(name)
            if kind.properties[name].entries and under is not None:
                value = under | value if isinstance(under, dict) and isinstance(value, dict) else _vague(under, value)
            properties[name] = value
    return properties


def checked(declaration: Declaration, key: Values, properties: Values) -> None:
    """Apply the type's rules across fields to values that loading could not see."""
    if references([declaration.key, declaration.properties]):
        found = declaration.type.check(key, masked(properties))
        if problems := [_invalid(declaration, name, text) for name, text in found]:
            raise Failure(*problems)


def _resolved(declaration: Declaration, values: Values, fields: Any, lookup: Lookup, inputs: Inputs) -> Values:
    result, problems = {}, list[Diagnostic]()
    for name, value in values.items():
        if references(value):
            spec, offline = fields[name], issubclass(declaration.type, TakesSymbols)
            how = resolve_over_symbols if offline else resolve
            value = how(value, partial(_look_up, lookup, spec), inputs.hide, inputs.is_hidden)
            if value is not None:
                value, faults = (value, []) if offline and is_symbolic(value) else conform(spec, value)
                problems += [_invalid(declaration, name, fault) for fault in faults]
            elif spec.required:
                problems.append(_invalid(declaration, name, "it is required, and its expression gave null"))
        if value is not None:
            result[name] = value
    if problems:
        raise Failure(*problems)
    return result


def _look_up(lookup: Lookup, spec: Field, ref: Ref) -> Any:
    return lookup(ref, spec)


def _invalid(declaration: Declaration, name: str, text: str) -> Diagnostic:
    message = f"{declaration.address}: `{name}` is not valid once its expressions are resolved: {text}"
    return error("invalid_value", message, location=declaration.where(name), address=declaration.address)


def _vague(first: Any, second: Any) -> Any:
    """Two mappings of which one is not known yet, or is left to the live object."""
    return UNKNOWN if UNKNOWN in (first, second) else KEEP
