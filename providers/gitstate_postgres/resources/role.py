from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from gitstate.sdk import Desired, Field, Live, Permissions, Values
from gitstate_postgres import fields
from gitstate_postgres.comments import COMMENT
from gitstate_postgres.holdings import Holder, Holding
from gitstate_postgres.resources import memberships, passwords, possessions, role_settings, role_uses
from gitstate_postgres.statements import Row, Sql, Value

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

_FLAGS = {
    "login": "LOGIN",
    "superuser": "SUPERUSER",
    "create_database": "CREATEDB",
    "create_role": "CREATEROLE",
    "inherit": "INHERIT",
    "replication": "REPLICATION",
    "bypass_row_level_security": "BYPASSRLS",
}


def _moment(text: str) -> str:
    if text in ("infinity", "-infinity"):
        return text
    try:
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        raise ValueError("it must be `infinity`, or a time such as 2030-01-31 or 2030-01-31T12:00:00Z") from None


class Role(Holder):
    name = "postgres.role"
    doc = "A role: a user, or a group of them."
    example = """\
readers:
  type: postgres.role
  key: {name: shop_readers}
app:
  type: postgres.role
  key: {name: shop_app}
  properties:
    login: true
    password: ${{ secrets.APP_PASSWORD }}
    password_version: 1
    roles: ["${{ resources.readers.name }}"]
"""
    notes = (
        "The password is hashed here, and the server gets only its SCRAM-SHA-256 verifier. It can't be read back, so "
        "every run sends it, unless it has a `password_version`.\n\n"
        "A role holds data while it owns anything, a row security policy names it, or (from PostgreSQL 16) another "
        "role has a membership that it granted. So it does while it has an open session, or a privilege, member or "
        "membership that no commit declared. `deletion: force` gives what it owns to the provider's user, and drops no "
        "table. Its privileges, and those that it passed on, go with it."
    )
    key = {"name": fields.name("The role's name.", required=True)}
    properties = {
        "login": fields.flag("Whether it can log in."),
        "password": fields.text("Its password, or a SCRAM verifier.", sensitive=True, sent_with="password_version"),
        "password_version": Field(
            {"type": "integer", "minimum": 0, "default": 1},
            "With it, `password` is sent only when this number or the password's source changes.",
            default=None,
        ),
        "roles": Field(
            fields.NAMES,
            "All the roles that it is a member of.",
            default=[],
            normalize=fields.unordered,
            holds="postgres.role",
        ),
        "inherit": fields.flag("Whether it has the privileges of those roles without SET ROLE.", default=True),
        "create_database": fields.flag("Whether it can create databases."),
        "create_role": fields.flag("Whether it can create roles."),
        "superuser": fields.flag("Whether it is a superuser. Only one can set this."),
        "replication": fields.flag("Whether it can stream changes."),
        "bypass_row_level_security": fields.flag("Whether row security policies pass it over."),
        "connection_limit": fields.CONNECTION_LIMIT,
        "valid_until": fields.text(
            "When its password expires, in UTC unless it has an offset.", default="infinity", normalize=_moment
        ),
        **role_settings.FIELDS,
        "comment": COMMENT,
    }
    permissions = Permissions(read=("CONNECT",), write=("CREATEROLE",))
    noun = "ROLE"
    query = f"""
        SELECT rolname AS name, shobj_description(r.oid, 'pg_authid') AS comment, rolname AS controller,
            r.oid < 16384 OR rolname = current_user OR rolname ~ '^(rds_|rdsadmin$|rdsrepladmin$|cloudsql|azure_)'
                AS built_in,
            rolcanlogin AS login, rolsuper AS superuser, rolcreatedb AS create_database, rolcreaterole AS create_role,
            rolinherit AS inherit, rolreplication AS replication, rolbypassrls AS bypass_row_level_security,
            rolconnlimit AS connection_limit, coalesce(to_json(rolvaliduntil) #>> '{{}}', 'infinity') AS valid_until,
            rolconfig AS settings,
            ARRAY(
                SELECT DISTINCT pg_get_userbyid(m.roleid) FROM pg_auth_members m
                WHERE m.member = r.oid AND {memberships.IS_REAL} ORDER BY 1
            ) AS roles
        FROM pg_roles r
    """

    def values(self, key: Values, row: Row) -> Values:
        return {**row, **role_settings.read(row["settings"])}

    def create(self, desired: Desired) -> Live:
        # Only a superuser may so much as mention some attributes.
        wanted = {name: v for name, v in desired.properties.items() if v != self.properties[name].default}
        with self.connection.writing() as session:
            session.run("CREATE ROLE {} {}", desired.key["name"], Sql.spaced(_attributes(wanted)))
            self._write_password(session, desired.key["name"], wanted)
            role_settings.write(session, desired.key["name"], wanted)
            memberships.write(session, desired.key["name"], wanted)
            return self.marked(session, desired, password_version=wanted.get("password_version"))

    def controls(self, session: Session, row: Row) -> bool:
        return row["name"] in session.administered

    def owners(self, row: Row) -> Iterable[str]:
        return ()

    def alter(self, session: Session, row: Row, changes: Values) -> None:
        if attributes := _attributes(changes):
            session.run("ALTER ROLE {} {}", row["name"], Sql.spaced(attributes))
        role_settings.write(session, row["name"], changes)
        memberships.write(session, row["name"], changes)
        self._write_password(session, row["name"], changes)

    def _write_password(self, session: Session, name: str, values: Values) -> None:
        if password := values.get("password"):
            passwords.write(session, self.connection.scope(type(self)), name, password)

    def delete(self, live: Live, force: bool) -> None:
        possessions.give_up(self.connection, live.id, force)
        with self.connection.writing() as session:
            session.run("DROP ROLE IF EXISTS {}", live.id)

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if self.connection and live.id == self.connection.user:
            return "the provider logs in as it", "Give the provider another `user`, or keep the role."
        return None

    def holdings(self, live: Live) -> Sequence[Holding]:
        return possessions.holdings(self.connection, live)

    def parts(self, live: Live) -> Mapping[str, str]:
        return role_uses.uses(self.connection, live)

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterator[tuple[str, str]]:
        yield from super().check(key, properties)
        if key["name"] in ("public", "none") or str(key["name"]).startswith("pg_"):
            yield "name", "PostgreSQL keeps public, none and names that start with pg_ for itself"
        if isinstance(roles := properties.get("roles"), list) and isinstance(key["name"], str) and key["name"] in roles:
            yield "roles", "a role can't be a member of itself"


def _attributes(values: Values) -> list[Sql]:
    parts = [Sql(word if values[name] else f"NO{word}") for name, word in _FLAGS.items() if name in values]
    if "connection_limit" in values:
        parts.append(Sql("CONNECTION LIMIT {}", Value(values["connection_limit"])))
    if "valid_until" in values:
        parts.append(Sql("VALID UNTIL {}", Value(_moment(values["valid_until"]))))
    return parts
