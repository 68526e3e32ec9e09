"""Terraform's types that config doesn't have, and whose objects are found in their service's listing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from gitstate.sdk import Field, Marking, TerraformType
from gitstate_aws import catalog
from gitstate_aws.terraform.listed.line import line_named, pairs, texts
from gitstate_aws.terraform.listed.lookup import Listed, field_for
from gitstate_aws.terraform.listed.odd import ODD


@cache
def kind_named(name: str) -> type[Listed]:
    line = line_named(name)
    optional, normalize = pairs(line.default), _lower if line.anycase else None
    key = {
        field_for(each): Field({}, "", required=each not in optional, normalize=normalize)
        for each in (*line.sent, *line.shown)
    }
    parent = line.parent and (
        kind_named(line.parent) if line.parent in texts() else catalog.known(f"aws.{line.parent}")
    )
    members = {
        "name": f"aws.{line.same or name}",
        "line": line,
        "parent": parent or None,
        "service": line.service,
        "key": key,
        "is_global": line.is_global,
        "unique": bool(line.key) or line.untagged,
        "create_overwrites": line.upsert,
        "marking": Marking.NEVER if line.untagged else Marking.AFTER_CREATE if line.built_in else Marking.AT_CREATE,
    }
    return type(name, (ODD.get(name, Listed),), members)


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


@cache
def _entry(name: str) -> TerraformType:
    kind = kind_named(name)
    line = kind.line
    return TerraformType(
        kind,
        {field_for(each): each for each in (*line.sent, *line.shown) if line.key},
        seed=kind.seed,
        marked=not line.untagged,
        parent=(next(iter(line.inherited)), kind.parent) if line.untagged and kind.parent else None,
        lingers=lambda live: line.built_in,
        force=line.force or None,
        write_only=tuple(pairs(line.secret)),
        in_config=False,
        proven=False,  # an emulator's listing says little of AWS's
    )


class _Table(Mapping[str, TerraformType]):
    def __getitem__(self, name: str) -> TerraformType:
        if not name.startswith("aws_") or name.startswith("aws__"):
            raise KeyError(name)
        return _entry(name.removeprefix("aws_"))

    def __iter__(self) -> Iterator[str]:
        return (f"aws_{name}" for name in texts() if not name.startswith("_"))

    def __len__(self) -> int:
        return sum(1 for _ in self)


TYPES = _Table()
