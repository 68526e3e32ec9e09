"""The provider's settings and its list of types."""

from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import Connection, Field, Provider, ResourceType, Runtime, TerraformProvider, Values
from gitstate_postgres.fields import text
from gitstate_postgres.library import require_library
from gitstate_postgres.resources import TYPES

_PLAIN = {
    *("owner", "encoding", "lc_collate", "lc_ctype", "comment", "privileges"),
    *("schema", "version", "roles", "valid_until", "search_path"),
}
_SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"]


class PostgresProvider(Provider):
    name = "postgres"
    attributes = ("server_id",)
    endpoints = ("host", "port")
    not_scanned = "built-in roles and schemas, and tables, views, functions and all else inside a schema"
    settings = {
        "host": text("A host name, `HOST:PORT`, or the folder of a socket. Without it, PGHOST."),
        "port": Field({"type": "integer", "minimum": 1, "maximum": 65535}, "Without it, PGPORT or 5432."),
        "user": text("The administrator to log in as. Without it, PGUSER."),
        "password": text("Its password. Without it, PGPASSWORD or the password file.", sensitive=True),
        "database": text("Where to connect for work on roles and databases. Without it, PGDATABASE or `postgres`."),
        "sslmode": Field({"enum": _SSL_MODES}, "As for libpq. Without it, PGSSLMODE or `prefer`."),
        "sslrootcert": text("The file of certificate authorities, or `system`. Without it, PGSSLROOTCERT."),
        "sslcert": text("The file of a client certificate. Without it, PGSSLCERT."),
        "sslkey": text("The file of its key. Without it, PGSSLKEY."),
        "server_id": Field(
            {"type": "string", "pattern": r"^-?\d+$"}, "Refuse to run against a server with another system identifier."
        ),
    }
    types = TYPES

    @classmethod
    def connect(cls, settings: Values, runtime: Runtime) -> Connection:
        require_library()
        from gitstate_postgres.connection import PostgresConnection

        return PostgresConnection(settings, runtime)

    @classmethod
    def instead_of(cls, name: str) -> str | None:
        prefix, _, rest = name.partition("_")
        if prefix not in ("postgres", "postgresql"):
            return None
        if rest == "grant_role":
            return "Here it is the property `roles` of `postgres.role`."
        ours = [kind.name for kind in TYPES if kind.name in (f"postgres.{rest}", f"postgres.{rest.removesuffix('s')}")]
        return f"Did you mean `{ours[0]}`?" if ours else None

    @classmethod
    def is_plain(cls, kind: type[ResourceType], key: Values, path: Sequence[str]) -> bool:
        return path[0] in kind.key or path[0] in _PLAIN

    @classmethod
    def pinned_scope(cls, settings: Values, kind: type[ResourceType]) -> str | None:
        return settings.get("server_id")

    @classmethod
    def terraform(cls) -> TerraformProvider:
        from gitstate_postgres.terraform import PROVIDER

        return PROVIDER
