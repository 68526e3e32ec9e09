"""Gives each scalar the type that its schema wants: `60` and `"60"` are one value, and so are `yes` and `true`."""

from __future__ import annotations

from typing import Any

from gitstate.config.schemas.places import Forms, forms_at, forms_of, kinds_of
from gitstate.config.values import Written, as_text, kind_of, parse_number

BOOLEANS = {
    spelling: meaning
    for words, meaning in ((("true", "yes", "on"), True), (("false", "no", "off"), False))
    for word in words
    for spelling in (word, word.title(), word.upper())
}


def coerce(value: Any, schema: Any, keep_spelling: bool = False) -> Any:
    """What can't be converted stays as it is, for validation to refuse. Numbers become plain unless asked not to."""
    return _coerce(value, forms_of(schema), keep_spelling)


def _coerce(value: Any, forms: Forms, keep_spelling: bool) -> Any:
    if isinstance(value, dict):
        return {name: _coerce(item, forms_at(forms, name), keep_spelling) for name, item in value.items()}
    if isinstance(value, list):
        items = forms_at(forms, 0)
        return [_coerce(item, items, keep_spelling) for item in value]
    kinds = kinds_of(forms)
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
