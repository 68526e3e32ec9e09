"""The core's only way to a provider's API.

A type's class is its description, which any command may read. An instance of it holds a connection, and lives
behind a `Client`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from gitstate.sdk import Desired, Live, MadeUpName, Preview, Query, ResourceType, Span, Values
from gitstate.values.symbols import without_symbols


class NoObjects(ResourceType):
    """An API with nothing in it, as for a server that the run has yet to make."""

    def __init__(self) -> None:
        super().__init__(None)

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


def implements(kind: type[ResourceType], hook: str) -> bool:
    """Whether a type has its own version of one of the SDK's optional methods."""
    return next(vars(base)[hook] for base in kind.__mro__ if hook in vars(base)) is not vars(ResourceType)[hook]


class Client:
    """The objects of one type in one scope. `ResourceType` says what each method means."""

    def __init__(self, kind: type[ResourceType], scope: str, api: ResourceType) -> None:
        self.type, self.scope, self._api = kind, scope, api
        self._recalled: dict[str, tuple[Sequence[Values], bool]] = {}
        self._history: tuple[Sequence[Desired], Sequence[Desired]] | None = None

    def offers(self, hook: str) -> bool:
        return implements(type(self._api), hook)

    # With no call

    def predict(self, key: Values) -> Values:
        return self._api.predict(key)

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._history = head, past
        self._api.recall(head, past)

    def recall_from(self, other: Client) -> None:
        """To go on with another's work under a new login."""
        if self.scope == other.scope and self._recalled is not other._recalled:
            self._recalled = other._recalled
            if other._history:
                self.recall(*other._history)

    def recall_object(self, id: str, declared: Sequence[Values], is_new: bool) -> None:
        """From now on, these are the object's `Live.declared` and `Live.is_new`, however often it is read again."""
        self._recalled[id] = declared, is_new

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        return self._api.obstacle(live)

    def occupies(self, values: Values) -> list[Span]:
        try:
            return list(self.type.occupies(values))
        except ValueError:
            return list(self.type.occupies(without_symbols(values)))

    # Reads

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        """Without what a key of entries doesn't match, which an API that ignores a filter lets through."""
        answers = zip(queries, self._api.find(queries), strict=True)
        return [[live for live in lives if query.id or self._has_entries(live, query.key)] for query, lives in answers]

    def _has_entries(self, live: Live, key: Values) -> bool:
        shown = [name for name in key if self.type.key[name].entries and name in live.properties]
        return all(key[name].items() <= (live.properties[name] or {}).items() for name in shown)

    def scan(self) -> Iterable[Query]:
        return self._api.scan()

    def made_up(self, how: MadeUpName, key: Values, prefix: str) -> Mapping[str, object]:
        return how.listed(self._api, key, prefix)

    def key_for(self, id: str) -> Values | None:
        return self._api.key_for(id)

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview | None:
        return self._api.preview(live, desired, pending)

    def restorable(self, desired: Desired) -> Live | None:
        return self._api.restorable(desired)

    def previous(self, live: Live) -> Values:
        return self._api.previous(live)

    def is_blank(self, live: Live) -> bool:
        return self._api.is_blank(live)

    def is_still_marked(self, live: Live) -> bool:
        return self._api.is_still_marked(live)

    def contents(self, live: Live) -> str | None:
        return self._api.contents(self._as_recalled(live))

    def parts(self, live: Live) -> Mapping[str, str]:
        return self._api.parts(self._as_recalled(live))

    def _as_recalled(self, live: Live) -> Live:
        declared, is_new = self._recalled.get(live.id, ((), False))
        return replace(live, declared=declared, is_new=is_new)

    def content_ids(self, live: Live) -> Sequence[str]:
        return self._api.content_ids(live)

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        return self._api.holders(live, force)

    # Writes, which only `gitstate.apply` makes

    def create(self, desired: Desired) -> Live:
        return self._api.create(desired)

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        self._api.update(live, desired, changes)

    def mark(self, live: Live, owner: str | None) -> None:
        self._api.mark(live, owner)

    def delete(self, live: Live, force: bool) -> None:
        self._api.delete(live, force)
