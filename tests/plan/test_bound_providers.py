"""A provider whose settings come from another provider's object, or from a secret."""

import pytest

from tests.support.memory.resources import box
from tests.support.resources import OURS, ref


def header(host="server", password=None):
    password = f", password: '{password}'" if password else ""
    return f"version: 1\nproject: shop\nproviders:\n  inner: {{type: memory, host: '{ref(host)}'{password}}}\n"


def inner(name, **more):
    return box(name) | {"provider": "inner"} | more


BYSTANDERS = {name: box(name) for name in ("one", "two")}
STACK = {"role": inner("role"), "server": box("server"), "client": box("client", note=ref("role")), **BYSTANDERS}


def apply(project, resources, top="", host="server", password=None, **options):
    return project.apply(resources, top, header=header(host, password), **options)


def inside(cloud, name="server"):
    return cloud.named(name).inside.owners()


def test_one_commit_makes_the_server_and_what_is_in_it_and_a_later_one_removes_them_in_reverse(project, cloud):
    project.commit(STACK, header=header())
    assert project.plan().change("create", "role")["scope"] == "inner (known after apply)"
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json").changes == project.plan().changes
    assert project.reconcile().changes[:3] == ["create server", "create role", "create client"]
    assert (inside(cloud), cloud.named("client").properties["note"]) == ({"role": OURS}, "memory.box-0")
    assert project.reconcile().changes == project.run("drift", "--format", "json").changes == []

    within = cloud.named("server").inside
    removal = project.apply(BYSTANDERS, header="version: 1\nproject: shop\n")
    assert (removal.changes, within.things) == (["delete client", "delete role", "delete server"], {})
    again = project.reconcile()
    assert (again.changes, again.document["diagnostics"]) == ([], [])


def test_destroy_orphans_and_discover_reach_inside(project, cloud):
    apply(project, STACK)
    cloud.named("server").inside.plant("memory.box", {"name": "copy"}, {}, OURS)
    cloud.named("server").inside.plant("memory.box", {"name": "stranger"}, {})
    assert [item["key"] for item in project.run("orphans", "--format", "json").document["undeclared"]] == [
        {"name": "copy"}
    ]
    found = project.run("discover", "--format", "json").document["resources"]
    assert [(each["key"], each["provider"]) for each in found.values()] == [({"name": "stranger"}, "inner")]
    within = cloud.named("server").inside
    project.run("destroy", "--yes")
    assert (cloud.things, sorted(within.owners())) == ({}, ["copy", "stranger"])


def test_a_server_with_a_new_key_gets_new_objects_and_the_old_ones_are_guarded(project, cloud):
    apply(project, STACK)
    cloud.named("server").inside.named("role").data = 3
    assert apply(project, STACK | {"server": box("new")}, status=1).codes() == ["holds_data"]
    cloud.named("server").inside.named("role").data = 0
    changes = project.reconcile().changes
    assert changes == ["create server", "create role", "update client", "delete role", "delete server"]
    assert inside(cloud, "new") == {"role": OURS}


def test_replacing_the_server_under_its_objects_is_refused(project, cloud):
    apply(project, STACK)
    writes = list(cloud.writes)
    result = apply(project, STACK | {"server": box("server", size=2)}, status=1)
    assert (result.codes(), cloud.writes) == (["in_use"], writes)
    assert "a new key" in result.stderr


def test_a_server_whose_key_changes_in_place_keeps_its_objects(project, cloud):
    def stack(name):
        return STACK | {"server": {"type": "memory.net", "key": {"tags": {"Name": name}}}}

    apply(project, stack("server") | {"old": inner("old")})
    assert apply(project, stack("renamed")).changes == ["update server", "delete old"]
    assert inside(cloud, "renamed") == {"role": OURS}


def test_a_new_way_to_the_same_server_deletes_nothing(project, cloud):
    apply(project, STACK)
    role = cloud.named("server").inside.named("role")
    result = apply(project, STACK | {"proxy": box("proxy", uses=[ref("server")])}, host="proxy", status=1)
    assert "after all" in result.stderr
    assert (project.reconcile().changes, cloud.named("server").inside.named("role")) == ([], role)


def test_a_password_from_a_secret_can_change_and_go(project, cloud, monkeypatch):
    secret = "${{ secrets.ADMIN }}"
    stack = STACK | {"server": box("server", note=secret)}
    monkeypatch.setenv("GITSTATE_SECRET_ADMIN", "first-password")
    apply(project, stack | {"old": inner("old")}, password=secret)
    monkeypatch.setenv("GITSTATE_SECRET_ADMIN", "wrong-password")
    refused = project.reconcile(status=1)
    assert (refused.codes(), "-password" in refused.stdout + refused.stderr) == (["connection"], False)

    monkeypatch.delenv("GITSTATE_SECRET_ADMIN")
    monkeypatch.setenv("GITSTATE_SECRET_ROOT", "first-password")
    renamed = secret.replace("ADMIN", "ROOT")
    assert apply(project, STACK | {"server": box("server", note=renamed)}, password=renamed).changes == ["delete old"]


def test_a_password_can_come_from_an_object_of_the_same_run(project, cloud):
    apply(project, STACK | {"vault": box("vault"), "server": box("server", note=ref("vault"))}, password=ref("vault"))
    assert inside(cloud) == {"role": OURS}


def test_a_server_that_cannot_be_read_or_is_a_strangers_stops_the_run(project, cloud):
    stranger = cloud.plant("memory.box", {"name": "server"}, {"note": ""})
    assert apply(project, STACK, status=1).codes() == ["conflict"]
    assert stranger.inside is None
    stranger.owner = OURS
    project.reconcile()
    stranger.properties["note"] = "locked"
    writes = list(cloud.writes)
    result = project.apply(BYSTANDERS, header="version: 1\nproject: shop\n", status=1)
    assert (result.codes(), cloud.writes) == (["unreadable"], writes)


def test_a_rollback_removes_what_it_put_in_a_new_server(project, cloud):
    project.apply(BYSTANDERS, header="version: 1\nproject: shop\n")
    project.commit(STACK | {"client": box("client", note=ref("role"), size=ref("role"))}, header=header())
    result = project.reconcile("--rollback", status=1)
    assert [c["address"] for c in result.document["rollback"]["changes"]] == ["role", "server"]
    assert sorted(cloud.owners()) == ["one", "two"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("host: '${{ secrets.HOST }}'", "can't use `secrets.HOST`"),
        ("host: '${{ parameters.host }}'", "can't use `parameters.host`"),
        ("host: '${{ resources.server.note }}'", "can't use `resources.server.note`"),
        ("host: '${{ resources.role.id }}'", "cycle"),
    ],
)
def test_only_another_providers_endpoint_may_decide_the_scope(project, settings, words):
    top = f"parameters: [host]\nproviders:\n  inner: {{type: memory, {settings}}}"
    project.commit(STACK, top, header="version: 1\nproject: shop\n")
    assert words in project.run("validate", status=1).stderr


SECRET = "${{ secrets.ADMIN }}"
RENAMED = {"db" if address == "server" else address: each for address, each in STACK.items()}


@pytest.mark.parametrize(
    ("resources", "host"),
    [
        (STACK | {"server": box("new", note=SECRET)}, "server"),
        (STACK | {"server": box("server", note=SECRET, size=2)}, "server"),
        (RENAMED | {"db": box("server", note=SECRET)}, "db"),
        ({"server": box("server", note=SECRET), **BYSTANDERS}, "server"),
    ],
)
def test_diff_agrees_with_plan(project, cloud, monkeypatch, resources, host):
    monkeypatch.setenv("GITSTATE_SECRET_ADMIN", "a-password")
    apply(project, STACK | {"server": box("server", note=SECRET)}, password=SECRET)
    project.commit(resources, header=header(host, SECRET))
    diff, plan = (project.run(name, "HEAD~1..HEAD", "--format", "json", status=None) for name in ("diff", "plan"))
    assert (diff.changes, diff.codes(), diff.codes("warning")) == (plan.changes, plan.codes(), [])


def test_diff_guards_what_a_new_server_leaves_behind_and_doubts_another_host(project):
    stack = STACK | {"role": inner("role", deletion="protect")}
    project.commit(stack, header=header())
    project.commit(stack | {"server": box("new")}, header=header())
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json", status=1).codes() == ["protected"]
    project.commit(stack, header=header("one"))
    assert project.run("diff", "HEAD~2..HEAD", "--format", "json").codes("warning") == ["may_move"]
