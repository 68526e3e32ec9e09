"""The functions that loops and keys are mostly made with. A call of any other is left open."""

from __future__ import annotations

import json
import math
import posixpath
import re
from collections.abc import Callable
from itertools import product
from typing import Any

from gitstate.terraform.assess.evaluate.values import (
    LONGEST,
    Invalid,
    Mark,
    Open,
    Set,
    derived,
    entries,
    hidden,
    is_decided,
    item,
    number,
    set_of,
    text,
    truth,
)

_AT_APPLY = frozenset({"timestamp", "uuid", "bcrypt"})
_VERB = re.compile(r"%(%|[sv]|0?\d{0,2}d|.?)")


def call(name: str, arguments: list[Any]) -> Any:
    try:
        if name in _ON_ANY:
            return _ON_ANY[name](*arguments)
        if name in _ON_SHAPES and not any(isinstance(each, Open) for each in arguments):
            return _ON_SHAPES[name](*arguments)
        if name in _ON_DECIDED and is_decided(arguments):
            return _ON_DECIDED[name](*arguments)
    except (TypeError, ValueError, AttributeError, ArithmeticError):
        if None in arguments:
            raise Invalid from None
    return derived(name, *arguments, marks=Mark.LATER if name in _AT_APPLY else Mark.NONE)


def _merge(*parts: Any) -> Any:
    merged: dict[str, Any] = {}
    for part in parts:
        merged = {} if isinstance(part, Open) else merged | (part or {})
    if not any(isinstance(part, Open) for part in parts):
        return merged
    whole = derived("merge", *parts)
    if any(isinstance(part, Open) and Mark.LATER in part.marks for part in parts):
        return whole
    unseen = derived("entry", [part for part in parts if isinstance(part, Open)])
    return Open(whole.symbol, unseen.marks, lambda key: merged[key] if key in merged else derived(key, whole))


def _lookup(mapping: Any, key: Any, *default: Any) -> Any:
    if isinstance(mapping, dict) and default and not isinstance(key, Open) and text(key) not in mapping:
        return default[0]
    return item(mapping, key)


def _first(name: str, *empty: Any) -> Callable[..., Any]:
    def first(*values: Any) -> Any:
        left = [each for each in values if each not in empty]
        if not left:
            raise Invalid
        return derived(name, *left) if isinstance(left[0], Open) else left[0]

    return first


def _nonsensitive(value: Any) -> Any:
    if isinstance(value, Open):
        return Open(value.symbol, value.marks & ~Mark.SENSITIVE, value.member)
    return value


def _flatten(items: list[Any]) -> list[Any]:
    if any(isinstance(each, Open) for each in items):
        raise ValueError  # it may be a list
    return [leaf for each in items for leaf in (_flatten(each) if isinstance(each, list) else [each])]


def _element(items: list[Any], index: Any) -> Any:
    if not items:
        raise Invalid
    return items[int(number(index)) % len(items)]


def _slice(items: Any, start: Any, end: Any) -> list[Any]:
    """Its length is known even where the list is not, as with the first three of a region's zones."""
    if not isinstance(start, int) or not isinstance(end, int) or end - start > LONGEST:
        raise ValueError
    if isinstance(items, Open) and items.marks & Mark.LATER:
        raise ValueError
    return [item(items, index) for index in range(start, end)]


def _one(items: list[Any]) -> Any:
    if len(items) > 1:
        raise Invalid
    return items[0] if items else None


def _format(form: str, *values: Any) -> str:
    left = list(values)

    def filled(verb: re.Match[str]) -> str:
        if verb[1] == "%":
            return "%"
        if not left or not verb[1].endswith(("s", "v", "d")) or not isinstance(left[0], str | int | float):
            raise ValueError
        return verb[0] % number(left.pop(0)) if verb[1].endswith("d") else text(left.pop(0))

    return _VERB.sub(filled, form)


def _replace(whole: Any, old: Any, new: Any) -> str:
    if re.fullmatch("/.*/", text(old)):
        raise ValueError  # RE2 is not Python's dialect
    return text(whole).replace(text(old), text(new))


def _substr(whole: Any, offset: int, length: int) -> str:
    if not text(whole).isascii():
        raise ValueError  # it counts graphemes
    return text(whole)[offset:][: None if length < 0 else length]


def _range(*bounds: Any) -> list[int]:
    numbers = range(*bounds)
    if len(numbers) > 1024:
        raise Invalid
    return list(numbers)


def _product(*lists: list[Any]) -> list[Any]:
    if math.prod(map(len, lists)) > LONGEST:
        raise ValueError
    pairs = [list(each) for each in product(*lists)]
    return Set(pairs) if any(isinstance(each, Set) for each in lists) else pairs


def _keeping_null(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: None if value is None else function(value)


_ON_ANY: dict[str, Callable[..., Any]] = {
    "coalesce": _first("coalesce", None, ""),
    "coalescelist": _first("coalescelist", None, []),
    "lookup": _lookup,
    "merge": _merge,
    "nonsensitive": _nonsensitive,
    "sensitive": hidden,
    "slice": _slice,
}
_ON_SHAPES: dict[str, Callable[..., Any]] = {  # their arguments may have open items
    "concat": lambda *lists: [each for items in lists for each in items],
    "element": _element,
    "flatten": _flatten,
    "keys": lambda mapping: sorted(mapping.keys()),
    "length": len,
    "one": _one,
    "reverse": lambda items: items[::-1],
    "setproduct": _product,
    "tolist": _keeping_null(list),
    "tomap": lambda mapping: mapping,
    "toset": _keeping_null(set_of),
    "values": lambda mapping: [value for _, value in entries(mapping)],
    "zipmap": lambda keys, values: dict(zip(map(_key, keys), values, strict=True)),
}
_ON_DECIDED: dict[str, Callable[..., Any]] = {
    "abs": lambda value: abs(number(value)),
    "alltrue": lambda items: all(map(truth, items)),
    "anytrue": lambda items: any(map(truth, items)),
    "basename": lambda path: posixpath.basename(path.rstrip("/")),
    "ceil": lambda value: math.ceil(number(value)),
    "compact": lambda items: [text(each) for each in items if each not in (None, "")],
    "contains": lambda items, value: value in items,
    "distinct": lambda items: list({repr(each): each for each in items}.values()),
    "endswith": lambda whole, end: text(whole).endswith(text(end)),
    "floor": lambda value: math.floor(number(value)),
    "format": _format,
    "index": lambda items, value: items.index(value),
    "join": lambda between, *lists: text(between).join(text(each) for items in lists for each in items),
    "jsondecode": json.loads,
    "lower": lambda value: text(value).lower(),
    "max": lambda *values: max(map(number, values)),
    "min": lambda *values: min(map(number, values)),
    "range": _range,
    "replace": _replace,
    "setintersection": lambda first, *rest: set_of([each for each in first if all(each in other for other in rest)]),
    "setsubtract": lambda first, second: set_of([each for each in first if each not in second]),
    "setunion": lambda *sets: set_of([each for items in sets for each in items]),
    "sort": lambda items: sorted(map(text, items)),
    "split": lambda between, whole: text(whole).split(text(between)),
    "startswith": lambda whole, start: text(whole).startswith(text(start)),
    "strcontains": lambda whole, part: text(part) in text(whole),
    "substr": _substr,
    "sum": lambda items: sum(map(number, items)),
    "tobool": _keeping_null(truth),
    "tonumber": _keeping_null(number),
    "tostring": _keeping_null(text),
    "trim": lambda whole, characters: text(whole).strip(text(characters)),
    "trimprefix": lambda whole, start: text(whole).removeprefix(text(start)),
    "trimspace": lambda whole: text(whole).strip(),
    "trimsuffix": lambda whole, end: text(whole).removesuffix(text(end)),
    "upper": lambda value: text(value).upper(),
}


def _key(value: Any) -> str:
    if isinstance(value, Open):
        raise ValueError
    return text(value)
