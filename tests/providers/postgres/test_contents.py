"""What goes with a database, a schema or an extension, besides tables."""

import pytest

from tests.providers.postgres.config import apply, database, defaults, extension, grant, messages, role, schema

ROLES = {"app": role("app"), "guest": role("guest")}


def test_only_others_grants_need_force(project, postgres):
    shop = ROLES | {"shop": database("shop"), "connect": grant("app", "database", "CONNECT")}
    billing = {
        "billing": schema("billing"),
        "usage": grant("app", "schema", "USAGE", schema="billing"),
        "later": defaults("guest", "app", "table", "SELECT", schema="billing"),
    }
    apply(project, shop | billing)
    postgres.sql("GRANT USAGE ON SCHEMA billing TO guest", database="shop")
    assert "name=billing would be deleted, and holds a grant to guest." in messages(apply(project, shop, status=1))
    postgres.sql("REVOKE USAGE ON SCHEMA billing FROM guest", database="shop")
    postgres.sql("GRANT CONNECT ON DATABASE shop TO guest")
    assert "name=shop would be deleted, and holds a grant to guest." in messages(apply(project, ROLES, status=1))
    postgres.sql("REVOKE CONNECT ON DATABASE shop FROM guest")
    project.reconcile("--allow-mass-delete")
    assert postgres.databases() == {}


def test_users_rows_in_an_extensions_table_are_data(project, postgres):
    shop = {"shop": database("shop")}
    apply(project, shop | {"citext": extension("citext")})
    for statement in (
        "CREATE TABLE jobs AS SELECT 'built in' AS name",
        "GRANT SELECT ON jobs TO PUBLIC",
        "ALTER EXTENSION citext ADD TABLE jobs",
        "UPDATE pg_extension SET extconfig = ARRAY['jobs'::regclass::oid],"
        " extcondition = ARRAY['WHERE name NOT LIKE ''built%%'''] WHERE extname = 'citext'",
        "INSERT INTO jobs VALUES ('nightly')",
    ):
        postgres.sql(statement, database="shop")
    assert messages(apply(project, {}, status=1)).count("holds 1 filled extension table.") == 2
    postgres.sql("DELETE FROM jobs WHERE name = 'nightly'", database="shop")
    assert apply(project, shop).changes == ["delete citext"]


@pytest.mark.parametrize(
    ("statement", "holds"),
    [
        ("CREATE PUBLICATION feed", "1 publication"),
        ("CREATE FOREIGN DATA WRAPPER outside; CREATE SERVER ledger FOREIGN DATA WRAPPER outside", "1 foreign server"),
    ],
)
def test_what_is_in_no_schema_is_data_too(project, postgres, statement, holds):
    apply(project, {"shop": database("shop")})
    postgres.sql(statement, database="shop")
    assert holds in messages(apply(project, {}, status=1))
    assert apply(project, {}, "removed: {shop: force}").changes == ["delete shop"]
