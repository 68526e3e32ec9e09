"""What a resource can read of the rest of its config, going by its text alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gitstate.config.expressions import syntax
from gitstate.config.problems import Problem

Mention = tuple[str, str]  # such as ("vars", "team")
ANYTHING = ("", "")  # a file, a module, or a name that has to be worked out

_BY_NAME = ("vars", "resources", "providers")
_OWN = ("each", "item", "project", "environment", "parameters", "secrets")


def mentions(resource: dict[str, Any]) -> set[Mention]:
    needed = resource.get("depends_on")
    addresses = needed if isinstance(needed, list) else [] if needed is None else [needed]
    found = {
        ("resources", a.partition("[")[0]) if isinstance(a, str) and "${{" not in a else ANYTHING for a in addresses
    }
    try:
        return found.union(_in_data(resource))
    except Problem:  # in a part that `when` has switched off
        return {ANYTHING}


def _in_data(value: Any) -> Iterator[Mention]:
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _in_data(item)
    elif isinstance(value, str) and "${{" in value:
        for source in syntax.split(value)[1::2]:
            yield from _in_expression(syntax.parse(source))


def _in_expression(expression: syntax.Expression) -> Iterator[Mention]:
    match expression:
        case syntax.Expression(
            "index", (syntax.Expression("name", _, section), syntax.Expression("constant", _, str(name)))
        ) if section in _BY_NAME:
            yield section, name
        case syntax.Expression("name", _, name) if name not in _OWN:
            yield ANYTHING
        case syntax.Expression("file" | "file_base64" | "template" | "archive"):
            yield ANYTHING
        case _:
            for operand in expression.operands:
                yield from _in_expression(operand)
