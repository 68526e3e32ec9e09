"""What a reviewer reads of changes to nested values."""

import re
from operator import attrgetter
from pathlib import Path

import pytest
import yaml

from gitstate.config.schemas.coercion import coerce
from gitstate.sdk import UNKNOWN
from gitstate.values.shown import spelled
from gitstate_aws import AwsProvider
from tests.providers.aws.scenario import named, ref

WEB = {"name": "web", "image": "web:1", "memory": 64}
IMAGE = ["~ container_definitions:", "~ name web:", '~ image: "web:1" -> "web:2"']


def task(*containers, **properties):
    properties |= {"container_definitions": list(containers)}
    return {"task": {"type": "aws.ecs_task_definition", "key": {"family": "web"}, "properties": properties}}


def lines(project, command="plan", *more):
    shown = project.run(command, "HEAD~1..HEAD", *more).stdout
    return [line.strip() for line in shown.splitlines() if line.startswith("      ")]


def reasons(project, command):
    changes = project.run(command, "HEAD~1..HEAD", "--format", "json").document["changes"]
    return {change["address"]: change["reason"] for change in changes}


def variables(**values):
    return {"environment": [{"name": name, "value": value} for name, value in values.items()]}


def test_a_release_is_no_drift(aws, project):
    def stack(image, **tags):
        key, properties = {"cluster": ref("cluster.arn"), "name": "web"}, {"task_definition": ref("task.arn")}
        service = {"type": "aws.ecs_service", "key": key, "properties": properties}
        return task(WEB | {"image": image}, tags=tags) | {"cluster": named("ecs_cluster", "shop"), "web": service}

    project.apply(stack("web:1"))
    project.commit(stack("web:2"))
    assert reasons(project, "plan") == reasons(project, "diff") == {"task": "config", "web": "config"}
    aws.fail("UpdateService", times=1)
    project.reconcile(status=1)
    assert reasons(project, "plan") == {"web": "config"}
    project.reconcile()

    aws.client("ecs").update_service(cluster="shop", service="web", taskDefinition="web:1")
    project.commit(stack("web:2", Team="web"))
    assert reasons(project, "plan") == {"task": "config", "web": "drift"}


@pytest.mark.parametrize(("mode", "host"), [("awsvpc", True), ("awsvpc", False), ("bridge", False), ("bridge", True)])
def test_a_new_image_is_the_only_change(aws, project, mode, host):
    ports = [{"containerPort": port} | ({"hostPort": port} if host else {}) for port in (80, 443)]
    container = WEB | {"portMappings": ports, "essential": True, "healthCheck": {"command": ["CMD", "true"]}}
    project.apply(task(container, network_mode=mode))
    project.commit(task(container | {"image": "web:2"}, network_mode=mode))
    assert lines(project) == lines(project, "diff") == IMAGE
    sides = project.plan().change("update", "task")["compared"]["container_definitions"]
    assert sides["after"] == [sides["before"][0] | {"image": "web:2"}]

    net = {"type": "aws.vpc", "key": {"tags": {"Name": "net"}}, "properties": {"cidr_block": "10.0.0.0/16"}}
    project.commit(task(container | {"hostname": ref("net.id")}, network_mode=mode) | {"net": net})
    assert lines(project)[-3:] == [*IMAGE[:2], "+ hostname: (known after apply)"]


def test_a_container_with_a_parameter_and_a_secret(aws, project, monkeypatch):
    def container(level):
        return WEB | variables(TAG="${{ parameters.tag }}", PASSWORD="${{ secrets.PASSWORD }}", LEVEL=level)

    monkeypatch.setenv("GITSTATE_SECRET_PASSWORD", "hunter-one")
    project.commit(task(container("info")), "parameters: [tag]")
    assert '+ {name: "PASSWORD", value: (sensitive)}' in lines(project, "plan", "--set", "tag=1")
    project.reconcile("--set", "tag=1")
    project.commit(task(container("debug")), "parameters: [tag]")
    edit = ["~ name LEVEL:", '~ value: "info" -> "debug"']
    assert lines(project) == lines(project, "diff") == [*IMAGE[:2], "~ environment:", *edit, "(2 unchanged)"]
    assert '~ value: "1" -> "2"' in lines(project, "plan", "--set", "tag=2")

    by_hand = WEB | variables(TAG="1", PASSWORD="hunter-one", EXTRA="hunter-x", LEVEL="info")
    by_hand |= {"user": "me:hunter-x"}
    aws.client("ecs").register_task_definition(
        family="web", containerDefinitions=[by_hand], tags=[{"key": "gitstate:owner", "value": "shop/default"}]
    )
    monkeypatch.setenv("GITSTATE_SECRET_PASSWORD", "hunter-two")
    assert '- {name: "EXTRA", value: (sensitive)}' in lines(project)
    for form in ("text", "json", "markdown"):
        shown = project.run("plan", "HEAD~1..HEAD", "--format", form).stdout
        assert "debug" in shown and "hunter" not in shown


def test_an_edit_to_a_statement_with_no_sid(project):
    def policy(last):
        actions = ["ecs:DescribeClusters", "ecs:DescribeTasks", "ecs:ListTasks", last]
        statements = [{"Effect": "Allow", "Action": each, "Resource": "*"} for each in (actions, "s3:GetObject")]
        return {"it": named("iam_policy", "app", policy={"Version": "2012-10-17", "Statement": statements})}

    project.commit(policy("ecs:RunTask"))
    project.commit(policy("ecs:StopTask"))
    actions = ["~ Action:", '- "ecs:RunTask"', '+ "ecs:StopTask"', "(3 unchanged)"]
    assert lines(project, "diff")[2:] == ["~ {", 'Effect: "Allow"', *actions, 'Resource: "*"', "~ }", "(1 unchanged)"]


def test_a_new_order_is_never_lost_beside_another_edit(project):
    project.commit(task(WEB | {"command": ["copy", "a", "b"]}))
    project.commit(task(WEB | {"command": ["copy", "b", "a", "--force"]}))
    assert lines(project, "diff")[2:] == ['~ command: ["copy", "a", "b"] -> ["copy", "b", "a", "--force"]']


def test_diff_with_a_lookup_of_a_task_definition(project):
    lookup = {"type": "aws.ecs_task_definition", "key": {"family": "web"}, "lookup": True}
    project.commit({"task": lookup, "it": named("ssm_parameter", "task", type="String", value=ref("task.arn"))})
    assert '+ value: "\u2039task.arn\u203a"' in lines(project, "diff")


def with_each_text_unknown(value):
    if isinstance(value, dict):
        yield from (value | {name: new} for name, item in value.items() for new in with_each_text_unknown(item))
    elif isinstance(value, list):
        yield from (
            [*value[:n], new, *value[n + 1 :]] for n, item in enumerate(value) for new in with_each_text_unknown(item)
        )
    elif isinstance(value, str) and re.search(r"\$\{\{|^arn:|^[\d.]+/\d+$", value):
        yield UNKNOWN


def blurred(value):
    """Its structure alone, in no order."""
    if isinstance(value, dict):
        return sorted((name, blurred(item)) for name, item in value.items())
    return sorted((blurred(item) for item in value), key=repr) if isinstance(value, list) else ""


@pytest.mark.parametrize("kind", [kind for kind in AwsProvider.types if not kind.lookup_only], ids=attrgetter("name"))
def test_an_unknown_id_or_range_changes_no_spelling(kind):
    case = yaml.safe_load((Path(__file__).parent / "sweep" / f"{kind.name.removeprefix('aws.')}.yaml").read_text())
    for values in (case.get("base", {}), *(step["set"] for step in case.get("steps", ()))):
        for name, value in values.items():
            spec = kind.properties[name]
            if spec.normalize and isinstance(value, dict | list):
                value = coerce(value, spec.schema)
                for partial in with_each_text_unknown(value):
                    assert blurred(spelled(spec, partial, like=value)) == blurred(spelled(spec, value)), (name, partial)
