"""Values that only a run can know, and how a run works them out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, Literal

from gitstate.config.expressions.operations import OPERATIONS, condition
from gitstate.config.limits import Budget, Size
from gitstate.config.lookup_types import ITEMS
from gitstate.config.problems import Problem
from gitstate.config.values import Deferred, describe, fingerprint, settled
from gitstate.diagnostics import Failure, Location, error
from gitstate.sdk import UNKNOWN, Fact, ResourceType


class _Keep(Enum):
    KEEP = "(as it is now)"


KEEP = _Keep.KEEP  # stands for an unset parameter, and for whatever is computed from one
_TAKE_NULLS = (
    "default",
    "==",
    "!=",
    "in",
    "contains",
    "compact",
    "chosen",
    "map",
)  # and are how config provides for one


@dataclass(frozen=True, slots=True)
class Ref(Deferred):
    kind: Literal["resource", "provider", "secret", "parameter"]
    name: str  # a resource's full address
    attribute: str = ""

    hidden: bool = field(default=False, compare=False)
    """True for a secret, and for a property that its type may hide. A plan, which sees the object, knows better."""

    resource_type: type[ResourceType] = field(default=ResourceType, compare=False)  # type: ignore[type-abstract]
    """A resource's type. Where its provider is not installed, the bare contract, which declares nothing."""

    fact: Fact | None = field(default=None, compare=False)
    """For a provider's attribute that no setting can pin."""

    has_parts: bool = field(default=False, compare=False)
    """A part of it with a written index is a resource of its own, as that of a Terraform project's output is."""

    def __str__(self) -> str:
        section = "" if self.name.startswith("projects.") else f"{self.kind}s."
        return section + self.name + (f".{self.attribute}" if self.attribute not in ("", ITEMS) else "")


@dataclass(frozen=True, slots=True)
class LoopItem(Deferred):
    """`item`, inside a `map` or `select` over a list that is itself deferred."""

    level: int  # which of the enclosing loops
    refs: frozenset[Ref]
    of: Ref | None = field(default=None, compare=False, repr=False)  # the `lookup: all`, if it is an item of one


@dataclass(frozen=True, slots=True, eq=False)
class Computed(Deferred):
    """An operation of which some operand is deferred."""

    operation: str
    operands: list[Any]
    refs: frozenset[Ref] = field(repr=False)
    size: Size = field(repr=False)
    location: Location = field(repr=False)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Computed)
            and self.operation == other.operation
            and fingerprint(self.operands, spelled=True) == fingerprint(other.operands, spelled=True)
        )

    def __hash__(self) -> int:
        return hash((self.operation, self.refs))


class LiveNull(Exception):
    """An attribute of a real object has no value. Leaving out what it stands for could widen a policy."""

    def __init__(self, sources: list[str]) -> None:
        self.sources = sources


def leaves(value: Any) -> Iterator[Any]:
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), dict):
            pending += item.values()
        elif isinstance(item, list):
            pending += item
        else:
            yield item


def references(value: Any) -> frozenset[Ref]:
    """Everything that a value is computed from."""
    if type(value) is str:
        return frozenset()
    found: set[Ref] = set()
    for leaf in leaves(value):
        if isinstance(leaf, Ref):
            found.add(leaf)
        elif isinstance(leaf, Computed | LoopItem):
            found |= leaf.refs
    return frozenset(found)


def with_references(value: Any, change: Callable[[Ref], Ref]) -> Any:
    """A copy in which each reference has been changed."""
    if isinstance(value, dict):
        return {name: with_references(item, change) for name, item in value.items()}
    if isinstance(value, list):
        return [with_references(item, change) for item in value]
    if isinstance(value, Computed):
        value = replace(value, operands=with_references(value.operands, change))
    if isinstance(value, Computed | LoopItem):
        return replace(value, refs=frozenset(map(change, value.refs)))
    return change(value) if isinstance(value, Ref) else value


def masked(value: Any) -> Any:
    """A value as providers see it before a run: whatever is not data is `UNKNOWN`."""
    if isinstance(value, dict):
        return {name: masked(item) for name, item in value.items()}
    if isinstance(value, list):
        return [masked(item) for item in value]
    return value if value is None or isinstance(value, str | int | float) else UNKNOWN


def resolve(
    value: Any,
    lookup: Callable[[Ref], Any],
    seen: Callable[[Any], None] | None = None,
    is_hidden: Callable[[Ref], bool] = lambda ref: ref.hidden or ref.kind == "secret",
    *,
    keep_nulls: bool = False,
    needed: bool = False,
) -> Any:
    """Work out the deferred leaves. `lookup` gives data, `UNKNOWN` or `KEEP`, and those two spread to results.

    `seen` gets every hidden value, and every result that is computed from one. No error repeats any of them.
    If the value is `needed`, one from a live attribute that no expression provides for raises `LiveNull`.
    """
    return settled(_Resolver(lookup, seen, is_hidden).value(value, {}, needed), keep_nulls)


def _gap(value: Any) -> Any:
    """`KEEP` or `UNKNOWN` if a value holds one, else None."""
    gaps = [leaf for leaf in leaves(value) if leaf is KEEP or leaf is UNKNOWN]
    return KEEP if KEEP in gaps else UNKNOWN if gaps else None


def _live_sources(value: Deferred) -> list[str]:
    """The attributes that a value is, or is a part of. Any other expression that gives null was written to."""
    if isinstance(value, Computed):
        if value.operation != "index" or not isinstance(value.operands[0], Deferred):
            return []
        value = value.operands[0]
    return sorted(str(ref) for ref in references(value) if ref.kind in ("resource", "provider"))


class _Resolver:
    def __init__(
        self, lookup: Callable[[Ref], Any], seen: Callable[[Any], None] | None, is_hidden: Callable[[Ref], bool]
    ) -> None:
        self._lookup = lookup
        self._seen = seen
        self._is_hidden = is_hidden
        self._budget = Budget()

    def value(self, value: Any, items: Mapping[int, Any], needed: bool) -> Any:
        if isinstance(value, dict):
            return {name: self.value(item, items, needed) for name, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, items, needed) for item in value]
        if isinstance(value, Ref):
            result, hidden = self._lookup(value), self._is_hidden(value)
        elif isinstance(value, LoopItem):
            result, hidden = items[value.level], any(map(self._is_hidden, value.refs))
        elif isinstance(value, Computed):
            hidden = any(map(self._is_hidden, value.refs))
            result = self._computed(value, items, hidden, needed)
        else:
            return value
        if result is None and needed and (sources := _live_sources(value)):
            raise LiveNull(sources)
        if hidden and self._seen and _gap(result) is None:
            self._seen(result)
        return result

    def _computed(self, node: Computed, items: Mapping[int, Any], hidden: bool, needed: bool) -> Any:
        try:
            self._budget.spend(node.size.values)
            return self._operate(node.operation, node.operands, items, needed)
        except Problem as problem:
            found = problem
        message, remedy = found.message, found.remedy
        if hidden and found.code == "unknown_key":
            message = "A hidden value lacks the entry that this expression asks for."
        sources = ", ".join(sorted(f"`{ref}`" for ref in node.refs)[:5])
        # Raised outside the handler, so that the exception carries no context that holds a value.
        raise Failure(error(found.code, f"{message} It is computed from {sources}.", remedy, node.location))

    def _operate(self, name: str, operands: list[Any], items: Mapping[int, Any], needed: bool) -> Any:
        first = self.value(operands[0], items, needed and name not in _TAKE_NULLS)
        if name in ("if", "default", "map") and (first is KEEP or first is UNKNOWN):
            return first
        if name == "if":
            return self.value(operands[1 if condition("if", first) else 2], items, needed)
        if name == "default":
            return self.value(operands[1], items, needed) if first is None else first
        if name == "map":
            if not isinstance(first, list):
                raise not_a_list(first)
            self._budget.spend(len(first) * self._budget.measure(operands[2]).values)
            return [self.value(operands[2], {**items, operands[1]: item}, needed) for item in first]
        known = [first, *self.value(operands[1:], items, needed and name not in _TAKE_NULLS)]
        self._budget.measure(known)
        return _gap(known) or OPERATIONS[name].run(OPERATIONS[name].accept(name, known), self._budget)


def not_a_list(value: Any) -> Problem:
    remedy = "For a mapping, put `keys`, `values` or `entries` first."
    return Problem("wrong_type", f"`map` and `select` take a list, not {describe(value)}.", remedy)
