"""What others have given a role or depend on it for, which its delete would end and no commit can bring back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitstate.sdk import Desired, Live, Values
from gitstate_postgres import declared_grants, privileges
from gitstate_postgres.comments import Comment
from gitstate_postgres.fields import id_in, names_in
from gitstate_postgres.granting import RIGHTS
from gitstate_postgres.resources.memberships import IS_REAL
from gitstate_postgres.resources.possessions import HERE, OF_ROLE, places
from gitstate_postgres.statements import Row

if TYPE_CHECKING:
    from gitstate_postgres.connection import PostgresConnection
    from gitstate_postgres.session import Session

_MEMBERS = f"""
    SELECT DISTINCT r.rolname AS name, shobj_description(r.oid, 'pg_authid') AS comment
    FROM pg_auth_members m JOIN pg_roles r ON r.oid = m.member
    WHERE pg_get_userbyid(m.roleid) = %(role)s AND {IS_REAL} AND r.rolname <> current_user
"""
_SESSIONS = """
    SELECT count(*) FROM pg_stat_activity WHERE usename = %(role)s AND application_name IS DISTINCT FROM 'gitstate'
"""
# One row for each object. `kind` is as a grant's `object_type`, and null where config can't give privileges.
_PRIVILEGES = f"""
    WITH acls(classid, objid, kind, namespace, name, owner, acl) AS (
        SELECT tableoid, oid, 'database', NULL::oid, datname::text, datdba, datacl FROM pg_database
        UNION ALL SELECT tableoid, oid, 'schema', oid, nspname, nspowner, nspacl FROM pg_namespace
        UNION ALL SELECT tableoid, oid, CASE relkind WHEN 'S' THEN 'sequence' ELSE 'table' END, relnamespace, relname,
            relowner, relacl FROM pg_class
        UNION ALL SELECT tableoid, oid, CASE prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, pronamespace,
            proname, proowner, proacl FROM pg_proc
        UNION ALL SELECT tableoid, oid, 'type', typnamespace, typname, typowner, typacl FROM pg_type
        UNION ALL SELECT tableoid, oid, CASE defaclobjtype WHEN 'r' THEN 'table' WHEN 'S' THEN 'sequence'
                WHEN 'f' THEN 'function' WHEN 'T' THEN 'type' WHEN 'n' THEN 'schema' END,
            defaclnamespace, NULL, defaclrole, defaclacl FROM pg_default_acl
    )
    SELECT s.dbid = 0 AS shared, o.kind, o.name, n.nspname AS schema, pg_get_userbyid(o.owner) AS owner,
        obj_description(n.oid, 'pg_namespace') AS schema_comment,
        (SELECT json_agg(r) FROM ({RIGHTS.format("o.acl")}) r WHERE %(role)s IN (r.role, r.grantor)) AS rights
    FROM pg_shdepend s LEFT JOIN acls o ON (o.classid, o.objid, 0) = (s.classid, s.objid, s.objsubid)
        LEFT JOIN pg_namespace n ON n.oid = o.namespace
    WHERE {OF_ROLE} AND {HERE} AND s.deptype = 'a' AND s.classid <> 'pg_auth_members'::regclass
"""


def uses(connection: PostgresConnection, role: Live) -> dict[str, str]:
    """Each under the id of an object whose own delete would end it, if there is one."""
    with connection.reading() as session:
        members, sessions = session.rows(_MEMBERS, role=role.id), session.rows(_SESSIONS, role=role.id)[0]["count"]
    # A member of ours holds the role, so the plan refuses for that unless it takes the member out.
    found = {m["name"]: f"the member {m['name']}" for m in members if Comment.parse(m["comment"]).owner != role.owner}
    declared = {name for each in role.declared for name in names_in(each.get("roles"))}
    found |= {name: f"a membership in {name}" for name in role.properties["roles"] if name not in declared}
    for (id, database), count in sorted(Counter(_undeclared_privileges(connection, role)).items()):
        found[id] = f"privileges on {_counted(count, 'object')} in {f'the database {database}' if database else id}"
    return found | ({"/sessions": _counted(sessions, "open session")} if sessions else {})


def _undeclared_privileges(connection: PostgresConnection, role: Live) -> list[tuple[str, str]]:
    """For each object, the id of the schema or database that it would go with, and that database."""
    grants = [each for each in declared_grants.on(connection) if each.key["role"] == role.id]

    def read(session: Session, database: str | None) -> list[tuple[str, str]]:
        found = []
        for row in session.rows(_PRIVILEGES, role=role.id):
            place = database or (row["name"] if row["kind"] == "database" else "")
            if row["shared"] == (database is None) and not _is_declared(session, place, row, role.id, grants):
                is_ours = Comment.parse(row["schema_comment"]).owner == role.owner
                found.append((id_in(place, "schema", row["schema"]) if is_ours else place or "the server", place))
        return found

    return [each for found in connection.read_each(places(connection, role.id), read).values() for each in found]


def _is_declared(session: Session, database: str, row: Row, role: str, grants: Sequence[Desired]) -> bool:
    given = {
        (role, right)
        for grant in grants
        if grant.key["database"] == database and _covers(grant.key, row)
        for right in privileges.declared(grant.properties, grant.key["object_type"], session.version)
    }
    return bool(row["kind"]) and all((each["role"], each["right"]) in given for each in row["rights"] or ())


def _covers(key: Values, row: Row) -> bool:
    """Default privileges, which have an `owner`, cover both their own entry and the objects that got them."""
    kind, are_defaults = key["object_type"], "owner" in key
    is_routine = kind == "routine" or (are_defaults and kind == "function")
    if row["kind"] not in (("function", "procedure") if is_routine else (kind,)):
        return False
    if are_defaults:
        return key["owner"] == row["owner"] and key.get("schema") in (None, row["schema"])
    names = key.get("objects") or [row["name"]]
    return row["name"] is not None and key.get("schema") == row["schema"] and row["name"] in names


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
