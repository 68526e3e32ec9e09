"""Databases, and the schemas and extensions in them."""

import psycopg
import pytest

from gitstate_postgres.resources.database import Database
from gitstate_postgres.session import Session
from tests.providers.postgres.config import MARK, apply, database, extension, grant, messages, ref, role, schema

EXTENSIONS = (
    "SELECT extname, extversion, extnamespace::regnamespace::text FROM pg_extension WHERE oid >= 16384 ORDER BY 1"
)


def test_data_and_sessions_stop_a_delete_until_it_is_forced(project, postgres, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "0.2")
    kept = {"app": role("app", login=True, password="app's password")}
    apply(project, kept | {"shop": database("shop", owner="app", is_template=True), "billing": schema("billing")})
    with postgres.connect("shop", "app", "app's password") as session:
        session.execute("CREATE TABLE a (); CREATE TABLE b (); SELECT lo_create(0); CREATE TEMP TABLE scratch ()")
        assert "name=shop would be deleted, and holds 1 large object, 2 tables." in messages(
            apply(project, kept, status=1)
        )
        session.execute("DROP TABLE a, b; SELECT lo_unlink(oid) FROM pg_largeobject_metadata")
        assert "the database shop has sessions of app" in messages(project.reconcile("--allow-mass-delete", status=1))
        session.execute("CREATE TABLE a ()")
        assert apply(project, kept, "removed: {shop: force}").changes == ["delete shop"]
        with pytest.raises(psycopg.OperationalError):
            session.execute("SELECT 1")
    assert postgres.databases() == {}
    assert not postgres.value("SELECT pg_has_role('admin', 'app', 'USAGE')")


def test_a_kill_during_a_drop_would_leave_no_membership(project, postgres, monkeypatch):
    kept = {"app": role("app"), "guest": role("guest", login=True, password="guest's password")}
    apply(project, kept | {"shop": database("shop", owner="app", deletion="force")})
    run, seen = Session.run, []

    def watched(self, template, *parts):
        seen.extend(postgres.value(f"SELECT pg_has_role('admin', '{name}', 'USAGE')") for name in kept)
        run(self, template, *parts)

    monkeypatch.setattr(Session, "run", watched)
    with postgres.connect("shop", "guest", "guest's password") as session:
        assert apply(project, kept).changes == ["delete shop"]
        with pytest.raises(psycopg.OperationalError):
            session.execute("SELECT 1")
    assert (set(seen), postgres.databases()) == ({False}, {})


def test_a_replaced_or_vanished_database_gets_its_contents_back(project, postgres):
    def stack(encoding):
        return {
            "guest": role("guest"),
            "shop": database("shop", encoding=encoding, lc_collate="POSIX", lc_ctype="C"),
            "billing": schema("café", ref("shop")),
            "usage": grant("guest", "schema", "USAGE", schema="café"),
        }

    usable = "SELECT has_schema_privilege('guest', 'café', 'USAGE'), current_setting('server_encoding')"
    apply(project, stack("UTF8"))
    assert sorted(apply(project, stack("latin1")).changes) == ["replace billing", "replace shop", "replace usage"]
    assert postgres.sql(usable, database="shop") == [(True, "LATIN1")]
    postgres.sql("DROP DATABASE shop")
    assert project.reconcile().changes == ["create shop", "create billing", "create usage"]
    postgres.sql("DROP DATABASE shop")
    assert apply(project, {}).changes == ["delete guest"]


def test_a_database_that_was_made_but_not_marked_is_finished(project, postgres, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Database, "mark", lambda *_: 1 / 0)
        apply(project, {"app": role("app"), "shop": database("shop", owner="app"), "s": schema("s")}, status=1)
    state = "SELECT datallowconn, datconnlimit, datdba::regrole::text FROM pg_database WHERE datname = 'shop'"
    assert postgres.databases() == {"shop": None} and not postgres.value(state)
    assert project.reconcile().changes == ["adopt shop", "create s"]
    assert postgres.databases() == {"shop": MARK} and postgres.sql(state) == [(True, -1, "app")]


def test_extensions_are_updated_moved_and_dropped_in_order(project, postgres):
    base = {"app": role("app"), "shop": database("shop", owner="app"), "tools": schema("tools", owner="app")}
    apply(project, base | {"citext": extension("citext", version="1.4"), "hstore": extension("hstore")})
    comment = "SELECT obj_description(oid) FROM pg_extension WHERE extname = 'citext'"
    assert postgres.value(comment, database="shop") == f"data type for case-insensitive character strings\n{MARK}"
    moved = {"citext": extension("citext", version="1.6"), "hstore": extension("hstore", schema="tools")}
    assert sorted(apply(project, base | moved).changes) == ["replace hstore", "update citext"]
    (citext, hstore) = postgres.sql(EXTENSIONS, database="shop")
    assert (citext, hstore[2]) == (("citext", "1.6", "public"), "tools")

    postgres.sql("CREATE TABLE t (id int, name citext); CREATE VIEW tools.v AS SELECT 1", database="shop")
    del base["tools"]
    failed = messages(apply(project, base, status=1))
    assert "holds 1 dependent table column." in failed and "holds 1 extension, 1 view." in failed
    apply(project, base, "removed: {citext: force, tools: force}")
    assert postgres.sql(EXTENSIONS, database="shop") == postgres.sql("SELECT id FROM t", database="shop") == []
    assert "takes a superuser" in messages(apply(project, base | {"untrusted": extension("file_fdw")}, status=1))


def test_an_extension_that_the_service_owns_is_marked_in_its_database(project, postgres):
    base = {"app": role("app"), "shop": database("shop", owner="app", comment="Orders")}
    apply(project, base)
    postgres.sql(
        """
        CREATE FUNCTION take() RETURNS event_trigger SECURITY DEFINER LANGUAGE plpgsql
            AS 'BEGIN UPDATE pg_extension SET extowner = 10; END';
        CREATE EVENT TRIGGER take ON ddl_command_end WHEN TAG IN ('CREATE EXTENSION') EXECUTE FUNCTION take()
        """,
        database="shop",
    )
    assert apply(project, base | {"trgm": extension("pg_trgm")}).changes == ["create trgm"]
    assert postgres.databases() == {"shop": f"Orders\n{MARK}\ngitstate:extension:pg_trgm=shop/default"}
    postgres.sql("UPDATE pg_extension SET extowner = 'admin'::regrole WHERE extname = 'pg_trgm'", database="shop")
    assert apply(project, base).changes == ["delete trgm"]
    assert postgres.databases() == {"shop": f"Orders\n{MARK}"}
