"""What the filters and operators compute. Old commits rely on each result, so none may ever change.

A message here never repeats a value, which may come from a secret.
"""

from __future__ import annotations

import base64
import ipaddress
import json
import operator
from collections.abc import Callable
from typing import Any

from gitstate.config import limits
from gitstate.config.problems import Absent, Problem
from gitstate.config.values import as_text, describe, fingerprint, kind_of, parse_number


def _bad(message: str, remedy: str = "Check the value that it is given.") -> Problem:
    return Problem("bad_value", message, remedy)


def index(value: Any, name: Any) -> Any:
    if isinstance(value, dict) and kind_of(name) in ("string", "number"):
        if (name := as_text(name)) not in value:
            remedy = "Add it, or give a fallback with `| default(...)`."
            raise Absent("unknown_key", f"This mapping has no `{name}`.", remedy, near=(name, value))
        return value[name]
    if isinstance(value, list) and type(name) is int:
        if not -len(value) <= name < len(value):
            raise Absent("unknown_key", f"This list of {len(value)} has no item {name}.", "The first item is 0.")
        return value[name]
    if value is None:
        raise Absent("unknown_key", "A null has no parts.", "Give it a value, or add `| default(...)`.")
    remedy = "A mapping takes a name, and a list takes a whole number."
    raise Problem("wrong_type", f"Can't index {describe(value)} with {describe(name)}.", remedy)


def index_or_null(value: Any, name: Any) -> Any:
    try:
        return index(value, name)
    except Absent:
        return None


def equal(left: Any, right: Any) -> bool:
    if kind_of(left) != kind_of(right) and left is not None and right is not None:
        remedy = "Convert one side with `string` or `number`."
        raise Problem("wrong_type", f"Can't compare {describe(left)} with {describe(right)}.", remedy)
    return fingerprint(left) == fingerprint(right)


def arithmetic(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def calculate(left: Any, right: Any) -> Any:
        if right == 0 and function in (operator.floordiv, operator.mod):
            raise _bad("This divides by zero.")
        if not abs(result := function(left, right)) < 1e100:
            raise limits.exceeded("The number of digits in this result", 100)
        return result

    return calculate


def contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, list):
        return fingerprint(part) in map(fingerprint, whole)
    return as_text(part) in whole


def merge(*mappings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for mapping in mappings for name, value in mapping.items()}


def flatten(items: list[Any]) -> list[Any]:
    return [leaf for item in items for leaf in (flatten(item) if isinstance(item, list) else [item])]


def unique(items: list[Any]) -> list[Any]:
    first: dict[Any, Any] = {}
    for item in items:
        first.setdefault(fingerprint(item), item)
    return list(first.values())


def difference(items: list[Any], others: list[Any]) -> list[Any]:
    unwanted = set(map(fingerprint, others))
    return [item for item in items if fingerprint(item) not in unwanted]


def sort(items: list[Any]) -> list[Any]:
    if set(map(kind_of, items)) not in (set(), {"string"}, {"number"}):
        raise Problem(
            "wrong_type", "`sort` takes a list of text or a list of numbers.", "Convert the items with `map`."
        )
    return sorted(items)


def to_mapping(pairs: list[Any]) -> dict[str, Any]:
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise _bad("`to_mapping` takes a list of [name, value] pairs.")
    mapping = {as_text(name): value for name, value in pairs}
    if len(mapping) < len(pairs):
        raise Problem("duplicate_key", "This mapping gets one name twice.", "Make the names differ.")
    return mapping


def chosen(items: list[Any], flags: list[Any]) -> list[Any]:
    if not all(isinstance(flag, bool) for flag in flags):
        raise Problem("wrong_type", "`select` needs true or false for each item.", "Compare, as in `item != ''`.")
    return [item for item, flag in zip(items, flags, strict=True) if flag]


def join(items: list[Any], separator: str) -> str:
    texts = [as_text(item) for item in items]
    limits.check_result(text=len(separator) * (len(texts) - 1))
    return separator.join(texts)


def split(text: str, separator: str) -> list[str]:
    if not separator:
        raise _bad("`split` needs a separator that is not empty.")
    limits.check_result(text.count(separator))
    return text.split(separator) if text else []


def replace(text: str, old: str, new: str) -> str:
    if not old:
        raise _bad("`replace` needs text to look for that is not empty.")
    limits.check_result(text=len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def number(value: Any) -> int | float:
    if (result := parse_number(value)) is None:
        raise _bad("`number` was given text that is not a number.")
    return result


def to_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def from_json(text: str) -> Any:
    def refuse(_: str) -> None:
        raise ValueError

    limits.check_result(text.count(",") + text.count("[") + text.count("{"))
    try:
        value = json.loads(
            text,
            parse_int=number,
            parse_float=number,
            parse_constant=refuse,
            object_pairs_hook=lambda pairs: to_mapping([list(pair) for pair in pairs]),
        )
        to_json(value).encode()  # JSON can spell half of a surrogate pair, which is not text
    except RecursionError:
        raise limits.exceeded("The nesting of this JSON", limits.NESTING) from None
    except ValueError as cause:
        place = f" (line {cause.lineno}, column {cause.colno})" if isinstance(cause, json.JSONDecodeError) else ""
        raise _bad(f"`from_json` was given text that is not JSON{place}.") from None
    return value


def from_base64(text: str) -> str:
    try:
        return base64.b64decode(text, validate=True).decode()
    except ValueError:
        raise _bad("`from_base64` takes base64 that holds UTF-8 text.") from None


def cidrsubnet(prefix: str, bits: int, position: int) -> str:
    try:
        network = ipaddress.ip_network(prefix if "/" in prefix else "")
    except ValueError:
        raise _bad("`cidrsubnet` takes a network such as 10.0.0.0/16, with no host bits set.") from None
    length = network.prefixlen + bits
    if not network.prefixlen <= length <= network.max_prefixlen:
        raise _bad("`cidrsubnet` can't add that many bits to this network.")
    if not 0 <= position < 1 << bits:
        raise _bad("`cidrsubnet` has no subnet with that number.", "Subnets count from 0. Add bits for more of them.")
    return f"{network.network_address + (position << (network.max_prefixlen - length))}/{length}"


def numbers(first: int, stop: int | None = None) -> list[int]:
    first, stop = (0, first) if stop is None else (first, stop)
    limits.check_result(stop - first)
    return list(range(first, stop))
