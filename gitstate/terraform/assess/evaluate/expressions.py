"""What an expression comes to."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gitstate.terraform.assess.evaluate.functions import call
from gitstate.terraform.assess.evaluate.parse import Operation
from gitstate.terraform.assess.evaluate.values import (
    LONGEST,
    Invalid,
    Mark,
    Open,
    derived,
    entries,
    is_decided,
    item,
    number,
    text,
    truth,
)

Names = Mapping[str, Any]  # those of loops, such as `each`

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": operator.mod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Exhausted(Exception):
    """The code takes more steps than are allowed."""


class Evaluator:
    """`named` gives what a name such as `var` means. `spend` counts a step."""

    def __init__(self, named: Callable[[str], Any], spend: Callable[[], None]) -> None:
        self._named, self._spend = named, spend

    def value(self, operation: Operation, names: Names) -> Any:
        """Raises `Invalid`."""
        self._spend()
        value = self._value(operation, names)
        return derived("long", value) if isinstance(value, str | list) and len(value) > LONGEST else value

    def _value(self, operation: Operation, names: Names) -> Any:
        match operation:
            case ("value", value):
                return value
            case ("name", name):
                return names[name] if name in names else self._named(name)
            case ("path", start, steps):
                return self._follow(self.value(start, names), steps, names)
            case ("group", inner):
                return self.value(inner, names)
            case ("number", written):
                return number(written)
            case ("list", items):
                return [self.value(each, names) for each in items]
            case ("object", pairs):
                return _mapping([(self.value(key, names), self.value(value, names)) for key, value in pairs])
            case ("template", parts):
                values = [self.value(each, names) for each in parts]
                return "".join(map(text, values)) if is_decided(values) else derived("template", values)
            case ("if", test, then, otherwise):
                return self._choose(self.value(test, names), then, otherwise, names)
            case ("binary", "&&" | "||" as symbol, left, right):
                return self._logic(symbol == "||", (left, right), names)
            case ("binary", symbol, left, right):
                return _binary(symbol, self.value(left, names), self.value(right, names))
            case ("call", "try", arguments, _):
                return self._try(arguments, names)
            case ("call", "can", (argument,), _):
                found = self._valid([argument], names)
                return bool(found) if is_decided(found) else derived("can", found)
            case ("call", name, arguments, is_spread):
                values = [self.value(each, names) for each in arguments]
                if is_spread and not isinstance(values[-1], list):
                    return derived(name, values)
                return call(name, [*values[:-1], *values[-1]] if is_spread else values)
            case ("for", variables, source, test, results, groups):
                return self._loop(variables, self.value(source, names), test, results, groups, names)
        return derived(operation[1], self._valid(operation[2:], names))

    def _valid(self, operations: Sequence[Operation], names: Names) -> list[Any]:
        values = []
        for each in operations:
            with suppress(Invalid):
                values.append(self.value(each, names))
        return values

    def _follow(self, value: Any, steps: Sequence[Operation], names: Names) -> Any:
        for position, step in enumerate(steps):
            if step[0] == "splat":
                return self._splat(value, steps[position + 1 :], names)
            is_splat = step[0] == "splat_of"
            value = self._splat(value, step[1], names) if is_splat else item(value, self.value(step, names))
        return value

    def _splat(self, value: Any, steps: Sequence[Operation], names: Names) -> Any:
        if isinstance(value, Open) and not value.member:
            return derived("splat", value, self._valid([step for step in steps if "splat" not in step[0]], names))
        items = value if isinstance(value, list) else [] if value is None else [value]
        return [self._follow(each, steps, names) for each in items]

    def _choose(self, test: Any, then: Operation, otherwise: Operation, names: Names) -> Any:
        if not isinstance(test, Open):
            return self.value(then if truth(test) else otherwise, names)
        values = self._valid([then, otherwise], names)
        if len(values) == 2 and repr(values[0]) == repr(values[1]) and not test.marks & Mark.LATER:
            return values[0]
        return _one_of(values, test)

    def _logic(self, deciding: bool, operands: Sequence[Operation], names: Names) -> Any:
        """One operand that has the `deciding` value is enough."""
        values = self._valid(operands, names)
        if any(not isinstance(each, Open) and truth(each) is deciding for each in values):
            return deciding
        if not is_decided(values):
            return derived(str(deciding), values)
        if len(values) < len(operands):
            raise Invalid
        return not deciding

    def _try(self, arguments: Sequence[Operation], names: Names) -> Any:
        for position, each in enumerate(arguments):
            with suppress(Invalid):
                value = self.value(each, names)
                if isinstance(value, Open) and not value.member and not value.marks & Mark.LATER:
                    # It may still fail in a run. What then stands in for it is mostly a last resort.
                    return derived("try", value, [each[1:] for each in arguments[position + 1 :]])
                return value
        raise Invalid

    def _loop(
        self,
        variables: Sequence[str],
        source: Any,
        test: Operation,
        results: Sequence[Operation],
        groups: bool,
        names: Names,
    ) -> Any:
        pairs = [(derived("key", source), derived("value", source))] if isinstance(source, Open) else entries(source)
        rows, doubts = [], [source] if isinstance(source, Open) else []
        for pair in pairs:
            inner = {**names, **dict(zip(variables[::-1], pair[::-1], strict=False))}
            passes = self.value(test, inner)
            if isinstance(passes, Open) or isinstance(source, Open):
                if passes is not False:
                    doubts += [passes, *self._valid(results, inner)]
                elif isinstance(source, Open):
                    doubts = []
            elif truth(passes):
                rows.append([self.value(each, inner) for each in results])
        if doubts:
            # Which items it has may be known to a plan, though their values are not.
            whole, shape = derived("for", rows, doubts), derived("", source if isinstance(source, Open) else None)
            return replace(whole, marks=whole.marks & ~Mark.LATER | shape.marks, member=lambda k: derived(k, whole))
        if len(results) == 1:
            return [row[0] for row in rows]
        if groups:
            grouped: dict[Any, list[Any]] = {}
            for key, value in rows:
                grouped.setdefault(key if isinstance(key, Open) else text(key), []).append(value)
            return _mapping(list(grouped.items()))
        return _mapping([(key, value) for key, value in rows])


def _one_of(values: list[Any], test: Open) -> Open:
    is_nullable = any(each is None or (isinstance(each, Open) and each.marks & Mark.NULLABLE) for each in values)
    return derived("if", test, values, marks=Mark.NULLABLE if is_nullable else Mark.NONE)


def _mapping(pairs: list[tuple[Any, Any]]) -> Any:
    if any(isinstance(key, Open) for key, _ in pairs):
        return derived("mapping", pairs)
    return {text(key): value for key, value in pairs}


def _binary(symbol: str, left: Any, right: Any) -> Any:
    if symbol in ("==", "!=") and None in (left, right) and not any(isinstance(each, Open) for each in (left, right)):
        return (left is right) == (symbol == "==")
    # Whether two collections are equal depends on their types, which are not tracked.
    if not is_decided([left, right]) or (left == right and isinstance(left, list | dict)):
        return derived(symbol, left, right)
    if symbol in ("==", "!="):
        return (left == right and isinstance(left, bool) == isinstance(right, bool)) == (symbol == "==")
    try:
        result = _ARITHMETIC[symbol](number(left), number(right))
    except ArithmeticError:
        return derived(symbol, left, right)
    return result if isinstance(result, bool) else number(result)
