"""The shapes of CloudFront's and Route 53's documents, whose every member has a known default.

A value that equals its default is left out when it is read. A write keeps whatever the description doesn't name.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import paths
from gitstate_aws.declared.members import Member, member
from gitstate_aws.declared.shapes import Shape
from gitstate_aws.fields import list_of, record


@dataclass(frozen=True)
class Counted(Shape):
    """CloudFront's list: `Items`, with their `Quantity`."""

    item: Shape
    default: tuple[Any, ...] = ()
    label: tuple[str, str] | None = None  # what ties a declared item to an old one: in config, and in the API
    ordered: bool = False
    least: int = 0

    def describe(self, above: Collection[Shape] = ()) -> Values:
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
        return paths.put({**(old or {}), "Quantity": len(unique)}, "Items", unique or None)


@dataclass(frozen=True)
class Block(Shape):
    members: Mapping[str, tuple[str, Shape]]
    """Each with its dotted path in the API's structure, which is empty for the structure itself."""

    required: tuple[str, ...] = ()

    filler: Values = field(default_factory=dict)
    """Members that the API wants in an update though it documents them as optional."""

    off: Values | None = None
    """How the API spells its absence."""

    settle: Callable[[Reply], Reply] = dict
    """Resolves members that exclude each other, after a write and before a read."""

    def describe(self, above: Collection[Shape] = ()) -> Values:
        return record(*self.required, **{name: shape.describe() for name, (_, shape) in self.members.items()})

    def read(self, found: Any) -> Any:
        if found is None:
            return None
        said = self._said(self.settle(found))
        return None if self.off and said == self._said(self.off) else said

    def _said(self, found: Values) -> Reply:
        values = {name: shape.read(paths.get(found, path)) for name, (path, shape) in self.members.items()}
        unsaid = {name: shape.read(None) for name, (_, shape) in self.members.items() if name not in self.required}
        return {name: value for name, value in values.items() if name not in unsaid or value != unsaid[name]}

    def write(self, value: Any, old: Any) -> Any:
        if value is None:
            return self.off and self.write(self._said(self.off), old)
        result = {**self.filler, **(old or {})}
        for name, (path, shape) in self.members.items():
            written = shape.write(value.get(name), paths.get(result, path))
            result = paths.put(result, path, written) if path else written
        return self.settle(result)


def whole(path: str, shape: Shape, doc: str, **options: Any) -> Member:
    """A property whose default is what its absence reads as."""
    default = {} if options.get("required") else {"default": shape.read(None)}
    return member(path, doc, shape=shape, normalize=shape.normalize, **default, **options)
