"""Which of some objects a declaration could mean, judged by its written key alone, with no read."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from gitstate.config import Declaration, references
from gitstate.config.lookup_types import is_list, named_type
from gitstate.live.found import Found, ObjectId
from gitstate.sdk import ResourceType, Values
from gitstate.values.compare import canonical


class KeyIndex:
    def __init__(self, objects: Iterable[Found]) -> None:
        self._having: dict[str, set[ObjectId]] = defaultdict(set)
        for found in (each for each in objects if not is_list(each.type)):
            kind = named_type(found.type)
            ids = (json.dumps([kind.name, "id", id]) for id in (found.live.id, *found.identifiers))
            for part in (*_parts(kind, {name: found.attribute(name) for name in kind.key}), *ids):
                self._having[part].add(found.id)

    def to(self, declaration: Declaration, scope: str | None = None) -> set[ObjectId]:
        """A part of the key that needs a run could be anything, as could a scope neither given nor pinned."""
        config, kind = declaration.provider, named_type(declaration.type)
        scope = scope or config.provider.pinned_scope(config.settings, kind)
        written = {name: value for name, value in declaration.key.items() if not references(value)}
        if is_list(declaration.type):  # which may also ask for tags that are no part of the key
            written = {name: value for name, value in written.items() if name in kind.key}
        fewest, *others = sorted((self._having.get(part, set()) for part in _parts(kind, written)), key=len)
        return {found for found in fewest if scope in (None, found[0]) and all(found in other for other in others)}


def _parts(kind: type[ResourceType], key: Values) -> Iterator[str]:
    yield kind.name
    for name, value in key.items():
        spec = kind.key.get(name)  # none for the id of a lookup by id
        for part in (value or {}).items() if spec and spec.entries else [canonical(spec, value) if spec else value]:
            yield json.dumps([kind.name, name, part], sort_keys=True)
