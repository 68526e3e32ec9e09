"""What every AWS type shares: its client, the owner mark, tags, and what "not found" means."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from gitstate.sdk import NO_DEFAULT, Desired, Live, ProviderError, Query, ResourceType, State, Values, is_known
from gitstate_aws import tags
from gitstate_aws.client import Client
from gitstate_aws.errors import Absent
from gitstate_aws.tags import Tags
from gitstate_aws.unshown import unless_shown

if TYPE_CHECKING:
    from gitstate_aws.connection import AwsConnection

T = TypeVar("T")
Problems = Iterable[tuple[str, str]]


class AwsResource(ResourceType):
    connection: AwsConnection

    for_keys: ClassVar[Sequence[str]] = ()
    for_endpoints: ClassVar[Sequence[str]] = ()

    service: ClassVar[str]
    is_global: ClassVar[bool] = False

    absent: ClassVar[Sequence[str]] = ()
    """The error codes that say that the object itself doesn't exist."""

    passing: ClassVar[Mapping[str, float]] = {}
    """Refusals of a write that pass by themselves, each with its `NotYet.patience`."""

    protection: ClassVar[str] = ""
    """The property with which AWS refuses to delete the object, if it has one."""

    plain: ClassVar[str] = ""
    """Paths of text that holds no secret, so that `discover` may write it. `*` is any part of a name."""

    @classmethod
    def is_plain(cls, path: Sequence[str]) -> bool:
        """Whether a path needs no listing there."""
        return False

    @property
    def api(self) -> Client:
        return self.client()

    def client(self, region: str | None = None) -> Client:
        return replace(self.connection.client(self.service, region), absent=self.absent, passing=self.passing)

    @abstractmethod
    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """`update`, once the tags are done."""

    @abstractmethod
    def remove(self, live: Live, force: bool) -> None:
        """`delete`, which may let `Absent` pass."""

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        """`check`, for everything but tags."""
        return ()

    @classmethod
    def check(cls, key: Values, properties: Values) -> Problems:
        named = properties.get("tags")
        if isinstance(named, dict) and not is_known(named):  # `normalize` sees only the known ones
            try:
                tags.unreserved(dict.fromkeys(named, ""))
            except ValueError as error:
                yield "tags", str(error)
        yield from cls.conflicts(key, properties)

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        if "tags" in changes:
            self.update_tags(live, desired, tags.declared(changes["tags"]))
        if rest := {name: value for name, value in changes.items() if name != "tags"}:
            self.change(live, desired, rest)

    def delete(self, live: Live, force: bool) -> None:
        with suppress(Absent):
            self.remove(live, force)

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if live.properties.get(self.protection):
            return "AWS protects it from deletion", f"First apply a commit that gives it `{self.protection}: false`."
        return None

    def mark(self, live: Live, owner: str | None) -> None:
        self.retag(live, tags.remarked(live, owner))

    def fresh_tags(self, live: Live) -> Tags:
        """Its tags as they are now, for a type that needs nothing else to be fresh before a delete."""
        return {}

    def is_still_marked(self, live: Live) -> bool:
        with suppress(Absent):
            return self.fresh_tags(live).get(tags.OWNER) == live.owner
        return False

    def steadily(self, read: Callable[..., T], *arguments: Any) -> T:
        """Repeat reads of which one saw the object and the next did not: it is just coming or going."""
        runtime = self.connection.runtime
        for _ in runtime.attempts(runtime.lag):
            try:
                return read(*arguments)
            except Absent as error:
                message = str(error)
        raise ProviderError(message, "Run again.")

    def until_read(self, shows_write: Callable[[], bool]) -> None:
        """Wait for reads to show a write whose result other objects are about to be given."""
        runtime = self.connection.runtime
        if not any(shows_write() for _ in runtime.attempts(runtime.lag)):
            raise ProviderError("the new value is written, but reads still show the old one", "Run again.")

    def update_tags(self, live: Live, desired: Desired, wanted: Tags) -> None:
        current = live.properties.get("tags") or {}
        edits = {**dict.fromkeys(current), **wanted}
        self.retag(live, {name: value for name, value in edits.items() if value != current.get(name)})

    def retag(self, live: Live, edits: Mapping[str, str | None]) -> None:
        """Set tags, then remove those that are `None`, so that an object found by its tags always has a key."""
        if added := {name: value for name, value in edits.items() if value is not None}:
            self.add_tags(live, added)
        if removed := [name for name, value in edits.items() if value is None]:
            self.remove_tags(live, removed)

    def add_tags(self, live: Live, added: Tags) -> None:
        """`Tagged` has this and the next for most types."""
        raise NotImplementedError

    def remove_tags(self, live: Live, names: list[str]) -> None:
        raise NotImplementedError

    def live(self, id: str, tagged: Tags, properties: Values, outputs: Values, state: State = State.READY) -> Live:
        visible = {name: value for name, value in tagged.items() if not tags.is_reserved(name)}
        outputs = {name: value for name, value in outputs.items() if name != "id"}
        properties = {**properties, "tags": visible}
        owner, creator, address = map(tagged.get, (tags.OWNER, tags.CREATOR, tags.ADDRESS))
        manager = tags.manager(tagged)
        live = Live(id, owner, properties, outputs, state, managed_by=manager, creator=creator, address=address)
        fixed = (name for name, spec in self.properties.items() if spec.required and spec.immutable)
        return unless_shown(live, *(name for name in fixed if name in properties))

    @classmethod
    def defaults(cls, *names: str) -> dict[str, Any]:
        """The defaults of these properties, or of all that have one."""
        specs = cls.properties
        return {name: specs[name].default for name in names or specs if specs[name].default is not NO_DEFAULT}

    @classmethod
    def canonical(cls, values: Values) -> dict[str, Any]:
        """Properties in the one spelling that the code needs to understand."""
        result = {}
        for name, value in values.items():
            try:
                result[name] = cls.properties[name].canonical(value)
            except ValueError as error:
                raise ProviderError(f"`{name}` is not valid: {error}") from None
        return result


class NamedResource(AwsResource):
    """A type whose API reads one object at a time."""

    @abstractmethod
    def read(self, query: Query) -> Live | None:
        """The object, or `None` if the first call, made with `Client.get`, finds nothing."""

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        found = self.connection.runtime.map(lambda query: self.steadily(self.read, query), queries)
        return [[live] if live else [] for live in found]
