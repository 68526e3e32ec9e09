"""The shapes that the table's entries share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gitstate.sdk import UNKNOWN, Live, ResourceType, TerraformType, Values

Seed = Callable[[Values, Live], Values]

NAME = {"name": "name"}
NAME_TAG = {"tags.Name": "tags.Name"}


def same(*names: str) -> dict[str, str]:
    """A key whose attributes Terraform spells as we do."""
    return {name: name for name in names}


def outputs(*names: str) -> Seed:
    """The native id, and outputs that Terraform spells as we do."""
    return lambda attributes, live: {"id": live.id} | {name: live.outputs[name] for name in names}


def id_from(attribute: str) -> Seed:
    return lambda attributes, live: {"id": attributes[attribute]}


def named(native: type[ResourceType], *more: str, **options: Any) -> TerraformType:
    return TerraformType(native, NAME, seed=outputs("arn", *more), **options)


def tagged(native: type[ResourceType], *more: str, **options: Any) -> TerraformType:
    return TerraformType(native, NAME_TAG, seed=outputs("arn", *more), **options)


def setting(native: type[ResourceType], key: Mapping[str, str], name: str, **options: Any) -> TerraformType:
    """A part that is one property of its parent. Unless `options` say otherwise, it exists while that is set."""
    if "lingers" not in options:
        options["exists"] = lambda attributes, parent: bool(parent.properties[name])
    described = name if name in native.properties else None
    options["declares"] = lambda attributes: {name: attributes.get(name, UNKNOWN)}
    return TerraformType(native, key, part=name, wanted=frozenset({name}), becomes=described, **options)


def unless_same(meaning: Callable[[Values, Live], object]) -> Callable[[Values, Sequence[Values], Live], Values | None]:
    """A `remainder` for a part that can be spelled in two ways."""
    return lambda attributes, others, live: (
        None if meaning(attributes, live) in [meaning(other, live) for other in others] else {}
    )


def last_after(separator: str) -> Callable[[Values, Values], Values]:
    """For a parent that is given by its ARN or URL, and found by its name."""
    return lambda key, attributes: {"name": key["name"].rpartition(separator)[2]}
