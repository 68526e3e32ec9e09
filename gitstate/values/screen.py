"""Hides the leaves of a list or a mapping that may be secret, and leaves the rest to be seen. Pure.

Positions say nothing, since items move. A leaf's *place* is its path with the names of the items on it, and its *shape*
is the path without them: all the values of a list of variables have one shape.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any

from gitstate.sdk import UNKNOWN
from gitstate.values.gaps import SECRET
from gitstate.values.inputs import Inputs
from gitstate.values.keep_live import label_of

_Place = tuple[str | tuple[str, str], ...]
_TELLING = 4  # shorter text turns up in other text by chance


@dataclass(frozen=True)
class Hidden:
    """In place of a part of a value. Within one change, equal parts have the same number."""

    number: int


class Screen:
    def __init__(self, declared: Iterable[Any], guarded: Collection[str], inputs: Inputs) -> None:
        """`declared` has every value that a commit gave the property, with `SECRET` wherever one is.

        `guarded` has the live texts that others may have put there.
        """
        self._guarded, self._inputs = guarded, inputs
        self._public: set[tuple[_Place, str]] = set()
        self._open: set[_Place] = set()  # where a value that git doesn't have is no secret, such as a parameter
        self._secret: set[_Place] = set()
        self._only_secret: set[_Place] = set()  # those at which that commit had nothing else
        for value in declared:
            parts = list(_parts(value))
            secret = {place for place, leaf in parts if leaf is SECRET}
            self._secret |= secret
            self._only_secret |= secret - _starts(place for place, leaf in parts if leaf is not SECRET)
            self._open.update(place for place, leaf in parts if isinstance(leaf, Enum) and leaf is not SECRET)
            self._public.update((place, _text(leaf)) for place, leaf in parts if not isinstance(leaf, Enum))
        self._declared = _starts([*self._open, *self._secret, *(place for place, _ in self._public)])
        self._secret_shapes, self._declared_shapes = (set(map(_shape, each)) for each in (self._secret, self._declared))

    def pair(self, before: Any, after: Any) -> tuple[Any, Any]:
        """A live value and its successor, in the spelling of the declared ones."""
        was, now = list(_parts(before)), list(_parts(after))
        suspects = [(place, leaf) for place, leaf in (*was, *now) if self._is_suspect(place, leaf)]
        secrets = {_text(leaf) for place, leaf in suspects if place not in self._open}
        literals = {text for _, text in self._public}
        seen = _starts(place for place, leaf in was if self._is_suspect(place, leaf) and _text(leaf) not in literals)
        may_have_moved = not self._secret <= seen
        old = {(place, _text(leaf)) for place, leaf in was if not self._is_accounted_for(place, leaf, may_have_moved)}
        hiding = _Hiding(self, {text for text in secrets if len(text) >= _TELLING}, old)
        return hiding.value(before, ()), hiding.value(after, ())

    def is_hidden_whole(self, place: _Place, value: Any, secrets: Collection[str]) -> bool:
        """The names in a mapping are a part of a secret that is the mapping."""
        if place in self._only_secret:
            return True
        if not isinstance(value, dict):
            return False
        strange = [name for name in value if (*place, name) not in self._declared]
        if strange and self._has_secret_shape(place):
            return True
        return bool(self._inputs.secrets_in(strange)) or any(secret in name for name in strange for secret in secrets)

    def is_hidden(self, place: _Place, leaf: Any, secrets: Collection[str]) -> bool:
        if self._is_suspect(place, leaf) or self._inputs.secrets_in(_text(leaf)):
            return True
        return (place, _text(leaf)) not in self._public and any(secret in _text(leaf) for secret in secrets)

    def _is_suspect(self, place: _Place, leaf: Any) -> bool:
        if leaf is None or leaf is UNKNOWN:
            return False
        if not self._only_secret.isdisjoint(_starts([place])):
            return True
        if (place, _text(leaf)) in self._public:
            return self._has_secret_shape(place) and self._inputs.is_secret(_text(leaf))
        return leaf in self._guarded or self._has_secret_shape(place)

    def _is_accounted_for(self, place: _Place, leaf: Any, may_have_moved: bool) -> bool:
        """For a live leaf. Text is doubted where no commit has any, and everywhere once a secret has left its place."""
        if not isinstance(leaf, str) or (place, leaf) in self._public or not self._open.isdisjoint(_starts([place])):
            return True
        return _shape(place) in self._declared_shapes and not may_have_moved

    def _has_secret_shape(self, place: _Place) -> bool:
        return not self._secret_shapes.isdisjoint(_starts([_shape(place)]))


class _Hiding:
    def __init__(self, screen: Screen, secrets: set[str], doubted: set[tuple[_Place, str]]) -> None:
        self._screen, self._secrets, self._doubted = screen, secrets, doubted
        self._hidden: list[Any] = []

    def value(self, value: Any, place: _Place) -> Any:
        if value is None or value is UNKNOWN:
            return value
        if self._screen.is_hidden_whole(place, value, self._secrets):
            return self._hide(value)
        if isinstance(value, dict):
            return {name: self.value(item, (*place, name)) for name, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, _of_item(place, item)) for item in value]
        is_hidden = (place, _text(value)) in self._doubted or self._screen.is_hidden(place, value, self._secrets)
        return self._hide(value) if is_hidden else value

    def _hide(self, value: Any) -> Hidden:
        if value not in self._hidden:
            self._hidden.append(value)
        return Hidden(self._hidden.index(value))


def _parts(value: Any, place: _Place = ()) -> Iterator[tuple[_Place, Any]]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _parts(item, (*place, name))
    elif isinstance(value, list):
        for item in value:
            yield from _parts(item, _of_item(place, item))
    else:
        yield place, value


def _of_item(place: _Place, item: Any) -> _Place:
    return (*place, label) if (label := label_of(item)) else place


def _shape(place: _Place) -> _Place:
    return tuple(step for step in place if isinstance(step, str))


def _starts(places: Iterable[_Place]) -> set[_Place]:
    """The places, and all that they are in."""
    return {place[:length] for place in places for length in range(len(place) + 1)}


def _text(leaf: Any) -> str:
    """A declared number or flag may have been sent as text."""
    return str(leaf).lower() if isinstance(leaf, bool) else str(leaf)
