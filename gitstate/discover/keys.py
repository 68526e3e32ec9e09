"""Chooses the key of an object that is known by entries, such as tags, which the API doesn't keep unique."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from gitstate.discover.secrets import Sieve
from gitstate.discover.survey import Survey
from gitstate.live.client import Client
from gitstate.live.found import Found
from gitstate.sdk import ProviderError, Query, Values
from gitstate.values.inputs import Inputs

ADOPTED = "AdoptedId"  # the new entry for an object whose own don't tell it from the others
_MOST_ENTRIES = 3

_Pair = tuple[str, str]


class Keyed(NamedTuple):
    found: Found
    key: Values
    adopt_id: str | None = None


def choose_keys(survey: Survey, inputs: Inputs) -> list[Keyed]:
    groups: dict[Client, list[Found]] = defaultdict(list)
    for found in survey.unmanaged:
        groups[found.client].append(found)
    chosen = survey.connections.runtime.map(lambda objects: _choose(objects, survey, inputs), groups.values())
    return [keyed for group in chosen for keyed in group]


def _choose(objects: list[Found], survey: Survey, inputs: Inputs) -> list[Keyed]:
    client, kind, config = objects[0].client, objects[0].type, survey.config_of(objects[0])
    name = next((name for name, spec in kind.key.items() if spec.entries), None)
    if name is None:
        return [Keyed(found, found.key) for found in objects]
    bare = {found.live.id: {n: value for n, value in found.key.items() if n != name} for found in objects}
    alone = set() if kind.key[name].required else _confirmed(client, bare)  # the rest of the key tells them apart
    having: dict[_Pair, set[str]] = defaultdict(set)
    for who, entries in _rivals(client, name, survey):
        for entry, value in entries.items() if isinstance(entries, dict) else ():
            if isinstance(value, str):
                having[entry, value].add(who)
    implied = config.provider.implied(config.settings, kind).get(name, {})  # every adopted object will have these
    keys, sieve = {}, Sieve(kind, inputs, all_values=False)
    for found in objects:
        entries = sieve.without_secrets({name: found.live.properties.get(name) or {}}, found.key)[0].get(name, {})
        pairs = [(entry, value) for entry, value in entries.items() if value and implied.get(entry) != value]
        if found.live.id not in alone and (smallest := _smallest(pairs, having)):
            keys[found.live.id] = {**found.key, name: dict(smallest)}
    sure = alone | _confirmed(client, keys)
    keys = bare | keys
    return [
        Keyed(found, keys[id]) if id in sure else Keyed(found, {**found.key, name: {ADOPTED: id}}, id)
        for found in objects
        for id in [found.live.id]
    ]


def _rivals(client: Client, name: str, survey: Survey) -> Iterator[tuple[str, Any]]:
    """The entries of each object that exists, and of each that config is about to make."""
    for found in survey.found:
        if found.client is client:
            yield found.live.id, found.live.properties.get(name)
    for address, declaration in survey.tree.resources.items():
        if declaration.type is client.type:
            parts = (declaration.properties.get(name), declaration.key.get(name))
            yield f"\0{address}", {k: v for part in parts if isinstance(part, dict) for k, v in part.items()}


def _smallest(pairs: list[_Pair], having: dict[_Pair, set[str]]) -> tuple[_Pair, ...]:
    def is_unique(chosen: Any) -> bool:
        return len(set.intersection(*sorted((having[pair] for pair in chosen), key=len))) == 1

    if not pairs or not is_unique(pairs):
        return ()
    pairs = sorted(pairs, key=lambda pair: (pair[0].lower() != "name", pair))
    choices = (chosen for size in range(1, _MOST_ENTRIES + 1) for chosen in combinations(pairs, size))
    return next(filter(is_unique, choices), tuple(pairs))


def _confirmed(client: Client, keys: dict[str, dict[str, Any]]) -> set[str]:
    """A key may also match what a scan leaves out, so ask for each."""
    try:
        answers = client.find([Query(key) for key in keys.values()]) if keys else ()
    except ProviderError:
        return set()  # a new key is right in any case
    return {id for id, lives in zip(keys, answers, strict=True) if [live.id for live in lives] == [id]}
