"""How each of the provider's resource types is found."""

from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import Live, ResourceType, TerraformType, Values
from gitstate_postgres.resource import key_of
from gitstate_postgres.terraform.grants import DefaultPrivileges, Grant, Membership
from gitstate_postgres.terraform.objects import Database, Extension, Role, Schema


def _in_database(native: type[ResourceType]) -> TerraformType:
    def seed(attributes: Values, live: Live) -> Values:
        return {"id": "{database}.{name}".format_map(key_of(live)), "database": key_of(live)["database"]}

    return TerraformType(native, {"database": "database", "name": "name"}, seed=seed, force="drop_cascade")


def _privileges(native: type[ResourceType], also: tuple[str, ...] = ()) -> TerraformType:
    def adjust(key: Values, attributes: Values) -> Values:
        if key["object_type"] not in native.key["object_type"].schema["enum"]:
            raise ValueError(f"gitstate can't read the privileges on a {key['object_type'].replace('_', ' ')}")
        plain = {name: key[name] for name in native.key.keys() & key.keys() - {"objects", "revokes"}}
        if key["object_type"] == "database":
            plain.pop("schema", None)
        objects = {"objects": sorted(set(map(_bare, key["objects"])))} if key.get("objects") else {}
        return plain | objects | {"revokes": not key.get("revokes")}

    return TerraformType(
        native,
        {name: name for name in native.key} | {"revokes": "privileges"},
        also=also,
        adjust=adjust,
        part="privileges",
        parent=("role", Role),
        lingers=lambda live: not live.properties["held"],
        remainder=_unmeant,
    )


def _bare(name: str) -> str:
    """A function may come with its arguments."""
    return name.partition("(")[0] if name.endswith(")") else name


def _unmeant(attributes: Values, others: Sequence[Values], live: Live) -> Values | None:
    """The server keeps one list for each object, so a revoke would also take what another grant gives there."""
    if not all(other.get("objects") for other in others):
        return None
    if not (others or attributes.get("objects")):
        return {}
    meant, held = {name for other in others for name in other["objects"]}, live.properties["held"]
    rest = [name for name in attributes.get("objects") or held if name not in meant and _bare(name) in held]
    return {"objects": rest} if rest else None


TYPES = {
    "postgresql_database": TerraformType(Database, {"name": "name"}),
    "postgresql_default_privileges": _privileges(DefaultPrivileges),
    "postgresql_extension": _in_database(Extension),
    "postgresql_grant": _privileges(Grant, also=("objects",)),
    "postgresql_grant_role": TerraformType(
        Membership,
        {"name": "role", "of": "grant_role"},
        also=("grant_role",),
        exists=lambda attributes, live: attributes["grant_role"] in live.properties["roles"],
        part="membership",
        parent=("grant_role", Role),
        declares=lambda attributes: {"roles": [attributes.get("grant_role")]},
    ),
    "postgresql_role": TerraformType(Role, {"name": "name"}, write_only=("password",)),
    "postgresql_schema": _in_database(Schema),
}
