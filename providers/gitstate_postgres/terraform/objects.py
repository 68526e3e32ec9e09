"""Our marked types, for objects that Terraform creates. It writes no comment, so their marks come afterwards."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.sdk import Live, Marking, Query
from gitstate_postgres import fields
from gitstate_postgres.holdings import Holder
from gitstate_postgres.resources import database, extension, role, schema
from gitstate_postgres.terraform.grants import ids_of_declared, members_declared

_MADE_BY_CODE = ("database", "schema", "extension", "dependent extension")
_IN_DATABASE = {"database": replace(fields.DATABASE, required=False), "name": fields.name("Its name.", required=True)}


class _MarkedLater(Holder):
    marking = Marking.AFTER_CREATE

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        place = {"database": self.connection.database} if "database" in self.key else {}
        return super().find([replace(query, key={**place, **query.key}) for query in queries])

    def is_blank(self, live: Live) -> bool:
        """It has nothing but what the same run may have made."""
        return all(each.kind in _MADE_BY_CODE for each in self.holdings(live))

    def parts(self, live: Live) -> dict[str, str]:
        declared = ids_of_declared(self.connection)
        return {id: words for id, words in super().parts(live).items() if id not in declared}


class Database(_MarkedLater, database.Database):
    pass


class Schema(_MarkedLater, schema.Schema):
    key = _IN_DATABASE


class Extension(_MarkedLater, extension.Extension):
    key = _IN_DATABASE


class Role(_MarkedLater, role.Role):
    def parts(self, live: Live) -> dict[str, str]:
        """Without the members that a `postgresql_grant_role` gives it."""
        declared = members_declared(self.connection, live.id)
        return {id: words for id, words in super().parts(live).items() if id not in declared}
