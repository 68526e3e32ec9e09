"""From a declaration's deferred values to the properties that its object should have."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gitstate.config import KEEP, Declaration, Ref, conform, masked, references, resolve
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.plan.inputs import Inputs
from gitstate.sdk import UNKNOWN, Field, Values

Lookup = Callable[[Ref, Field], Any]


def declared_key(declaration: Declaration, lookup: Lookup, inputs: Inputs) -> Values:
    return _resolved(declaration, declaration.key, declaration.type.key, lookup, inputs)


def declared_properties(declaration: Declaration, key: Values, lookup: Lookup, inputs: Inputs) -> Values:
    """With what the provider's settings and the key add to them. Leaves may be `UNKNOWN` or `KEEP`."""
    kind = declaration.type
    own = _resolved(declaration, declaration.properties, kind.properties, lookup, inputs)
    implied = declaration.provider.provider.implied(declaration.provider.settings, kind)
    from_key = {name: value for name, value in key.items() if kind.key[name].entries}
    properties: dict[str, Any] = {}
    for layer in (implied, own, from_key):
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


def over_live(declaration: Declaration, properties: Values, live: Values) -> Values:
    """What an existing object should have: unset parameters and ignored paths keep its own values."""
    result = dict(properties)
    for path in declaration.ignore:
        if len(path) == 1:
            result.pop(str(path[0]), None)
        else:
            result = _grafted(result, live, path)
    filled: Values = keeping(result, live)
    return filled


def keeping(value: Any, live: Any) -> Any:
    """Replace each `KEEP` with what is at the same place in the live value. One with nothing there is dropped."""
    if value is KEEP:
        return live
    if isinstance(value, dict):
        items = ((name, item, keeping(item, _child(live, name))) for name, item in value.items())
        return {name: kept for name, item, kept in items if kept is not None or item is None}
    if isinstance(value, list):
        pairs = ((item, keeping(item, _child(live, index))) for index, item in enumerate(value))
        return [kept for item, kept in pairs if kept is not None or item is None]
    return value


def lacks_value(value: Any, live: Any) -> bool:
    """Whether some `KEEP` has no live value to keep."""
    if isinstance(value, dict | list):
        steps = value if isinstance(value, dict) else range(len(value))
        return any(lacks_value(value[step], _child(live, step)) for step in steps)
    return value is KEEP and live is None


def _resolved(declaration: Declaration, values: Values, fields: Any, lookup: Lookup, inputs: Inputs) -> Values:
    result, problems = {}, list[Diagnostic]()
    for name, value in values.items():
        if references(value):
            spec = fields[name]
            value = resolve(value, lambda ref, spec=spec: lookup(ref, spec), inputs.hide)  # type: ignore[misc]
            if value is not None:
                value, faults = conform(spec, value)
                problems += [_invalid(declaration, name, fault) for fault in faults]
            elif spec.required:
                problems.append(_invalid(declaration, name, "it is required, and its expression gave null"))
        if value is not None:
            result[name] = value
    if problems:
        raise Failure(*problems)
    return result


def _invalid(declaration: Declaration, name: str, text: str) -> Diagnostic:
    message = f"{declaration.address}: `{name}` is not valid once its expressions are resolved: {text}"
    return error("invalid_value", message, location=declaration.where(name), address=declaration.address)


def _vague(first: Any, second: Any) -> Any:
    """Two mappings of which one is not known yet. With an unset parameter, the known one still applies."""
    if UNKNOWN in (first, second):
        return UNKNOWN
    return second if first is KEEP else first


def _child(value: Any, step: str | int) -> Any:
    if isinstance(value, dict):
        return value.get(str(step))
    with suppress(IndexError):
        return value[step] if isinstance(value, list) and isinstance(step, int) else None
    return None


def _grafted(value: Any, live: Any, path: tuple[str | int, ...]) -> Any:
    if not path:
        return KEEP
    step, rest = path[0], path[1:]
    if isinstance(value, dict) and (str(step) in value or not rest):
        return value | {str(step): _grafted(value.get(str(step)), _child(live, step), rest)}
    if isinstance(value, list) and isinstance(step, int) and step < len(value):
        return [*value[:step], _grafted(value[step], _child(live, step), rest), *value[step + 1 :]]
    return value
