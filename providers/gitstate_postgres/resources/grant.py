from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gitstate.sdk import Field, Values
from gitstate_postgres import fields
from gitstate_postgres.granting import RIGHTS, ROLE, Granting, Target, grantee
from gitstate_postgres.holdings import USER_SCHEMA
from gitstate_postgres.privileges import Rights
from gitstate_postgres.statements import Quoted, Row, Sql

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

_IN_A_SCHEMA = ("table", "sequence", "function", "procedure", "routine")
# `born` is what an object has without any grant. `place` is the schema, or for a database its name.
_OBJECTS = f"""
    WITH objects(classid, objid, kind, place, name, owner, schema_owner, acl, code) AS (
        SELECT tableoid, oid, 'database', datname, datname, datdba, datdba, datacl, 'd' FROM pg_database
        UNION ALL
        SELECT tableoid, oid, 'schema', nspname, nspname, nspowner, nspowner, nspacl, 'n' FROM pg_namespace
        UNION ALL
        SELECT c.tableoid, c.oid, CASE relkind WHEN 'S' THEN 'sequence' ELSE 'table' END, nspname, relname, relowner,
            nspowner, relacl, CASE relkind WHEN 'S' THEN 's' ELSE 'r' END
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
        UNION ALL
        SELECT p.tableoid, p.oid, CASE prokind WHEN 'p' THEN 'procedure' ELSE 'function' END, nspname, proname,
            proowner, nspowner, proacl, 'f'
        FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
    )
    SELECT kind, place, name, (pg_identify_object(o.classid, objid, 0)).identity,
        pg_get_userbyid(owner) AS owner, pg_get_userbyid(schema_owner) AS schema_owner,
        EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, deptype) = (o.classid, o.objid, 'e')) AS packaged,
        (SELECT json_agg(r) FROM ({RIGHTS.format('coalesce(acl, acldefault(code::"char", owner))')}) r) AS rights,
        (SELECT json_agg(r) FROM ({RIGHTS.format('acldefault(code::"char", owner)')}) r) AS born,
        (
            SELECT json_agg(r) FROM pg_default_acl LEFT JOIN pg_namespace n ON n.oid = defaclnamespace,
                LATERAL ({RIGHTS.format("defaclacl")}) r
            WHERE defaclrole = owner AND lower(defaclobjtype::text) = code AND coalesce(nspname = place, true)
        ) AS by_default
    FROM objects o WHERE place = ANY(%(places)s::name[]) AND kind = ANY(%(kinds)s)
"""
_ON_COLUMNS = f"""
    SELECT attrelid::regclass::text AS table, attname::text AS column, r.grantor, r.right
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_namespace n ON n.oid = relnamespace,
        LATERAL ({RIGHTS.format("attacl")}) r
    WHERE nspname = %(schema)s AND r.role = %(role)s AND attacl IS NOT NULL AND NOT attisdropped
"""
_PLACES = f"SELECT nspname AS name FROM pg_namespace n WHERE {USER_SCHEMA}"


class Grant(Granting):
    name = "postgres.grant"
    doc = "Privileges of one role on a database, a schema, or objects in a schema."
    example = """\
shop:
  type: postgres.database
  key: {name: shop}
readers:
  type: postgres.role
  key: {name: shop_readers}
use_schema:
  type: postgres.grant
  key:
    database: ${{ resources.shop.name }}
    role: ${{ resources.readers.name }}
    object_type: schema
    schema: public
  properties:
    privileges: [USAGE]
"""
    notes = (
        "It carries no mark. A privilege is revoked only if a commit declared it under this key and no other grant "
        "in config still gives it, and never from the object's owner.\n\n"
        "Without `objects` it covers what the schema holds at each run, except an extension's objects: a newer table "
        "that lacks the privileges is drift. `postgres.default_privileges` gives them to new tables at once."
    )
    key = {
        "database": fields.DATABASE,
        "role": ROLE,
        "object_type": Field(
            {"enum": ["database", "schema", *_IN_A_SCHEMA]}, "What they are on. `table` includes views.", required=True
        ),
        "schema": fields.name("The schema, for every `object_type` but `database`."),
        "objects": Field(
            fields.NAMES,
            "Names in the schema; without it, all of that type. A function's name covers all of its overloads.",
            normalize=fields.unordered,
        ),
    }

    def database_of(self, key: Values) -> str | None:
        """A grant of CONNECT must not need it."""
        return None if key.get("object_type") == "database" else super().database_of(key)

    def targets(self, session: Session, keys: Sequence[Values]) -> Sequence[Sequence[Target] | None]:
        kinds = {"schema", *(kind for key in keys for kind in _kinds(key))}
        objects = defaultdict(list)
        for row in session.rows(_OBJECTS, places=[_place(key) for key in keys], kinds=list(kinds)):
            objects[row["kind"], row["place"]].append(row)

        def of(key: Values) -> Sequence[Target] | None:
            role, container = grantee(key["role"]), "database" if key["object_type"] == "database" else "schema"
            if role not in session.grantees or not objects[container, _place(key)]:
                return None
            rows = [row for kind in _kinds(key) for row in objects[kind, _place(key)]]
            return [self._target(row, role) for row in rows if _is_meant(key, row)]

        return [of(key) for key in keys]

    def _target(self, row: Row, role: str) -> Target:
        rights = [each for each in row["rights"] or () if each["role"] == role]
        grantors = () if role == row["owner"] else (row["owner"], self.connection.user)
        held = Rights(each["right"] for each in rights)
        revocable = Rights(each["right"] for each in rights if each["grantor"] in grantors)
        owners = row["owner"], row["schema_owner"]
        by_default = Rights(each["right"] for each in row["by_default"] or () if each["role"] == role)
        return Target(row["kind"], row["name"], Quoted(row["identity"]), owners, held, revocable, by_default)

    def covers(self, key: Values, target: Target) -> bool:
        return target.kind in _kinds(key) and target.name in (key.get("objects") or [target.name])

    def missing(self, key: Values, targets: Sequence[Target]) -> list[str]:
        return sorted(set(key.get("objects", ())) - {target.name for target in targets})

    def prefix(self, key: Values) -> Sql:
        return Sql("")

    def on(self, key: Values, targets: Sequence[Target]) -> Sql:
        word = "ROUTINE" if key["object_type"] == "routine" else targets[0].kind.upper()
        return Sql(word + " {}", [target.part for target in targets])

    def send(self, session: Session, key: Values, targets: Sequence[Target], add: Rights, remove: Rights) -> None:
        """A REVOKE on a table also takes what the role was given on single columns, which config never declared."""
        before = _on_columns(session, key) if remove and key["object_type"] == "table" else set()
        super().send(session, key, targets, add, remove)
        for table, column, _, right in sorted(before and before - _on_columns(session, key)):
            name, option = Sql(right.removesuffix("*")), Sql("WITH GRANT OPTION" if right.endswith("*") else "")
            session.run("GRANT {} ({}) ON TABLE {} TO {} {}", name, column, Quoted(table), grantee(key["role"]), option)

    def listed(self, session: Session, database: str | None) -> Iterable[Values]:
        places = [database, *(row["name"] for row in session.rows(_PLACES))]
        rows = session.rows(_OBJECTS, places=places, kinds=["database", "schema", *_IN_A_SCHEMA])
        rows = [row for row in rows if not row["packaged"] and (row["kind"] != "database" or row["name"] == database)]
        everything, alike = defaultdict(set), defaultdict(set)
        for row in rows:
            everything[row["kind"], row["place"]].add(row["name"])
            for role, rights in _granted(row).items():
                alike[row["kind"], row["place"], role, frozenset(rights)].add(row["name"])
        for (kind, place, role, _), names in alike.items():
            key = {"database": database, "role": role, "object_type": kind}
            key |= {} if kind == "database" else {"schema": place}
            yield key if names == everything[kind, place] else {**key, "objects": sorted(names)}

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterator[tuple[str, str]]:
        yield from super().check(key, properties)
        if key["object_type"] == "database" and "schema" in key:
            yield "schema", "a grant on a database takes no `schema`"
        if key["object_type"] != "database" and "schema" not in key:
            yield "object_type", "a grant on anything but a database needs `schema` in its key"
        if key["object_type"] in ("database", "schema") and key.get("objects"):
            yield "objects", f"a grant on a {key['object_type']} takes no `objects`"


def _kinds(key: Values) -> tuple[str, ...]:
    return ("function", "procedure") if key["object_type"] == "routine" else (key["object_type"],)


def _place(key: Values) -> str:
    return str(key["database"] if key["object_type"] == "database" else key.get("schema", ""))


def _on_columns(session: Session, key: Values) -> set[tuple[str, ...]]:
    return {tuple(row.values()) for row in session.rows(_ON_COLUMNS, schema=key["schema"], role=grantee(key["role"]))}


def _is_meant(key: Values, row: Row) -> bool:
    if row["identity"] is None:  # dropped while the query ran
        return False
    if key.get("objects"):
        return row["name"] in key["objects"]
    return not row["packaged"] or row["kind"] == "schema"


def _granted(row: Row) -> dict[str, set[str]]:
    """What someone has given, by role. The schema `public` comes with privileges for everyone."""
    granted = defaultdict(set)
    for each in row["rights"] or ():
        given = each["role"] != row["owner"] and each not in row["born"]
        if given and (row["kind"], row["name"], each["role"]) != ("schema", "public", "public"):
            granted[each["role"]].add(each["right"])
    return granted
