"""Terraform's PostgreSQL provider, against a real server."""

import os
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.postgres.server import SUPERUSER_PASSWORD, Postgres
from tests.terraform.estate import CONFIG, OWNER, apply, plan, problems, resource

MARK = f"gitstate:owner={OWNER}"
REQUIRED = 'terraform {\n  required_providers {\n    postgresql = { source = "cyrilgdn/postgresql" }\n  }\n}\n'
ROLE = resource("postgresql_role", "app", "login = true", name="app", password="the app's password")
DATABASE = resource("postgresql_database", "shop", "owner = postgresql_role.app.name", name="shop")
IN_SHOP = "database = postgresql_database.shop.name"
READERS = resource("postgresql_role", "readers", name="read 'all'")
TO_READERS = "role = postgresql_role.readers.name"
SCHEMA = resource("postgresql_schema", "billing", IN_SHOP, name="billing")
THE_REST = [
    READERS,
    SCHEMA,
    resource("postgresql_extension", "citext", IN_SHOP, name="citext"),
    resource("postgresql_grant", "closed", IN_SHOP, "privileges = []", role="public", object_type="database"),
    resource("postgresql_grant", "connect", IN_SHOP, TO_READERS, 'privileges = ["CONNECT"]', object_type="database"),
    resource(
        "postgresql_grant",
        "tables",
        *(IN_SHOP, TO_READERS, "schema = postgresql_schema.billing.name", 'privileges = ["SELECT"]'),
        object_type="table",
    ),
    resource(
        "postgresql_default_privileges",
        "new",
        *(IN_SHOP, TO_READERS, "owner = postgresql_role.app.name", 'privileges = ["SELECT"]'),
        object_type="table",
    ),
    resource("postgresql_grant_role", "old", "grant_role = postgresql_role.readers.name", role="admin"),
]


@pytest.fixture
def server(postgres_server, tofu):
    """No variable leads to it, so only a `provider` block can."""
    postgres_server.reset()
    return postgres_server


def commit(project, server, *blocks, top="", host='"127.0.0.1"'):
    settings = f'host = {host}\nport = "{server.port}"\npassword = "{SUPERUSER_PASSWORD}"\nsslmode = "disable"\n'
    code = f'{REQUIRED}provider "postgresql" {{\n{settings}}}\n{"".join(blocks)}'
    project.commit_files({"gitstate.yaml": CONFIG + top, "main.tf": code})


def test_every_type_lives_and_goes_and_a_table_holds_its_database(project, server):
    commit(project, server, ROLE, DATABASE, *THE_REST)
    made = apply(project)
    assert [change.split()[0] for change in made.changes] == ["create"] * 10
    assert "password" not in made.stdout.replace('"password"', "").replace("_password", "")
    assert (server.roles(), server.databases()) == ({"app": MARK, "read 'all'": MARK}, {"shop": MARK})
    assert plan(project).changes == []
    server.sql("CREATE TABLE billing.paid (id int)", database="shop")
    assert plan(project).changes == ["create postgresql_grant.tables"]
    commit(project, server)
    refused = apply(project, "--allow-mass-delete", status=1)
    assert problems(refused) == [("holds_data", "postgresql_schema.billing")]
    server.sql("DROP TABLE billing.paid", database="shop")
    apply(project, "--allow-mass-delete")
    assert (server.roles(), server.databases()) == ({}, {})


@pytest.mark.long
def test_a_strangers_database_is_a_conflict_until_it_is_adopted(project, server):
    server.sql("CREATE DATABASE shop")
    commit(project, server, database := resource("postgresql_database", "shop", name="shop"))
    assert problems(apply(project, status=1)) == [("conflict", "postgresql_database.shop")]
    assert server.databases() == {"shop": None}
    commit(project, server, database, top="adopt: true\n")
    assert apply(project).changes == ["adopt postgresql_database.shop"]
    assert server.databases() == {"shop": MARK}


def test_a_kill_before_the_marks_heals_but_takes_nobody_elses(project, server, tofu, tmp_path):
    (killer := tmp_path / "tofu").write_text(
        f'#!/bin/sh\n[ "$1" = apply -a -n "$KILL" ] || exec {tofu.program} "$@"\n'
        f'{tofu.program} "$@" >/dev/null\nkill -9 $PPID\n'
    )
    killer.chmod(0o755)
    commit(project, server, ROLE, DATABASE, SCHEMA, top=f"terraform: {{binary: {killer}}}\n")
    command = [sys.executable, "-m", "gitstate", "tf", "apply", "--yes"]
    assert subprocess.run(command, cwd=project.path, env=os.environ | {"KILL": "1"}).returncode == -9
    project.run("unlock", "--yes")
    assert (server.roles(), server.databases()) == ({"app": None}, {"shop": None})
    server.sql("CREATE TABLE theirs (id int); ALTER ROLE app CREATEDB", database="shop")
    assert problems(plan(project, status=1)) == [("conflict", "postgresql_database.shop")]
    server.sql("DROP TABLE theirs", database="shop")
    assert problems(plan(project, status=1)) == [("conflict", "postgresql_role.app")]
    server.sql("ALTER ROLE app NOCREATEDB")
    assert [change.split()[0] for change in apply(project).changes] == ["adopt"] * 3
    assert (server.roles(), server.databases()) == ({"app": MARK}, {"shop": MARK})


@pytest.mark.long
def test_a_grant_that_loses_and_gains_tables_keeps_the_others(project, server):
    def grant(*tables):
        lines = TO_READERS, f"objects = {list(tables)}".replace("'", '"'), 'privileges = ["SELECT"]'
        return resource("postgresql_grant", "some", *lines, database="theirs", schema="public", object_type="table")

    server.sql("CREATE DATABASE theirs")
    server.sql("CREATE TABLE a (); CREATE TABLE b (); CREATE TABLE c ()", database="theirs")
    readable = "SELECT table_name FROM information_schema.table_privileges WHERE grantee LIKE 'read%' ORDER BY 1"
    for tables in ("ab", "bc", "c", "a", ""):
        commit(project, server, READERS, grant(*tables) if tables else "")
        apply(project)
        assert "".join(name for (name,) in server.sql(readable, database="theirs")) == tables
        assert plan(project).changes == []


@pytest.mark.long
def test_a_server_that_the_root_makes(project, server):
    """A role that is made through another block stands for it."""
    login = f'alias = "first"\nhost = "127.0.0.1"\nport = {server.port}\npassword = "{SUPERUSER_PASSWORD}"\n'
    first = f'provider "postgresql" {{\n{login}sslmode = "disable"\n}}\n'
    first += resource("postgresql_role", "server", "provider = postgresql.first", name="server")
    host = 'postgresql_role.server.id == "" ? "" : "127.0.0.1"'
    commit(project, server, first, ROLE, DATABASE, host=host)
    assert len(apply(project).changes) == 3
    assert (server.roles(), server.databases()) == ({"app": MARK, "server": MARK}, {"shop": MARK})
    assert plan(project).changes == []
    commit(project, server, first, host=host)
    assert apply(project).changes == ["delete postgresql_database.shop", "delete postgresql_role.app"]
    assert (server.roles(), server.databases()) == ({"server": MARK}, {})


@pytest.mark.long
def test_a_run_goes_to_no_other_server_than_the_last(project, server, monkeypatch):
    own = resource("postgresql_schema", "in_the_providers_database", name="own")
    project.commit_files({"gitstate.yaml": CONFIG, "main.tf": REQUIRED + ROLE + own})
    for name, value in {**server.environment, "PGUSER": "postgres", "PGPASSWORD": SUPERUSER_PASSWORD}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PGSSLMODE", "disable")
    apply(project)
    with closing(Postgres()) as other, monkeypatch.context() as elsewhere:
        elsewhere.setenv("PGPORT", str(other.port))
        assert apply(project, status=1).codes() == ["scope_changed"]
        assert other.roles() == {}
    project.run("tf", "destroy", "--yes")
    assert (server.roles(), server.sql("SELECT 1 FROM pg_namespace WHERE nspname = 'own'")) == ({}, [])


@pytest.mark.long
def test_a_state_is_adopted(project, server, tofu):
    notes = resource("local_file", "notes", content="${postgresql_database.shop.id}", filename="notes")
    commit(project, server, ROLE, DATABASE, notes, *THE_REST)
    project.commit_files({".gitignore": "notes\n.terraform*\n*.tfstate*\n"})
    tofu.run(project.path, "init")
    tofu.run(project.path, "apply", "-auto-approve")
    project.run("tf", "adopt", "--yes")
    project.commit_files({})
    assert (server.roles(), server.databases()) == ({"app": MARK, "read 'all'": MARK}, {"shop": MARK})
    assert plan(project).changes == []


@pytest.mark.long
def test_a_role_that_terraform_would_not_drop_is_released_once(project, server):
    commit(project, server, resource("postgresql_role", "app", "skip_drop_role = true", name="app"), READERS)
    apply(project)
    commit(project, server, READERS)
    assert apply(project).changes == ["release postgresql_role.app"]
    assert (server.roles(), plan(project).changes) == ({"app": None, "read 'all'": MARK}, [])
