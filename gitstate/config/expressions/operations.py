"""Every filter and operator by name: the kinds that it takes, and how much of them it must know."""

from __future__ import annotations

import base64
import hashlib
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from gitstate.config import limits
from gitstate.config.expressions import filters, regex
from gitstate.config.problems import Problem
from gitstate.config.values import KINDS, Deferred, as_text, describe, kind_of


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]

    takes: str
    """A word for each operand: its kinds joined by `|`, or `any`. The last may end in `?` (optional) or `*` (many)."""

    reads: Literal["all", "shape", "top"] = "all"
    """`shape` and `top` work on collections whose items are deferred, and `top` takes constant time."""

    metered: bool = False  # the function takes the budget first
    steps: int = 4

    @property
    def arity(self) -> tuple[int, int]:
        count = len(self.takes.split())
        return count - self.takes.endswith("?"), limits.EXPRESSION_LENGTH if self.takes.endswith("*") else count

    def accept(self, name: str, operands: Sequence[Any]) -> list[Any]:
        """The operands, with scalars as text where text is wanted. Deferred ones are checked once they are known."""
        words = self.takes.rstrip("?*").split()
        words += words[-1:] * (len(operands) - len(words))
        return [_accept(name, word.split("|"), operand) for word, operand in zip(words, operands, strict=False)]

    def run(self, operands: Sequence[Any], budget: limits.Budget) -> Any:
        budget.spend(self.steps)
        result = (partial(self.function, budget) if self.metered else self.function)(*operands)
        if self.reads != "top":
            budget.measure(result)
        return result


def _accept(name: str, kinds: list[str], operand: Any) -> Any:
    kind = kind_of(operand)
    if kinds == ["any"] or kind in kinds or isinstance(operand, Deferred):
        return operand
    if "integer" in kinds and type(operand) is int:
        return operand
    if name == "~" or (kinds == ["string"] and kind in ("number", "boolean")):
        return as_text(operand)
    remedy = "See docs/expressions.md for what it takes."
    if name == "+":
        remedy = "Join text with `~`, and lists with `concat`. `number` makes a number of text."
    elif kinds == ["boolean"]:
        remedy = "Write `true` or `false`, or compare, as in `vars.name != ''`."
    wanted = " or ".join(KINDS[kind] for kind in kinds)
    raise Problem("wrong_type", f"`{name}` takes {wanted}, not {describe(operand)}.", remedy)


def condition(name: str, value: Any) -> Any:
    """Nothing but a boolean counts as true or false."""
    return _accept(name, ["boolean"], value)


FILTERS = {
    "merge": Operation(filters.merge, "object object*", "shape"),
    "keys": Operation(sorted, "object", "shape"),
    "values": Operation(lambda mapping: [mapping[name] for name in sorted(mapping)], "object", "shape"),
    "entries": Operation(lambda mapping: [{"key": k, "value": mapping[k]} for k in sorted(mapping)], "object", "shape"),
    "to_mapping": Operation(filters.to_mapping, "array"),
    "concat": Operation(lambda *lists: [item for items in lists for item in items], "array array*", "shape"),
    "flatten": Operation(filters.flatten, "array"),
    "compact": Operation(lambda items: [item for item in items if item not in (None, "")], "array"),
    "unique": Operation(filters.unique, "array"),
    "difference": Operation(filters.difference, "array array"),
    "sort": Operation(filters.sort, "array"),
    "slice": Operation(lambda whole, first, stop=None: whole[first:stop], "array|string integer integer?", "shape"),
    "contains": Operation(filters.contains, "array|object|string any"),
    "length": Operation(len, "array|object|string", "top"),
    "join": Operation(filters.join, "array string"),
    "split": Operation(filters.split, "string string"),
    "replace": Operation(filters.replace, "string string string"),
    "regex_replace": Operation(regex.replace, "string string string", metered=True),
    "matches": Operation(regex.matches, "string string", metered=True),
    "lower": Operation(str.lower, "string"),
    "upper": Operation(str.upper, "string"),
    "trim": Operation(lambda text: text.strip(" \t\r\n"), "string"),
    "starts_with": Operation(str.startswith, "string string"),
    "ends_with": Operation(str.endswith, "string string"),
    "string": Operation(str, "string"),
    "number": Operation(filters.number, "string"),
    "to_json": Operation(filters.to_json, "any"),
    "from_json": Operation(filters.from_json, "string"),
    "base64": Operation(lambda text: base64.b64encode(_bytes(text)).decode(), "string"),
    "from_base64": Operation(filters.from_base64, "string"),
    "sha256": Operation(lambda text: hashlib.sha256(_bytes(text)).hexdigest(), "string"),
    "cidrsubnet": Operation(filters.cidrsubnet, "string integer integer", steps=15),
}

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

OPERATIONS = {
    **FILTERS,
    **{name: Operation(filters.arithmetic(function), "number number") for name, function in _ARITHMETIC.items()},
    **{name: Operation(function, "number number") for name, function in _ORDERINGS.items()},
    "==": Operation(filters.equal, "any any"),
    "!=": Operation(lambda left, right: not filters.equal(left, right), "any any"),
    "in": Operation(lambda part, whole: filters.contains(whole, part), "any array|object|string"),
    "not": Operation(operator.not_, "boolean"),
    "~": Operation(lambda *texts: "".join(texts), "string*"),
    "index": Operation(filters.index, "any any", "top"),
    "index_or_null": Operation(filters.index_or_null, "any any", "top"),
    "chosen": Operation(filters.chosen, "array array"),
    "range": Operation(filters.numbers, "integer integer?"),
}


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")  # a secret comes from the environment, which may hold any bytes
