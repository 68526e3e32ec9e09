from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gitstate.sdk import Desired, Live, Permissions, Values
from gitstate_postgres import fields
from gitstate_postgres.comments import COMMENT
from gitstate_postgres.holdings import IN_SCHEMAS, USER_SCHEMA, Holder, Holding
from gitstate_postgres.resource import key_of
from gitstate_postgres.resources.given import given_in
from gitstate_postgres.statements import Row, Sql

if TYPE_CHECKING:
    from gitstate_postgres.session import Session


class Schema(Holder):
    name = "postgres.schema"
    doc = "A schema in a database."
    example = """\
shop:
  type: postgres.database
  key: {name: shop}
billing:
  type: postgres.schema
  key:
    database: ${{ resources.shop.name }}
    name: billing
"""
    notes = (
        "It holds data while anything is in it, or it has grants or default privileges that the run doesn't revoke. "
        "`deletion: force` drops it with CASCADE, which also removes what "
        "depends on its objects from other schemas, such as views. Every database is born with `public`: grants can "
        "name it without declaring it, and declaring it takes `adopt: true`."
    )
    key = {"database": fields.DATABASE, "name": fields.name("The schema's name.", required=True)}
    properties = {"owner": fields.role("The role that owns it. At first, the provider's user."), "comment": COMMENT}
    permissions = Permissions(read=("CONNECT",), write=("CREATEROLE",))
    noun = "SCHEMA"
    query = f"""
        SELECT n.nspname AS name, obj_description(n.oid, 'pg_namespace') AS comment,
            pg_get_userbyid(n.nspowner) AS owner, pg_get_userbyid(n.nspowner) AS controller,
            pg_get_userbyid(d.datdba) AS database_owner,
            NOT ({USER_SCHEMA}) OR n.nspname = 'public' OR EXISTS (
                SELECT FROM pg_depend WHERE (classid, objid, deptype) = (n.tableoid, n.oid, 'e')) AS built_in
        FROM pg_namespace n, pg_database d WHERE d.datname = current_database()
    """

    def create(self, desired: Desired) -> Live:
        owner = desired.properties.get("owner", self.connection.user)
        with (
            self.connection.writing(desired.key["database"]) as session,
            session.acting_for([session.database_owner, owner]),
        ):
            session.run("CREATE SCHEMA {} AUTHORIZATION {}", desired.key["name"], owner)
            return self.marked(session, desired)

    def owners(self, row: Row) -> Iterable[str]:
        return [row["owner"], row["database_owner"]]

    def alter(self, session: Session, row: Row, changes: Values) -> None:
        if "owner" in changes:
            session.run("ALTER SCHEMA {} OWNER TO {}", row["name"], changes["owner"])

    def delete(self, live: Live, force: bool) -> None:
        key = key_of(live)
        with self.connection.writing(key["database"]) as session, session.acting_for([live.properties["owner"]]):
            session.run("DROP SCHEMA IF EXISTS {} {}", key["name"], Sql("CASCADE" if force else "RESTRICT"))

    def parts(self, live: Live) -> dict[str, str]:
        return given_in(self.connection, key_of(live)["database"], key_of(live)["name"])

    def holdings(self, live: Live) -> Sequence[Holding]:
        key = key_of(live)
        with self.connection.reading(key["database"]) as session:
            rows = session.rows(IN_SCHEMAS, schema=key["name"])
        return [
            Holding("extension", goes_with=fields.id_in(key["database"], "extension", row["extension"]))
            if row["extension"]
            else Holding(row["kind"])
            for row in rows
        ]

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterator[tuple[str, str]]:
        yield from super().check(key, properties)
        if str(key["name"]).startswith("pg_"):
            yield "name", "PostgreSQL keeps names that start with pg_ for itself"
