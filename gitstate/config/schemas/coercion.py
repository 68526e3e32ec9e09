"""Gives each scalar the type that its schema wants: `60` and `"60"` are one value, and so are `yes` and `true`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gitstate.config.values import Written, as_text, kind_of, parse_number

BOOLEANS = {
    spelling: meaning
    for words, meaning in ((("true", "yes", "on"), True), (("false", "no", "off"), False))
    for word in words
    for spelling in (word, word.title(), word.upper())
}


def coerce(value: Any, schema: Any, keep_spelling: bool = False) -> Any:
    """What can't be converted stays as it is, for validation to refuse. Numbers become plain unless asked not to."""
    return _coerce(value, [schema], keep_spelling)


def _coerce(value: Any, schemas: list[Any], keep_spelling: bool) -> Any:
    forms = [form for schema in schemas for form in _forms(schema)]
    if isinstance(value, dict):
        return {name: _coerce(item, _entry_schemas(forms, name), keep_spelling) for name, item in value.items()}
    if isinstance(value, list):
        items = [form["items"] for form in forms if "items" in form]
        return [_coerce(item, items, keep_spelling) for item in value]
    kinds = {kind for form in forms for kind in _kinds(form)}
    kind = kind_of(value)
    if kind == "string" and "string" not in kinds:
        if "boolean" in kinds and value in BOOLEANS:
            return BOOLEANS[value]
        if kinds & {"integer", "number"} and (number := parse_number(value)) is not None:
            value, kind = number, "number"
    if kind == "number" and "integer" in kinds and "number" not in kinds and value == int(value):
        return int(value)
    if kind in ("number", "boolean") and kind not in kinds and "string" in kinds:
        return as_text(value)
    return float(value) if isinstance(value, Written) and not keep_spelling else value


def _forms(schema: Any) -> list[Mapping[str, Any]]:
    if not isinstance(schema, Mapping):
        return []
    branches = [branch for word in ("anyOf", "oneOf", "allOf") for branch in schema.get(word, ())]
    return [schema, *[form for branch in branches for form in _forms(branch)]]


def _entry_schemas(forms: list[Mapping[str, Any]], name: str) -> list[Any]:
    return [form.get("properties", {}).get(name, form.get("additionalProperties")) for form in forms]


def _kinds(form: Mapping[str, Any]) -> list[str]:
    if "type" in form:
        return [form["type"]] if isinstance(form["type"], str) else list(form["type"])
    choices = [form["const"]] if "const" in form else form.get("enum", ())
    return ["integer" if type(choice) is int else kind_of(choice) for choice in choices]
