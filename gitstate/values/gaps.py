"""Narrows a gap in a value down to its own leaf, where an expression builds a document around it. Pure.

A gap is `UNKNOWN`, `KEEP` or `SECRET`. A number stands in for it while the document's text is put together and parsed.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from typing import Any

from gitstate.config import KEEP, Computed, Deferred, Ref, leaves, references, resolve
from gitstate.config.expressions.filters import from_json
from gitstate.config.problems import Problem
from gitstate.config.schemas.places import Forms, forms_at, forms_of, is_document
from gitstate.diagnostics import Failure
from gitstate.sdk import UNKNOWN, Field


class _Secret(Enum):
    SECRET = "(sensitive)"


SECRET = _Secret.SECRET
_STAND_INS = {SECRET: "804615293748150", KEEP: "804615293748261", UNKNOWN: "804615293748372"}  # strongest first
_CARRYING = ("~", "join", "replace", "trim", "string", "to_json", "from_json", "concat", "merge")  # parts stay whole


def has_gap(value: Any) -> bool:
    return any(isinstance(leaf, Enum) for leaf in leaves(value))


def leaf_by_leaf(
    written: Any, spec: Field, worth: Callable[[Any], Any], is_hidden: Callable[[Ref], bool] = lambda ref: False
) -> Any:
    """`worth` resolves an expression. JSON text with a gap becomes a mapping, where the field takes either."""
    return _Narrowing(worth, is_hidden).value(written, forms_of(spec.schema))


def each_leaf(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {name: each_leaf(item, change) for name, item in value.items()}
    return [each_leaf(item, change) for item in value] if isinstance(value, list) else change(value)


class _Lookalike(Exception):
    """A real value has a stand-in's digits."""


class _Narrowing:
    def __init__(self, worth: Callable[[Any], Any], is_hidden: Callable[[Ref], bool]) -> None:
        self._worth, self._is_hidden = worth, is_hidden

    def value(self, written: Any, forms: Forms) -> Any:
        if isinstance(written, dict):
            return {name: self.value(item, forms_at(forms, name)) for name, item in written.items()}
        if isinstance(written, list):
            return [self.value(item, forms_at(forms, 0)) for item in written]
        if not isinstance(written, Deferred):
            return written
        try:
            filled = self._filled(written)
        except _Lookalike:
            return self._whole(written)
        return _with_gaps(filled, forms) if _count(filled) else filled

    def _whole(self, written: Any) -> Any:
        return SECRET if any(map(self._is_hidden, references(written))) else self._worth(written)

    def _filled(self, written: Any) -> Any:
        """Its worth, with stand-ins."""
        whole = self._whole(written) if isinstance(written, Deferred) else written
        if _count([written, whole]):
            raise _Lookalike
        if isinstance(whole, Enum) and isinstance(written, Computed) and written.operation in _CARRYING:
            operands = each_leaf(written.operands, self._filled)
            try:
                result = resolve(replace(written, operands=operands, refs=frozenset()), _no_refs, keep_nulls=True)
                if _count(result) >= _count(operands) and not (written.operation == "replace" and _cuts(*operands)):
                    return result
            except Failure:
                pass  # it needs to look inside the gap
        return each_leaf(whole, lambda leaf: _STAND_INS[leaf] if isinstance(leaf, Enum) else leaf)


def _cuts(text: Any, old: Any, new: Any) -> bool:
    """Whether a `replace` looks for a gap, or for digits that happen to be in a stand-in."""
    return bool(_count(old)) or _count(str(text).replace(str(old), " ")) < _count(text)


def _no_refs(ref: Ref) -> Any:
    return UNKNOWN


def _count(value: Any) -> int:
    text = repr(value)
    return sum(map(text.count, _STAND_INS.values()))


def _with_gaps(value: Any, forms: Forms) -> Any:
    if not _count(value):
        return value
    if isinstance(value, list):
        return [_with_gaps(item, forms_at(forms, 0)) for item in value]
    if isinstance(value, dict) and not _count(list(value)):
        return {name: _with_gaps(item, forms_at(forms, name)) for name, item in value.items()}
    if isinstance(value, str) and is_document(forms):
        try:
            if isinstance(document := from_json(value), dict) and _count(document) == _count(value):
                return _with_gaps(document, [])
        except Problem:
            pass  # the gap is more than a leaf
    return next(gap for gap, stand_in in _STAND_INS.items() if stand_in in repr(value))
