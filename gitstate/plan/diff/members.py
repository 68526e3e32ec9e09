"""Edits to a record that the API fills in, which comparing it with the live one can't show. Pure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from gitstate.sdk import UNKNOWN, Field
from gitstate.values.compare import comparable, forces_replace, meets

_Place = tuple[str | int, ...]


def has_unseen_edit(spec: Field, live: Any, before: Any, now: Any) -> bool:
    """Whether config has dropped a member that the object still has, or added an empty one that it doesn't show.

    An API may leave `false` out of its reply, but a member that is left out may also be true by default.
    """
    if live is None:
        return False
    if forces_replace(spec, live, now):  # that takes more evidence: the object is still all that `before` made it
        return meets(spec, live, before) and not meets(spec, now, before)
    has, had, wants = (Counter(_members(comparable(spec, value))) for value in (live, before, now))
    dropped = _places(had) - _places(wants)
    stays = any(place in dropped and (had[place, value] or had[place, UNKNOWN]) for place, value in has - wants)
    return stays or any(value in (False, "") for _, value in wants - has - had)


def staying_members(live: Any, before: Any, now: Any) -> Iterator[tuple[str, ...]]:
    """The paths that config has dropped from a record, and at which the object still has what config gave it."""
    if not (isinstance(live, dict) and isinstance(before, dict) and isinstance(now, dict)):
        return
    for name, value in before.items():
        if isinstance(value, dict):
            yield from ((name, *path) for path in staying_members(live.get(name), value, now.get(name, {})))
        elif name not in now and live.get(name) and value in (live[name], UNKNOWN):
            yield (name,)


def _members(value: Any, place: _Place = ()) -> Iterator[tuple[_Place, Any]]:
    """APIs reorder lists, so an item's place has the list's length where its position would be."""
    if isinstance(value, dict):
        yield place, ()  # an empty record can be a choice
        for name, item in value.items():
            yield from _members(item, (*place, name))
    elif isinstance(value, list):
        for item in value:
            yield from _members(item, (*place, len(value)))
    else:
        yield place, value


def _places(members: Counter[tuple[_Place, Any]]) -> Counter[_Place]:
    return Counter(place for place, _ in members.elements())
