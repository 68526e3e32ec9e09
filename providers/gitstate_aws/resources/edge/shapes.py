"""Nested properties, each described once: its schema, its one spelling, and its place in an API's document.

A value that equals its default is left out when it is read. A write keeps whatever the description doesn't name.
"""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gitstate.sdk import Field, Values
from gitstate_aws.client import Reply
from gitstate_aws.fields import list_of, record


class Shape(ABC):
    """In both directions, `None` is absent."""

    @abstractmethod
    def describe(self) -> Values:
        """The JSON Schema."""

    @abstractmethod
    def read(self, found: Any) -> Any: ...

    @abstractmethod
    def write(self, value: Any, old: Any) -> Any: ...

    def normalize(self, value: Any) -> Any:
        return self.read(self.write(value, None))


@dataclass(frozen=True)
class Scalar(Shape):
    schema: Values
    default: Any = None
    spell: Callable[[Any], Any] = lambda value: value

    def describe(self) -> Values:
        return self.schema

    def read(self, found: Any) -> Any:
        return self.default if found in (None, "") else self.spell(found)

    def write(self, value: Any, old: Any) -> Any:
        return self.default if value is None else self.spell(value)


@dataclass(frozen=True)
class Counted(Shape):
    """CloudFront's list: `Items`, with their `Quantity`."""

    item: Shape
    default: tuple[Any, ...] = ()
    label: tuple[str, str] | None = None  # what ties a declared item to an old one: in config, and in the API
    ordered: bool = False
    least: int = 0

    def describe(self) -> Values:
        return {**list_of(self.item.describe()), "minItems": self.least}

    def read(self, found: Any) -> Any:
        items = [self.item.read(each) for each in (found or {}).get("Items") or ()] or list(self.default)
        return items if self.ordered else sorted(items, key=lambda item: json.dumps(item, sort_keys=True))

    def write(self, value: Any, old: Any) -> Any:
        def former(item: Any) -> Any:
            olds = (old or {}).get("Items") or ()
            return self.label and next((each for each in olds if each[self.label[1]] == item[self.label[0]]), None)

        items = [self.item.write(each, former(each)) for each in value or self.default]
        unique = [item for index, item in enumerate(items) if item not in items[:index]]
        return _put({**(old or {}), "Quantity": len(unique)}, "Items", unique or None)


@dataclass(frozen=True)
class Block(Shape):
    members: Mapping[str, tuple[str, Shape]]
    """Each with its dotted path in the API's structure, which is empty for the structure itself."""

    required: tuple[str, ...] = ()

    blank: Values = field(default_factory=dict)
    """Members that the API wants in an update though it documents them as optional."""

    off: Values | None = None
    """How the API spells its absence."""

    settle: Callable[[Reply], Reply] = dict
    """Resolves members that exclude each other, after a write and before a read."""

    def describe(self) -> Values:
        return record(*self.required, **{name: shape.describe() for name, (_, shape) in self.members.items()})

    def read(self, found: Any) -> Any:
        if found is None:
            return None
        said = self._said(self.settle(found))
        return None if self.off and said == self._said(self.off) else said

    def _said(self, found: Values) -> Reply:
        values = {name: shape.read(_get(found, path)) for name, (path, shape) in self.members.items()}
        unsaid = {name: shape.read(None) for name, (_, shape) in self.members.items() if name not in self.required}
        return {name: value for name, value in values.items() if name not in unsaid or value != unsaid[name]}

    def write(self, value: Any, old: Any) -> Any:
        if value is None:
            return self.off and self.write(self._said(self.off), old)
        result = {**self.blank, **(old or {})}
        for name, (path, shape) in self.members.items():
            result = _put(result, path, shape.write(value.get(name), _get(result, path)))
        return self.settle(result)


class Members:
    """The properties that are members of one document, as name=(path, shape, doc) with more of `Field`'s options."""

    def __init__(self, **members: tuple[str, Shape, str] | tuple[str, Shape, str, Values]) -> None:
        self._members = {name: member[:2] for name, member in members.items()}
        self.fields = {name: _field(*member[1:]) for name, member in members.items()}

    def properties(self, document: Values) -> dict[str, Any]:
        return {name: shape.read(_get(document, path)) for name, (path, shape) in self._members.items()}

    def changed(self, document: Values, changes: Values) -> Reply:
        result = dict(document)
        for name, (path, shape) in self._members.items():
            if name in changes:
                result = _put(result, path, shape.write(changes[name], _get(result, path)))
        return result


def _field(shape: Shape, doc: str, options: Values | None = None) -> Field:
    spec = Field(shape.describe(), doc, normalize=shape.normalize, **options or {})
    return spec if spec.required else replace(spec, default=shape.read(None))


def _get(document: Any, path: str) -> Any:
    for name in filter(None, path.split(".")):
        document = (document or {}).get(name)
    return document


def _put(document: Reply, path: str, value: Any) -> Reply:
    name, _, rest = path.partition(".")
    if not name:
        return dict(value)
    inner = _put(document.get(name) or {}, rest, value) if rest else value
    return {each: item for each, item in (document | {name: inner}).items() if item is not None}
