"""What a JSON Schema says of each place inside a value. A place has several forms if the schema has alternatives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gitstate.config.expressions.deferred import masked
from gitstate.config.values import kind_of, settled
from gitstate.sdk import Field

Forms = list[Mapping[str, Any]]


def forms_of(schema: Any) -> Forms:
    if not isinstance(schema, Mapping):
        return []
    branches = [branch for word in ("anyOf", "oneOf", "allOf") for branch in schema.get(word, ())]
    return [schema, *[form for branch in branches for form in forms_of(branch)]]


def forms_at(forms: Forms, step: str | int) -> Forms:
    """Those of a list's item or a mapping's entry. Empty where the schema is silent."""
    if isinstance(step, int):
        return [inner for form in forms for inner in forms_of(form.get("items"))]
    entries = (form.get("properties", {}).get(step, form.get("additionalProperties")) for form in forms)
    return [inner for entry in entries for inner in forms_of(entry)]


def kinds_of(forms: Forms) -> set[str]:
    """The types that they name. Empty if they name none."""
    kinds: set[str] = set()
    for form in forms:
        if "type" in form:
            kinds.update([form["type"]] if isinstance(form["type"], str) else form["type"])
        else:
            choices = [form["const"]] if "const" in form else form.get("enum", ())
            kinds.update("integer" if type(choice) is int else kind_of(choice) for choice in choices)
    return kinds


def is_document(forms: Forms) -> bool:
    """Whether a place takes a mapping or the JSON text of one, as a policy does."""
    return kinds_of(forms) >= {"object", "string"}


def as_declared(value: Any, field: Field) -> Any:
    """Like `settled`, but nulls stay in free-form data: a document, or a place whose schema is empty.

    They still go if the field's type says that the value means the same without them.
    """
    full = _as_declared(value, forms_of(field.schema))
    if field.normalize is None or (bare := settled(value)) == full:
        return full
    try:
        return bare if field.canonical(masked(full)) == field.canonical(masked(bare)) else full
    except (ValueError, TypeError, KeyError, AttributeError):  # it has yet to be held to its schema
        return full


def _as_declared(value: Any, forms: Forms) -> Any:
    if not (forms and isinstance(value, dict | list)):
        return settled(value)
    if forms == [{}] or is_document(forms):
        return settled(value, keep_nulls=True)
    if isinstance(value, list):
        items = forms_at(forms, 0)
        return [_as_declared(item, items) for item in value]
    return {name: _as_declared(item, forms_at(forms, name)) for name, item in value.items() if item is not None}
