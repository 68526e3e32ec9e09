"""Grants revoke only what config declared, and no longer wants."""

from dataclasses import replace

import pytest

from gitstate_postgres.granting import Granting
from tests.providers.postgres.config import HEADER, apply, database, defaults, extension, grant, messages, ref, role

BASE = {"app": role("app"), "guest": role("guest"), "shop": database("shop", owner="app")}
HELD = """
    SELECT name, string_agg(privilege_type || CASE WHEN is_grantable THEN '*' ELSE '' END, ' ' ORDER BY privilege_type)
    FROM (
        SELECT relname::text AS name, relacl AS acl FROM pg_class
        UNION ALL SELECT oid::regprocedure::text, proacl FROM pg_proc
        UNION ALL SELECT 'future', defaclacl FROM pg_default_acl
    ) o, aclexplode(acl) WHERE grantee = 'guest'::regrole GROUP BY name
"""


@pytest.fixture
def granting(project, postgres):
    """Applies grants to a database with the tables a and b, and returns the changes and what `guest` then has."""
    apply(project, BASE)
    postgres.sql("SET ROLE app; CREATE TABLE a (); CREATE TABLE b ()", database="shop")

    def step(**resources):
        return sorted(apply(project, BASE | resources).changes), dict(postgres.sql(HELD, database="shop"))

    return step


def tables(*privileges, role="guest", **more):
    return grant(role, "table", *privileges, database=ref("shop"), schema="public", **more)


def test_privileges_that_others_gave_stay(postgres, granting):
    postgres.sql("GRANT TRIGGER ON a, b TO guest", database="shop")
    both = lambda text: dict.fromkeys("ab", text)  # noqa: E731
    assert granting(g=tables("select", "INSERT", with_grant_option=True)) == (
        ["create g"],
        both("INSERT* SELECT* TRIGGER"),
    )
    assert granting(g=tables("SELECT", "UPDATE")) == (["update g"], both("SELECT TRIGGER UPDATE"))
    postgres.sql("SET ROLE app; CREATE TABLE c (); REVOKE UPDATE ON a FROM guest", database="shop")
    assert granting(g=tables("SELECT", "UPDATE"))[1] == both("SELECT TRIGGER UPDATE") | {"c": "SELECT UPDATE"}
    assert granting() == (["delete g"], both("TRIGGER"))
    postgres.sql("GRANT SELECT, UPDATE ON a TO guest", database="shop")
    assert granting() == ([], {"a": "SELECT TRIGGER UPDATE", "b": "TRIGGER"})


@pytest.mark.parametrize("kind", ["grant", "default_privileges"])
def test_a_delete_revokes_no_more_than_it_is_handed(project, postgres, granting, monkeypatch, kind):
    rights, option = ("SELECT", "INSERT"), {"with_grant_option": True}
    granting(g=tables(*rights, **option) if kind == "grant" else defaults("guest", "app", "table", *rights, **option))
    delete, planned = Granting.delete, []

    def without_insert(self, live, force):
        planned.append(live.on_delete)
        delete(self, replace(live, on_delete={"revokes": ["GRANT OPTION FOR SELECT", "SELECT"]}), force)

    monkeypatch.setattr(Granting, "delete", without_insert)
    project.apply(BASE, header=HEADER)
    assert {held for _, held in postgres.sql(HELD, database="shop")} == {"INSERT*"}
    assert planned == [{"revokes": ["GRANT OPTION FOR INSERT", "GRANT OPTION FOR SELECT", "INSERT", "SELECT"]}]


def test_privileges_on_columns_outlast_those_on_their_table(postgres, granting):
    granting(g=tables("SELECT", "UPDATE"))
    postgres.sql(
        """
        ALTER TABLE a ADD "Open %" int, ADD shut int;
        GRANT SELECT ("Open %") ON a TO guest WITH GRANT OPTION; GRANT UPDATE (shut) ON a TO guest
        """,
        database="shop",
    )
    columns = "SELECT attname, attacl::text FROM pg_attribute WHERE attrelid = 'a'::regclass AND attnum > 0 ORDER BY 1"
    assert granting() == (["delete g"], {})
    assert postgres.sql(columns, database="shop") == [("Open %", "{guest=r*/app}"), ("shut", "{guest=w/app}")]


def test_overlapping_grants_take_nothing_from_each_other(postgres, granting):
    granting(every=tables("ALL"), own=tables("SELECT", role="app"))
    assert granting(every=tables("SELECT"), one=tables("INSERT", objects=["a"])) == (
        ["update every"],
        {"a": "INSERT SELECT", "b": "SELECT"},
    )
    assert granting(one=tables("INSERT", "SELECT", objects=["a"])) == (["delete every"], {"a": "INSERT SELECT"})
    # A role's id is its name, though only a run knows that.
    wider = tables("SELECT", role="${{ resources.guest.id }}", objects=["b", "a"])
    assert granting(one=wider) == (["create one", "delete one"], {"a": "SELECT", "b": "SELECT"})
    assert "REVOKE SELECT ON TABLE public.a" not in postgres.log()
    assert granting()[1] == {}
    assert postgres.value("SELECT has_table_privilege('app', 'a', 'SELECT')", database="shop")


def test_routines_sequences_and_default_privileges(project, postgres, granting):
    postgres.sql(
        """
        SET ROLE app; CREATE SEQUENCE "S 1"; CREATE PROCEDURE p() LANGUAGE sql AS '';
        CREATE FUNCTION "f%"(int) RETURNS int RETURN 1; CREATE FUNCTION "f%"(text, a) RETURNS int RETURN 1;
        ALTER DEFAULT PRIVILEGES GRANT DELETE ON TABLES TO guest
        """,
        database="shop",
    )
    kept = {"citext": extension("citext"), "f": grant("guest", "function", "ALL", schema="public", objects=["f%"])}
    functions = {'"f%"(integer)': "EXECUTE", '"f%"(text,a)': "EXECUTE"}
    routines, sequences = (
        grant("guest", "routine", "EXECUTE", schema="public"),
        grant("guest", "sequence", "USAGE", schema="public"),
    )
    future = defaults("guest", "app", "table", "SELECT", "INSERT")
    _, held = granting(**kept, routines=routines, sequences=sequences, future=future)
    assert held == functions | {"p()": "EXECUTE", "S 1": "USAGE", "future": "DELETE INSERT SELECT"}
    assert granting(**kept)[1] == functions | {"future": "DELETE"}

    postgres.sql("CREATE TABLE vault (); GRANT SELECT ON vault TO admin", database="shop")
    wrong = {"typo": tables("SELECT", objects=["a", "nope"]), "theirs": tables("UPDATE", objects=["b", "vault"])}
    failed = messages(apply(project, BASE | kept | wrong, status=1))
    assert "the schema public has no table nope" in failed
    assert "did not change the privileges on the table vault" in failed
    assert dict(postgres.sql(HELD, database="shop")) == functions | {"future": "DELETE"}


def test_a_grant_removed_long_ago_takes_nothing_that_default_privileges_gave_since(project, postgres):
    kept = BASE | {"future": defaults("guest", "app", "table", "SELECT", schema="public")}
    apply(project, kept | {"tables": tables("SELECT")})
    apply(project, kept)
    postgres.sql("SET ROLE app; CREATE TABLE a ()", database="shop")
    assert apply(project, kept).changes == []


def test_with_no_parent_of_ours_only_what_we_granted_is_revoked(project, postgres, granting):
    postgres.sql("SET ROLE app; GRANT INSERT ON a TO guest", database="shop")
    apply(project, {"app": role("app")}, "removed: {guest: keep, shop: keep}")

    def theirs(*privileges, kind="table", **more):
        return grant("guest", kind, *privileges, schema="public", **more)

    def step(status=0, **resources):
        return apply(project, {"app": role("app")} | resources, status=status)

    assert step(1, g=theirs("INSERT")).codes() == ["conflict"]
    assert step().changes == []
    assert step(g=theirs("SELECT"), none_yet=theirs("USAGE", kind="sequence")).changes == ["create g"]
    assert step(g=theirs("SELECT", objects=["a"])).changes == ["delete g"]
    assert step().changes == ["delete g"]
    assert dict(postgres.sql(HELD, database="shop")) == {"a": "INSERT"}


def test_what_was_granted_by_hand_before_a_grant_outlasts_it(project, postgres, granting):
    postgres.sql("SET ROLE app; GRANT SELECT ON a TO guest", database="shop")
    assert apply(project, BASE | {"g": tables("SELECT")}, status=1).codes() == ["conflict"]
    assert granting(g=tables("SELECT", adopt=True))[1] == {"a": "SELECT", "b": "SELECT"}
    assert granting()[1]["a"] == "SELECT"


def test_what_our_default_privileges_gave_is_no_conflict(postgres, granting):
    future = defaults("guest", "app", "table", "SELECT")
    granting(future=future)
    postgres.sql("SET ROLE app; CREATE TABLE c ()", database="shop")
    assert granting(future=future, g=tables("SELECT"))[1] == dict.fromkeys(["a", "b", "c", "future"], "SELECT")


def test_with_no_record_a_grant_is_no_conflict_for_its_own_rerun(project, postgres):
    apply(project, BASE, "lock: none")
    usage = grant("guest", "schema", "CREATE", schema="public")
    assert apply(project, BASE | {"g": usage}, "lock: none").changes == ["create g"]
