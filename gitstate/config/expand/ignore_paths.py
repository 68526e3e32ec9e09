"""`ignore` paths that can never match. Each would let a run write over the value that it was meant to spare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from gitstate.config.expressions.deferred import Computed
from gitstate.config.problems import Problem
from gitstate.config.schemas.places import Forms, forms_at, forms_of, kinds_of
from gitstate.config.schemas.validation import Path, spell
from gitstate.config.values import KINDS, kind_of
from gitstate.sdk import ResourceType, Values

_GIVE_TEXT = ("~", "to_json", "join")


def unmatchable(kind: type[ResourceType], paths: Iterable[Path], properties: Values) -> Iterator[Problem]:
    for path in paths:
        forms, value = forms_of(kind.properties[str(path[0])].schema), properties.get(str(path[0]))
        for depth, step in enumerate(path[1:], 1):
            if why := _obstacle(forms, value, step):
                outer = spell(path[:depth])
                message = f"`ignore` names `{spell(path)}`, which can never match: `{outer}` {why}."
                yield Problem("invalid_option", message, f"Correct the path, or ignore all of `{outer}`.")
                break
            if isinstance(value, dict):
                forms, value = forms_at(forms, str(step)), value.get(str(step))
            else:
                forms, value = forms_at(forms, step), value[int(step)] if isinstance(value, list) else None


def _obstacle(forms: Forms, value: Any, step: str | int) -> str | None:
    """Why a place has no such part, going by its declared value or else by its schema."""
    written = "string" if isinstance(value, Computed) and value.operation in _GIVE_TEXT else kind_of(value)
    kinds = kinds_of(forms) if written in ("", "null") else {written}
    needed = "array" if isinstance(step, int) and not (isinstance(value, dict) and str(step) in value) else "object"
    if kinds and needed not in kinds:
        return f"is {' or '.join(sorted(KINDS[each] for each in kinds))}, not {KINDS[needed]}"
    if isinstance(value, list) and int(step) >= len(value):
        return f"has no item {step}"
    mappings = [form for form in forms if "object" in kinds_of([form])] if needed == "object" else []
    if mappings and all(_is_closed(form) and step not in form.get("properties", {}) for form in mappings):
        return f"has only {', '.join(f'`{name}`' for form in mappings for name in form.get('properties', {}))}"
    return None


def _is_closed(form: Values) -> bool:
    return form.get("additionalProperties") is False and "patternProperties" not in form
