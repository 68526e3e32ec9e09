"""The properties that another object keeps changing, so that config which pinned them would fight it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from gitstate.live.found import Found
from gitstate.sdk import Links


class Moved:
    def __init__(self, objects: Iterable[Found]) -> None:
        self._by_link = defaultdict[tuple[str, str], set[str]](set)
        for found in objects:
            links = _links(found)
            for name in links.needs if links.moves else ():
                self._by_link[found.client.scope, name].update(links.moves)

    def of(self, found: Found) -> set[str]:
        names = _links(found).provides if self._by_link else ()
        return {moved for name in names for moved in self._by_link.get((found.client.scope, name), ())}


def _links(found: Found) -> Links:
    return found.type.links(found.key, found.live.properties)
