"""The base of the types that keep a real one's metadata, and must never reach its API."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import Desired, Live, Query, ResourceType, Values


class NoCalls(ResourceType):
    """Listed before a real type as a base, it hides each method that has a connection to use. It finds nothing."""

    mark = ResourceType.mark
    preview = ResourceType.preview
    recall = ResourceType.recall
    contents = ResourceType.contents
    content_ids = ResourceType.content_ids
    is_still_marked = ResourceType.is_still_marked
    restorable = ResourceType.restorable
    obstacle = ResourceType.obstacle
    holders = ResourceType.holders
    is_blank = ResourceType.is_blank
    predict = ResourceType.predict

    def __init__(self, connection: None) -> None:
        self.connection = connection

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return [() for _ in queries]

    def scan(self) -> Iterable[Query]:
        return ()

    def create(self, desired: Desired) -> Live:
        raise NotImplementedError

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        raise NotImplementedError

    def delete(self, live: Live, force: bool) -> None:
        raise NotImplementedError
