"""Which projects of a commit may mean an object, so that a plan need not go through them all."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from gitstate.config import Estate, Tree, declares, references
from gitstate.config.lookup_types import named_type
from gitstate.history.files import Store
from gitstate.project.headers import named_environments
from gitstate.sdk import ResourceType, Values
from gitstate.values.compare import canonical

Key = tuple[type[ResourceType], Values]
_Written = dict[tuple[str, ...], str]  # an attribute, or one entry of it, and its value


class Users(NamedTuple):
    folders: set[str]
    owners: set[str]


def may_mean(store: Store, environment: str, keys: Iterable[Key], *, past: bool, lookups: bool) -> Users:
    """Never too few: among `environments_near`, all that declare or else look up an object which one of the keys fits.

    Those that don't load, and Terraform projects, may mean anything.
    For `lookups`, each key must have all its object's tags.
    """
    users, written = Users(set(), set()), [(kind.name, _written(kind, key)) for kind, key in keys]
    for only in (None, environment) if written else ():
        index = store.once((_Index, only, past), partial(_Index, Estate.of(store), only, past))
        for folder, owner in index.near(written, lookups):
            users.folders.add(folder)
            users.owners.add(owner)
    return users


class _Entry(NamedTuple):
    place: tuple[str, str]  # its folder and its owner
    written: _Written


class _Index:
    def __init__(self, estate: Estate, only: str | None, past: bool) -> None:
        """Of each named environment, or else of the one that is `only` matched by a glob."""
        self._opaque = [(folder, "") for folder, header in estate.headers.items() if header is None]
        self._groups: dict[tuple[str, bool], dict[frozenset[tuple[str, ...]], _Group]] = defaultdict(dict)
        for folder, header in ((folder, header) for folder, header in estate.headers.items() if header):
            names = named_environments(header)
            for name in names if only is None else [only] if only not in names and declares(header, only) else []:
                tree = estate.loaded(folder, name, past=past).tree
                if tree is None or tree.terraform:
                    self._opaque.append((folder, f"{header.project}/{name}"))
                else:
                    self._add(tree)

    def _add(self, tree: Tree) -> None:
        for each in tree.resources.values():
            groups, written = self._groups[each.type.name, bool(each.lookup)], _written(each.type, each.key)
            groups.setdefault(frozenset(written), _Group()).add(_Entry((tree.folder, tree.owner), written))

    def near(self, keys: Iterable[tuple[str, _Written]], lookups: bool) -> Iterator[tuple[str, str]]:
        yield from self._opaque
        for kind, written in keys:
            for names, group in self._groups.get((kind, lookups), {}).items():
                if not lookups or all(name in written for name in names if len(name) > 1):
                    yield from group.agreeing({name: written[name] for name in names if name in written})


class _Group:
    """The keys of one type that write out the same attributes."""

    def __init__(self) -> None:
        self._all: list[_Entry] = []
        self._having: dict[tuple[tuple[str, ...], str], list[_Entry]] = defaultdict(list)

    def add(self, entry: _Entry) -> None:
        self._all.append(entry)
        for part in entry.written.items():
            self._having[part].append(entry)

    def agreeing(self, written: _Written) -> Iterator[tuple[str, str]]:
        fewest = min((self._having.get(part, []) for part in written.items()), key=len, default=self._all)
        return (entry.place for entry in fewest if written.items() <= entry.written.items())


def _written(kind: type[ResourceType], key: Values) -> _Written:
    """Without what only a run knows, which could be anything."""
    written: _Written = {}
    for name, value in key.items():
        spec = named_type(kind).key.get(name) or kind.key[name]  # a list's key means what its items' keys do
        if spec.entries and isinstance(value, dict):
            written |= {(name, tag): json.dumps(each) for tag, each in value.items() if not references(each)}
        elif value is not None and not references(value):
            written[name,] = json.dumps(canonical(spec, value), sort_keys=True)
    return written
