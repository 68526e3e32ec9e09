import psycopg
import pytest

from tests.providers.postgres.config import HEADER, MARK, apply, database, defaults, grant, messages, role, schema

SECRET = "${{ secrets.APP }}"
VERIFIER = "SELECT rolpassword FROM pg_authid WHERE rolname = 'app'"
GROUPS = """
    SELECT pg_get_userbyid(roleid), pg_has_role(member, roleid, 'USAGE')
    FROM pg_auth_members WHERE member = 'app'::regrole ORDER BY 1
"""
ATTRIBUTES = """
    SELECT rolcanlogin, rolcreatedb, rolcreaterole, rolconnlimit, rolvaliduntil = '2031-01-31 00:00+00', rolconfig
    FROM pg_roles WHERE rolname = 'app'
"""


def test_a_password_is_sent_as_a_verifier_by_each_run_or_for_a_new_version(project, postgres, monkeypatch):
    def send(password, status=0, **properties):
        monkeypatch.setenv("GITSTATE_SECRET_APP", password)
        result = apply(project, {"app": role("app", login=True, password=SECRET, **properties)}, status=status)
        assert password not in result.stdout + result.stderr + postgres.log()
        assert "SCRAM" not in result.stdout + result.stderr
        return result.changes

    apply(project, {"app": role("app", login=True)})
    assert send("zeroth secret") == ["update app"]
    assert send("first ﬁ\u00a0secret") == []  # which SASLprep changes
    verifier = postgres.value(VERIFIER)
    assert send("first ﬁ\u00a0secret") == []
    assert postgres.value(VERIFIER) == verifier
    assert "PASSWORD 'SCRAM-SHA-256$4096:" in postgres.log()
    assert send("second secret", password_version=1) == []
    assert send("second secret", status=1, password_version=2, superuser=True) == ["update app"]
    postgres.connect(user="app", password="first ﬁ\u00a0secret").close()
    assert send("second secret", password_version=2) == ["update app"]
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        postgres.connect(user="app", password="first ﬁ\u00a0secret")

    monkeypatch.setenv("GITSTATE_SECRET_APP", postgres.value(VERIFIER))
    apply(
        project,
        {"app": role("app", login=True) | {"ignore": ["password"]}, "copy": role("copy", login=True, password=SECRET)},
    )
    assert postgres.roles()["app"] == MARK
    for user in ("app", "copy"):
        postgres.connect(user=user, password="second secret").close()


def test_a_password_that_can_be_seen_to_be_equal_is_not_written(project, postgres, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_APP", "the secret")
    apply(project, {"app": role("app", login=True, password=SECRET)})
    postgres.sql("ALTER ROLE app PASSWORD 'the secret'; ALTER ROLE admin SUPERUSER")
    try:
        verifier = postgres.value(VERIFIER)
        project.reconcile()
        assert postgres.value(VERIFIER) == verifier
    finally:
        postgres.sql("ALTER ROLE admin NOSUPERUSER")


def test_what_others_gave_a_role_or_use_it_for_is_data(project, postgres, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_APP", "the secret")
    staying = {"owner": role("owner"), "team": role("team"), "shop": database("shop", owner="owner")}
    staying["billing"] = schema("billing", owner="owner")
    given = {
        "app": role("app", login=True, password=SECRET, roles=["team"]),
        "connect": grant("app", "database", "CONNECT"),
        "use": grant("app", "schema", "USAGE", schema="billing"),
        "read": defaults("app", "owner", "table", "SELECT", schema="billing"),
    }
    apply(project, staying | given)
    postgres.sql("SET ROLE owner; CREATE TABLE billing.invoices (id int); RESET ROLE; CREATE ROLE x", database="shop")
    project.commit(staying, header=HEADER)
    for give, take, words in [
        ("GRANT INSERT ON billing.invoices TO app", "REVOKE INSERT ON billing.invoices FROM app", "privileges on 1"),
        ("GRANT UPDATE (id) ON billing.invoices TO app", "REVOKE UPDATE ON billing.invoices FROM app", "privileges on"),
        ("GRANT TEMP ON DATABASE shop TO app", "REVOKE TEMP ON DATABASE shop FROM app", "in the database shop"),
        ("GRANT app TO x", "REVOKE app FROM x", "the member x"),
        ("GRANT x TO app", "REVOKE x FROM app", "a membership in x"),
    ]:
        postgres.sql(give, database="shop")
        assert words in messages(project.reconcile(status=1))
        postgres.sql(take, database="shop")
    with postgres.connect(user="app", password="the secret"):
        assert "holds 1 open session" in messages(project.reconcile(status=1))
    assert "delete app" in project.reconcile().changes


def test_attributes_and_memberships_are_set_repaired_and_reset(project, postgres):
    groups = {"a": role("a"), "b": role("b")}
    app = {
        "login": True,
        "create_database": True,
        "create_role": True,
        "connection_limit": 3,
        "valid_until": "2031-01-31T01:00:00+01:00",
        "search_path": ["$user", 'My, "own"', "public"],
        "statement_timeout": 5000,
        "superuser": False,
    }
    apply(project, groups | {"app": role("app", roles=["b", "a"], **app)})
    ((*attributes, settings),) = postgres.sql(ATTRIBUTES)
    assert attributes == [True, True, True, 3, True]
    assert sorted(settings) == ['search_path="$user", "My, ""own""", public', "statement_timeout=5000"]

    postgres.sql("ALTER ROLE app SET statement_timeout = '5s'; ALTER ROLE app NOLOGIN; ALTER ROLE app SET jit = off")
    assert list(project.run("drift", "--format", "json").change("update", "app")["diff"]) == ["login"]
    apply(project, groups | {"app": role("app", roles=["a"], inherit=False, **app)})
    assert postgres.sql(GROUPS) == [("a", False)]
    apply(project, {"app": role("app")})
    assert postgres.sql(ATTRIBUTES) == [(False, False, False, -1, False, ["jit=off"])]
    assert postgres.sql(GROUPS) == []


def test_a_role_that_owns_tables_holds_data_and_force_drops_none(project, postgres):
    def stack(owner):
        return {"owner": role(owner), "shop": database("shop", owner=owner), "billing": schema("billing", owner=owner)}

    apply(project, stack("first") | {"guest": role("guest"), "connect": grant("guest", "database", "CONNECT")})
    assert apply(project, stack("second") | {"guest": role("guest")}).changes[-1] in ("delete owner", "delete connect")
    postgres.sql(
        """
        CREATE TABLE billing.invoices (id serial); ALTER TABLE billing.invoices OWNER TO second;
        GRANT SELECT ON billing.invoices TO guest; GRANT USAGE ON SCHEMA public TO guest;
        GRANT TEMP ON DATABASE shop TO guest;
        ALTER DEFAULT PRIVILEGES FOR ROLE second GRANT SELECT ON TABLES TO guest
        """,
        database="shop",
    )
    refused = apply(project, stack("third"), status=1)
    assert refused.codes() == ["holds_data"] * 2
    assert "name=guest would be deleted, and holds privileges on " in messages(refused)
    assert "name=second would be deleted, and holds 1 sequence in" in messages(refused)
    postgres.sql("CREATE ROLE team; GRANT team TO second WITH ADMIN OPTION; GRANT team TO admin GRANTED BY second")
    assert ("1 role membership" in messages(project.plan(status=1))) == (postgres.version >= 16)
    postgres.sql("DROP ROLE team")
    apply(project, stack("third"), "removed: {owner: force, guest: force}")
    assert list(postgres.roles()) == ["third"]
    assert postgres.sql("SELECT tableowner FROM pg_tables WHERE tablename = 'invoices'", database="shop") == [
        ("admin",)
    ]


def test_a_comment_survives_adoption_and_release(project, postgres):
    with postgres.connect(user="admin", password=postgres.environment["PGPASSWORD"]) as admin:
        admin.execute("CREATE ROLE app; COMMENT ON ROLE app IS 'Ask Ops.\n\n100% theirs\n'")
        admin.execute("CREATE DATABASE shop")
    theirs = postgres.roles()["app"]
    assert apply(project, {"app": role("app"), "shop": database("shop")}, status=1).codes() == ["conflict"] * 2
    apply(project, {"app": role("app", adopt=True), "shop": database("shop", adopt=True)})
    assert postgres.roles() == {"app": f"{theirs}\n{MARK}"}
    postgres.sql(f"COMMENT ON DATABASE shop IS '{MARK}\r\nAdded later'")
    assert sorted(apply(project, {}).changes) == ["release app", "release shop"]
    assert postgres.roles() | postgres.databases() == {"app": theirs, "shop": "Added later"}


def test_what_the_server_would_cut_short_or_refuse_is_refused_offline(project):
    wrong = {
        "long": (role("é" * 32), "at most 63 bytes"),
        "member": (role("m", roles=["x" * 64]), "at most 63 bytes"),
        "reserved": (role("pg_mine"), "keeps public, none"),
        "expiry": (role("e", valid_until="soon"), "such as 2030-01-31"),
        "forged": (role("f", comment="x\ngitstate:owner=other/default"), "gitstate's mark"),
        "alias": (database("d", encoding="unicode"), "such as UTF8"),
        "privilege": (grant("r", "schema", "SELECT; DROP", schema="s"), "has no privilege SELECT; DROP"),
        "schemaless": (grant("r", "table", "SELECT"), "needs `schema`"),
        "live": (grant("r", "database", "${{ secrets.WHAT }}"), "the commit alone"),
    }
    project.commit({"fits": role("é" * 31 + "x")} | {name: each for name, (each, _) in wrong.items()}, header=HEADER)
    found = project.run("validate", "--format", "json", status=1).document["diagnostics"]
    assert sorted(each["address"] for each in found) == sorted(wrong)
    assert [each for each in found if wrong[each["address"]][1] not in each["message"]] == []


def test_a_password_is_not_dropped_in_silence(project, postgres, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_APP", "the secret")
    apply(project, {"app": role("app", login=True, password=SECRET)})
    assert apply(project, {"app": role("app", login=True)}, status=1).codes() == ["dropped_but_stays"]
    apply(project, {"app": role("app", login=True) | {"ignore": ["password"]}})
    postgres.connect(user="app", password="the secret").close()


def test_a_replaced_role_gets_its_grants_again(project, postgres):
    allowed = grant("${{ resources.app.name }}", "database", "CREATE", database="${{ resources.db.name }}")
    apply(project, {"app": role("app"), "db": database("shop"), "allowed": allowed})
    before = postgres.value("SELECT 'app'::regrole::oid")
    assert project.reconcile("--replace", "app").changes == ["replace app", "replace allowed"]
    assert postgres.value("SELECT 'app'::regrole::oid") != before
    assert postgres.value("SELECT has_database_privilege('app', 'shop', 'CREATE')")
