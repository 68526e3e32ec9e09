"""Objects that were made under `keys`, as release 0.1.0 made them: with no mark, and a bookmark but no record."""

import sys

import pytest

from tests.terraform.estate import OWNER, apply, plan, problems, resource
from tests.terraform.servers import test_kubernetes as kubernetes
from tests.terraform.servers.test_postgres import MARK, commit, server  # noqa: F401

KEYS = """terraform:
  keys:
    postgresql_role: "{name}"
    postgresql_database: "{name}"
    kubernetes_namespace: "{metadata.0.name}"
    kubernetes_config_map: "{metadata.0.namespace}/{metadata.0.name}"
    helm_release: "{name}"
"""
SHOP = resource("postgresql_database", "shop", name="shop")


def role(name, *lines):
    return resource("postgresql_role", name, *lines, name=name)


@pytest.fixture
def apply_as_released(project, monkeypatch):
    """Without the extras, a run still goes by `keys`."""

    def run():
        with monkeypatch.context() as bare:
            for module in ("gitstate_postgres.connection", "gitstate_kubernetes.api"):
                bare.setitem(sys.modules, module, None)
            apply(project)
        project.git("update-ref", "-d", f"refs/gitstate/runs/{OWNER}")

    return run


@pytest.mark.parametrize("lock", ["", pytest.param("lock: none\n", marks=pytest.mark.long)])
def test_they_are_marked_changed_and_deleted_under_the_guards(project, server, apply_as_released, lock):  # noqa: F811
    commit(project, server, role("stays"), role("changes"), role("goes"), SHOP, top=lock + KEYS)
    apply_as_released()
    assert server.roles() == {"stays": None, "changes": None, "goes": None}
    server.sql("CREATE TABLE orders ()", database="shop")
    server.sql("CREATE ROLE theirs")
    roles = role("stays"), role("changes", "login = true")
    commit(project, server, *roles, role("theirs"), SHOP, top=lock)
    assert problems(apply(project, status=1)) == [("conflict", "postgresql_role.theirs")]
    project.git("reset", "--hard", "HEAD~1")
    commit(project, server, *roles, top=lock)
    assert problems(apply(project, status=1)) == [("holds_data", "postgresql_database.shop")]
    project.git("reset", "--hard", "HEAD~1")
    commit(project, server, *roles, SHOP, top=lock)
    apply(project)
    assert (server.roles(), server.databases()) == ({"stays": MARK, "changes": MARK, "theirs": None}, {"shop": MARK})
    assert server.sql("SELECT rolcanlogin FROM pg_roles WHERE rolname = 'changes'") == [(True,)]


@pytest.mark.long
@pytest.mark.parametrize("lock", ["", "lock: none\n"])
def test_a_strangers_in_the_place_of_one_is_not_touched(project, server, apply_as_released, lock):  # noqa: F811
    commit(project, server, role("a"), role("b"), top=lock + KEYS)
    apply_as_released()
    assert len(plan(project, "HEAD~1..HEAD").changes) == 2
    server.sql("DROP ROLE a; CREATE ROLE a CREATEDB")
    assert problems(apply(project, status=1)) == [("conflict", "postgresql_role.a")]
    assert problems(project.run("tf", "destroy", "--yes", "--format", "json"), "warning") == [
        ("left_alone", "postgresql_role.a")
    ]
    assert server.roles() == {"a": None}


@pytest.mark.long
def test_without_the_extra_and_a_record_one_is_still_changed(project, server, apply_as_released):  # noqa: F811
    for lines in ([], ["login = true"]):
        commit(project, server, role("app", *lines), top="lock: none\n" + KEYS)
        apply_as_released()
    assert server.sql("SELECT rolcanlogin FROM pg_roles WHERE rolname = 'app'") == [(True,)]


@pytest.mark.long
def test_a_block_that_look_ups_cannot_follow_goes_by_keys(project, server):  # noqa: F811
    host = "var.host"
    variable = 'variable "host" {\nephemeral = true\ndefault = "127.0.0.1"\n}\n'
    commit(project, server, variable, role("app"), top=KEYS, host=host)
    apply(project)
    assert (server.roles(), plan(project).changes) == ({"app": None}, [])


@pytest.mark.long
def test_a_clusters_objects_and_a_release(project, control_plane, tofu, apply_as_released):
    ignoring = "lifecycle { ignore_changes = [data] }"
    blocks = [
        kubernetes.namespace("earlier"),
        kubernetes.inside("config_map", "settings", 'data = { a = "b" }', ignoring),
        kubernetes.release('values = ["a: 1"]'),
    ]
    goes = kubernetes.inside("config_map", "goes")
    *blocks, goes = (each.replace(".own.id", ".own.metadata[0].name") for each in (*blocks, goes))
    kubernetes.commit(project, control_plane, *blocks, goes, top=KEYS)
    apply_as_released()
    control_plane.patch("configmaps/earlier/settings", {"data": {"a": "by hand"}})
    assert control_plane.owner("namespaces/-/earlier") is None
    kubernetes.commit(project, control_plane, *blocks, top=KEYS)
    assert sorted(apply(project).changes) == [
        "delete kubernetes_config_map.goes",
        "update helm_release.shop",
        "update kubernetes_config_map.settings",
        "update kubernetes_namespace.own",
    ]
    assert {control_plane.owner(name) for name in ("namespaces/-/earlier", "configmaps/earlier/settings")} == {OWNER}
    assert control_plane.get("configmaps/earlier/settings")["data"] == {"a": "by hand"}
    assert plan(project).changes == []


@pytest.mark.long
def test_the_first_run_may_rename_and_replace_them(project, server, apply_as_released):  # noqa: F811
    commit(project, server, role("a"), SHOP, top=KEYS)
    apply_as_released()
    plain = resource("postgresql_database", "shop", name="shop", encoding="SQL_ASCII", lc_collate="C", lc_ctype="C")
    commit(project, server, resource("postgresql_role", "a", name="b"), plain)
    assert sorted(apply(project).changes) == ["replace postgresql_database.shop", "update postgresql_role.a"]
    assert (server.roles(), server.databases()) == ({"b": MARK}, {"shop": MARK})
    assert plan(project).changes == []
