from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gitstate.sdk import Field, Values
from gitstate_postgres import fields
from gitstate_postgres.granting import RIGHTS, ROLE, Granting, Target, grantee
from gitstate_postgres.privileges import Rights
from gitstate_postgres.statements import Sql

if TYPE_CHECKING:
    from gitstate_postgres.session import Session

_CODES = {"table": "r", "sequence": "S", "function": "f", "type": "T", "schema": "n"}
_DEFAULTS = f"""
    SELECT pg_get_userbyid(defaclrole) AS owner, nspname AS schema, defaclobjtype::text AS code,
        (SELECT json_agg(r) FROM ({RIGHTS.format("defaclacl")}) r) AS rights
    FROM pg_default_acl LEFT JOIN pg_namespace n ON n.oid = defaclnamespace
"""
# What everyone gets where an owner has no defaults of its own for the whole database.
_BUILT_IN = {"function": Rights(["EXECUTE"]), "type": Rights(["USAGE"])}


class DefaultPrivileges(Granting):
    name = "postgres.default_privileges"
    doc = "Privileges that one role gets on whatever another creates from now on."
    example = """\
app:
  type: postgres.role
  key: {name: shop_app}
readers:
  type: postgres.role
  key: {name: shop_readers}
shop:
  type: postgres.database
  key: {name: shop}
read_new_tables:
  type: postgres.default_privileges
  key:
    database: ${{ resources.shop.name }}
    role: ${{ resources.readers.name }}
    owner: ${{ resources.app.name }}
    object_type: table
  properties:
    privileges: [SELECT]
"""
    notes = (
        "It carries no mark, and a privilege is revoked only if a commit declared it under this key. Objects that "
        "already exist neither gain nor lose anything by it: `postgres.grant` covers those."
    )
    key = {
        "database": fields.DATABASE,
        "role": ROLE,
        "owner": fields.role("The role that will create the objects.", required=True, within=True),
        "object_type": Field(
            {"enum": list(_CODES)}, "What they are on. `function` includes procedures.", required=True
        ),
        "schema": fields.name("Only for objects in this schema. Without it, in any."),
    }

    def targets(self, session: Session, keys: Sequence[Values]) -> Sequence[Sequence[Target] | None]:
        stored = {(row["owner"], row["schema"], row["code"]): row["rights"] for row in session.rows(_DEFAULTS)}
        schemas = {None, *(row["nspname"] for row in session.rows("SELECT nspname FROM pg_namespace"))}

        def of(key: Values) -> Sequence[Target] | None:
            role, owner, schema, kind = grantee(key["role"]), key["owner"], key.get("schema"), key["object_type"]
            if not {role, owner} <= session.grantees or schema not in schemas:
                return None
            if (slot := (owner, schema, _CODES[kind])) in stored:
                held = Rights(each["right"] for each in stored[slot] or () if each["role"] == role)
            else:
                held = _BUILT_IN.get(kind, Rights()) if role == "public" and schema is None else Rights()
            revocable = Rights() if role == owner else held
            return [Target(kind, f"defaults of {owner}", Sql(f"{kind.upper()}S"), (owner,), held, revocable)]

        return [of(key) for key in keys]

    def covers(self, key: Values, target: Target) -> bool:
        return bool(key["object_type"] == target.kind)

    def prefix(self, key: Values) -> Sql:
        where = Sql("IN SCHEMA {}", key["schema"]) if "schema" in key else Sql("")
        return Sql("ALTER DEFAULT PRIVILEGES FOR ROLE {} {}", key["owner"], where)

    def on(self, key: Values, targets: Sequence[Target]) -> Sql:
        return Sql("{}", targets[0].part)

    def listed(self, session: Session, database: str | None) -> Iterable[Values]:
        kinds = {code: kind for kind, code in _CODES.items()}
        for row in session.rows(_DEFAULTS):
            kind, place = kinds.get(row["code"]), {"schema": row["schema"]} if row["schema"] else {}
            born = {row["owner"], *(["public"] if kind in _BUILT_IN and not place else [])}
            for role in {each["role"] for each in row["rights"] or ()} - born if kind else ():
                yield {"database": database, "role": role, "owner": row["owner"], "object_type": kind, **place}

    @classmethod
    def check(cls, key: Values, properties: Values) -> Iterator[tuple[str, str]]:
        yield from super().check(key, properties)
        if key["object_type"] == "schema" and "schema" in key:
            yield "schema", "default privileges on schemas take no `schema`"
        if isinstance(key["role"], str) and key["role"] == key["owner"]:
            yield "role", "a role already has every privilege on what it creates"
