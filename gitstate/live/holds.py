"""Which live objects point at which, in a way that stops a delete."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from gitstate.live.found import Found, ObjectId
from gitstate.sdk import Field, Output, Values
from gitstate.values.inputs import texts


class Holds:
    def __init__(self, held: Iterable[Found]) -> None:
        self._by_name: dict[tuple[str | None, str], list[ObjectId]] = defaultdict(list)
        for found in held:
            self._by_name[found.client.scope, found.live.id].append(found.id)
            for name in found.identifiers:
                self._by_name[None, name].append(found.id)

    def of(self, holder: Found, after: Values | None = None) -> dict[ObjectId, str]:
        """Each object that it holds, and by which field; with `after`, once those properties are set."""
        kind = holder.type
        specs: list[tuple[str, Field | Output]] = [*kind.key.items(), *kind.properties.items(), *kind.outputs.items()]
        values = {**holder.live.outputs, **holder.key, **holder.live.properties, **(after or {})}
        return {
            held: name
            for name, spec in specs
            if spec.holds
            for text in texts(values.get(name))
            for scope in (holder.client.scope, None)
            for held in self._by_name.get((scope, text), ())
            if held != holder.id and (spec.holds is True or held[1] in str(spec.holds).split())
        }
