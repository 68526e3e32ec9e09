"""What a role owns or has been granted, in every database. The server won't drop a role that has either."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitstate.sdk import Live, ProviderError
from gitstate_postgres.comments import Comment
from gitstate_postgres.fields import id_in
from gitstate_postgres.holdings import Holding
from gitstate_postgres.statements import Row

if TYPE_CHECKING:
    from gitstate_postgres.connection import PostgresConnection
    from gitstate_postgres.session import Session

OF_ROLE = "s.refclassid = 'pg_authid'::regclass AND s.refobjid = (SELECT oid FROM pg_roles WHERE rolname = %(role)s)"
HERE = "s.dbid IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))"
# What belongs to the whole server, such as a database, is in no database. It can be seen from any.
_PLACES = f"""
    SELECT DISTINCT d.datname FROM pg_shdepend s LEFT JOIN pg_database d ON d.oid = s.dbid
    WHERE {OF_ROLE} ORDER BY 1 NULLS FIRST
"""
# With the policies that name it, and from version 16 the memberships that it gave to others, which would go with it.
_OWNED = f"""
    SELECT s.dbid = 0 AS shared, o.type AS kind, n.nspname AS schema, pg_get_userbyid(n.nspowner) AS schema_owner,
        obj_description(n.oid, 'pg_namespace') AS schema_comment,
        CASE o.type WHEN 'database' THEN shobj_description(s.objid, 'pg_database')
            WHEN 'schema' THEN obj_description(s.objid, 'pg_namespace') END AS comment
    FROM pg_shdepend s CROSS JOIN pg_identify_object(s.classid, s.objid, 0) o
        LEFT JOIN pg_namespace n ON quote_ident(n.nspname) = o.schema
    WHERE {OF_ROLE} AND {HERE} AND s.classid <> 'pg_default_acl'::regclass AND (s.deptype IN ('o', 'r') OR EXISTS (
        SELECT FROM pg_auth_members m
        WHERE m.tableoid = s.classid AND to_jsonb(m) ->> 'oid' = s.objid::text AND m.member <> s.refobjid))
"""
# The owners of what it has privileges on: only they can revoke those.
_GRANTORS = f"""
    SELECT DISTINCT pg_get_userbyid(o.refobjid) AS name
    FROM pg_shdepend s JOIN pg_shdepend o ON (o.dbid, o.classid, o.objid, o.deptype) = (s.dbid, s.classid, s.objid, 'o')
    WHERE {OF_ROLE} AND {HERE}
"""


def holdings(connection: PostgresConnection, role: Live) -> list[Holding]:
    """Without our own databases and schemas, which the plan deletes or gives a new owner first, or else refuses."""

    def read(session: Session, database: str | None) -> list[Holding]:
        def goes_with(row: Row) -> str | None:
            if database and row["schema_owner"] == role.id and Comment.parse(row["schema_comment"]).owner == role.owner:
                return id_in(database, "schema", row["schema"])
            return database if session.database_owner == role.id else None

        return [
            Holding(row["kind"], f"the database {database}" if database else "", goes_with(row))
            for row in session.rows(_OWNED, role=role.id)
            if row["shared"] == (database is None) and Comment.parse(row["comment"]).owner != role.owner
        ]

    return [each for found in connection.read_each(places(connection, role.id), read).values() for each in found]


def give_up(connection: PostgresConnection, role: str, force: bool) -> None:
    """Revoke its privileges, and with `force` take over what it owns. Nothing that it owns is ever dropped."""
    for database in places(connection, role):
        with connection.writing(database) as session:
            grantors = [row["name"] for row in session.rows(_GRANTORS, role=role)]
            with session.acting_for([role, session.database_owner, *grantors]):
                if force:
                    session.run("REASSIGN OWNED BY {} TO CURRENT_USER", role)
                elif owned := session.rows(_OWNED, role=role):
                    remedy = "Give that another owner, or delete the role with `force`."
                    raise ProviderError(f"the role {role} still owns a {owned[0]['kind']}", remedy)
                session.run("DROP OWNED BY {}", role)


def places(connection: PostgresConnection, role: str) -> list[str | None]:
    with connection.reading() as session:
        return [row["datname"] for row in session.rows(_PLACES, role=role)]
