"""Hides the leaves of a list or a mapping that may be secret, and leaves the rest to be seen. Pure.

Positions say nothing, since items move. A leaf's *place* is its path with the names of the items on it, and its *shape*
is the path without them: all the values of a list of variables have one shape.

A secret can be copied, encoded and changed since, so beside one a real value is shown only if config accounts for it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any

from gitstate.config import KEEP
from gitstate.sdk import UNKNOWN, Field
from gitstate.values.gaps import SECRET
from gitstate.values.inputs import Inputs, echoes
from gitstate.values.keep_live import label_of
from gitstate.values.shown import spelled

_Place = tuple[str | tuple[str, str], ...]
_TELLING = 4  # shorter text turns up in other text by chance
_DISTINCTIVE = 8  # a shorter part of a secret may be an ordinary word


@dataclass(frozen=True)
class Hidden:
    """In place of a part of a value. Within one change, equal parts have the same number."""

    number: int


class Screen:
    def __init__(self, declared: Iterable[Any], guarded: Collection[str], inputs: Inputs, applied: Any = None) -> None:
        """`declared` has every value that a commit gave the property, newest first, with `SECRET` wherever one is.

        `applied` is the one that the last run sent. `guarded` has the live texts that others may have put there.
        """
        self._guarded, self._inputs = guarded, inputs
        self._sent = {place for place, leaf in _parts(applied) if leaf is SECRET}
        self._public: set[tuple[_Place, str]] = set()
        self._open: set[_Place] = set()  # where a value that git doesn't have is no secret, such as an id
        self._parameters: set[_Place] = set()  # those of them that a parameter fills
        self._secret: set[_Place] = set()
        self._only_secret: set[_Place] = set()  # those at which that commit had nothing else
        for value in declared:
            parts = list(_parts(value))
            secret = {place for place, leaf in parts if leaf is SECRET}
            secret_later = self._secret - secret  # a literal there may be what became the secret
            self._secret |= secret
            self._only_secret |= secret - _starts(place for place, leaf in parts if leaf is not SECRET)
            self._open.update(place for place, leaf in parts if leaf is KEEP or leaf is UNKNOWN)
            self._parameters.update(place for place, leaf in parts if leaf is KEEP)
            literals = ((place, leaf) for place, leaf in parts if not isinstance(leaf, Enum))
            self._public.update((place, _text(leaf)) for place, leaf in literals if place not in secret_later)
        places = [*self._open, *self._secret, *(place for place, _ in self._public)]
        self._declared, self._leaf_shapes = _starts(places), set(map(_shape, places))
        self._secret_shapes, self._declared_shapes = (set(map(_shape, each)) for each in (self._secret, self._declared))
        self._outer_shapes, self._around_secrets = (
            _starts(shape[:-1] for shape in shapes if shape) for shapes in (self._leaf_shapes, self._secret_shapes)
        )
        self._public_shapes = {(_shape(place), text) for place, text in self._public}

    def pair(self, before: Any, after: Any) -> tuple[Any, Any]:
        """A live value and its successor, in the spelling of the declared ones."""
        was, now = list(_parts(before)), list(_parts(after))
        literals = {text for _, text in self._public}
        seen = [place for place, leaf in was if self._is_suspect(place, leaf, False) and _text(leaf) not in literals]
        has_moved = not all(any(_may_be_in(place, home) for place in seen) for home in self._sent)
        suspects = (leaf for place, leaf in (*was, *now) if self._is_suspect(place, leaf, False))
        facts = _Facts(
            has_secret=bool(self._secret or self._inputs.secrets_in(before)),
            has_moved=has_moved,
            secrets={text for text in map(_text, suspects) if len(text) >= _TELLING},
        )
        doubted = {(place, _text(leaf)) for place, leaf in was if self._is_doubted(place, leaf, facts)}
        if facts.has_secret:  # the server may respell what config gives, but there is no telling what else it adds
            added = ((place, leaf) for place, leaf in now if _shape(place) not in self._leaf_shapes)
            doubted.update((place, _text(leaf)) for place, leaf in added if self._is_doubted(place, leaf, facts))
        hiding = _Hiding(self, facts, doubted)
        return hiding.value(before, ()), hiding.value(after, ())

    def is_hidden_whole(self, place: _Place, value: Any, facts: _Facts) -> bool:
        """The names in a mapping are a part of a secret that is the mapping."""
        if place in self._only_secret:
            return True
        strange = [name for name in value if (*place, name) not in self._declared] if isinstance(value, dict) else []
        if strange and self._has_secret_shape(place):
            return True
        shape = _shape(place)
        strange = [name for name in strange if (*shape, name) not in self._declared_shapes]
        is_foreign = facts.has_secret and shape not in self._outer_shapes and not self._is_open(place)
        return any(is_foreign or facts.has_moved or self._is_copy(name, facts) for name in strange)

    def is_hidden(self, place: _Place, leaf: Any, facts: _Facts) -> bool:
        if self._is_suspect(place, leaf, facts.has_moved) or self._inputs.secrets_in(_text(leaf)):
            return True
        return not self._is_public(place, leaf) and self._is_copy(_text(leaf), facts)

    def _is_suspect(self, place: _Place, leaf: Any, has_moved: bool) -> bool:
        if leaf is None or leaf is UNKNOWN:
            return False
        if not self._only_secret.isdisjoint(_starts([place])):
            return True
        if (place, _text(leaf)) in self._public:
            return self._has_secret_shape(place) and self._inputs.is_secret(_text(leaf))
        if _shape(place) in self._around_secrets:  # a document as its text
            return True
        if place in self._parameters and self._secret.isdisjoint(_starts([place])) and not has_moved:
            return False
        return leaf in self._guarded or self._has_secret_shape(place)

    def _is_doubted(self, place: _Place, leaf: Any, facts: _Facts) -> bool:
        if not _is_telling(leaf) or self._is_public(place, leaf):
            return False
        is_name = len(place) > 1 and place[-2] == (place[-1], leaf) and _shape(place) in self._leaf_shapes
        if is_name or self._is_open(place):  # an item's name is shown as a mapping's key is
            return facts.has_moved
        return facts.has_secret or (isinstance(leaf, str) and _shape(place) not in self._declared_shapes)

    def _is_copy(self, text: str, facts: _Facts) -> bool:
        """Of a secret or, since that may be one with more text around it, of a part."""
        if self._inputs.secrets_in(text) or self._inputs.is_secret(text):
            return True
        is_part = len(text) >= _DISTINCTIVE and any(text in secret for secret in facts.secrets)
        return is_part or any(form in text for form in facts.forms)

    def _is_public(self, place: _Place, leaf: Any) -> bool:
        """In any item, since an item's own name may be secret or new."""
        return (_shape(place), _text(leaf)) in self._public_shapes

    def _is_open(self, place: _Place) -> bool:
        return not self._open.isdisjoint(_starts([place]))

    def _has_secret_shape(self, place: _Place) -> bool:
        return not self._secret_shapes.isdisjoint(_starts([_shape(place)]))


@dataclass(frozen=True)
class _Facts:
    """Of one pair of values."""

    has_secret: bool  # or else they are screened only for what others may have put there
    has_moved: bool  # a secret that the last run sent is not in its place, so it may be in any other
    secrets: set[str]

    @cached_property
    def forms(self) -> set[str]:
        return {form for secret in self.secrets for form in echoes(secret)}


class _Hiding:
    def __init__(self, screen: Screen, facts: _Facts, doubted: set[tuple[_Place, str]]) -> None:
        self._screen, self._facts, self._doubted = screen, facts, doubted
        self._hidden: list[Any] = []

    def value(self, value: Any, place: _Place) -> Any:
        if value is None or value is UNKNOWN:
            return value
        if self._screen.is_hidden_whole(place, value, self._facts):
            return self._hide(value)
        if isinstance(value, dict):
            return {name: self.value(item, (*place, name)) for name, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, _of_item(place, item)) for item in value]
        is_hidden = (place, _text(value)) in self._doubted or self._screen.is_hidden(place, value, self._facts)
        return self._hide(value) if is_hidden else value

    def _hide(self, value: Any) -> Hidden:
        if value not in self._hidden:
            self._hidden.append(value)
        return Hidden(self._hidden.index(value))


def for_screen(spec: Field, declared: Any) -> Any:
    """In the type's spelling. If a secret can't be followed into that, it may be anywhere."""
    form = spelled(spec, declared)
    is_lost = spec.normalize is not None and form is declared
    return SECRET if is_lost and any(leaf is SECRET for _, leaf in _parts(declared)) else form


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


def _may_be_in(place: _Place, home: _Place) -> bool:
    """An item whose name is not a literal has none in a declared place."""
    return _shape(place)[: len(_shape(home))] == _shape(home) and set(home) <= set(place)


def _is_telling(leaf: Any) -> bool:
    """Flags and small numbers are mostly a server's defaults."""
    return isinstance(leaf, str) or (type(leaf) in (int, float) and len(str(leaf)) >= _TELLING)


def _text(leaf: Any) -> str:
    """A declared number or flag may have been sent as text."""
    return str(leaf).lower() if isinstance(leaf, bool) else str(leaf)
