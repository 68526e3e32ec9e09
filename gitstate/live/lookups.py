"""The clients of `lookup: all` and of a lookup by id. Each reads through the client of the type that config names."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from gitstate.config.lookup_types import ITEMS, filters, has_key_of_entries, is_list, is_partial, unlisted
from gitstate.live.client import Client, NoObjects
from gitstate.live.found import Found
from gitstate.sdk import Live, Query, ResourceType, State, Values, is_known
from gitstate.values.compare import same
from gitstate.values.inputs import texts
from gitstate.values.keys import canonical_key


@dataclass(frozen=True)
class Listing(Live):
    """What `lookup: all` finds. It stands where an object would, and its one output is the list."""

    members: Sequence[Found] = ()  # by id


def members_of(found: Found) -> Sequence[Found]:
    """The real objects that a lookup has found."""
    return found.live.members if isinstance(found.live, Listing) else [] if is_list(found.type) else [found]


def has_key(found: Found, key: Values, after: Values | None = None) -> bool:
    """With `after`, once those properties are set. What isn't known yet may match."""

    def fits(name: str, wanted: Any) -> bool:
        spec, value = filters(found.type)[name], (after or {}).get(name, found.attribute(name))
        if spec.entries and isinstance(wanted, dict) and isinstance(value := value or {}, dict):
            return all(n in value and (value[n] == v or not is_known([value[n], v])) for n, v in wanted.items())
        return not is_known([wanted, value]) or same(spec, wanted, value)

    return all(fits(name, wanted) for name, wanted in key.items())


def mentions(value: Any, found: Found | None) -> bool:
    """Whether some text in a value has the object's id, also as part of a longer text."""
    names = "|".join(map(re.escape, [found.live.id, *found.identifiers])) if found else None
    return names is not None and any(re.search(rf"(?<![\w-])(?:{names})(?![\w-])", text) for text in texts(value))


def narrowed(
    live: Live,
    members: Sequence[Found],
    after: Mapping[str, Values] = {},
    is_hidden: Callable[[str, Any], bool] = lambda name, value: False,
) -> Listing:
    """The list of these members. `after` has, by id, the attributes that the run changes."""
    rows = [_attributes(each) | dict(after.get(each.live.id, {})) for each in members]
    hidden = {name for row in rows for name, value in row.items() if name != "id" and is_hidden(name, value)}
    for each in members:
        hidden.update(unlisted(each.type), each.type.hidden({**each.key, **each.live.properties}))
    items = [{name: value for name, value in row.items() if name not in hidden} for row in rows]
    return Listing(live.id, None, outputs={ITEMS: items}, members=members)


def _attributes(found: Found) -> dict[str, Any]:
    kind = found.type
    names = ("id", *kind.outputs, *kind.key, *kind.properties, *found.live.properties)
    return {name: found.attribute(name) for name in names}


def client_for(kind: type[ResourceType], named: Client) -> Client:
    return Client(kind, named.scope, _Lists(kind, named) if is_list(kind) else _ById(named))


class _Lists(NoObjects):
    def __init__(self, kind: type[ResourceType], named: Client) -> None:
        super().__init__()
        self._kind, self._named = kind, named

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        kind = self._named.type
        every = list(self._named.scan()) if any(is_partial(kind, query.key) for query in queries) else []
        groups = [self._asked(query, every) for query in queries]
        answers = iter(self._named.find(asked) if (asked := [each for group in groups for each in group]) else ())
        return [
            [self._listing(query.key, [found for each in group for found in self._members(each, next(answers))])]
            for query, group in zip(queries, groups, strict=True)
        ]

    def _asked(self, query: Query, every: Sequence[Query]) -> list[Query]:
        """Each with a whole key."""
        kind = self._named.type
        given = {name: value for name, value in query.key.items() if name in kind.key}
        asked = [replace(query, key=given, id=None)]
        if is_partial(kind, query.key):
            fitting = (e for e in every if all(same(kind.key[n], v, e.key.get(n)) for n, v in given.items()))
            asked = [replace(query, key=each.key, id=each.id) for each in fitting]
        return [replace(each, wanted=self._shown(each.key, [()])) for each in asked]

    def _members(self, query: Query, lives: Sequence[Live]) -> list[Found]:
        # Whether a value is secret can depend on the other properties.
        if lives and not (fuller := self._shown(query.key, [live.properties for live in lives])) <= query.wanted:
            (lives,) = self._named.find([replace(query, wanted=query.wanted | fuller)])
        return [Found(self._named, query.key, live) for live in lives if live.state is not State.GOING]

    def _listing(self, key: Values, objects: Sequence[Found]) -> Listing:
        tags = {name: value for name, value in key.items() if name not in self._named.type.key}
        present = {each.live.id: each for each in objects if has_key(each, tags)}
        name = json.dumps(canonical_key(self._kind, key), sort_keys=True)
        return narrowed(Live(f"all with {name}", None), [present[id] for id in sorted(present)])

    def _shown(self, key: Values, states: Iterable[Any]) -> frozenset[str]:
        kind = self._named.type
        hidden = (kind.hidden({**key, **dict(state)}) for state in states)
        return frozenset(kind.properties).difference(unlisted(kind), *hidden)


class _ById(NoObjects):
    def __init__(self, named: Client) -> None:
        super().__init__()
        self._named = named

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        keyed = ((query, self._key(query.key["id"])) for query in queries)
        asked = {query.key["id"]: replace(query, key=key, id=query.key["id"]) for query, key in keyed if key}
        answers = self._named.find(list(asked.values())) if asked else ()
        found = {id: self._with_id(id, asked[id].key, lives) for id, lives in zip(asked, answers, strict=True)}
        return [found.get(query.key["id"], ()) for query in queries]

    def _key(self, id: str) -> Values | None:
        kind = self._named.type
        return {name: {} for name in kind.key} if has_key_of_entries(kind) else self._named.key_for(id)

    def _with_id(self, id: str, key: Values, lives: Sequence[Live]) -> list[Live]:
        """An API may take a wildcard or a name for an id, or ignore it."""
        named = {name: key.get(name) for name, spec in self._named.type.key.items() if not spec.entries}
        meant = (live for live in lives if id in (live.id, *Found(self._named, key, live).identifiers))
        return [replace(live, outputs={**named, **live.outputs}) for live in meant]
