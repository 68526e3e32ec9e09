"""Places in an API's documents. A write has a dotted path, and a read any JMESPath expression."""

from __future__ import annotations

import json
import re
from functools import cache
from typing import Any

from gitstate.sdk import Values

_NAME = r'"[^"]*"|\w+'
_DOTTED = re.compile(rf"({_NAME})(\.({_NAME}))*")


@cache
def steps(path: str) -> tuple[str, ...]:
    """A name with a dot or a dash in it is quoted."""
    return tuple(name.strip('"') for name in re.findall(_NAME, path))


def get(document: Any, path: str) -> Any:
    """Beside JMESPath's own functions there are `json(text)`, and `mapping(pairs)` for a list of names and values."""
    if path and not _DOTTED.fullmatch(path):
        expression, options = _compiled(path)
        return expression.search(document, options)
    for name in steps(path):
        document = document.get(name) if isinstance(document, dict) else None
    return document


def put(document: Values, path: str, value: Any) -> dict[str, Any]:
    """A copy. `None` takes the member out, and an empty path is the document itself."""
    return _put(document, steps(path), value) if path else {**document, **(value or {})}


def _put(document: Values, names: tuple[str, ...], value: Any) -> dict[str, Any]:
    first, rest = names[0], names[1:]
    if rest and (value is not None or first in document):
        value = _put(document.get(first) or {}, rest, value) or None
    return {name: item for name, item in {**document, first: value}.items() if item is not None}


def overlaid(below: Values, above: Values) -> dict[str, Any]:
    """Member by member, at any depth. `None` takes one out."""
    result = dict(below)
    for name, value in above.items():
        are_mappings = isinstance(value, dict) and isinstance(result.get(name), dict)
        result[name] = overlaid(result[name], value) if are_mappings else value
    return {name: value for name, value in result.items() if value is not None}


def pair_names(members: Any) -> tuple[str, str]:
    """Of a structure's members, the one for the name and the one for the value."""
    names = [name for name in members if name.lower().endswith(("key", "name"))]
    values = [name for name in members if name.lower().endswith("value")]
    return next(iter(names), ""), next(iter(values), "")


def mapping(pairs: Any) -> dict[str, Any]:
    if isinstance(pairs, dict):
        return mapping(pairs["Items"]) if isinstance(pairs.get("Items"), list) else pairs
    named = ((pair, *pair_names(pair)) for pair in pairs or ())
    return {pair[name]: pair.get(value, "") for pair, name, value in named if name}


@cache
def _compiled(path: str) -> tuple[Any, Any]:
    import jmespath  # only a run that reads needs it

    return jmespath.compile(path), _options()


@cache
def _options() -> Any:
    import jmespath
    from jmespath.functions import Functions, signature

    class More(Functions):  # type: ignore[misc]
        @signature({"types": []})  # type: ignore[untyped-decorator]
        def _func_mapping(self, pairs: Any) -> Any:
            return mapping(pairs)

        @signature({"types": []})  # type: ignore[untyped-decorator]
        def _func_json(self, text: Any) -> Any:
            return json.loads(text) if text else None

    return jmespath.Options(custom_functions=More())
