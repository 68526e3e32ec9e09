"""Values are plain data, with an `Open` in each place that the files don't decide."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any

LONGEST = 100_000  # characters or items; what is longer is left open


class Invalid(Exception):
    """Terraform would fail here for certain, so `try` goes on to its next argument."""


class Mark(Flag):
    NONE = 0
    LATER = auto()  # not even a plan knows it, as with a new object's id
    SENSITIVE = auto()
    NULLABLE = auto()  # the code has a way for it to be null


@dataclass(frozen=True)
class Open:
    """Two with one symbol have the same value. `member` may know some attributes of an object."""

    symbol: str
    marks: Mark = Mark.NONE
    member: Callable[[str], Any] | None = field(default=None, compare=False, repr=False)


class Set(list[Any]):
    """In Terraform's order, where it holds only text."""


def set_of(items: list[Any]) -> Set:
    return Set(sorted({repr(item): item for item in items}.values(), key=str))


def open_parts(value: Any) -> Iterator[Open]:
    if isinstance(value, Open):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        yield from open_parts(item)


def is_decided(value: Any) -> bool:
    return next(open_parts(value), None) is None


def derived(operation: str, *operands: Any, marks: Mark = Mark.NONE) -> Open:
    """The result of an operation that can't be carried out."""
    for part in open_parts(operands):
        marks |= part.marks & ~Mark.NULLABLE
    return Open(hashlib.sha256(ascii((operation, operands)).encode()).hexdigest()[:24], marks)


def hidden(value: Any) -> Any:
    """As a sensitive value, of which only its being null matters."""
    return None if value is None else derived("sensitive", value, marks=Mark.SENSITIVE)


def item(value: Any, key: Any) -> Any:
    """`value.key`, or `value[key]`."""
    if value is None or key is None:
        raise Invalid
    if isinstance(key, Open):
        return derived("item", value, key)
    if isinstance(value, Open):
        return value.member(text(key)) if value.member else derived("item", value, key)
    if isinstance(value, dict) and text(key) in value:
        return value[text(key)]
    if isinstance(value, list) and text(key).isdecimal() and int(key) < len(value):
        return value[int(key)]
    raise Invalid


def entries(value: Any) -> list[tuple[Any, Any]]:
    """What a loop goes through."""
    if isinstance(value, dict):
        return sorted(value.items())
    if isinstance(value, list):
        return [(each, each) for each in value] if isinstance(value, Set) else list(enumerate(value))
    raise Invalid


def text(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return str(number(value))
    if isinstance(value, str):
        return value
    raise Invalid


def number(value: Any) -> int | float:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        raise Invalid
    try:
        if isinstance(value, str):
            value = int(value) if value.isdecimal() else float(value)
        return int(value) if value == int(value) else value
    except (ValueError, OverflowError):
        raise Invalid from None


def truth(value: Any) -> bool:
    if not isinstance(value, bool) and value not in ("true", "false"):
        raise Invalid
    return value in (True, "true")
