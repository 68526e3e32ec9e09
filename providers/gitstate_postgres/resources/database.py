from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gitstate.sdk import Desired, Live, Marking, NotYet, Permissions, Values
from gitstate_postgres import fields
from gitstate_postgres.comments import COMMENT, Comment
from gitstate_postgres.databases import HALF_DROPPED, NEWBORN, SERVICE_DATABASES
from gitstate_postgres.holdings import IN_SCHEMAS, Holder, Holding, filled_tables
from gitstate_postgres.resource import key_of
from gitstate_postgres.resources.given import given_in
from gitstate_postgres.statements import Row, Sql, Value

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

_OPTIONS = {
    "connection_limit": "CONNECTION LIMIT",
    "allow_connections": "ALLOW_CONNECTIONS",
    "is_template": "IS_TEMPLATE",
}
_ENCODINGS = re.compile(
    r"UTF8|SQLASCII|LATIN([1-9]|10)|ISO8859[5-8]|WIN(866|874|125[0-8])|KOI8[RU]|EUC(CN|JP|JIS2004|KR|TW)|MULEINTERNAL"
)
_SESSIONS = "SELECT DISTINCT usename FROM pg_stat_activity WHERE datname = %(name)s AND usename IS NOT NULL ORDER BY 1"
_SCHEMAS = "SELECT nspname AS name, obj_description(oid, 'pg_namespace') AS comment FROM pg_namespace"
_OUTSIDE_SCHEMAS = """
    SELECT kind FROM (
        SELECT tableoid, oid, 'publication' FROM pg_publication
        UNION ALL
        SELECT tableoid, oid, 'foreign server' FROM pg_foreign_server
    ) o(classid, objid, kind)
    WHERE NOT EXISTS (SELECT FROM pg_depend e WHERE (e.classid, e.objid, e.deptype) = (o.classid, o.objid, 'e'))
"""


def _encoding(name: str) -> str:
    """An alias would be read back under another name, and so replace the database on every run."""
    if not _ENCODINGS.fullmatch(plain := re.sub(r"[-_]", "", name).upper()):
        raise ValueError("it must be a server encoding by PostgreSQL's own name, such as UTF8 or LATIN1")
    return plain


def _locale(name: str) -> str:
    return "c" if name == "POSIX" else name.lower().replace("utf-8", "utf8")


class Database(Holder):
    name = "postgres.database"
    doc = "A database."
    example = """\
app:
  type: postgres.role
  key: {name: shop_app}
shop:
  type: postgres.database
  key: {name: shop}
  properties:
    owner: ${{ resources.app.name }}
"""
    notes = (
        "It holds data while it has tables, views, sequences, functions, types, large objects, publications or "
        "foreign servers, other than an extension's; users' rows in an extension's tables; a schema of another owner; "
        "or grants and default privileges that the run doesn't revoke. "
        "A delete waits for other sessions to leave, and with "
        "`deletion: force` ends them. A new `owner` gets the database, and not the tables in it."
    )
    key = {"name": fields.name("The database's name.", required=True)}
    properties = {
        "owner": fields.role("The role that owns it. At first, the provider's user."),
        "template": fields.name("The database to copy. By default, `template0`.", create_only=True),
        "encoding": fields.text("Its character set, such as `UTF8`.", immutable=True, normalize=_encoding),
        "lc_collate": fields.text("The locale for sorting.", immutable=True, normalize=_locale),
        "lc_ctype": fields.text("The locale for classes of characters.", immutable=True, normalize=_locale),
        "connection_limit": fields.CONNECTION_LIMIT,
        "allow_connections": fields.flag("Whether anyone can connect to it, gitstate included.", default=True),
        "is_template": fields.flag("Whether anyone with CREATEDB may copy it."),
        "comment": COMMENT,
    }
    permissions = Permissions(read=("CONNECT",), write=("CREATEDB", "CREATEROLE"))
    marking = Marking.AFTER_CREATE
    noun = "DATABASE"
    query = f"""
        SELECT datname AS name, shobj_description(oid, 'pg_database') AS comment, datname = 'postgres' AS built_in,
            pg_get_userbyid(datdba) AS owner, pg_get_userbyid(datdba) AS controller,
            pg_encoding_to_char(encoding) AS encoding, datcollate AS lc_collate, datctype AS lc_ctype,
            datconnlimit AS connection_limit, datallowconn AS allow_connections, datistemplate AS is_template,
            datconnlimit = {NEWBORN} AND NOT datallowconn AS newborn
        FROM pg_database
    """

    def values(self, key: Values, row: Row) -> Values:
        """A newborn reads as it will be once it is marked."""
        return {**row, "connection_limit": -1, "allow_connections": True} if row["newborn"] else row

    def listed(self, session: Session, database: str | None) -> Iterable[Values]:
        return [key for key in super().listed(session, database) if key["name"] not in SERVICE_DATABASES]

    def create(self, desired: Desired) -> Live:
        wanted = desired.properties
        template = wanted.get("template", "template0")
        fixed = [name for name in ("encoding", "lc_collate", "lc_ctype") if name in wanted]
        options = [Sql(name.upper() + " {}", Value(wanted[name])) for name in fixed]
        options += [Sql("ALLOW_CONNECTIONS false CONNECTION LIMIT {}", Value(NEWBORN))]
        with self.connection.writing(atomic=False) as session:
            sources = self.rows(session, [template]).values()
            with session.acting_for(row["owner"] for row in sources if not row["is_template"]):
                session.run("CREATE DATABASE {} TEMPLATE {} {}", desired.key["name"], template, Sql.spaced(options))
            return self.live(session, desired.key, self.row(session, desired.key))

    def is_blank(self, live: Live) -> bool:
        with self.connection.reading() as session:
            return bool(self.row(session, key_of(live))["newborn"])

    def comment(self, session: Session, row: Row, **parts: object) -> None:
        super().comment(session, row, **parts)
        if row["newborn"]:
            self.alter(session, row, {"connection_limit": -1, "allow_connections": True})

    def alter(self, session: Session, row: Row, changes: Values) -> None:
        if options := [Sql(word + " {}", Value(changes[name])) for name, word in _OPTIONS.items() if name in changes]:
            session.run("ALTER DATABASE {} WITH {}", row["name"], Sql.spaced(options))
        if "owner" in changes:
            session.run("ALTER DATABASE {} OWNER TO {}", row["name"], changes["owner"])

    def delete(self, live: Live, force: bool) -> None:
        with self.connection.writing(atomic=False) as session:
            users = [row["usename"] for row in session.rows(_SESSIONS, name=live.id)]
            if users and not force:
                remedy = "Stop what uses it, or delete it with `force`, which ends its sessions."
                raise NotYet(f"the database {live.id} has sessions of {', '.join(users)}", remedy, patience=2)
            owner, ours = live.properties["owner"], session.inherited
            within_reach = {owner} if session.become(owner) else set(users) if "pg_signal_backend" in ours else ours
            if live.properties["is_template"]:
                session.run("ALTER DATABASE {} IS_TEMPLATE false", live.id)
            # FORCE fails on a session that the dropping role may not end. A plain DROP waits for those that are ending.
            if not (can_end := within_reach.issuperset(users)):
                session.end_sessions(live.id, users)
            session.run("DROP DATABASE IF EXISTS {} {}", live.id, Sql("WITH (FORCE)" if force and can_end else ""))

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if self.connection and live.id == self.connection.database:
            return "the provider connects to it", "Set the provider's `database` to another, such as postgres."
        return None

    def parts(self, live: Live) -> dict[str, str]:
        return {} if live.properties["connection_limit"] == HALF_DROPPED else given_in(self.connection, live.id)

    def holdings(self, live: Live) -> Sequence[Holding]:
        if live.properties["connection_limit"] == HALF_DROPPED:
            return ()
        with self.connection.reading(live.id) as session:
            owners = {row["name"]: Comment.parse(row["comment"]).owner for row in session.rows(_SCHEMAS)}
            rows = session.rows(IN_SCHEMAS, schema=None)
            (large,) = session.rows("SELECT count(*) FROM pg_largeobject_metadata")
            rest = [Holding(row["kind"]) for row in session.rows(_OUTSIDE_SCHEMAS)]
            rest += filled_tables(session, None)
        ours = {name: fields.id_in(live.id, "schema", name) for name, owner in owners.items() if owner == live.owner}
        return [
            *(Holding(row["kind"], goes_with=ours.get(row["schema"])) for row in rows if not row["extension"]),
            *(Holding("schema", f"use by {owner}") for owner in owners.values() if owner not in (None, live.owner)),
            *[Holding("large object")] * large["count"],
            *rest,
        ]
