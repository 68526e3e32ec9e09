"""Checks values against JSON Schemas, passing over what is not known yet. No message repeats a value."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

from gitstate.config.expressions import regex
from gitstate.config.expressions.deferred import masked
from gitstate.config.limits import Budget
from gitstate.config.problems import MAX_PROBLEMS, Problem, unknown
from gitstate.config.schemas.coercion import coerce
from gitstate.config.values import KINDS, describe, fingerprint
from gitstate.sdk import UNKNOWN, Field, is_known

Path = tuple[str | int, ...]

_NEED_ALL = {"enum", "const", "not", "if", "uniqueItems", "contains"}
_BOUNDS = {
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "exclusiveMinimum": "must be more than {}",
    "exclusiveMaximum": "must be less than {}",
    "multipleOf": "must be a multiple of {}",
    "minLength": "must have at least {} character(s)",
    "maxLength": "must have at most {} character(s)",
    "minItems": "must have at least {} item(s)",
    "maxItems": "must have at most {} item(s)",
    "minProperties": "must have at least {} entry(s)",
    "maxProperties": "must have at most {} entry(s)",
    "pattern": "must match `{}`",
    "uniqueItems": "must not have an item twice",
    "not": "has a form that is not allowed",
}
_trusting: dict[int, Any] = {}


@dataclass(frozen=True)
class Violation:
    path: Path
    complaint: str  # completes a sentence that starts with the path
    code: str = "invalid_value"
    near: tuple[str, Collection[str]] | None = None
    schema_names: Collection[Any] = ()  # the steps of the path that come from the schema, and not from the value

    def problem(self, name: str) -> Problem:
        message = f"`{spell((name, *self.path))}` {self.complaint}."
        if self.near and self.code == "unknown_property":
            return unknown(self.code, message, *self.near)
        return Problem(self.code, message, "Correct the value.", near=self.near)


def spell(path: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def conform(field: Field, value: Any) -> tuple[Any, list[str]]:
    """Coerce and check a value that was just resolved. Each message completes a sentence about the field."""
    value, messages = coerce(value, field.schema), []
    for found in field_violations(field, value):
        path = spell(step if isinstance(step, int) or step in found.schema_names else "*" for step in found.path)
        messages.append(f"at `{path}` {found.complaint}" if path else found.complaint)
    return value, messages


def field_violations(field: Field, value: Any) -> list[Violation]:
    if value is None:
        return []
    if found := violations(field.schema, value := masked(value)):
        return found
    try:
        field.canonical(value)
    except ValueError as refusal:
        return [Violation((), f"is not valid: {str(refusal).rstrip('.')}")]
    return []


def violations(schema: Any, value: Any, budget: Budget | None = None) -> list[Violation]:
    """A budget marks the schema as one that config wrote, whose patterns can't be trusted to end."""
    validator = _trusting_validator(schema) if budget is None else _validator(budget)(schema)
    failures = islice(validator.iter_errors(value), MAX_PROBLEMS)
    return [found for failure in failures for found in _explain(failure)]


def _trusting_validator(schema: Any) -> Any:
    """Making one costs more than checking a value. It holds its schema, so no id is used again."""
    if id(schema) not in _trusting:
        _trusting[id(schema)] = _trusting_class()(schema)
    return _trusting[id(schema)]


@cache
def _trusting_class() -> Any:
    return _validator(None)


def _validator(budget: Budget | None) -> Any:
    from jsonschema import Draft202012Validator, ValidationError, validators

    keywords: dict[str, Any] = dict(Draft202012Validator.VALIDATORS)

    def pattern(_: Any, expected: str, value: Any, __: Any) -> Iterator[Any]:
        if budget and isinstance(value, str) and not regex.matches(budget, value, expected):
            yield ValidationError("")

    def unique(_: Any, expected: bool, value: Any, __: Any) -> Iterator[Any]:  # the library's is quadratic
        if expected and isinstance(value, list) and len(set(map(fingerprint, value))) < len(value):
            yield ValidationError("")

    def tolerant(word: str, check: Callable[..., Any]) -> Callable[..., Any]:
        def keyword(validator: Any, expected: Any, value: Any, schema: Any) -> Any:
            if budget:
                budget.spend(10 + (len(expected) if isinstance(expected, list | dict) else 0))
            if value is UNKNOWN or (word in _NEED_ALL and not is_known(value)):
                return ()
            chosen = keywords["anyOf"] if word == "oneOf" and not is_known(value) else check
            return chosen(validator, expected, value, schema)

        return keyword

    keywords |= {"uniqueItems": unique} | ({"pattern": pattern} if budget else {})
    extend: Any = validators.extend
    return extend(Draft202012Validator, {word: tolerant(word, check) for word, check in keywords.items()})


def _explain(failure: Any) -> Iterator[Violation]:
    word, expected, value = failure.validator, failure.validator_value, failure.instance
    path, names = tuple(failure.absolute_path), set(failure.absolute_schema_path)
    if word == "additionalProperties":
        known = failure.schema.get("properties", {})
        for name in value:
            if name not in known:
                yield Violation((*path, name), "is not a known name", "unknown_property", (name, known), names)
        return
    if word in ("anyOf", "oneOf") and len(fitting := _fitting_branches(failure)) == 1:
        for inner in fitting[0]:
            yield from _explain(inner)
        return
    complaint = _complaint(failure)
    if "propertyNames" in names:
        path, complaint = (*path, value), f"has a name that {complaint}"
    choices = [choice for choice in expected if isinstance(choice, str)] if word == "enum" else []
    near = (value, choices) if choices and isinstance(value, str) else None
    yield Violation(path, complaint, "missing_property" if word == "required" else "invalid_value", near, names)


def _fitting_branches(failure: Any) -> list[list[Any]]:
    """The failures of each alternative that is at least of the value's kind."""
    branches: dict[int, list[Any]] = {}
    for inner in failure.context:
        branches.setdefault(inner.relative_schema_path[0], []).append(inner)
    return [found for found in branches.values() if not any(f.validator == "type" and not f.path for f in found)]


def _complaint(failure: Any) -> str:
    word, expected = failure.validator, failure.validator_value
    if word == "type":
        kinds = [expected] if isinstance(expected, str) else expected
        return f"must be {' or '.join(KINDS[kind] for kind in kinds)}, not {describe(failure.instance)}"
    if word in ("enum", "const"):
        choices = [c if isinstance(c, str) else json.dumps(c) for c in (expected if word == "enum" else [expected])]
        return f"must be {'one of ' if len(choices) > 1 else ''}{', '.join(choices)}"
    if word == "required":
        return "needs " + ", ".join(f"`{name}`" for name in expected if name not in failure.instance)
    if word in ("anyOf", "oneOf") and failure.context:
        complaints = dict.fromkeys(_complaint(inner) for inner in failure.context)
        return f"fits none of its forms: it {', or it '.join(complaints)}"
    if word in _BOUNDS:
        complaint = _BOUNDS[word].format(expected)
        return complaint.replace("(s)", "") if expected == 1 else complaint.replace("y(s)", "ies").replace("(s)", "s")
    return f"does not meet its schema's `{word}` rule" if word else "is not allowed"
