"""Terraform's types, each with the native type that finds its objects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache

from gitstate.sdk import ResourceType, TerraformType
from gitstate_aws import catalog
from gitstate_aws.declared import DeclaredType
from gitstate_aws.terraform import (
    api,
    connectivity,
    credentials,
    edge,
    identity,
    listed,
    mail,
    network,
    rules,
    services,
    storage,
)
from gitstate_aws.terraform.declared import types_of

_WRITTEN = dict(
    entry
    for area in (api, connectivity, credentials, edge, identity, mail, network, rules, services, storage)
    for entry in area.TYPES.items()
)


@cache
def _declared(kind: type[ResourceType] | None) -> dict[str, TerraformType]:
    return types_of(kind) if kind and issubclass(kind, DeclaredType) else {}


@cache
def _all() -> dict[str, TerraformType]:
    declared = {name: entry for kind in catalog.AllTypes() for name, entry in _declared(kind).items()}
    return dict(sorted({**declared, **_WRITTEN, **listed.TYPES}.items()))


class _Table(Mapping[str, TerraformType]):
    """Code that uses a few types imports only those."""

    def __getitem__(self, name: str) -> TerraformType:
        if not name.startswith("aws_"):
            raise KeyError(name)
        if entry := _WRITTEN.get(name) or listed.TYPES.get(name):
            return entry
        return _declared(catalog.type_named(name.replace("_", ".", 1))).get(name) or _all()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(_all())

    def __len__(self) -> int:
        return len(_all())


TYPES = _Table()
