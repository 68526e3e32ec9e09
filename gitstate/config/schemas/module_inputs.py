"""A module's inputs. Each is a JSON Schema, limited to keywords that need no network and always end."""

from __future__ import annotations

from typing import Any

from gitstate.config import limits
from gitstate.config.expressions import regex
from gitstate.config.expressions.deferred import masked
from gitstate.config.problems import Problem, Problems, Reported, unknown
from gitstate.config.schemas.coercion import coerce
from gitstate.config.schemas.validation import violations
from gitstate.config.values import KINDS
from gitstate.config.yaml.document import Node

_KIND = {"enum": list(KINDS)}
_COUNT = {"type": "integer", "minimum": 0}
_KEYWORDS: dict[str, Any] = {
    "type": {"anyOf": [{"type": "string", **_KIND}, {"type": "array", "items": _KIND, "minItems": 1}]},
    "description": {"type": "string"},
    "title": {"type": "string"},
    "examples": {"type": "array"},
    "enum": {"type": "array", "minItems": 1},
    "const": {},
    "pattern": {"type": "string"},
    "required": {"type": "array", "items": {"type": "string"}},
    "uniqueItems": {"type": "boolean"},
    "properties": {"type": "object"},
    "additionalProperties": {"type": ["object", "boolean"]},
    "propertyNames": {"type": "object"},
    "items": {"type": "object"},
    **{word: {"type": "array", "minItems": 1} for word in ("anyOf", "oneOf", "allOf")},
    **{word: {"type": "number"} for word in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")},
    **{bound + thing: _COUNT for bound in ("min", "max") for thing in ("Length", "Items", "Properties")},
}


def check_input_schema(name: str, node: Node, problems: Problems) -> bool:
    found = [] if node.value is None else _mistakes(name, node, top=True)
    for problem in found:
        problems.add(problem)
    return not found


def _mistakes(name: str, node: Node, top: bool = False) -> list[Problem]:
    if not isinstance(node.value, dict):
        message = f"The input `{name}` needs a JSON Schema here."
        return [Problem("invalid_schema", message, "Write one such as `{type: string}`.", node.location)]
    found = []
    for word, value in node.value.items():
        child = node[word]
        if word == "default":
            if not top:
                remedy = "Give the whole input a default, or use `| default(...)` where the part is read."
                found.append(Problem("invalid_schema", "Only an input itself has a `default`.", remedy, child.location))
        elif word not in _KEYWORDS:
            message = f"The schema of an input can't use `{word}`."
            found.append(unknown("invalid_schema", message, word, [*_KEYWORDS, "default"], child.location))
        elif wrong := violations(_KEYWORDS[word], value):
            found.append(problem := wrong[0].problem(word))
            problem.code, problem.location = "invalid_schema", child.location
        elif word == "pattern":
            try:
                regex.matches(limits.Budget(), "", value)
            except Problem as refusal:
                refusal.location = child.location
                found.append(refusal)
        elif word in ("properties", "anyOf", "oneOf", "allOf"):
            for step in value if word == "properties" else range(len(value)):
                found += _mistakes(name, child[step])
        elif word in ("items", "additionalProperties", "propertyNames") and isinstance(value, dict):
            found += _mistakes(name, child)
    return found


def conform_input(name: str, schema: Any, value: Any, node: Node, problems: Problems, budget: limits.Budget) -> Any:
    """What the module sees. A null in a mapping is not declared, so the schema does not see it."""
    schema = {word: rule for word, rule in (schema or {}).items() if word != "default"}
    budget.spend(budget.measure(schema).values * budget.measure(value).values // 4)
    found = violations(schema, masked(_without_nulls(coerce(value, schema))), budget)
    for violation in found:
        problems.add(violation.problem(f"inputs.{name}"), node.at(violation.path))
    if found:
        raise Reported
    return coerce(value, schema, keep_spelling=True)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
