"""A value, described once: its schema, its one spelling, and its form in an API's document."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar

from gitstate.sdk import Values
from gitstate_aws import policy
from gitstate_aws.declared import paths
from gitstate_aws.fields import TEXT, list_of, record


class Shape(ABC):
    """In both directions, `None` is absent."""

    blank: ClassVar[Any] = ""
    """What clears it in a call that leaves alone whatever it is not given."""

    @abstractmethod
    def describe(self, above: Collection[Shape] = ()) -> Values:
        """The JSON Schema. `above` are the records that it is part of."""

    @abstractmethod
    def read(self, found: Any) -> Any: ...

    @abstractmethod
    def write(self, value: Any, old: Any) -> Any:
        """`old` is what the API has there now."""

    def normalize(self, value: Any) -> Any:
        return self.read(self.write(value, None))

    def covers(self, live: Any, declared: Any) -> bool:
        """Whether a live value has all that a declared one says. Both are normalized."""
        is_empty = declared is False or declared == ""  # which an API may leave out of its reply
        return bool(live == declared or (live is None and is_empty))

    @property
    def has_records(self) -> bool:
        return False


@dataclass(frozen=True)
class Scalar(Shape):
    schema: Values
    default: Any = None
    spell: Callable[[Any], Any] = lambda value: value

    def describe(self, above: Collection[Shape] = ()) -> Values:
        return self.schema

    def read(self, found: Any) -> Any:
        return self.default if found in (None, "") else self.spell(self._typed(found))

    def write(self, value: Any, old: Any) -> Any:
        return self.default if value is None else self.spell(self._typed(value))

    def _typed(self, value: Any) -> Any:
        """Some APIs keep every setting as text, and no schema types what is deep in a record that holds its like."""
        kind = self.schema.get("type")
        if isinstance(value, bytes):
            value = value.decode(errors="replace")
        if kind == "string" and isinstance(value, int | float):
            return json.dumps(value)
        if kind in ("boolean", "integer", "number") and isinstance(value, str):
            with suppress(ValueError):
                return json.loads(value.lower())
        return value


@dataclass(frozen=True)
class Converted(Shape):
    """For a value that config spells in another way than the API. Neither function sees `None`."""

    schema: Values
    to_api: Callable[[Any], Any]
    from_api: Callable[[Any], Any]
    meaning: Callable[[Any], Any] | None = None  # for comparing, if a way there and back doesn't give one spelling

    def describe(self, above: Collection[Shape] = ()) -> Values:
        return self.schema

    def read(self, found: Any) -> Any:
        return None if found in (None, "") else self.from_api(found)

    def write(self, value: Any, old: Any) -> Any:
        return None if value is None else self.to_api(value)

    def normalize(self, value: Any) -> Any:
        return self.meaning(value) if self.meaning and value is not None else super().normalize(value)


@dataclass(frozen=True)
class Items(Shape):
    item: Shape
    ordered: bool = False
    bounds: Values = field(default_factory=dict)

    blank = []

    def describe(self, above: Collection[Shape] = ()) -> Values:
        return {**list_of(self.item.describe(above)), **self.bounds}

    def read(self, found: Any) -> Any:
        if isinstance(found, dict):  # CloudFront's, beside their `Quantity`
            found = found.get("Items") or []
        return None if found is None else self._arranged([self.item.read(each) for each in found])

    def write(self, value: Any, old: Any) -> Any:
        if value is None:
            return None
        items = [self.item.write(each, None) for each in _expect(value, list)]
        return items if self.ordered else list({_text(item): item for item in items}.values())

    def normalize(self, value: Any) -> Any:
        return None if value is None else self._arranged([self.item.normalize(each) for each in _expect(value, list)])

    def _arranged(self, items: list[Any]) -> list[Any]:
        return items if self.ordered else [item for _, item in sorted({_text(item): item for item in items}.items())]

    def covers(self, live: Any, declared: Any) -> bool:
        live = live or []
        if len(live) != len(declared):
            return False
        if all(map(self.item.covers, live, declared)):
            return True
        return not self.ordered and self.has_records and _can_pair(live, declared, self.item.covers)

    @property
    def has_records(self) -> bool:
        return self.item.has_records


@dataclass(frozen=True)
class OnlyItem(Shape):
    item: Shape

    blank = []

    def describe(self, above: Collection[Shape] = ()) -> Values:
        return self.item.describe(above)

    def read(self, found: Any) -> Any:
        return self.item.read(next(iter(found), None) if isinstance(found, list) else found)

    def write(self, value: Any, old: Any) -> Any:
        return None if value is None else [self.item.write(value, None)]

    def normalize(self, value: Any) -> Any:
        return self.item.normalize(value)

    def covers(self, live: Any, declared: Any) -> bool:
        return self.item.covers(live, declared)

    @property
    def has_records(self) -> bool:
        return self.item.has_records


@dataclass(frozen=True)
class Entries(Shape):
    """A mapping. The API may have it as a list of names and values."""

    item: Shape = field(default_factory=lambda: Scalar(TEXT, default=""))

    blank = {}

    def describe(self, above: Collection[Shape] = ()) -> Values:
        return {"type": "object", "additionalProperties": self.item.describe(above)}

    def read(self, found: Any) -> Any:
        return None if found is None else {name: self.item.read(item) for name, item in paths.mapping(found).items()}

    def write(self, value: Any, old: Any) -> Any:
        return None if value is None else {n: self.item.write(item, None) for n, item in _expect(value, dict).items()}

    def normalize(self, value: Any) -> Any:
        return None if value is None else {n: self.item.normalize(item) for n, item in _expect(value, dict).items()}

    def covers(self, live: Any, declared: Any) -> bool:
        live = live or {}
        return live.keys() == declared.keys() and all(self.item.covers(live[name], declared[name]) for name in live)

    @property
    def has_records(self) -> bool:
        return self.item.has_records


@dataclass(frozen=True)
class Slot:
    """One member of a record."""

    path: str
    shape: Shape
    required: bool = False
    default: Any = None
    read: str = ""  # where a read has it, if not at `path`


@dataclass(frozen=True, eq=False)
class Record(Shape):
    """A member that config leaves out has its default, and with none is the API's to fill in."""

    slots: Mapping[str, Slot]

    blank = {}

    def describe(self, above: Collection[Shape] = ()) -> Values:
        if self in above:  # a schema can't refer to itself, so `normalize` checks the names from here down
            return {"type": "object", "description": "Has the members of the one above it."}
        members = {name: slot.shape.describe([*above, self]) for name, slot in self.slots.items()}
        required = [name for name, slot in self.slots.items() if slot.required and slot.default is None]
        return {**record(*required), "properties": members}

    def read(self, found: Any) -> Any:
        if found is None:
            return None
        return self._filled(
            {name: slot.shape.read(paths.get(found, slot.read or slot.path)) for name, slot in self.slots.items()}
        )

    def write(self, value: Any, old: Any) -> Any:
        if value is None:
            return None
        result: dict[str, Any] = {}
        for name, item in self._filled(self._checked(value)).items():
            slot = self.slots[name]
            result = paths.overlaid(result, paths.put({}, slot.path, slot.shape.write(item, None)))
        return result

    def normalize(self, value: Any) -> Any:
        if value is None:
            return None
        given = self._filled(self._checked(value))
        # Empty text reads as absent, but still says that there must be none.
        return {name: "" if item == "" else self.slots[name].shape.normalize(item) for name, item in given.items()}

    def covers(self, live: Any, declared: Any) -> bool:
        if declared is None:
            return live is None
        if live is None:  # an empty record is a choice, such as `allow: {}`; one of empty values says nothing
            return bool(declared) and self.covers({}, declared)
        return all(self.slots[name].shape.covers(live.get(name), item) for name, item in declared.items())

    @property
    def has_records(self) -> bool:
        return True

    def _checked(self, value: Any) -> Values:
        if unknown := sorted(_expect(value, dict).keys() - self.slots.keys()):
            raise ValueError(f"`{unknown[0]}` is not one of `{'`, `'.join(self.slots)}`")
        return dict(value)

    def _filled(self, given: Values) -> dict[str, Any]:
        values = {name: slot.default if given.get(name) is None else given[name] for name, slot in self.slots.items()}
        return {name: value for name, value in values.items() if value is not None}


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=str)


def _expect(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"expected a {'list' if kind is list else 'mapping'}")
    return value


def _can_pair(live: Sequence[Any], declared: Sequence[Any], covers: Callable[[Any, Any], bool]) -> bool:
    """Whether each declared item has a live one of its own. One that says little may have to give way."""
    holders: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for index, item in enumerate(live):
            if index not in tried and covers(item, declared[wanted]):
                tried.add(index)
                if index not in holders or place(holders[index], tried):
                    holders[index] = wanted
                    return True
        return False

    return all(place(wanted, set()) for wanted in range(len(declared)))


def _compact(value: Any) -> str:
    return json.dumps(policy.parse(value), separators=(",", ":"))


POLICY = Converted(policy.SCHEMA, policy.render, policy.parse, policy.normalize)
"""An IAM policy: a mapping or JSON text, compared by what it allows."""

JSON = Converted(policy.SCHEMA, _compact, policy.parse)
"""Any other document that the API keeps as JSON text."""
