"""Every type, from its first commit to its removal, as an administrator who is not a superuser."""

import pytest

from tests.providers.postgres.config import MARK, apply, database, defaults, extension, grant, ref, role, schema

MEMBERSHIPS = (
    "SELECT count(*) FROM pg_roles WHERE oid >= 16384 AND rolname <> 'admin' AND pg_has_role('admin', oid, 'USAGE')"
)


@pytest.mark.parametrize("odd", ["", " \"Q\" 'x' 100%s {} \\ é日本/;--"], ids=["plain", "odd"])
def test_a_whole_stack_comes_and_goes(project, postgres, monkeypatch, odd):
    monkeypatch.setenv("GITSTATE_SECRET_APP", "pa'ss wörd %s")
    app, readers, shop, billing = (f"{name}{odd}" for name in ("app", "readers", "shop", "billing"))
    # References in one run, and in the other names that are spelled out. Dependents come first.
    a, r, d, s = (app, readers, shop, billing) if odd else map(ref, ("app", "readers", "shop", "billing"))
    stack = {
        "connect": grant(r, "database", "connect", "TEMP", database=d),
        "usage": grant(r, "schema", "USAGE", database=d, schema=s),
        "tables": grant(r, "table", "SELECT", database=d, schema=s),
        "future": defaults(r, a, "table", "SELECT", database=d, schema=s),
        "citext": extension("citext", d, schema=s),
        "billing": schema(billing, d, owner=a, comment=f"Invoices{odd}"),
        "shop": database(shop, owner=a, encoding="utf-8", connection_limit=20),
        "app": role(app, login=True, password="${{ secrets.APP }}", roles=[r], search_path=[s if odd else "billing"]),
        "readers": role(readers),
    }
    assert len(apply(project, stack).changes) == 9
    assert postgres.roles() == {app: f"{MARK}\ngitstate:password_version=1", readers: MARK}
    assert postgres.databases() == {shop: MARK}
    assert postgres.value(MEMBERSHIPS) == 0
    with postgres.connect(shop, app, "pa'ss wörd %s") as session:
        session.execute("CREATE TABLE invoices (customer citext)")
        query = """
            SELECT current_schema(), obj_description(relnamespace), has_table_privilege(%s, oid, 'SELECT'),
                has_schema_privilege(%s, relnamespace, 'USAGE'), pg_has_role(%s, 'USAGE')
            FROM pg_class WHERE relname = 'invoices'
        """
        assert session.execute(query, [readers] * 3).fetchall() == [
            (billing, f"Invoices{odd}\n{MARK}", True, True, True)
        ]
        assert project.run("drift", "--format", "json").changes == []

        refused = apply(project, {}, status=1)
        assert refused.codes() == ["holds_data"] * 3
        assert "holds 1 open session" in refused.stdout
        assert "holds 1 dependent table column" in refused.stdout
        session.execute("DROP TABLE invoices")
    offline = project.run("diff", "HEAD~1..HEAD", "--format", "json", status=None)
    assert sorted(offline.changes) == sorted(f"delete {address}" for address in stack)
    assert set(offline.changes) - set(project.reconcile("--allow-mass-delete").changes) == {"delete tables"}  # on none
    assert postgres.roles() == postgres.databases() == {}


def test_what_we_create_under_adopt_says_so_and_follows_a_stated_deletion(project, postgres):
    top = "adopt: true\ndeletion: force"
    apply(project, {"app": role("app"), "shop": database("shop")}, top)
    comments = postgres.sql("SELECT shobj_description(oid, 'pg_authid') FROM pg_roles WHERE rolname = 'app'")
    assert comments == [(f"{MARK}\ngitstate:created-by=shop/default",)]
    assert sorted(apply(project, {}, top).changes) == ["delete app", "delete shop"]
