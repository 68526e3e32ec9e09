"""An AWS type as a declaration, from which come its schema, its calls, its permissions and its reference page."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, ClassVar

from gitstate.sdk import Marking, Permissions, ResourceType, Values
from gitstate_aws import catalog, tags
from gitstate_aws.declared import data
from gitstate_aws.declared.calls import Call, Read
from gitstate_aws.declared.extract import Extract, Nested
from gitstate_aws.declared.members import Attribute, Member, members_of
from gitstate_aws.declared.shapes import POLICY, Items, OnlyItem, Record
from gitstate_aws.declared.writing import Writing

_NAMES_SOMETHING = re.compile(
    r"(?!.*(external|access_key)_id)(.*_)?(arn|id|identifier|name|role|type|cidr_block|zone)s?"
)


@dataclass(frozen=True)
class InTerraform:
    """What `gitstate tf` needs to know, where Terraform's resource is not simply the type's namesake."""

    id: str = "{id}"
    """A template, which also sees the instance's attributes."""

    key: Mapping[str, str] = field(default_factory=dict)
    """The key attributes that Terraform has another name for."""

    names: str = ""
    """Its types, separated by spaces."""

    options: Values = field(default_factory=dict)
    """More of `TerraformType`'s."""


class DeclaredType(Writing):
    """docs/aws-types.md shows how to write one. Any method can be overridden where the API is odd."""

    nested: ClassVar[Mapping[str, Nested]] = {}

    given: ClassVar[str] = ""
    """The types whose examples its own builds on."""

    iam_prefix: ClassVar[str] = ""
    """What its actions start with, if not the service's name. Its `permissions` add to those of its calls."""

    terraform: ClassVar[InTerraform | None] = InTerraform()

    def __init_subclass__(cls) -> None:
        own = vars(cls)
        if "name" not in own:  # what a family shares, or a variant of a type
            return
        if not getattr(cls, "data", None):
            raise TypeError(f"{cls.name} must say what its `data` is")
        cls._complete_fields()
        cls._complete_traits()
        cls.notes = "\n\n".join(filter(None, [cls.notes.strip(), data.sentence(cls.data)]))
        example, extra = cls.example, cls.permissions
        cls.example = _Later(lambda: _joined([*(catalog.known(name).example for name in cls.given.split()), example]))  # type: ignore[assignment]
        cls.permissions = _Later(lambda: cls._permissions(extra))  # type: ignore[assignment]

    @classmethod
    def _complete_fields(cls) -> None:
        extract = Extract(cls.name, cls.nested)
        cls.key, cls.properties = (
            {name: spec.completed(name, extract) if isinstance(spec, Member) else spec for name, spec in fields.items()}
            for fields in (cls.key, {**cls.properties, **({"tags": tags.PROPERTY} if cls.tag_calls else {})})
        )
        if not hasattr(cls, "id"):
            # Not a parent's id alone, or whatever holds the parent would seem to hold this too.
            is_parents = [bool(spec.parent) for spec in members_of(cls.key).values()] in ([True], [])
            names = [f"{{{name}}}" for name in members_of(cls.key)]
            cls.id = "/".join([*names, *([cls.name.removeprefix("aws.")] if is_parents else [])])
        cls.outputs = {
            name: replace(each, from_key=cls.is_from_key(each.source))
            if isinstance(each, Attribute) and each.is_template
            else each
            for name, each in cls.outputs.items()
        }

    @classmethod
    def _complete_traits(cls) -> None:
        """Only where the declaration is silent."""
        is_marked = cls.tag_calls or cls.mark is not Writing.mark
        parents = {name: spec.parent_type for name, spec in cls.parent_members().items()}
        traits: dict[str, Any] = {
            "marking": cls.marking if is_marked else Marking.NEVER,
            "parent_fields": cls.parent_fields or ({} if is_marked else parents),
            "settles": cls.settles or cls.status is not None,
            "unique": cls.unique and "tags" not in cls.key,
        }
        traits["create_overwrites"] = traits["unique"] and not cls.creates.taken
        if getattr(cls, "scans", cls.finds) is None:
            traits |= {"scan": ResourceType.scan, "is_listed": False}
        for name, value in traits.items():
            if name not in vars(cls):
                setattr(cls, name, value)

    @classmethod
    def parent_members(cls) -> dict[str, Member]:
        return {name: spec for name, spec in members_of({**cls.properties, **cls.key}).items() if spec.parent}

    @classmethod
    def calls(cls) -> list[Call]:
        """All but those of its scan, and of methods that it overrides."""
        tag_calls = [cls.tag_calls.read, cls.tag_calls.add, cls.tag_calls.remove] if cls.tag_calls else []
        groups: list[Iterable[Call | None]] = [[cls.finds, *cls.details, cls.creates], tag_calls]
        groups += [each.calls() for each in cls.updates] + [each.calls() for each in cls.data]
        return [call for group in [*groups, [getattr(cls, "deletes", None)]] for call in group if call]

    @classmethod
    def _permissions(cls, extra: Permissions) -> Permissions:
        def actions(calls: Iterable[Call], more: Iterable[str], had: Sequence[str] = ()) -> tuple[str, ...]:
            names = [*(name for call in calls for name in call.actions(cls.iam_prefix or cls.service)), *more]
            return tuple(name for name in dict.fromkeys(names) if name not in had)

        read = actions((call for call in cls.calls() if isinstance(call, Read)), extra.read)
        write = actions((call for call in cls.calls() if not isinstance(call, Read)), extra.write, read)
        if (scans := getattr(cls, "scans", cls.finds)) is None:
            return Permissions(read, write, extra.scan)
        parents = [catalog.known(spec.parent_type).permissions for spec in members_of(cls.key).values() if spec.parent]
        theirs = [name for each in parents for name in (*each.read, *each.scan) if cls.parents is Writing.parents]
        return Permissions(read, write, actions([scans], [*theirs, *extra.scan], read))

    @classmethod
    def is_plain(cls, path: Sequence[str]) -> bool:
        spec = cls.properties.get(path[0])
        shape = spec.shape if isinstance(spec, Member) else None
        for name in path[1:]:
            while isinstance(shape, Items | OnlyItem):
                shape = shape.item
            if shape is not POLICY:  # the names in a mapping are the user's, and say nothing
                shape = shape.slots[name].shape if isinstance(shape, Record) and name in shape.slots else None
        return shape is POLICY or (shape is not None and bool(_NAMES_SOMETHING.fullmatch(path[-1])))

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        filled_in = {name for name, spec in cls.properties.items() if spec.fills_in}
        return {name: _without_empty(value) if name in filled_in else value for name, value in properties.items()}


class _Later:
    """A class attribute that needs other types, whose modules a run shouldn't import for it."""

    def __init__(self, compute: Callable[[], object]) -> None:
        self._compute = cache(compute)

    def __get__(self, instance: object, owner: type) -> Any:
        return self._compute()


def _joined(examples: Iterable[str]) -> str:
    """Each address once, as it was last given."""
    blocks = (block for example in examples for block in re.split(r"(?m)^(?=\w)", example) if block)
    return "".join({block.partition(":")[0]: block for block in blocks}.values())


def _without_empty(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_empty(item) for name, item in value.items() if item != []}
    return [_without_empty(item) for item in value] if isinstance(value, list) else value
