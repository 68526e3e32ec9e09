"""`--replace`: an object is made anew though nothing in it has changed."""

import pytest

from tests.support import estate
from tests.support.memory.resources import box, lookup, parameter, queue, queues, stack
from tests.support.resources import expression, ref


def test_the_object_is_new_and_its_dependents_follow(project, cloud):
    project.apply(stack(where=parameter("where", ref("server"))))
    before = {name: cloud.named(name).id for name in ("shop", "web", "server")}
    assert "--replace asks for it" in project.run("plan", "--replace", "web").stdout
    done = project.reconcile("HEAD..HEAD", "--replace", "web")
    assert done.changes == ["replace web", "replace server", "update where"]
    assert {change["reason"] for change in done.document["changes"]} == {"config"}
    assert [name for name, id in before.items() if cloud.named(name).id == id] == ["shop"]
    assert cloud.value("where", "value") == cloud.named("server").id
    assert project.reconcile().changes == []


@pytest.mark.parametrize(
    ("arguments", "replaced"),
    [
        (["--replace", "each"], ["each[a]", "each[b]"]),
        (["--replace", "each[a]", "--replace", "other", "--changed"], ["each[a]", "other"]),
        (["--replace", "oth*", "--exclude", "each"], ["other"]),
    ],
)
def test_what_an_address_means(project, arguments, replaced):
    project.apply({"each": queue(expression("each.key")) | {"for_each": ["a", "b"]}} | queues("other", "last"))
    assert sorted(project.reconcile(*arguments).changes) == [f"replace {address}" for address in replaced]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--replace", "jobz"], "unknown_address"),
        (["--replace", "jobs", "--all"], "usage"),
        (["--replace", "gone"], "unknown_address"),
        (["--replace", "theirs"], "not_replaceable"),
        (["--replace", "server", "--exclude", "net"], "not_replaceable"),
        (["--replace", "adopted"], "not_replaceable"),
        (["--replace", "guarded"], "protected"),
    ],
)
def test_refusals(project, cloud, arguments, code):
    for name in ("theirs", "adopted"):
        cloud.plant("memory.queue", {"name": name}, {})
    resources = stack(theirs=lookup("queue", name="theirs"), guarded=queue("guarded", deletion="protect"))
    project.apply(resources | queues("gone"))
    project.commit(resources | {"adopted": queue("adopted", adopt=True, deletion="force")})
    cloud.clear()
    assert project.reconcile(*arguments, status=1).codes() == [code]
    assert cloud.sent == []


def test_a_user_that_cant_let_go_is_replaced_too_on_request(project):
    project.apply(stack())
    assert "add --replace server" in project.reconcile("--replace", "firewall", status=1).stdout
    done = project.reconcile("--replace", "firewall", "--replace", "server")
    assert done.changes == ["replace firewall", "replace server"]


def test_an_object_that_another_project_uses_stays(project, cloud):
    network = estate.config("network", {"net": stack()["net"]}, outputs={"id": ref("net")})
    part = {"type": "memory.part", "key": {"name": "web", "parent": estate.output("network", "id")}}
    estate.ship(project, network, estate.config("app", {"web": part}))
    assert project.reconcile("--replace", "net", folder="network", status=1).codes() == ["used_by_project"]
    assert "Replace it in network" in project.reconcile("--replace", "projects", folder="app", status=1).stdout


def test_a_saved_plan_carries_it_for_the_object_that_it_showed(project, cloud, tmp_path):
    project.apply(stack())
    project.run("plan", "HEAD..HEAD", "--replace", "server", "--out", file := tmp_path / "plan.json")
    assert project.run("apply", file, "--yes", "--format", "json").changes == ["replace server"]
    assert project.run("apply", file, "--yes", "--format", "json").changes == []


def test_a_rollback_doesnt_replace_it_again(project, cloud):
    project.apply(stack())
    project.commit(stack(late=box("late", depends_on="server")))
    cloud.fail("create", "late")
    project.reconcile("--replace", "server", "--rollback", status=1)
    assert cloud.sent.count("delete server") == 1
