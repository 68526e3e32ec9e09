"""Checks a key, properties or provider settings against the fields that the provider describes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gitstate.config.expressions.cells import BROKEN
from gitstate.config.expressions.deferred import masked
from gitstate.config.problems import Problem, Problems, Reported, unknown
from gitstate.config.schemas.coercion import coerce
from gitstate.config.schemas.places import as_declared
from gitstate.config.schemas.validation import Violation, field_violations
from gitstate.config.values import describe
from gitstate.config.yaml.document import Node
from gitstate.sdk import Field

# Old commits and the instances of a loop mostly repeat values. Holding the field keeps its id from being reused.
_accepted: dict[tuple[int, str], Field] = {}
_MOST_REMEMBERED = 20_000
_LONGEST_REMEMBERED = 2_000


def conform_fields(
    value: Any,
    node: Node,
    fields: Mapping[str, Field],
    problems: Problems,
    *,
    owner: str,
    noun: str,
    strict: bool,
    address: str | None = None,
    misplaced: Mapping[str, str] = {},
) -> dict[str, Any]:
    """The values in the types that their schemas want. Each that is refused is noted, and becomes `BROKEN`.

    Unless `strict`, only the names are checked. `misplaced` has remedies for names that belong elsewhere.
    """
    if value is BROKEN:
        raise Reported
    if value is not None and not isinstance(value, dict):
        message = f"This must be a mapping whose names the commit determines, not {describe(value)}."
        example = f", such as `{next(iter(fields))}: ...`" if fields else ""
        raise Problem("wrong_type", message, f"Write each {noun} of {owner} by name{example}.", node.location)
    result: dict[str, Any] = {}
    suggested = False
    for name, item in (value or {}).items():
        if name not in fields:
            code, message = f"unknown_{noun.split()[0]}", f"{owner} has no {noun} `{name}`."
            problem = (
                Problem(code, message, misplaced[name]) if name in misplaced else unknown(code, message, name, fields)
            )
            problems.add(problem, node[name].location, address)
            suggested = True
        elif item is not None:
            result[name] = BROKEN
            try:
                item = coerce(as_declared(item, fields[name]), fields[name].schema)
            except Problem as refusal:
                problems.add(refusal, node[name].location, address)
                continue
            found = _violations(fields[name], item) if strict else []
            for violation in found:
                problems.add(violation.problem(name), node[name].at(violation.path), address)
            result[name] = BROKEN if found else item
    for name, field in fields.items():
        if strict and field.required and name not in result:
            result[name] = BROKEN
            if not suggested:  # the unknown name is probably this one, misspelled
                problem = Problem(
                    f"missing_{noun.split()[0]}", f"{owner} needs the {noun} `{name}`.", f"Add it: {field.doc}"
                )
                problems.add(problem, node.location, address)
    return result


def _violations(field: Field, value: Any) -> list[Violation]:
    if (known := (id(field), repr(masked(value)))) in _accepted:
        return []
    found = field_violations(field, value)
    if not found and len(known[1]) <= _LONGEST_REMEMBERED and len(_accepted) < _MOST_REMEMBERED:
        _accepted[known] = field
    return found
