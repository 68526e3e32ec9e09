"""The two sides of a change in one spelling, so that all which differs between them means something. Pure."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import Any

from gitstate.config import leaves
from gitstate.config.schemas.places import Forms, forms_at, forms_of, kinds_of
from gitstate.sdk import Field
from gitstate.values.compare import MISSHAPEN
from gitstate.values.gaps import each_leaf
from gitstate.values.keep_live import label_of
from gitstate.values.symbols import is_symbolic

_MOST_PAIRS = 400  # of list items that are tried against each other

_Accepts = Callable[[Any], bool]  # whether the live value meets a declaration that has this at one place


def in_one_spelling(spec: Field, before: Any, after: Any) -> tuple[Any, Any]:
    before, after = spelled(spec, before), spelled(spec, after, like=before)

    def accepts(value: Any) -> bool:
        try:
            return bool(value is not None and spec.satisfies and spec.satisfies(before, value))
        except MISSHAPEN:
            return False

    if spec.satisfies and isinstance(before, dict | list) and not accepts(after):
        after = _as_served(before, after, accepts)
    return before, after


def spelled(spec: Field, value: Any, like: Any = None) -> Any:
    """`Field.canonical` for a value that may have gaps and symbols, or fit none of today's rules.

    A gap is taken for the sort of text that `like` has at its place, since a default can depend on that.
    """
    if spec.normalize is None or value is None or isinstance(value, Enum):
        return value
    for as_ranges, model in ((False, like), (False, None), (True, None)):
        stand_ins = _StandIns(as_ranges)
        try:
            form = spec.normalize(stand_ins.put(value, model, forms_of(spec.schema)))
        except MISSHAPEN:
            continue
        if stand_ins.are_all_in(form):
            return stand_ins.taken_out(form)
    return value


class _StandIns:
    """Values that a type can normalize, and that can be found again afterwards."""

    def __init__(self, as_ranges: bool) -> None:
        """Address ranges are the one sort of text that types take apart."""
        self._as_ranges, self._originals = as_ranges, dict[str, Any]()

    def put(self, value: Any, like: Any, forms: Forms) -> Any:
        if isinstance(value, dict):
            like = like if isinstance(like, dict) else {}
            return {name: self.put(item, like.get(name), forms_at(forms, name)) for name, item in value.items()}
        if isinstance(value, list):
            likes = like if isinstance(like, list) and len(like) == len(value) else [None] * len(value)
            return [self.put(item, other, forms_at(forms, 0)) for item, other in zip(value, likes, strict=True)]
        if not (isinstance(value, Enum) or is_symbolic(value)):
            return value
        kinds, count = kinds_of(forms), len(self._originals)
        if kinds == {"array"}:
            return self.put([value], None, forms)
        number = 937_162_504_000_000 + count
        if kinds & {"integer", "number"} and "string" not in kinds:
            return self._noted(number, value)
        if self._as_ranges:
            return self._noted(f"255.254.{count // 256}.{count % 256}/32", value)  # a reserved block
        if isinstance(value, str):
            return value
        return f"{like if isinstance(like, str) else ''}{self._noted(number, value)}"

    def are_all_in(self, form: Any) -> bool:
        """Each in leaves of its own. One that became a mapping's key could not be taken out."""
        if not self._originals:
            return True
        found = [[mark for mark in self._originals if mark in str(leaf)] for leaf in leaves(form)]
        rest = repr(each_leaf(form, lambda leaf: None))
        alone = {marks[0] for marks in found if len(marks) == 1}
        return all(mark in alone and mark not in rest for mark in self._originals)

    def taken_out(self, form: Any) -> Any:
        marks = self._originals.items()
        return each_leaf(form, lambda leaf: next((gap for mark, gap in marks if mark in str(leaf)), leaf))

    def _noted(self, stand_in: int | str, original: Any) -> int | str:
        self._originals[str(stand_in)] = original
        return stand_in


def _as_served(live: Any, declared: Any, accepts: _Accepts) -> Any:
    """The declared value, with the live one's part wherever that meets it."""
    if live == declared or accepts(declared):
        return live
    if isinstance(live, dict) and isinstance(declared, dict):

        def at(name: str) -> _Accepts:
            return lambda part: accepts({k: v for k, v in (live | {name: part}).items() if v is not None})

        parts = {name: _as_served(live.get(name), declared.get(name), at(name)) for name in {**declared, **live}}
        return {name: part for name, part in parts.items() if part is not None}
    if isinstance(live, list) and isinstance(declared, list):
        return _items_as_served(live, declared, accepts)
    return declared


def _items_as_served(live: list[Any], declared: list[Any], accepts: _Accepts) -> list[Any]:
    def at(index: int) -> _Accepts:
        return lambda item: accepts([*live[:index], item, *live[index + 1 :]])

    gone = [index for index, item in enumerate(live) if item not in declared]
    new = [index for index, item in enumerate(declared) if item not in live]
    result = list(declared)
    for position in new if len(gone) * len(new) <= _MOST_PAIRS else ():
        item, label = declared[position], label_of(declared[position])
        named = (index for index in gone if label and label_of(live[index]) == label)
        if (index := next(named, next((index for index in gone if at(index)(item)), None))) is not None:
            gone.remove(index)
            result[position] = _as_served(live[index], item, at(index))
    return result
