"""Objects that are found by their tags, in an API that can't search by them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence

from gitstate.sdk import Live, Query
from gitstate_aws.resource import AwsResource
from gitstate_aws.tags import Tags


class TagKeyedResource(AwsResource):
    unique = False

    @abstractmethod
    def ids(self) -> list[str]:
        """All in the scope."""

    @abstractmethod
    def tags_of(self, id: str) -> Tags | None:
        """`None` if it has just gone."""

    @abstractmethod
    def read(self, id: str, tagged: Tags, wanted: frozenset[str]) -> Live | None:
        """`None` if it has just gone."""

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        def matches(query: Query) -> list[Live]:
            if query.id:
                ids = [query.id] if query.id in tagged else []
            else:
                ids = [id for id, has in tagged.items() if query.key["tags"].items() <= has.items()]
            return [live for id in ids if (live := self.read(id, tagged[id], query.wanted))]

        runtime, asked = self.connection.runtime, [query.id for query in queries if query.id]
        ids = sorted({*asked, *(self.ids() if len(asked) < len(queries) else ())})
        tagged = {id: has for id, has in zip(ids, runtime.map(self.tags_of, ids), strict=True) if has is not None}
        return runtime.map(matches, queries)

    def scan(self) -> Iterable[Query]:
        return [Query({"tags": {}}, id=id) for id in self.ids()]
