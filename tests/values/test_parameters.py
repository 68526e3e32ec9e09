"""`parameters` and --set."""

import pytest

from tests.support.shorthand import (
    expression,
    firewall,
    only_with,
    open_ports,
    parameter,
    parameter_value,
    policy,
    queue,
    queue_attributes,
    queue_statements,
    queue_tags,
)

TOP = "parameters: [it]"
IT = expression("parameters.it")
WORLD, OFFICE = "0.0.0.0/0", "203.0.113.0/24"


def start(project, resources, value):
    project.commit(resources, TOP)
    project.reconcile("--set", f"it={value}")


def test_unset_keeps_the_live_value(aws, project):
    resources = {"image": parameter("image", f"shop:{IT}")}
    start(project, resources, "1.10")
    assert project.reconcile().changes == []
    change = project.reconcile("--set", "it=a=b").change("update", "image")
    assert (change["reason"], change["diff"]) == ("config", {"value": {"before": "shop:1.10", "after": "shop:a=b"}})
    resources = {
        "image": parameter("image", f"shop:{IT}", description="Changed"),
        "copy": parameter("copy", expression("resources.image.value")),
    }
    project.apply(resources, TOP)
    assert parameter_value(aws, "image") == parameter_value(aws, "copy") == "shop:a=b"


@pytest.mark.parametrize(
    "properties", [{"delay_seconds": IT}, {"tags": {"Release": IT}}, {"tags": expression("parameters.it | from_json")}]
)
def test_unset_at_creation(aws, project, properties):
    header = "version: 1\nproject: shop\nproviders:\n  aws: {region: us-east-1, default_tags: {Team: web}}\n"
    project.commit({"other": queue("other"), "q": queue(**properties)}, TOP, header)
    assert project.plan().codes("warning") == ["parameter_unset"]
    refused = project.reconcile(status=1)
    assert refused.codes() == ["parameter_unset"]
    assert "--set it=VALUE" in refused.stderr
    assert aws.writes == []


@pytest.mark.parametrize(
    ("settings", "code"),
    [(["its=1"], "unknown_parameter"), (["it"], "usage"), (["it=1", "it=2"], "usage")]
    + [([f"it={value}"], "invalid_value") for value in ("soon", "901", "1.5", "")],
)
def test_a_bad_setting(aws, project, settings, code):
    project.commit({"q": queue(delay_seconds=IT)}, TOP)
    assert project.reconcile(*(f"--set={setting}" for setting in settings), status=1).codes() == [code]
    assert aws.writes == []


def test_it_takes_the_type_of_its_property(aws, project):
    project.commit({"q": queue(delay_seconds=IT, sqs_managed_sse_enabled=expression("parameters.it == '0'"))}, TOP)
    diff = project.reconcile("--set", "it=45").change("create", "q")["diff"]
    assert (diff["delay_seconds"]["after"], diff["sqs_managed_sse_enabled"]["after"]) == (45, False)
    assert project.reconcile("--set", "it=45").changes == project.reconcile().changes == []
    assert queue_attributes(aws)["DelaySeconds"] == "45"


def test_inside_tags(aws, project):
    start(project, {"q": queue(tags={"Release": IT, "Team": "web"})}, "v1")
    project.apply({"q": queue(tags={"Release": IT, "Team": "data", "Build": IT})}, TOP)
    assert queue_tags(aws) == {"Release": "v1", "Team": "data"}


def test_unset_tags_as_a_whole_drop_nothing(aws, project):
    header = "version: 1\nproject: shop\nproviders:\n  aws: {region: us-east-1, default_tags: {Team: web}}\n"
    project.apply({"q": queue(tags={"Release": "v1"})}, header=header)
    project.apply({"q": queue(tags=expression("parameters.it | from_json"))}, TOP, header=header)
    assert queue_tags(aws) == {"Release": "v1", "Team": "web"}


def test_a_replacement_inherits_it(aws, project):
    start(project, {"p": parameter("p", IT, tier="Advanced")}, "v1")
    replaced = {"p": parameter("p", IT, tier="Standard") | {"deletion": "force"}}
    assert project.apply(replaced, TOP).changes == ["replace p"]
    assert parameter_value(aws, "p") == "v1"


def test_a_saved_plan_carries_it(aws, project, tmp_path):
    project.commit({"p": parameter("p", IT)}, TOP)
    project.run("plan", "HEAD~1..HEAD", "--set", "it=v1", "--out", tmp_path / "plan.json")
    project.run("apply", tmp_path / "plan.json", "--yes")
    assert parameter_value(aws, "p") == "v1"


@pytest.mark.parametrize(
    "rules",
    [
        [(443, WORLD), (22, IT)],
        [(22, IT, "10.0.0.0/8"), (443, WORLD)],
        [(22, IT), (22, "10.0.0.0/8")],
        [(443, IT), (80, WORLD), (22, IT)],
    ],
)
def test_in_a_list_that_the_api_reorders(aws, project, rules):
    start(project, {"web": firewall(*rules)}, OFFICE)
    before = open_ports(aws)
    assert (22, OFFICE) in before
    assert project.reconcile().changes == []
    project.apply({"web": firewall((21, WORLD), *rules)}, TOP)
    assert open_ports(aws) == [(21, WORLD), *before]


@pytest.mark.parametrize(
    ("before", "after"), [([(443, WORLD)], [(22, IT)]), ([(22, WORLD, IT)], [(22, IT)]), ([], [(22, IT)])]
)
def test_a_rule_never_gets_another_rules_value(aws, project, before, after):
    start(project, {"web": firewall(*before)}, OFFICE)
    assert project.apply({"web": firewall(*after)}, TOP, status=1).codes() == ["parameter_unset"]


def test_a_condition_is_never_left_out(aws, project):
    start(project, {"q": queue(policy=policy({"Sid": "a"} | only_with(IT)))}, "partner")
    edited = {"Sid": "a", "Action": "sqs:*"} | only_with(IT)
    project.apply({"q": queue(policy=policy({"Sid": "first"}, edited))}, TOP)
    assert queue_statements(aws)[1] == policy(edited | only_with("partner"))["Statement"][0]
    added = policy({"Sid": "first"} | only_with(IT), edited)
    assert project.apply({"q": queue(policy=added)}, TOP, status=1).codes() == ["parameter_unset"]
