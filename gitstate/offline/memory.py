"""An API in memory, behind which the planner finds the objects that git says there are."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from gitstate.live.client import NoObjects
from gitstate.sdk import Live, Query, ResourceType, Values
from gitstate.values.compare import MISSHAPEN
from gitstate.values.keys import canonical_key, key_text, whole_parts
from gitstate.values.symbols import is_symbolic, symbol


class MemoryApi(NoObjects):
    """The objects of one type in one scope."""

    def __init__(self, kind: type[ResourceType], scope: str) -> None:
        super().__init__()
        self._kind, self._scope = kind, scope
        self._objects: dict[str, Live] = {}
        self._having: dict[str, set[str]] = defaultdict(set)
        # For the two methods that make no calls. A type's own `__init__` may need a connection, so it is skipped.
        self._unconnected = object.__new__(kind)
        self._unconnected.connection = None

    def add(self, key: Values, live: Live) -> None:
        self._objects[live.id] = live
        as_read = {name: live.properties[name] if self._kind.key[name].entries else key[name] for name in key}
        for part in self._parts(as_read):
            self._having[part].add(live.id)

    def give(self, object_id: str, owner: str | None) -> None:
        self._objects[object_id] = replace(self._objects[object_id], owner=owner)

    def matching(self, key: Values, object_id: str | None) -> list[Live]:
        if object_id in self._objects:
            return [self._objects[object_id]]
        fewest, *others = sorted((self._having[part] for part in self._parts(key)), key=len)
        return [self._objects[found] for found in sorted(fewest) if all(found in other for other in others)]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return [self.matching(query.key, query.id) for query in queries]

    def predict(self, key: Values) -> Values:
        try:
            return self._unconnected.predict(key)
        except AttributeError:  # it needs the connection
            pass
        except MISSHAPEN:
            if not is_symbolic(key):  # a symbol has none of the form of what it stands for
                raise
        names = [name for name, output in self._kind.outputs.items() if output.from_key]
        about = f"{self._kind.name} {key_text(canonical_key(self._kind, key))} in {self._scope}"
        return {name: symbol(f"{name} of {about}") for name in (["id", *names] if names else [])}

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        known = {name: None if is_symbolic(value) else value for name, value in live.properties.items()}
        return self._unconnected.obstacle(replace(live, properties=known))

    def _parts(self, key: Values) -> list[str]:
        """What an object must have to match: the attributes that match whole, and each entry of the others."""
        specs = self._kind.key
        entries = [[name, *entry] for name, value in key.items() if specs[name].entries for entry in value.items()]
        return [json.dumps(part, sort_keys=True) for part in (whole_parts(self._kind, key), *entries)]
