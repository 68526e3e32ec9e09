"""Asks for an object by its id as a parameter, which unlike the filter for it works on emulators too."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import ClassVar

from gitstate.sdk import Query
from gitstate_aws.declared import DeclaredType, Sighting


class AskedById(DeclaredType):
    ids_parameter: ClassVar[str]

    def sightings(self, queries: Sequence[Query]) -> Iterable[Sighting]:
        def read(id: str) -> list[Sighting]:
            return [Sighting(item, {}) for item in self.items_for(self.finds, {self.ids_parameter: [id]})]

        yield from super().sightings([query for query in queries if not query.id])
        for found in self.connection.runtime.map(read, {query.id for query in queries if query.id}):
            yield from found
