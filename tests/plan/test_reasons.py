"""A change that follows from an edit elsewhere is no drift, and drift stays drift."""

import pytest

from tests.support.estate import commit, config, output, ship
from tests.support.memory.resources import box, lookup, net, parameter, part, queue
from tests.support.resources import expression, ref

pytestmark = pytest.mark.usefixtures("cloud")

NOTE = expression("parameters.note")


def reasons(project, *arguments, folder="."):
    result = project.run(*arguments, "--format", "json", folder=folder)
    return {change["address"]: change["reason"] for change in result.document["changes"]}


def chain(size):
    """A new size is a new box, whose id reaches `far` through the note of `near`."""
    return {
        "box": box("box", size=size),
        "near": box("near", note=ref("box")),
        "far": parameter("far", expression("'note: ' ~ resources.near.note")),
    }


@pytest.mark.parametrize("command", ["plan", "diff"])
def test_an_edit_is_the_reason_of_all_that_follows(project, command):
    project.apply(chain(1))
    project.commit(chain(2))
    assert reasons(project, command, "HEAD~1..HEAD") == dict.fromkeys(["box", "near", "far"], "config")


def test_what_a_failed_run_left_of_it(cloud, project):
    project.apply(chain(1))
    cloud.fail("update", "memory.parameter", "Not now.")
    project.apply(chain(2), status=1)
    assert reasons(project, "plan", "HEAD~1..HEAD") == {"far": "config"}
    project.commit(chain(2) | {"other": queue()})
    assert reasons(project, "plan", "HEAD~1..HEAD") == {"far": "history", "other": "config"}


def test_drift_is_the_reason_of_what_follows_from_drift(cloud, project):
    project.apply(chain(1))
    cloud.remove("box")
    project.commit(chain(1) | {"near": box("near", note=ref("box"), uses=["a"])})
    assert reasons(project, "plan", "HEAD~1..HEAD") == {"box": "drift", "near": "config", "far": "drift"}


def test_drift_beside_an_edit_that_does_not_reach_it(cloud, project):
    project.apply({"net": net(note="a"), "user": box("user", note=ref("net"))})
    cloud.named("user").properties["note"] = "by hand"
    project.commit({"renamed": net(note="b"), "user": box("user", note=ref("renamed"))})
    assert reasons(project, "plan", "HEAD~1..HEAD") == {"renamed": "config", "user": "drift"}


@pytest.mark.parametrize(
    ("given", "reason"), [((), "drift"), (("--set", "note=a"), "drift"), (("--set", "note=b"), "config")]
)
def test_drift_beside_a_parameter(cloud, project, given, reason):
    project.commit({"q": queue(tags={"Note": NOTE, "Team": "web"})}, "parameters: [note]")
    project.reconcile("--set", "note=a")
    cloud.named("orders").properties["tags"]["Team"] = "by hand"
    assert reasons(project, "plan", "HEAD..HEAD", *given) == {"q": reason}


def network(**properties):
    return config("network", {"net": net("main", **properties)}, outputs={"net_id": ref("net")})


READERS = {
    "an output": config("service", {"user": box("user", note=output("network", "net_id"))}),
    "a lookup": config("service", {"net": lookup("net", tags={"Name": "main"}), "user": box("user", note=ref("net"))}),
}


@pytest.mark.parametrize("how", READERS)
def test_another_projects_edit(cloud, project, how):
    ship(project, network(size=1), READERS[how])
    commit(project, network(size=2))
    for command in ("plan", "diff") if how == "an output" else ():
        assert reasons(project, command, "HEAD~1..HEAD", folder="service") == {"user": "config"}
    project.reconcile(folder="network")
    assert reasons(project, "plan", "HEAD~1..HEAD", folder="service") == {"user": "config"}


@pytest.mark.parametrize("how", READERS)
def test_drift_beside_another_projects_edit(cloud, project, how):
    ship(project, network(note="a"), READERS[how])
    ship(project, network(note="b"))
    cloud.named("user").properties["note"] = "by hand"
    assert reasons(project, "plan", "HEAD~1..HEAD", folder="service") == {"user": "drift"}


def sources(size):
    resources = {"box": box("box", size=size), "near": box("near", note=ref("box")), "q": queue()}
    return config("network", resources, outputs={"note": ref("near", "note")})


NOTE_READERS = {
    "an output": config("service", {"user": box("user", note=output("network", "note"))}),
    "a lookup": config("service", {"near": lookup("box", name="near"), "user": box("user", note=ref("near", "note"))}),
}


@pytest.mark.parametrize("how", NOTE_READERS)
def test_a_value_that_another_project_has_yet_to_change(cloud, project, how):
    ship(project, sources(1), NOTE_READERS[how])
    commit(project, sources(2))
    for command in ("plan", "diff"):
        result = project.run(command, "HEAD~1..HEAD", "--format", "json", folder="service")
        change = result.change("update", "user")
        assert (change["reason"], change["diff"]["note"]["unknown"]) == ("config", True)
        assert result.codes("warning") == ["not_produced"]
    if how == "an output":
        assert project.reconcile(folder="service", status=1).codes() == ["not_produced"]
    project.reconcile(folder="network")
    applied = project.reconcile(folder="service")
    assert (applied.change("update", "user")["reason"], applied.codes("warning")) == ("config", [])
    assert cloud.value("user", "note") == cloud.named("box").id


def test_an_edit_with_no_effect_holds_up_no_reader(cloud, project):
    ship(project, sources(1), NOTE_READERS["an output"])
    respelled = sources(1)
    respelled["resources"]["near"]["properties"]["note"] = expression("resources.box.id | trim")
    commit(project, respelled)
    assert project.reconcile("--all").changes == []


def test_an_object_that_went_with_its_parent(cloud, project):
    project.apply({"net": net(size=1), "part": part("part"), "q": queue()})
    cloud.fail("create", "memory.part", "Not now.")
    project.apply({"net": net(size=2), "part": part("part"), "q": queue()}, status=1)
    assert reasons(project, "plan", "HEAD~1..HEAD") == {"part": "config"}
