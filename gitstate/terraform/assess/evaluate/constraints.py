"""A variable's `type`, which converts its value and fills in optional attributes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gitstate.terraform.assess.evaluate.parse import Operation
from gitstate.terraform.assess.evaluate.values import Open, number, set_of, text, truth

_PRIMITIVE: dict[str, Callable[[Any], Any]] = {"string": text, "number": number, "bool": truth}


def converted(value: Any, type: Operation, evaluate: Callable[[Operation], Any]) -> Any:
    match type:
        case ("call", "optional", (inner, *default), _):
            return converted(evaluate(default[0]) if value is None and default else value, inner, evaluate)
        case _ if value is None or isinstance(value, Open):
            return value
        case ("name", name) if name in _PRIMITIVE:
            return _PRIMITIVE[name](value)
        case ("call", "list" | "set" as kind, (inner,), _) if isinstance(value, list):
            items = [converted(each, inner, evaluate) for each in value]
            return set_of(items) if kind == "set" else items
        case ("call", "map", (inner,), _) if isinstance(value, dict):
            return {key: converted(each, inner, evaluate) for key, each in value.items()}
        case ("call", "object", (("object", attributes),), _) if isinstance(value, dict):
            return {name: converted(value.get(name), inner, evaluate) for (_, name), inner in attributes}
    return value
