"""One open connection to one database."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import psycopg
from psycopg import sql
from psycopg.pq import TransactionStatus

from gitstate_postgres.statements import Part, Quoted, Row, Sql, Value

_WITHIN_REACH = """
    SELECT r.rolname AS name FROM pg_roles r, pg_roles me
    WHERE me.rolname = current_user AND (me.rolsuper OR NOT r.rolsuper AND (
        pg_has_role(r.oid, 'MEMBER WITH ADMIN OPTION') OR me.rolcreaterole AND %(old)s))
"""
_LACKING = """
    SELECT r.rolname AS name, m.inherit_option, m.set_option
    FROM pg_roles r LEFT JOIN pg_auth_members m
        ON m.roleid = r.oid AND m.member = m.grantor AND pg_get_userbyid(m.member) = current_user
    WHERE r.rolname = ANY(%(names)s) AND NOT (pg_has_role(r.oid, 'USAGE') AND pg_has_role(r.oid, 'SET'))
"""
_LACKING_BEFORE_16 = """
    SELECT rolname AS name, NULL AS inherit_option FROM pg_roles
    WHERE rolname = ANY(%(names)s) AND NOT pg_has_role(oid, 'MEMBER')
"""
_END_SESSIONS = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %(name)s AND usename = ANY(%(users)s)
"""


class Session:
    def __init__(self, connection: psycopg.Connection[Row]) -> None:
        self._connection = connection
        self._before: str | None = None  # the role that it had, once it has become another
        self.version = connection.info.server_version // 10000

    def rows(self, query: str, **parameters: Any) -> list[Row]:
        return self._connection.execute(query, parameters or None).fetchall()

    def run(self, template: str, *parts: Part) -> None:
        # With no parameters, psycopg leaves the percent signs in names alone.
        self._connection.execute(_composed(Sql(template, *parts)))

    def verifier(self, password: str) -> str:
        """libpq works it out here, with the same normalization of Unicode as at login."""
        secret = password.encode(errors="surrogateescape")
        return self._connection.pgconn.encrypt_password(secret, b"", b"scram-sha-256").decode()

    @cached_property
    def administered(self) -> set[str]:
        """The roles that we may change, and make ourselves a member of."""
        return {row["name"] for row in self.rows(_WITHIN_REACH, old=self.version < 16)}

    @cached_property
    def inherited(self) -> set[str]:
        """The roles whose rights we have."""
        return {row["rolname"] for row in self.rows("SELECT rolname FROM pg_roles WHERE pg_has_role(oid, 'USAGE')")}

    @cached_property
    def grantees(self) -> set[str]:
        return {"public", *(row["rolname"] for row in self.rows("SELECT rolname FROM pg_roles"))}

    @cached_property
    def database_owner(self) -> str:
        query = "SELECT pg_get_userbyid(datdba) AS name FROM pg_database WHERE datname = current_database()"
        return str(self.rows(query)[0]["name"])

    @contextmanager
    def acting_for(self, roles: Iterable[str | None]) -> Iterator[None]:
        """Be a member of these roles for a while: only its members may touch what a role owns, or give it anything.

        Inside a transaction nobody else ever sees that. A role out of reach is left for the statement to fail on.
        """
        borrowed = []
        try:
            for row in self._to_borrow(roles):
                self._borrow(row)
                borrowed.append(row)
            yield
        finally:
            if self._connection.info.transaction_status in (TransactionStatus.IDLE, TransactionStatus.INTRANS):
                for row in borrowed:
                    self._give_back(row)

    def become(self, role: str) -> bool:
        """Be this role for the rest of the session, for a statement that can't be in a transaction, if that is needed.

        No membership is committed, so a kill leaves none: SET ROLE checks it only once, and outlasts a SET LOCAL.
        """
        if not self._to_borrow([role]):
            return False
        self._before = before = self.rows("SELECT current_user AS name")[0]["name"]
        with self._connection.transaction(), self.acting_for([role]):
            self.run("SET ROLE {}", role)
            self.run("SET LOCAL ROLE {}", before)
        return True

    def end_sessions(self, database: str, users: Sequence[str]) -> None:
        """As the provider's user, whoever the session has become."""
        with self._connection.transaction(force_rollback=True):
            if self._before:
                self.run("SET LOCAL ROLE {}", self._before)
            for row in self._to_borrow(users):
                self._borrow(row)
            self.rows(_END_SESSIONS, name=database, users=list(users))

    def _to_borrow(self, roles: Iterable[str | None]) -> list[Row]:
        names = {self.database_owner if role == "pg_database_owner" else role for role in roles if role}
        lacking = self.rows(_LACKING if self.version >= 16 else _LACKING_BEFORE_16, names=sorted(names))
        return [row for row in lacking if row["name"] in self.administered]

    def _borrow(self, row: Row) -> None:
        options = Sql("WITH INHERIT TRUE, SET TRUE" if self.version >= 16 else "")
        self.run("GRANT {} TO CURRENT_USER {}", row["name"], options)

    def _give_back(self, row: Row) -> None:
        if row["inherit_option"] is None:
            self.run("REVOKE {} FROM CURRENT_USER", row["name"])
        else:
            options = Value(row["inherit_option"]), Value(row["set_option"])
            self.run("GRANT {} TO CURRENT_USER WITH INHERIT {}, SET {}", row["name"], *options)


def _composed(part: Part) -> Any:
    match part:
        case str():
            return sql.Identifier(part)
        case Value():
            return sql.Literal(part.value)
        case Quoted():
            return sql.SQL(part.text)
        case Sql():
            return sql.SQL(part.template).format(*map(_composed, part.parts))
    return sql.SQL(", ").join(map(_composed, part))
