"""Terraform's instances in the core's terms, so that its guards and its reports take them as they are."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NoReturn

from gitstate.config import Declaration, Deletion, ProviderConfig, Tree
from gitstate.diagnostics import Location
from gitstate.live.connections import Client
from gitstate.plan.read.lineage import Identity, Version
from gitstate.project.snapshots import Snapshot
from gitstate.sdk import Connection, Desired, Field, Live, Provider, Query, ResourceType, Runtime, Values

_ANY = Field({}, "")


class _Terraform(Provider):
    name = "terraform"

    @classmethod
    def connect(cls, settings: Values, runtime: Runtime) -> Connection:
        raise NotImplementedError


class _Resource(ResourceType):
    """Terraform does all of this."""

    key = {}

    def find(self, queries: Sequence[Query]) -> NoReturn:
        raise NotImplementedError

    def create(self, desired: Desired) -> NoReturn:
        raise NotImplementedError

    def update(self, live: Live, desired: Desired, changes: Values) -> NoReturn:
        raise NotImplementedError

    def delete(self, live: Live, force: bool) -> NoReturn:
        raise NotImplementedError


def client_without_data(scope: str) -> Client:
    """For an object that no native type stands for, and so none can check for contents."""
    return Client(scope, _Resource(None))


def entry_for(
    tree: Tree, address: str, rule: str, location: Location, deletion: Deletion, attributes: Iterable[str] = ()
) -> Version:
    shape = type(rule, (_Resource,), {"name": rule, "properties": dict.fromkeys(attributes, _ANY)})
    provider = ProviderConfig(_Terraform.name, _Terraform, {}, location)
    declaration = Declaration(address, shape, provider, {}, {}, frozenset(), frozenset(), location, deletion)
    return Version(declaration, Snapshot(tree), 0, Identity(0, None, None), {})
