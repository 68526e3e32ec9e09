"""What the sweep can't show of ECR and ECS."""

import json

import boto3
import pytest
from botocore.exceptions import ClientError

from gitstate.sdk import Live
from gitstate.values.compare import fits
from gitstate_aws.resources.containers import container_definitions
from gitstate_aws.resources.containers.ecs_task_definition import TaskDefinition
from tests.providers.aws.scenario import OURS, assert_settled, named, ref
from tests.support.aws.conduct import EDITS

RELEASE = "parameters: [release]"
CONTAINER = {"name": "web", "image": "web:${{ parameters.release }}", "memory": 64}


def task(container=CONTAINER, **properties):
    properties |= {"container_definitions": [container]}
    return {"type": "aws.ecs_task_definition", "key": {"family": "web"}, "properties": properties}


def service_stack(image=CONTAINER["image"], **properties):
    service = {
        "type": "aws.ecs_service",
        "key": {"cluster": ref("cluster.arn"), "name": "web"},
        "properties": {"task_definition": ref("task.arn"), "desired_count": 2, **properties},
        "ignore": ["desired_count"],
    }
    return {"cluster": named("ecs_cluster", "shop"), "task": task(CONTAINER | {"image": image}), "web": service}


def release(project, tag, status=0):
    return project.reconcile("--set", f"release={tag}", status=status)


def service(aws):
    return aws.client("ecs").describe_services(cluster="shop", services=["web"], include=["TAGS"])["services"][0]


def running(aws):
    """The service's image and count, and whether a deployment is awaited."""
    it = service(aws)
    definition = aws.client("ecs").describe_task_definition(taskDefinition=it["taskDefinition"])["taskDefinition"]
    awaited = any(tag["key"] == "gitstate:deploying" for tag in it["tags"])
    return definition["containerDefinitions"][0]["image"], it["desiredCount"], awaited


def revisions(aws):
    return [int(arn.rpartition(":")[2]) for arn in aws.client("ecs").list_task_definitions()["taskDefinitionArns"]]


def test_a_release_is_a_parameter_and_survives_faults(aws, project):
    project.commit(service_stack(), RELEASE)
    aws.drop_reply("CreateService")
    aws.drop_reply("RegisterTaskDefinition")
    release(project, "1")
    aws.client("ecs").update_service(cluster="shop", service="web", desiredCount=7)

    shown = project.run("plan", "--set", "release=2").stdout
    assert ('~ image: "web:1" -> "web:2"' in shown, "memory" in shown) == (True, False)
    aws.drop_reply("RegisterTaskDefinition")
    aws.fail("UpdateService", times=1)
    release(project, "2", status=1)
    assert (running(aws), revisions(aws)) == (("web:1", 7, True), [1, 2])
    assert project.reconcile().changes == ["update web"]
    assert running(aws) == ("web:2", 7, False)

    assert project.apply(service_stack() | {"task": task(cpu=256)}, RELEASE).changes == ["update task", "update web"]
    assert (running(aws), revisions(aws)) == (("web:2", 7, False), [1, 2, 3])
    assert_settled(aws, project)

    project.run("destroy", "--yes")
    assert (aws.inventory(), aws.refusals, service(aws)["status"]) == ([], [], "INACTIVE")
    assert release(project, "3").changes == ["create cluster", "create task", "create web"]
    assert (running(aws), revisions(aws)) == (("web:3", 2, False), [4])


def test_a_deployment_is_awaited_across_runs_and_its_failure_is_an_error(aws, project):
    config = service_stack(wait_for_steady_state=True, deployment_circuit_breaker={"enable": True, "rollback": True})
    project.commit(config, RELEASE)
    release(project, "1")
    assert running(aws) == ("web:1", 2, False)

    aws.calls.clear()
    assert "/web:2 gave way to one of" in release(project, "broken", status=1).stderr
    assert (aws.writes.count("UpdateService"), running(aws)) == (1, ("web:1", 2, True))

    config["web"]["properties"]["deployment_circuit_breaker"]["rollback"] = False
    assert "tasks failed to start" in project.apply(config, RELEASE, status=1).stderr
    aws.calls.clear()
    project.reconcile(status=1)
    assert [call.params["forceNewDeployment"] for call in aws.calls if call.write] == [True]

    project.commit(config | {"web": config["web"] | {"timeout": "1s"}}, RELEASE)
    assert "0 of 2 tasks running. ECS last said" in release(project, "stuck", status=1).stderr
    aws.memory["services"]["shop", "web"] |= {"tag": "unstuck", "reads": 5}
    aws.calls.clear()
    assert project.apply(config, RELEASE).changes == ["update web"]
    assert (aws.writes, running(aws)) == (["UntagResource"], ("web:stuck", 2, False))
    assert_settled(aws, project)


def test_only_our_revisions_are_marked_and_deregistered(aws, project, monkeypatch):
    monkeypatch.setattr("gitstate_aws.resources.containers.ecs_task_definition._DEREGISTERED_AT_ONCE", 2)
    ecs, container = aws.client("ecs"), CONTAINER | {"image": "web:1"}
    docker = {"name": "cache", "dockerVolumeConfiguration": {"scope": "shared"}}
    theirs = container | {"environment": [{"name": "DSN", "value": "set-by-hand"}]}
    for owner in (None, "other/default", OURS, OURS, OURS):
        marks = [{"key": "gitstate:owner", "value": owner}] if owner else []
        ecs.register_task_definition(
            family="web", containerDefinitions=[theirs], pidMode="task", volumes=[docker], tags=marks
        )
    config = {"task": task(container, volume=[{"name": "cache"}, {"name": "more"}])}
    updated = project.apply(config)
    assert (updated.changes, "set-by-hand" in updated.stdout + updated.stderr) == (["update task"], False)
    latest = ecs.describe_task_definition(taskDefinition="web:6")["taskDefinition"]
    assert (latest["pidMode"], latest["volumes"]) == ("task", [docker, {"name": "more"}])

    heir = {"header": "version: 1\nproject: heir\nproviders:\n  aws: {region: us-east-1}\n"}
    assert project.apply(config, "takes_over: [shop/default]", **heir).changes == ["adopt task"]
    assert project.apply({}, **heir).changes == ["delete task"]
    assert revisions(aws) == [1, 2]


def test_a_read_that_lists_a_failure_is_not_absence(aws, project, monkeypatch):
    def fail(params, reply, view):
        reply["failures"] = [{"arn": "shop", "reason": "INTERNAL"}]

    monkeypatch.setitem(EDITS, "ecs:DescribeClusters", [fail])
    assert (project.apply({"it": named("ecs_cluster", "shop")}, status=1).codes(), aws.writes) == (["unreadable"], [])


def test_images_are_contents(aws, project):
    project.apply({"images": named("ecr_repository", "web")})
    manifest = {"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json", "layers": []}
    aws.client("ecr").put_image(repositoryName="web", imageManifest=json.dumps(manifest))
    assert project.apply({}, status=1).codes() == ["holds_data"]
    project.apply({}, "removed: {images: force}")
    assert aws.inventory() == []


@pytest.mark.parametrize(
    ("mode", "live", "declared", "equal"),
    [
        ("awsvpc", 80, None, True),
        ("awsvpc", 80, 80, True),
        ("bridge", 0, None, True),
        ("bridge", 0, 0, True),
        ("bridge", 0, 80, False),
        ("bridge", 80, None, False),
    ],
)
def test_a_host_port_counts_only_where_it_is_a_choice(mode, live, declared, equal):
    def containers(host):
        return [CONTAINER | {"portMappings": [{"containerPort": 80} | ({} if host is None else {"hostPort": host})]}]

    read = Live("id", OURS, {"container_definitions": container_definitions.parse(containers(live), mode)})
    assert fits(TaskDefinition, read, {"container_definitions": containers(declared)}) == equal


@pytest.mark.parametrize(
    ("resource", "words"),
    [
        (task(requires_compatibilities=["FARGATE"], cpu=256, memory=512), "network_mode: awsvpc"),
        (task(CONTAINER | {"portMappings": [{"containerPort": 80, "hostPort": 81}]}, network_mode="host"), "hostPort"),
        (task(CONTAINER | {"enviroment": []}), "environment"),
        (service_stack(task_definition="web")["web"] | {"key": {"cluster": "a", "name": "b"}}, "FAMILY:NUMBER"),
        (
            service_stack(
                task_definition="web:1", availability_zone_rebalancing="ENABLED", deployment_maximum_percent=100
            )["web"]
            | {"key": {"cluster": "a", "name": "b"}},
            "above 100",
        ),
        (named("ecr_repository", "web", image_tag_mutability="MUTABLE_WITH_EXCLUSION"), "need each other"),
        (named("ecr_repository", "web", lifecycle_policy='{"rules": [1]}'), "rulePriority"),
        (named("ecs_cluster", "shop", default_capacity_provider_strategy=[{"capacity_provider": "A"}]), "only those"),
    ],
)
def test_what_aws_would_refuse_is_refused_first(project, resource, words):
    project.commit({"it": resource}, RELEASE)
    assert words in project.run("validate", status=1).stderr


def test_the_layer_refuses_what_ecs_does(aws):
    ecs = boto3.client("ecs", "us-east-1")
    ecs.create_cluster(clusterName="shop")
    ecs.register_task_definition(family="web", containerDefinitions=[CONTAINER])
    request = {"cluster": "shop", "serviceName": "web", "taskDefinition": "web:1", "desiredCount": 1}
    with pytest.raises(ClientError, match="does not have an associated load balancer"):
        ecs.create_service(**request, loadBalancers=[{"targetGroupArn": "arn:loose"}])
    ecs.create_service(**request)
    with pytest.raises(ClientError, match="ClusterContainsServices"):
        ecs.delete_cluster(cluster="shop")
    ecs.delete_service(cluster="shop", service="web", force=True)
    with pytest.raises(ClientError, match="still Draining"):
        ecs.create_service(**request)
    with pytest.raises(ClientError, match="ClusterContainsTasks"):
        ecs.delete_cluster(cluster="shop")
    ecs.deregister_task_definition(taskDefinition="web:1")
    with pytest.raises(ClientError, match="inactive"):
        ecs.create_service(**request | {"serviceName": "next"})


def test_a_service_with_running_tasks_is_not_replaced(aws, project):
    def stack(name="web", **properties):
        resources = service_stack("web:1", **properties)
        resources["web"] |= {"key": {"cluster": ref("cluster.arn"), "name": name}, "ignore": []}
        return resources

    spot = [{"capacity_provider": "FARGATE_SPOT", "weight": 1}]
    project.apply(stack(capacity_provider_strategy=spot))
    aws.clear()
    assert (project.apply(stack(launch_type="EC2"), status=1).codes(), aws.writes) == (["rejected"], [])
    project.apply(stack(capacity_provider_strategy=spot, desired_count=0))
    assert project.apply(stack(launch_type="EC2")).changes == ["replace web"]
    assert project.apply(stack("next", launch_type="EC2")).changes == ["create web", "delete web"]
