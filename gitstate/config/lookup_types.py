"""The types that `lookup: all` and a lookup by id declare, each made from the type that config names.

Either has a key that finds at most one thing, so the planner reads it as it reads any lookup. For `lookup: all` that
thing is the list itself, which is no real object: nothing can claim, hold or delete its items through it.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from gitstate.sdk import Field, Output, ResourceType, Values

ITEMS = "*"  # the one attribute of a list

_ID = Field({"type": "string", "minLength": 1}, "The id of the object.", required=True)


@cache
def list_of(kind: type[ResourceType]) -> type[ResourceType]:
    key = {name: replace(spec, entries=False, holds=False, within=False) for name, spec in filters(kind).items()}
    outputs = {ITEMS: Output("The attributes of each object that has the key.")}
    return _derived(kind, key=key, outputs=outputs, for_keys=(), for_endpoints=(), predict=lambda self, key: {})


@cache
def filters(kind: type[ResourceType]) -> Mapping[str, Field]:
    """What the key of a `lookup: all` may have. Where every object can be listed: any part of the key, and tags."""
    if kind.scan is ResourceType.scan or any(spec.entries for spec in kind.key.values()):
        return kind.key
    tags = kind.properties.get("tags")
    extra = {"tags": Field(tags.schema, "Tags that each object has.", entries=True)} if tags and tags.entries else {}
    return extra | {name: replace(spec, required=False) for name, spec in kind.key.items()}


def is_partial(kind: type[ResourceType], key: Values) -> bool:
    """Whether a list's key is too little for the type to find objects by, so that all of them must be listed."""
    is_lacking = any(spec.required and name not in key for name, spec in kind.key.items())
    return is_lacking or (bool(kind.key) and kind.key.keys().isdisjoint(key))


@cache
def by_id(kind: type[ResourceType]) -> type[ResourceType]:
    """The attributes of the usual key are then read from the object."""
    outputs = {name: Output(spec.doc) for name, spec in kind.key.items() if not spec.entries}
    outputs |= {name: replace(output, from_key=False) for name, output in kind.outputs.items()}
    return _derived(kind, key={"id": _ID}, outputs=outputs, predict=lambda self, key: key)


def _derived(kind: type[ResourceType], **members: Any) -> type[ResourceType]:
    links = vars(ResourceType)["links"]  # the type's own would expect its key
    alone = {"links": links, "part_of": None, "item_of": None}
    return type(kind.__name__, (kind,), {"_named_type": kind, **alone, **members})


def named_type(kind: type[ResourceType]) -> type[ResourceType]:
    """The provider's own."""
    return getattr(kind, "_named_type", kind)


def is_list(kind: type[ResourceType]) -> bool:
    return ITEMS in kind.outputs


def has_key_of_entries(kind: type[ResourceType]) -> bool:
    """Such a type finds an object by its id alone."""
    return bool(kind.key) and all(spec.entries for spec in kind.key.values())


def can_find_by_id(kind: type[ResourceType]) -> bool:
    return has_key_of_entries(kind) or kind.key_for is not ResourceType.key_for


def unlisted(kind: type[ResourceType]) -> list[str]:
    """The properties that no item of a list has: they are never read, or may hold anyone's secrets."""
    specs = kind.properties.items()
    return [name for name, spec in specs if spec.sensitive or spec.guarded or spec.sent_with or spec.create_only]
