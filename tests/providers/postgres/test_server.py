"""Reaching a server, telling it from others, and sharing it."""

import sys
import threading
from contextlib import closing

import pytest

from tests.providers.postgres.config import HEADER, apply, database, grant, messages, role
from tests.support.memory.cloud import Cloud
from tests.support.memory.provider import MemoryProvider
from tests.support.postgres.server import ADMIN_PASSWORD, Postgres


def header(**settings):
    return HEADER.replace("{}", "{" + ", ".join(f"{name}: {value}" for name, value in settings.items()) + "}")


def test_settings_win_over_variables_and_each_mistake_names_its_fix(project, postgres, monkeypatch):
    good = {"host": f'"127.0.0.1:{postgres.port}"', "user": "admin", "password": '"${{ secrets.ADMIN }}"'}
    for name in ("PGPORT", "PGUSER", "PGPASSWORD"):
        monkeypatch.setenv(name, "9")
    monkeypatch.setenv("GITSTATE_SECRET_ADMIN", ADMIN_PASSWORD)
    for mistake, expected in [
        ({"server_id": 1}, f"has the id {postgres.id}, and config pins 1"),
        ({"host": "127.0..1"}, "not a host name"),
        ({"port": 1}, "and `port` is 1"),
        ({"user": "nobody"}, "Check the provider's `user`"),
        ({"database": "nowhere"}, "Set the provider's `database`"),
        ({"sslmode": "require"}, "`sslmode`"),
    ]:
        project.commit({"app": role("app")}, header=header(**good | mistake))
        result = project.reconcile(status=1)
        assert result.codes() == ["connection"] and expected in messages(result)
        assert ADMIN_PASSWORD not in result.stdout + result.stderr
    project.git("update-ref", "-d", "HEAD")
    result = apply(project, {"app": role("app")}, header=header(**good, server_id=postgres.id))
    assert result.change("create", "app")["scope"] == postgres.id

    monkeypatch.delitem(sys.modules, "gitstate_postgres.connection")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert 'pip install ".[postgres]"' in messages(project.plan(status=1))
    project.run("validate")


def test_a_server_that_this_run_makes_is_planned_for_with_no_call(project, monkeypatch):
    monkeypatch.setattr(MemoryProvider, "cloud", Cloud())
    monkeypatch.setitem(sys.modules, "gitstate_postgres.connection", None)
    server = {"type": "memory.box", "key": {"name": "server"}}
    resources = {"server": server, "guest": role("guest"), "enter": grant("guest", "database", "CONNECT")}
    project.commit(resources, header=header(host='"${{ resources.server.id }}"'))
    offline = project.run("diff", "HEAD~1..HEAD", "--format", "json")
    assert project.plan().changes == offline.changes == ["create server", "create guest", "create enter"]


def test_a_standby_is_the_same_server_and_an_upgraded_one_is_not(project, postgres):
    resources = {"app": role("app", deletion="protect"), "guest": role("guest")}
    apply(project, resources, header=header(server_id=postgres.id))
    with closing(Postgres(copy_of=postgres, standby=True)) as standby:
        moved = apply(project, resources, header=header(port=standby.port))
        assert moved.changes == [] and "is a standby" in messages(moved)
        two = f"{HEADER}  copy: {{type: postgres, port: {standby.port}}}\n"
        failed = messages(apply(project, resources | {"new": role("new") | {"provider": "copy"}}, header=two, status=1))
        assert "have one id, as copies do" in failed and "at the primary" in failed
    assert "that the server is running" in messages(project.plan(status=1))

    # As after pg_upgrade: the objects and their marks are there, and history pins an id that no server has.
    project.git("update-ref", "-d", "HEAD")
    project.commit(resources, header=header(server_id=1))
    upgraded = apply(project, resources, 'removed: {"*": forget, app: forget}', header=header(server_id=postgres.id))
    assert upgraded.changes == [] and upgraded.codes("warning") == ["bookmark_diverged"]
    assert apply(project, {"app": resources["app"]}, header=header(server_id=postgres.id)).changes == ["delete guest"]


def test_many_changes_take_turns_and_wait_for_a_free_connection(project, postgres, monkeypatch):
    monkeypatch.setenv("GITSTATE_LAG_SECONDS", "60")
    postgres.sql("ALTER ROLE admin CONNECTION LIMIT 1")
    names = [f"r{number}" for number in range(6)]
    resources = {name: role(name) for name in names} | {f"g{name}": grant(name, "database", "CREATE") for name in names}
    apply(project, resources | {"shop": database("shop")})
    assert postgres.value("SELECT count(*) FROM pg_roles WHERE has_database_privilege(oid, 'shop', 'CREATE')") == 8
    assert "concurrently" not in postgres.log()


@pytest.mark.parametrize("rival", ["commits", "stays"])
def test_another_session_that_changes_the_same_row(project, postgres, rival):
    base = {"guest": role("guest"), "shop": database("shop")}
    apply(project, base)
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE usename = 'admin' AND wait_event_type = 'Lock'"
    resources = base | {"usage": grant("guest", "schema", "CREATE", schema="public") | {"timeout": "1s"}}
    with closing(postgres.connect("shop")) as other, closing(postgres.connect()) as watcher:
        other.execute("BEGIN; GRANT CREATE ON SCHEMA public TO admin")
        if rival == "stays":
            assert "due to lock timeout" in messages(apply(project, resources, status=1))
            return
        done = threading.Event()

        def commit_once_it_waits():
            while not watcher.execute(waiting).fetchone()[0] and not done.wait(0.05):
                pass
            other.execute("COMMIT")

        resources["usage"]["timeout"] = "60s"
        (thread := threading.Thread(target=commit_once_it_waits)).start()
        try:
            assert apply(project, resources).changes == ["create usage"]
        finally:
            done.set()
            thread.join()
    assert "tuple concurrently updated" in postgres.log()
