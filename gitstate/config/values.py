"""What an expression can give: JSON data, in which a leaf may also be deferred or a view."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from gitstate.config.problems import Problem

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(\.[0-9]+)?([eE][-+]?[0-9]+)?")

KINDS = {
    "null": "null",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "string": "text",
    "array": "a list",
    "object": "a mapping",
}


class Deferred:
    """A value that the commit alone does not determine. The kinds are in `deferred.py`."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class View:
    """Something whose parts are worked out as they are asked for, such as `vars` or one resource."""

    label: str
    part: Callable[[str], Any]


class Written(float):
    """A number that remembers its spelling, so that `1.10` is still `1.10` where text is wanted."""

    __slots__ = ("text",)
    text: str


def parse_number(text: str) -> int | float | None:
    """The number that text spells in JSON's syntax, if there is one."""
    if not (match := _JSON_NUMBER.fullmatch(text)):
        return None
    if not match.lastindex and text != "-0":
        return int(text)
    number = Written(text)
    number.text = text
    return number if math.isfinite(number) else None


def kind_of(value: Any) -> str:
    """The JSON Schema type, with "number" for whole numbers too, or "" for what is not data."""
    if isinstance(value, str):
        return "string"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int | float):
        return "number"
    if isinstance(value, dict):
        return "object"
    if isinstance(value, list):
        return "array"
    return "null" if value is None else ""


def describe(value: Any) -> str:
    if isinstance(value, View):
        return f"all of `{value.label}`"
    return "a boolean" if isinstance(value, bool) else KINDS.get(kind_of(value), "a value that is not known yet")


def not_a_value(view: View) -> Problem:
    return Problem(
        "wrong_type", f"`{view.label}` is not a value by itself.", f"Name a part of it: `{view.label}.NAME`."
    )


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return value.text if isinstance(value, Written) else repr(value)
    if isinstance(value, View):
        raise not_a_value(value)
    if value is None:
        raise Problem("null_in_text", "A null can't be part of text.", "Give it a value, or add `| default('...')`.")
    raise Problem("wrong_type", f"Text can't hold {describe(value)}.", "Turn it into text with `join` or `to_json`.")


def fingerprint(value: Any, spelled: bool = False) -> Hashable:
    """Equal for equal data. Unlike Python's equality, it tells `true` from 1, and if `spelled`, 1 from 1.0."""
    if isinstance(value, dict):
        return frozenset((name, fingerprint(item, spelled)) for name, item in value.items())
    if isinstance(value, list):
        return tuple([fingerprint(item, spelled) for item in value])
    if spelled and isinstance(value, float):
        return float, as_text(value)
    return (bool, value) if isinstance(value, bool) else value


def settled(value: Any, keep_nulls: bool = False) -> Any:
    """A value as it leaves the expression language: no views, and unless asked, no nulls in mappings."""
    if isinstance(value, dict):
        return {name: settled(item, keep_nulls) for name, item in value.items() if keep_nulls or item is not None}
    if isinstance(value, list):
        return [settled(item, keep_nulls) for item in value]
    if isinstance(value, View):
        raise not_a_value(value)
    return value
