"""Grants as Terraform means them: one resource decides all that a role may do with some objects.

Each is a part that its database's mark speaks for. Whatever a run looks up, some commit has declared.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakKeyDictionary

from gitstate.sdk import Desired, Field, Live, Marking, Query, ResourceType, Runtime, Values
from gitstate_postgres import declared_grants, fields
from gitstate_postgres.granting import Granting, Target
from gitstate_postgres.resources import database, default_privileges, grant, role

if TYPE_CHECKING:
    from gitstate_postgres.connection import PostgresConnection
    from gitstate_postgres.session import Session

_asked: WeakKeyDictionary[Runtime, dict[tuple[str, str], list[Values]]] = WeakKeyDictionary()  # by server and type
_EVERYTHING = {"privileges": ["ALL"], "with_grant_option": True}
_REVOKES = Field({"type": "boolean"}, "It gives no privilege, and so takes all away.")


def _keys(connection: PostgresConnection, kind: type[ResourceType]) -> list[Values]:
    known = _asked.setdefault(connection.runtime, defaultdict(list))
    return known[connection.attributes["server_id"], kind.name]


def _plain(key: Values) -> dict[str, Field]:
    """A part's `holds` would count as its parent's."""
    return {name: replace(spec, holds=False, within=False) for name, spec in key.items()}


class _ReadOnly(ResourceType):
    connection: PostgresConnection
    marking = Marking.NEVER

    def create(self, desired: Desired) -> Live:
        raise NotImplementedError

    def update(self, live: Live, desired: Desired, changes: Values) -> None:
        raise NotImplementedError

    def delete(self, live: Live, force: bool) -> None:
        raise NotImplementedError


class _Privileges(_ReadOnly):
    """`held` names the objects on which the role has any. Keys that differ only in `objects` give one id."""

    reader: ClassVar[type[Granting]]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        reader, keys = self.reader(self.connection), [query.key for query in queries]
        (asked := _keys(self.connection, type(self))).extend(keys)
        declared_grants.remember(self.connection, self.name, (Desired(key, _EVERYTHING, "") for key in asked))

        def read(session: Session, place: str | None) -> dict[int, Sequence[Target] | None]:
            here = {index: key for index, key in enumerate(keys) if reader.database_of(key) == place}
            return dict(zip(here, reader.targets(session, list(here.values())), strict=True))

        answers = self.connection.read_each(map(reader.database_of, keys), read)
        targets = {index: each for answer in answers.values() for index, each in answer.items()}
        parents = database.Database(self.connection).find([Query({"name": key["database"]}) for key in keys])
        return [
            self._lives(key, targets.get(index), parent[0].owner) if parent else []
            for index, (key, parent) in enumerate(zip(keys, parents, strict=True))
        ]

    def _lives(self, key: Values, targets: Sequence[Target] | None, owner: str | None) -> list[Live]:
        held = sorted({target.name for target in targets or () if target.held})
        if targets is None or not (held or key.get("revokes") or not (targets or key.get("objects"))):
            return []
        id = self.reader(self.connection).predict({**key, "objects": []})["id"]
        return [Live(id, owner, {"held": held}, accounted_for=not held)]


class Grant(_Privileges):
    reader = grant.Grant
    name = reader.name
    key = _plain(reader.key) | {"revokes": _REVOKES}


class DefaultPrivileges(_Privileges):
    reader = default_privileges.DefaultPrivileges
    name = reader.name
    key = _plain(reader.key) | {"revokes": _REVOKES}


class Membership(_ReadOnly):
    """It finds the member, so that the member's mark speaks for it."""

    name = role.Role.name
    key = {"name": fields.name("The member.", required=True), "of": fields.name("The role.", required=True)}
    properties = {"roles": role.Role.properties["roles"]}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        _keys(self.connection, type(self)).extend(query.key for query in queries)
        return role.Role(self.connection).find([Query({"name": query.key["name"]}) for query in queries])


def ids_of_declared(connection: PostgresConnection) -> set[str]:
    kinds = Grant, DefaultPrivileges
    return {kind.reader(connection).predict(key)["id"] for kind in kinds for key in _keys(connection, kind)}


def members_declared(connection: PostgresConnection, group: str) -> set[str]:
    return {key["name"] for key in _keys(connection, Membership) if key["of"] == group}
