"""The metadata that describes a resource type."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

Values = Mapping[str, Any]  # name -> JSON data


class _Sentinel(Enum):
    UNKNOWN = "(known after apply)"
    NO_DEFAULT = "(no default)"


UNKNOWN = _Sentinel.UNKNOWN
NO_DEFAULT = _Sentinel.NO_DEFAULT


def is_known(value: Any) -> bool:
    """Whether a value has no `UNKNOWN` at any depth."""
    if isinstance(value, dict):
        return all(map(is_known, value.values()))
    if isinstance(value, list):
        return all(map(is_known, value))
    return value is not UNKNOWN


def generation(recipe: Any) -> Any:
    """The version in the value of a field that `generates`. With none, it is the first."""
    return recipe.get("version", 1) if isinstance(recipe, dict) else 1


@dataclass(frozen=True)
class Field:
    """One key attribute, property or provider setting."""

    schema: Values
    """JSON Schema, draft 2020-12, without `$ref`. A key's schema refuses only what the API would refuse."""

    doc: str
    required: bool = False

    default: Any = NO_DEFAULT
    """What the property returns to when config drops it; `None` is absent. With none, that edit is refused."""

    immutable: bool | Callable[[Any, Any], bool] = False
    """Whether a change needs a new object. A function decides from the normalized values before and after."""

    normalize: Callable[[Any], Any] | None = None
    """Gives two spellings of one meaning the same JSON value. Never sees `None` or `UNKNOWN`.

    It may raise `ValueError` to refuse a declared value, with a message that does not repeat the value.
    """

    entries: bool = False
    """A mapping whose entries are managed one by one, like tags: entries never declared are left alone.

    An entry that config drops is removed only if the field has a `default`.
    When a key attribute has this flag, an object matches if it has all of the key's entries. They are added to the
    property of the same name, and such a key can be changed in place.
    """

    holds: bool | str = False
    """The value contains ids of objects that the API won't delete while this one points at them.

    Where those ids are plain names, which objects of other types may have too, give the name of their type, or several
    with spaces between them.
    """

    sensitive: bool = False

    sent_with: str | None = None
    """Makes the property write-only: no plan reads it. It is sent at creation, and when the named property changes.

    `update` also gets it alone whenever its source may have changed, and must leave an equal value as it is. Config
    must declare the named property too, unless its schema has a `default`: without it, every applying run sends it.
    """

    create_only: bool = False
    """An instruction for the create call that is never read or compared. An edit to it is refused once it exists."""

    satisfies: Callable[[Any, Any], bool] | None = None
    """Whether a live value meets another, declared one, as a disk that grew by itself does. Both are normalized.

    An edit that lowers a number or a version can then have no effect, and is refused.
    """

    set_once: bool = False
    """With `immutable`: an object that has no value yet can be given one in place, as a second call attaches it."""

    abridged: bool = False
    """Plans hold the value only as `normalize` gives it, such as the hash of a large file."""

    guarded: bool | Callable[[Any], Any] = False
    """Others may have put secrets in it, so each text of the live value that no commit declared is hidden.

    A function picks the parts that count, from the live value or `None`.
    """

    within: bool = False
    """For a key attribute: it is the id of an object whose delete takes this one along, so a replace spreads to it."""

    procedural: bool = False
    """With `create_only`: it says how to go about the call, and the object is the same either way. Edits are free."""

    open_ended: bool = False
    """Config that leaves it out takes any value, as when the API picks one. So dropping it is free, and it stays."""

    generates: str | None = None
    """With `create_only`, for a mapping that says how to make up a value: the property that then has the value.

    `find` gives `{"version": N}` for a value that was made so. When config has a higher `version`, `update` gets it
    and makes a new value. From that write on, `find` must give the new version, even if the run dies at once.
    """

    fills_in: bool = False
    """With `satisfies`: the API fills in the members of a record that config leaves out, so those aren't compared.

    A member that an edit drops is still a change, for as long as it has the value that config gave it. So is a
    `false` or empty one that an edit adds, though `satisfies` may take its absence for that.
    """

    merges: bool = False
    """With `fills_in`: an update keeps the members that it isn't given, so dropping one with no default is refused."""

    def canonical(self, value: Any) -> Any:
        """The value as it is compared."""
        if self.normalize is None or value is None or not is_known(value):
            return value
        return self.normalize(value)

    def shown(self, value: Any) -> Any:
        """The value as a plan holds it."""
        try:
            return self.canonical(value) if self.abridged else value
        except ValueError:  # an old commit's, which was never held to today's rules
            return value


@dataclass(frozen=True, eq=False)
class OpenFields(Mapping[str, Field]):
    """The properties of a type whose names only the API knows. Iterating gives those that are `listed`."""

    listed: Mapping[str, Field]
    other: Field  # describes every other name
    refused: Collection[str] = ()  # names that are no property, such as those of the key and the outputs

    def __getitem__(self, name: str) -> Field:
        if name in self.refused:
            raise KeyError(name)
        return self.listed.get(name, self.other)

    def __iter__(self) -> Iterator[str]:
        return iter(self.listed)

    def __len__(self) -> int:
        return len(self.listed)


@dataclass(frozen=True)
class Output:
    """An attribute that the API assigns. Every type has `id` without listing it."""

    doc: str

    from_key: bool = False
    """The key and the scope determine it, and `ResourceType.predict` returns it."""

    changes_with: tuple[str, ...] = ()
    """Properties whose update may change it."""

    holds: bool = False
    """As for a field: it names an object that the API won't delete while this one exists."""

    identifies: bool = False
    """It is text that no other object has, in any scope, such as an ARN. It never changes, save by `changes_with`.

    It then stands for the object as `id` does: in a field that `holds`, in a key, and in what `discover` writes.
    """

    recognizable: bool = False
    """Text that equals it, such as a host name, was taken from it. `discover` writes a reference in its place."""


@dataclass(frozen=True)
class Permissions:
    """What the credentials must allow, in the API's own words."""

    read: tuple[str, ...] = ()
    write: tuple[str, ...] = ()
    scan: tuple[str, ...] = ()  # beyond `read`


@dataclass(frozen=True)
class Fact:
    """Something that a provider can find out about where it is, and that no setting decides."""

    doc: str
    permissions: Permissions = Permissions()

    varies: bool = False
    """It depends on every attribute of the provider, and may change with no commit. So no key can use it."""
