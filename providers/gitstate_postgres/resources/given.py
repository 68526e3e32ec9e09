"""The privileges that go with a database or a schema."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitstate_postgres.resources.default_privileges import DefaultPrivileges
from gitstate_postgres.resources.grant import Grant

if TYPE_CHECKING:
    from gitstate_postgres.connection import PostgresConnection


def given_in(connection: PostgresConnection, database: str, schema: str | None = None) -> dict[str, str]:
    """As `parts`, each by the id of the resource that would declare it. Those on tables go with the tables."""
    grants, defaults = Grant(connection), DefaultPrivileges(connection)
    with connection.reading(database) as session:
        on_places = [key for key in grants.listed(session, database) if key["object_type"] in ("database", "schema")]
        given = [(grants, key, "a grant to") for key in on_places]
        by_default = [(defaults, key, "default privileges for") for key in defaults.listed(session, database)]
    return {
        kind.predict(key)["id"]: f"{words} {key['role']}"
        for kind, key, words in (*given, *by_default)
        if schema in (None, key.get("schema"))
    }
