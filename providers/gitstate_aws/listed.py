"""Objects that can carry no mark, and that one listing of their parent shows."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from gitstate.sdk import Live, Marking, Query, Values
from gitstate_aws.client import Reply
from gitstate_aws.resource import AwsResource


class ListedResource(AwsResource):
    """The first key attribute names the parent."""

    marking = Marking.NEVER

    any_account: ClassVar[bool] = False
    """The parent may be another account's."""

    @abstractmethod
    def parents(self) -> Iterable[str]:
        """All in the scope."""

    @abstractmethod
    def children(self, parent: str) -> Iterable[tuple[Values, Reply]]:
        """The rest of each one's key, and its item. A parent that doesn't exist has none."""

    @abstractmethod
    def parse(self, query: Query, item: Reply) -> Live:
        """With more reads only for what is wanted."""

    def can_declare(self, item: Reply) -> bool:
        return True

    def identity(self, key: Values) -> str:
        return "/".join(spec.canonical(key[name]) for name, spec in self.key.items())

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.steadily(self._find, queries)

    def scan(self) -> Iterable[Query]:
        return [Query(key) for key, item in self._listed(self.parents()) if self.can_declare(item)]

    def _find(self, queries: Sequence[Query]) -> list[list[Live]]:
        def read(query: Query) -> list[Live]:
            item = items.get(self.identity(query.key))
            return [] if item is None else [self.parse(query, item)]

        parents = [query.key[next(iter(self.key))] for query in queries]
        for parent in parents:
            self.connection.require_here(parent, self.any_account)
        items = {self.identity(key): item for key, item in self._listed(parents)}
        return self.connection.runtime.map(read, queries)

    def _listed(self, parents: Iterable[str]) -> list[tuple[Values, Reply]]:
        first, spec = next(iter(self.key.items()))
        distinct = list({spec.canonical(parent): parent for parent in parents}.values())
        listings = self.connection.runtime.map(lambda parent: list(self.children(parent)), distinct)
        pairs = zip(distinct, listings, strict=True)
        return [({first: parent, **rest}, item) for parent, listing in pairs for rest, item in listing]
