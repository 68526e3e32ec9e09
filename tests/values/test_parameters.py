"""`parameters` and --set."""

import pytest

from tests.support.memory.resources import (
    firewall,
    header,
    only_with,
    open_ports,
    parameter,
    policy,
    queue,
)
from tests.support.resources import expression

TOP = "parameters: [it]"
TAGGED = header(default_tags="{Team: web}")
IT = expression("parameters.it")
WORLD, OFFICE = "0.0.0.0/0", "203.0.113.0/24"


def start(project, resources, value):
    project.commit(resources, TOP)
    project.reconcile("--set", f"it={value}")


def test_unset_keeps_the_live_value(cloud, project):
    resources = {"image": parameter("image", f"shop:{IT}")}
    start(project, resources, "1.10")
    assert project.reconcile().changes == []
    change = project.reconcile("--set", "it=a=b").change("update", "image")
    assert (change["reason"], change["diff"]) == ("config", {"value": {"before": "shop:1.10", "after": "shop:a=b"}})
    resources = {
        "image": parameter("image", f"shop:{IT}", note="Changed"),
        "copy": parameter("copy", expression("resources.image.value")),
    }
    project.apply(resources, TOP)
    assert cloud.value("image", "value") == cloud.value("copy", "value") == "shop:a=b"


@pytest.mark.parametrize(
    "properties", [{"delay_seconds": IT}, {"tags": {"Release": IT}}, {"tags": expression("parameters.it | from_json")}]
)
def test_unset_at_creation(cloud, project, properties):
    project.commit({"other": queue("other"), "q": queue(**properties)}, TOP, TAGGED)
    assert project.plan().codes("warning") == ["parameter_unset"]
    refused = project.reconcile(status=1)
    assert refused.codes() == ["parameter_unset"]
    assert "--set it=VALUE" in refused.stderr
    assert cloud.sent == []


@pytest.mark.parametrize(
    ("settings", "code"),
    [(["its=1"], "unknown_parameter"), (["it"], "usage"), (["it=1", "it=2"], "usage")]
    + [([f"it={value}"], "invalid_value") for value in ("soon", "901", "1.5", "")],
)
def test_a_bad_setting(cloud, project, settings, code):
    project.commit({"q": queue(delay_seconds=IT)}, TOP)
    assert project.reconcile(*(f"--set={setting}" for setting in settings), status=1).codes() == [code]
    assert cloud.sent == []


def test_it_takes_the_type_of_its_property(cloud, project):
    project.commit({"q": queue(delay_seconds=IT, encrypted=expression("parameters.it == '0'"))}, TOP)
    diff = project.reconcile("--set", "it=45").change("create", "q")["diff"]
    assert (diff["delay_seconds"]["after"], diff["encrypted"]["after"]) == (45, False)
    assert project.reconcile("--set", "it=45").changes == project.reconcile().changes == []
    assert cloud.value("orders", "delay_seconds") == 45


def test_inside_tags(cloud, project):
    start(project, {"q": queue(tags={"Release": IT, "Team": "web"})}, "v1")
    project.apply({"q": queue(tags={"Release": IT, "Team": "data", "Build": IT})}, TOP)
    assert cloud.value("orders", "tags") == {"Release": "v1", "Team": "data"}


def test_unset_tags_as_a_whole_drop_nothing(cloud, project):
    project.apply({"q": queue(tags={"Release": "v1"})}, header=TAGGED)
    project.apply({"q": queue(tags=expression("parameters.it | from_json"))}, TOP, header=TAGGED)
    assert cloud.value("orders", "tags") == {"Release": "v1", "Team": "web"}


def test_a_replacement_inherits_it(cloud, project):
    start(project, {"p": parameter("p", IT, size=2)}, "v1")
    replaced = {"p": parameter("p", IT, size=1) | {"deletion": "force"}}
    assert project.apply(replaced, TOP).changes == ["replace p"]
    assert cloud.value("p", "value") == "v1"


def test_a_saved_plan_carries_it(cloud, project, tmp_path):
    project.commit({"p": parameter("p", IT)}, TOP)
    project.run("plan", "HEAD~1..HEAD", "--set", "it=v1", "--out", tmp_path / "plan.json")
    project.run("apply", tmp_path / "plan.json", "--yes")
    assert cloud.value("p", "value") == "v1"


@pytest.mark.parametrize(
    "rules",
    [
        [(443, WORLD), (22, IT)],
        [(22, IT, "10.0.0.0/8"), (443, WORLD)],
        [(22, IT), (22, "10.0.0.0/8")],
        [(443, IT), (80, WORLD), (22, IT)],
    ],
)
def test_in_a_list_that_the_api_reorders(cloud, project, rules):
    start(project, {"web": firewall(*rules)}, OFFICE)
    before = open_ports(cloud)
    assert (22, OFFICE) in before
    assert project.reconcile().changes == []
    project.apply({"web": firewall((21, WORLD), *rules)}, TOP)
    assert open_ports(cloud) == [(21, WORLD), *before]


@pytest.mark.parametrize(
    ("before", "after"), [([(443, WORLD)], [(22, IT)]), ([(22, WORLD, IT)], [(22, IT)]), ([], [(22, IT)])]
)
def test_a_rule_never_gets_another_rules_value(cloud, project, before, after):
    start(project, {"web": firewall(*before)}, OFFICE)
    assert project.apply({"web": firewall(*after)}, TOP, status=1).codes() == ["parameter_unset"]


def test_a_condition_is_never_left_out(cloud, project):
    start(project, {"q": queue(policy=policy({"Sid": "a"} | only_with(IT)))}, "partner")
    edited = {"Sid": "a", "Action": "*"} | only_with(IT)
    project.apply({"q": queue(policy=policy({"Sid": "first"}, edited))}, TOP)
    assert cloud.value("orders", "policy")["Statement"][1] == policy(edited | only_with("partner"))["Statement"][0]
    added = policy({"Sid": "first"} | only_with(IT), edited)
    assert project.apply({"q": queue(policy=added)}, TOP, status=1).codes() == ["parameter_unset"]
