"""The contract of a resource type."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, ClassVar

from gitstate.sdk.fields import Field, Output, Permissions, Values


class Marking(Enum):
    """When an object gets its owner mark."""

    AT_CREATE = "at_create"
    AFTER_CREATE = "after_create"  # a crash can leave it unmarked, so the type implements `is_blank`
    NEVER = "never"  # it is known only by its parent and its attributes


class State(Enum):
    READY = "ready"
    BUSY = "busy"  # being made or changed
    GOING = "going"  # being deleted
    UNSETTLED = "unsettled"  # its last write has yet to take effect, and may never: it takes further writes meanwhile


@dataclass(frozen=True)
class Query:
    key: Values

    wanted: frozenset[str] = frozenset()
    """The properties to read. Those that `hold`, and the outputs, are always read; more does no harm."""

    id: str | None = None
    """Asks for this object whatever its key is now. A type whose key can't change may ignore it."""

    lookup: bool = False
    """Nothing will be written to what it finds, so the service's own objects count too."""


@dataclass(frozen=True)
class Live:
    """A real object, as it was read."""

    id: str  # unique within the type and scope
    owner: str | None  # its mark

    properties: Values = field(default_factory=dict)
    """Spelled as config spells them, with `None` for what is absent, and without the mark."""

    outputs: Values = field(default_factory=dict)
    state: State = State.READY

    unfinished: frozenset[str] = frozenset()
    """Properties whose update was cut short. They are sent again even if they read as declared."""

    lingers: str | None = None
    """Why the API can't delete it yet, as a clause that follows "it". A run warns, leaves it, and does the rest."""

    managed_by: str | None = None
    """Another tool or service that says the object is its own, such as "CloudFormation". `discover` leaves it out."""

    withheld: frozenset[str] = frozenset()
    """Properties that the API neither shows nor changes in the object's present state. They count as declared."""

    progress: str = ""
    """While it isn't ready, how far it is, such as "1 of 3 replicas are available"."""

    within: str | None = None
    """If its parent is built into another object, and never scanned, that one's id. `discover` goes by its owner."""

    on_delete: Values = field(default_factory=dict)
    """What `recall` has decided that its delete will do, such as `{"final_snapshot": False}`. It holds no secret.

    The plan shows it, and `delete` gets the plan's value, whatever a later read says.
    """

    declared: Sequence[Values] = ()
    """Given to `contents` and `parts`: the properties that each of its declarations has, at the head and in history.

    What only a run can know is `UNKNOWN`, and a value may fit no schema.
    """

    is_new: bool = False
    """Given to `contents` and `parts`: a rollback undoes the run that made it, so what it was born with is no loss."""

    creator: str | None = None
    """What `Desired.creator` noted on it."""

    address: str | None = None
    """The mark by which `gitstate tf` finds an object that has no key of its own: a digest of its address."""

    accounted_for: bool | None = None
    """With no mark, under a key that no run has applied: whether all of it is what our other declarations made.

    If so it is ours, and if not it is a conflict, whoever its parent is.
    """

    apart: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By property, the items that a mark shows to be objects of their own: see `item_of`."""

    defaults: Values = field(default_factory=dict)
    """What a dropped property returns to in place of its field's `default`, where that depends on the object."""

    failed: bool = False
    """With `State.UNSETTLED`: waiting won't make it ready. `progress` says why."""


@dataclass(frozen=True)
class Desired:
    """An object as config wants it, with every expression resolved and every value as the user spelled it."""

    key: Values
    properties: Values
    owner: str

    ignored: Sequence[tuple[str | int, ...]] = ()
    """Paths to leave as they are. A whole property is missing from `properties`, and a part has its live value."""

    distant: bool = False
    """For `recall`: only the look-back has this declaration, so earlier runs have most likely dealt with it."""

    untried: bool = False
    """No run has applied a declaration with this key, so whatever the key finds is not its doing."""

    creator: str | None = None
    """For `create` to note beside the mark. It tells the object from an adopted one."""

    under_another: bool = False
    """Its parent is not ours, so a type that `marks_beside` writes the mark in the same call as the object."""


@dataclass(frozen=True)
class Preview:
    """What the API says that a write would do."""

    changes: Values = field(default_factory=dict)
    """Each property that would differ, as it would then be read. `update` gets these."""

    forcing: Sequence[str] = ()
    """Those of them that need a new object."""

    note: str = ""
    """A reason to call `update` even if no property differs."""


@dataclass(frozen=True)
class Links:
    """Names of the provider's own choosing. A resource depends on each one that provides a name which it needs."""

    provides: Sequence[str] = ()
    needs: Sequence[str] = ()

    moves: Sequence[str] = ()
    """Properties of those that it keeps changing, as an autoscaler does a size. `discover` has config ignore them."""


@dataclass(frozen=True)
class Span:
    """A range that only one object can have at a time, such as addresses within a network."""

    space: str  # all the types in a scope share a space of one name
    first: int = 0
    last: int = 0
    sharers: str | None = None  # objects that give the same text here can have it together


class ResourceType(ABC):
    """Metadata, and a few methods that each make plain API calls.

    gitstate does the comparing, ordering, waiting and retrying. It calls the methods from several threads.
    """

    name: ClassVar[str]  # PROVIDER.TYPE
    doc: ClassVar[str]
    example: ClassVar[str]  # YAML for under `resources:`, valid by itself
    key: ClassVar[Mapping[str, Field]]
    properties: ClassVar[Mapping[str, Field]] = {}
    outputs: ClassVar[Mapping[str, Output]] = {}
    permissions: ClassVar[Permissions] = Permissions()
    marking: ClassVar[Marking] = Marking.AT_CREATE

    parent_fields: ClassVar[Mapping[str, str | None]] = {}
    """With `Marking.NEVER`: each attribute that holds the id of a parent, with its type. One of ours makes it ours.

    `None` is any type. With no entry, its parents are the resources that its key refers to, and all must be ours.
    """

    comes_with_parent: ClassVar[bool] = False
    """The service makes and deletes it with the parent in `parent_fields`, so `delete` only takes its mark off.

    Under a parent of ours, one with no mark is taken without `adopt`.
    """

    marks_beside: ClassVar[bool] = False
    """With `Marking.NEVER`: a mark can be kept next to the object, which `find` reads and `mark` and `delete` write."""

    lookup_only: ClassVar[bool] = False
    """Config can only look it up, so nothing writes to it. A key may find another object on each run."""

    is_listed: ClassVar[bool] = True
    """`False` if it has no `scan` on purpose, and is no type's parent. A scan of all is then complete without it."""

    notes: ClassVar[str] = ""
    """Markdown for the reference page: quirks and limits."""

    for_keys: ClassVar[Collection[str] | None] = None
    """The outputs and properties that another resource's key may use, though only a run knows their values.

    `id` and an output that `identifies` need no listing. `None` allows all but those that are `hidden`.
    """

    for_endpoints: ClassVar[Collection[str] | None] = None
    """Further ones that a provider's `endpoints` may use, such as a host or a port. `None` allows all."""

    unique: ClassVar[bool] = True
    """The API allows one object per key. Otherwise gitstate waits to see each new object, and checks for a twin."""

    create_overwrites: ClassVar[bool] = False
    """The create call succeeds on an existing key, so gitstate looks just before it."""

    settles: ClassVar[bool] = False
    """Writes finish after their call returns, so gitstate reads until the object is ready, or gone."""

    previews_unknown_keys: ClassVar[bool] = False
    """`preview` is also asked about a create whose key has `UNKNOWN` in it, as under a parent that the run makes."""

    part_of: ClassVar[tuple[str, str] | None] = None
    """A type and its property, if an object is that property of the one with the same id. Both types `predict` it."""

    item_of: ClassVar[tuple[str, str, str] | None] = None
    """If an object is one item of a parent's list or mapping: its attribute in `parent_fields`, that property, and its
    attribute that gives the item or the entry's name. The parent's property then leaves the item alone.

    `find` gives both attributes among the properties, spelled as the parent has them.
    """

    timeout: ClassVar[float] = 600
    """Seconds to wait for one change, unless config says otherwise."""

    def __init__(self, connection: Any) -> None:
        self.connection = connection

    @abstractmethod
    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        """For each query, every object that matches, whoever owns it. A read that fails must raise."""

    @abstractmethod
    def create(self, desired: Desired) -> Live:
        """Make and mark the object, and return what is then true of it.

        gitstate passes the declared properties that the result lacks, or has otherwise, to `update`. `NotYet` from
        here promises that nothing was made.
        """

    @abstractmethod
    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        """Give each property in `changes` its value; `None` removes it. One with `entries` comes whole."""

    @abstractmethod
    def delete(self, live: Live, force: bool) -> None:
        """Delete the object, and with `force` its contents. One that is already gone is no error."""

    def mark(self, live: Live, owner: str | None) -> None:
        """Set the owner mark, with `live.creator` and `live.address` if it has them, or remove them all."""
        raise NotImplementedError

    def scan(self) -> Iterable[Query]:
        """A query that finds each object in the scope, whoever owns it, for `discover` and `orphans`.

        Leave out what the service makes by itself, and what a property of another type already describes. For a key
        with `entries`, give the `id` and no entries. A listing that fails must raise.
        """
        raise NotImplementedError

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview | None:
        """For an API with a dry run, which then does the comparing, dropped properties included. `None` declines.

        Without `live` it is a create, and only a refusal counts: raise `ProviderError` for one. `pending` has the keys
        of the object's dependencies that the run changes first, which may cure a refusal. Values may be `UNKNOWN`.
        """
        return None

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        """Before each plan reads anything: the type's declarations in the scope, newest first. No calls.

        For objects that overlap, or that others add to, as grants do: a write can then spare what was never declared,
        or is still wanted. What only a run can know is `UNKNOWN`, and an old commit's values may fit no schema.
        """
        return

    def contents(self, live: Live) -> str | None:
        """The data that a delete would lose, in a few words such as "3 messages"; `None` if it is empty."""
        return None

    def is_still_marked(self, live: Live) -> bool:
        """Whether a fresh read of the mark alone shows `live.owner`. Otherwise `find` reads it before a delete.

        For a type whose `find` takes several calls, and whose `contents` and `delete` can do with the plan's `live`.
        """
        return False

    def previous(self, live: Live) -> Values:
        """What each property that a field `generates` had before its last write, where the API keeps that.

        A provider that logs in with such a value needs it until its server has been sent the new one.
        """
        return {}

    def restorable(self, desired: Desired) -> Live | None:
        """The deleted object that `create` would bring back, so that the plan knows its id. Values may be `UNKNOWN`."""
        return None

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        """Why the API would refuse even a forced delete, as a clause that follows "but", and what to do. No calls."""
        return None

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        """The type and id of each object, whoever's it is, whose use of this one would stop such a delete."""
        return ()

    def content_ids(self, live: Live) -> Sequence[str]:
        """If all of its `contents` are objects of other types, their ids. Those that a run deletes don't count."""
        return ()

    def parts(self, live: Live) -> Mapping[str, str]:
        """What else a delete would take along, by id, each in a few words such as "the alias live".

        Leave out what `live.declared` describes. One that has the id of an object that the run deletes doesn't count.
        """
        return {}

    def is_blank(self, live: Live) -> bool:
        """Whether an unmarked object is exactly as a bare create call leaves it."""
        return False

    def predict(self, key: Values) -> Values:
        """The outputs that are `from_key`, and `id` if the key determines it, with no API call."""
        return {}

    def key_for(self, id: str) -> Values | None:
        """For a lookup by id, which then gives `find` both: the key of that object, or `None` if there is none.

        A type whose whole key has `entries` is found by id without this.
        """
        raise NotImplementedError

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        """What an object with this key and these properties keeps from others. Values may be `UNKNOWN`."""
        return ()

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        """Order that needs no `depends_on`. Values may be `UNKNOWN`, and an old commit's may fit no schema."""
        return Links()

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterable[tuple[str, str]]:
        """Rules across fields, as (field, what is wrong). Each value fits its schema, or is or holds `UNKNOWN`."""
        return ()

    @classmethod
    def clash(cls, key: Values, live: Live | None, field: str, changes: Values) -> tuple[str, str] | None:
        """For an object that its parent's properties can describe too: why it can't go with `changes`, and what to do.

        `changes` are what the run sets on the parent that the key's `field` refers to. Values may be `UNKNOWN`.
        """
        return None

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        """Of the properties as read, those for `discover` to write. It then drops defaults and what is `hidden`."""
        return properties

    @classmethod
    def hidden(cls, properties: Values) -> Iterable[str]:
        """The properties never to show, for an object that has these. Its key's attributes are among them."""
        return [name for name, spec in cls.properties.items() if spec.sensitive or spec.sent_with]
