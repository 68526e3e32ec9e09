from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Values
from gitstate_postgres import fields
from gitstate_postgres.comments import COMMENT, Comment
from gitstate_postgres.holdings import Holder, Holding, filled_tables
from gitstate_postgres.resource import key_of
from gitstate_postgres.statements import Row, Sql, Value

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

# What depends on a part of the extension and is no part of it, with the extension that it belongs to, if any.
_DEPENDENTS = """
    WITH RECURSIVE parts(classid, objid, extension) AS (
        SELECT tableoid, oid, extname FROM pg_extension
        UNION
        SELECT d.classid, d.objid, p.extension
        FROM pg_depend d JOIN parts p ON (d.refclassid, d.refobjid) = (p.classid, p.objid)
        WHERE d.deptype IN ('e', 'i', 'a')
    )
    SELECT DISTINCT d.classid, d.objid, d.objsubid, o.type AS kind, other.extension
    FROM parts p JOIN pg_depend d ON (d.refclassid, d.refobjid) = (p.classid, p.objid)
        LEFT JOIN parts other ON (other.classid, other.objid) = (d.classid, d.objid),
        pg_identify_object(d.classid, d.objid, d.objsubid) o
    WHERE p.extension = %(name)s AND other.extension IS DISTINCT FROM %(name)s
"""
_SCHEMA_OWNER = "SELECT pg_get_userbyid(nspowner) AS name FROM pg_namespace WHERE nspname = %(schema)s"


class Extension(Holder):
    name = "postgres.extension"
    doc = "An extension in a database."
    example = """\
shop:
  type: postgres.database
  key: {name: shop}
citext:
  type: postgres.extension
  key:
    database: ${{ resources.shop.name }}
    name: citext
"""
    notes = (
        "Without a superuser, the server allows only trusted extensions. It holds data while anything depends on it, "
        "such as a column of its type, and `deletion: force` drops those too. The rows of its own tables that "
        "`pg_dump` would save count too. A new `schema` replaces it, since only a superuser can move one.\n\n"
        "If it belongs to a role that the provider's user can't act for, its mark is kept in the database's comment."
    )
    key = {"database": fields.DATABASE, "name": fields.name("The extension's name.", required=True)}
    properties = {
        "schema": fields.name("The schema for its objects. At first, usually `public`.", immutable=True),
        "version": fields.text("Its version. At first, the server's default, and then left alone.", open_ended=True),
        "create_cascade": Field(
            {"type": "boolean"},
            "Also create the extensions that it needs, with no mark.",
            create_only=True,
            procedural=True,
        ),
        "comment": COMMENT,
    }
    outputs = {
        "schema_id": fields.SCHEMA_ID,
        "requires": Output("The ids of the extensions that it needs.", holds=True),
    }
    permissions = Permissions(read=("CONNECT",), write=("CREATEROLE",))
    noun = "EXTENSION"
    query = """
        SELECT x.extname AS name, obj_description(x.oid, 'pg_extension') AS comment, x.extname = 'plpgsql' AS built_in,
            pg_get_userbyid(x.extowner) AS controller, n.nspname AS schema, x.extversion AS version,
            ARRAY(
                SELECT r.extname
                FROM pg_depend d JOIN pg_extension r ON (r.tableoid, r.oid) = (d.refclassid, d.refobjid)
                WHERE (d.classid, d.objid) = (x.tableoid, x.oid) ORDER BY 1
            ) AS requires,
            datname AS database, shobj_description(db.oid, 'pg_database') AS database_comment
        FROM pg_extension x JOIN pg_namespace n ON n.oid = x.extnamespace, pg_database db
        WHERE datname = current_database()
    """

    def rows(self, session: Session, names: Sequence[str] | None = None) -> dict[str, Row]:
        rows = super().rows(session, names)
        for name, row in rows.items():
            if owner := Comment.parse(row["database_comment"]).extensions.get(name):
                row["comment"] = replace(Comment.parse(row["comment"]), owner=owner).stored()
        return rows

    def comment(self, session: Session, row: Row, **parts: Any) -> None:
        """Hosted services create some extensions as their own superuser. The database's comment then has the mark."""
        if self.controls(session, row) or "text" in parts:
            super().comment(session, row, **parts)
            _mark_in_database(session, row, None)
        else:
            _mark_in_database(session, row, parts["owner"])

    def values(self, key: Values, row: Row) -> Values:
        requires = [fields.id_in(key["database"], "extension", name) for name in row["requires"]]
        return {**row, "schema_id": fields.id_in(key["database"], "schema", row["schema"]), "requires": requires}

    def create(self, desired: Desired) -> Live:
        wanted = desired.properties
        options = [Sql("SCHEMA {}", wanted["schema"])] if "schema" in wanted else []
        options += [Sql("VERSION {}", Value(wanted["version"]))] if "version" in wanted else []
        options += [Sql("CASCADE")] if wanted.get("create_cascade") else []
        with self.connection.writing(desired.key["database"]) as session:
            owners = [row["name"] for row in session.rows(_SCHEMA_OWNER, schema=wanted.get("schema", "public"))]
            with session.acting_for([session.database_owner, *owners]):
                session.run("SET LOCAL search_path = public")  # where it goes unless it or config names a schema
                session.run("CREATE EXTENSION {} {}", desired.key["name"], Sql.spaced(options))
                session.run("SET LOCAL search_path = pg_catalog, pg_temp")
                return self.marked(session, desired)

    def alter(self, session: Session, row: Row, changes: Values) -> None:
        if "version" in changes:
            with session.acting_for([session.database_owner]):
                session.run("ALTER EXTENSION {} UPDATE TO {}", row["name"], Value(changes["version"]))

    def delete(self, live: Live, force: bool) -> None:
        key = key_of(live)
        with self.connection.writing(key["database"]) as session:
            for row in self.rows(session, [key["name"]]).values():
                with session.acting_for(self.owners(row)):
                    session.run("DROP EXTENSION {} {}", key["name"], Sql("CASCADE" if force else "RESTRICT"))
                _mark_in_database(session, row, None)

    def holdings(self, live: Live) -> Sequence[Holding]:
        key = key_of(live)
        with self.connection.reading(key["database"]) as session:
            rows = session.rows(_DEPENDENTS, name=key["name"])
            filled = filled_tables(session, key["name"])
        others = {fields.id_in(key["database"], "extension", row["extension"]) for row in rows if row["extension"]}
        return [
            *(Holding("dependent extension", goes_with=other) for other in others),
            *(Holding(f"dependent {row['kind']}") for row in rows if not row["extension"]),
            *filled,
        ]

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        """Its comment comes with it."""
        return {name: value for name, value in properties.items() if name != "comment"}


def _mark_in_database(session: Session, row: Row, owner: str | None) -> None:
    comment = Comment.parse(row["database_comment"])
    if comment.extensions.get(row["name"]) != owner:
        stored = replace(comment, extensions={**comment.extensions, row["name"]: owner}).stored()
        with session.acting_for([session.database_owner]):
            session.run("COMMENT ON DATABASE {} IS {}", row["database"], Value(stored))
