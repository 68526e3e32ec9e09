"""Every edit has its effect, or is refused."""

from dataclasses import replace

import pytest

from gitstate.sdk import NO_DEFAULT, Field
from tests.support.memory.provider import TEXT, USES, Box, Parameter, Pin
from tests.support.memory.resources import box, firewall, net, open_ports, policy, queue
from tests.support.resources import declaration, expression, ref

NAMES = {"type": "object", "additionalProperties": TEXT}
DOCUMENT = Field({"type": ["object", "string"]}, "Free-form.", default=None)
NO_LOCK = "lock: none"


@pytest.fixture
def boxes_have(monkeypatch):
    return lambda **fields: monkeypatch.setattr(Box, "properties", Box.properties | fields)


def secret(generate=None, **options):
    properties = {"secure": True} | ({} if generate is None else {"generate": generate})
    return {"p": declaration("memory.parameter", {"name": "p"}, properties, options)}


@pytest.mark.parametrize(
    ("schema", "declared", "live", "left"),
    [
        ({"type": "array"}, ["a", "b"], ["c", "a", "b"], ["c"]),
        ({"type": "array"}, ["a", "b"], ["b"], None),
        ({"type": "array"}, ["a"], ["c"], ["c"]),
        (NAMES, {"a": "1", "b": "2"}, {"a": "1", "b": "theirs", "c": "3"}, {"b": "theirs", "c": "3"}),
        ({"properties": {"all": NAMES}}, {"all": {"a": "1"}}, {"all": {"a": "1", "c": "3"}}, {"all": {"c": "3"}}),
        ({"type": "object"}, {"x": ["a"], "y": ["b"]}, {"x": ["a"], "y": ["c"]}, {"x": ["a"], "y": ["c"]}),
    ],
)
def test_dropping_a_collection_removes_what_history_declared(project, cloud, boxes_have, schema, declared, live, left):
    boxes_have(parts=Field(schema, "", default=None))
    project.apply({"b": box("b", parts=declared)})
    cloud.edit("b", parts=live)
    project.apply({"b": box("b")})
    assert cloud.named("b").properties.get("parts") == left
    assert project.reconcile().changes == []


@pytest.mark.parametrize("live", [None, []])
def test_a_dropped_value_that_somebody_has_emptied_stays_empty(project, cloud, boxes_have, live):
    boxes_have(parts=Field({"type": "array"}, "", default=["all"]))
    project.apply({"b": box("b", parts=["a"])})
    cloud.edit("b", parts=live)
    assert project.apply({"b": box("b")}).changes == []


def test_dropped_items_are_found_in_what_the_api_merged_and_in_every_commit(project, cloud):
    project.apply({"web": firewall((22, "office"), (443, "all"))})
    project.commit({"web": firewall((443, "all"))})
    cloud.edit("web", rules=[{"port": 22, "sources": ["office", "vpn"]}, {"port": 443, "sources": ["all"]}])
    project.apply({"web": firewall() | {"properties": {}}})
    assert open_ports(cloud) == [(22, "vpn")]


def test_dropping_a_policy_leaves_only_the_statements_of_others(project, cloud):
    project.apply({"q": queue(policy=policy({"Sid": "ours", "Action": ["send"]}))})
    cloud.edit("orders", policy=policy({"Sid": "theirs"}, {"Sid": "ours"}))
    project.apply({"q": queue()})
    assert cloud.value("orders", "policy") == policy({"Sid": "theirs"})


def test_what_a_parameter_gave_is_dropped_too(project, cloud):
    given = expression("parameters.v")
    project.commit({"q": queue(overflow=given, tags={"Build": given})}, "parameters: [v]")
    project.reconcile("--set", "v=7")
    cloud.edit("orders", tags={"Build": "7", "Cost": "x"})
    project.apply({"q": queue()})
    assert (cloud.named("orders").properties.get("overflow"), cloud.value("orders", "tags")) == (None, {"Cost": "x"})


@pytest.mark.parametrize("how", [{"default": NO_DEFAULT}, {"immutable": True}])
def test_a_list_that_cannot_be_reset_is_not_dropped_in_silence(project, cloud, boxes_have, how):
    boxes_have(zones=replace(USES, holds=False, **how))
    project.apply({"b": box("b", zones=["a"])})
    assert project.apply({"b": box("b")}, status=1).codes() == ["dropped_but_stays"]
    assert project.apply({"b": box("b") | {"ignore": ["zones"]}}).changes == []
    assert cloud.value("b", "zones") == ["a"]


@pytest.mark.parametrize("how", [{}, {"default": "", "immutable": True}, {"default": "", "sensitive": True}])
def test_a_value_that_cannot_be_reset_is_not_dropped_in_silence(project, cloud, boxes_have, how):
    boxes_have(zone=Field(TEXT, "", **how))
    project.apply({"b": box("b", zone="a")})
    assert project.apply({"b": box("b")}, status=1).codes() == ["dropped_but_stays"]
    assert project.apply({"b": box("b") | {"ignore": ["zone"]}}).changes == []
    assert project.apply({"b": box("b")}).changes == []


@pytest.mark.parametrize(("how", "live"), [({"open_ended": True}, "a"), ({}, "theirs")])
def test_a_value_that_may_be_anything_or_is_anothers_is_dropped_freely(project, cloud, boxes_have, how, live):
    boxes_have(zone=Field(TEXT, "", **how))
    project.apply({"b": box("b", zone="a")})
    cloud.edit("b", zone=live)
    assert project.apply({"b": box("b")}).document["diagnostics"] == []


@pytest.mark.parametrize("top", ["", NO_LOCK])
@pytest.mark.parametrize(("before", "after"), [(False, True), (None, True), (True, None)])
def test_an_edit_to_a_create_only_value_is_refused(project, cloud, top, before, after):
    project.apply(secret(before), top)
    cloud.clear()
    refused = project.apply(secret(after), top, status=1)
    assert (refused.codes(), cloud.sent) == (["fixed_at_creation"], [])
    assert "ignore: [generate]" in refused.stderr
    if after is not None or not top:
        assert project.apply(secret(after) | {"q": queue()}, top, status=1).codes() == ["fixed_at_creation"]
    assert project.apply(secret(before), top).changes == []
    assert project.apply(secret(after, ignore=["generate"]), top).changes == []


@pytest.mark.parametrize("top", ["", NO_LOCK])
def test_a_create_only_value_may_change_with_a_replace(project, cloud, top):
    first, second = secret(False), secret(True)
    first["p"]["properties"]["size"], second["p"]["properties"]["size"] = 1, 2
    project.apply(first, top)
    assert project.apply(second, top).changes == ["replace p"]
    assert project.reconcile().changes == []


def test_a_create_only_value_may_give_way_only_to_what_excludes_it(project, cloud, monkeypatch):
    def check(key, properties):
        return [("value", "give one of the two")] if properties.keys() >= {"value", "generate"} else []

    monkeypatch.setattr(Parameter, "check", staticmethod(check))
    project.apply(secret(True))
    noted, given = secret(), secret()
    noted["p"]["properties"]["note"], given["p"]["properties"]["value"] = "x", "x"
    assert project.apply(noted, status=1).codes() == ["fixed_at_creation"]
    assert project.apply(given).changes == ["update p"]


def test_a_procedural_value_may_change(project, cloud, monkeypatch):
    fields = {"generate": replace(Parameter.properties["generate"], procedural=True)}
    monkeypatch.setattr(Parameter, "properties", Parameter.properties | fields)
    project.apply(secret(False))
    assert project.apply(secret(True)).changes == []


@pytest.mark.parametrize(
    ("resource", "path", "why"),
    [
        (box("b", note='{"password": "x"}'), "note.password", "`note` is text, not a mapping"),
        (box("b"), "uses.first", "`uses` is a list, not a mapping"),
        (queue(tags={"a": "b"}), "tags.a.b", "`tags.a` is text"),
        (queue(policy='{"Statement": []}'), "policy.Statement", "`policy` is text"),
        (queue(policy=expression("{'Statement': []} | to_json")), "policy.Statement", "`policy` is text"),
        (queue(policy=policy({})), "policy.Statement.Action", "`policy.Statement` is a list"),
        (firewall((22, "a")), "rules[1].sources", "`rules` has no item 1"),
        (box("b"), "limits.cpus", "`limits` has only `cpu`"),
    ],
)
def test_an_ignore_path_that_can_never_match(project, cloud, boxes_have, resource, path, why):
    boxes_have(limits=Field({"type": "object", "properties": {"cpu": TEXT}, "additionalProperties": False}, ""))
    project.commit({"r": resource | {"ignore": [path]}})
    assert why in project.run("validate", status=1).stderr


def test_an_old_commit_with_such_a_path_still_counts(project, cloud):
    project.commit({"b": box("b") | {"ignore": ["note.password"]}})
    cloud.plant("memory.box", {"name": "b"}, {}, "shop/default")
    assert project.apply({}).changes == ["delete b"]


def test_an_ignored_secret_is_needed_only_for_a_new_object(project, cloud, monkeypatch):
    project.commit({"b": box("b", note=expression("secrets.NOTE")) | {"ignore": ["note"]}})
    assert project.reconcile(status=1).codes() == ["secret_missing"]
    monkeypatch.setenv("GITSTATE_SECRET_NOTE", "first-value")
    project.reconcile()
    monkeypatch.delenv("GITSTATE_SECRET_NOTE")
    assert project.reconcile().document["diagnostics"] == []
    assert cloud.value("b", "note") == "first-value"


def only_from(source):
    return {"a": queue("a"), "b": queue("b", policy=policy({"Condition": {"Source": expression(source)}}))}


@pytest.mark.parametrize(
    "source",
    [
        "resources.a.overflow",
        "{'x': resources.a.overflow} | to_json",
        "resources.a.overflow if resources.a.url != '' else 'x'",
        "null | default(resources.a.overflow)",
        "[resources.a.url, resources.a.overflow] | unique",
    ],
)
def test_a_null_from_a_live_attribute_is_an_error(project, cloud, source):
    failed = project.apply(only_from(source), status=1)
    assert "`resources.a.overflow`, and got null" in failed.stderr
    assert [name for _, name, _ in cloud.inventory()] == ["a"]
    assert project.plan(status=1).codes() == ["null_attribute"]


@pytest.mark.parametrize(
    ("source", "sent"),
    [
        ("resources.a.overflow | default('x')", "x"),
        ("resources.a.overflow | default(null)", None),
        ("'none' if resources.a.overflow == null else resources.a.overflow", "none"),
        ("null if resources.a.url != '' else 'x'", None),
        ("['x', resources.a.overflow] | compact", ["x"]),
        ("['x', resources.a.overflow] | select(item != null)", ["x"]),
        ("null", None),
    ],
)
def test_config_may_provide_for_a_null_and_free_form_data_keeps_it(project, cloud, source, sent):
    resources = only_from(source)
    resources["b"]["properties"] |= {"overflow": ref("a", "overflow | default(null)"), "tags": {"a": None}}
    project.apply(resources)
    assert cloud.value("b", "policy") == policy({"Condition": {"Source": sent}})
    assert (cloud.value("b", "overflow"), cloud.value("b", "tags")) == (None, {})
    assert project.reconcile().changes == []


def test_an_object_that_was_made_without_its_nulls_is_still_as_declared(project, cloud, boxes_have, monkeypatch):
    boxes_have(data=DOCUMENT)
    monkeypatch.setattr(Pin, "properties", Pin.properties | {"data": DOCUMENT})
    data = {"a": 1, "b": None}
    pin = declaration("memory.pin", {"name": "www", "parent": ref("net")}, {"data": data}, {})
    project.apply({"net": net(), "pin": pin, "b": box("b", data=data)})
    for name in ("www", "b"):
        cloud.edit(name, data={"a": 1})
    assert project.apply({"net": net(), "b": box("b")}).changes == ["update b", "delete pin"]
