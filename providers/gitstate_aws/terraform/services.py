"""Messaging, containers, functions and monitoring."""

from __future__ import annotations

from gitstate.sdk import UNKNOWN, Live, TerraformType, Values
from gitstate_aws.resources.containers.ecr_repository import Repository
from gitstate_aws.resources.containers.ecs import last_part
from gitstate_aws.resources.containers.ecs_cluster import Cluster
from gitstate_aws.resources.containers.ecs_service import Service
from gitstate_aws.resources.containers.ecs_task_definition import TaskDefinition
from gitstate_aws.resources.messaging.cloudwatch_event_rule import Rule
from gitstate_aws.resources.messaging.cloudwatch_event_target import Target
from gitstate_aws.resources.messaging.sns_topic import Topic
from gitstate_aws.resources.messaging.sns_topic_subscription import Subscription
from gitstate_aws.resources.messaging.sqs_queue import Queue
from gitstate_aws.resources.serverless.lambda_event_source_mapping import EventSourceMapping
from gitstate_aws.resources.serverless.lambda_function import Function
from gitstate_aws.resources.serverless.lambda_permission import Permission
from gitstate_aws.terraform import made_up
from gitstate_aws.terraform.entries import id_from, last_after, named, outputs, same, setting

_REPOSITORY = {"name": "repository"}


def _function(attributes: Values, live: Live) -> Values:
    """With no hash in the state, the provider takes that of a zip which the apply has yet to build for no change."""
    is_unbuilt = "filename" in attributes and "source_code_hash" not in attributes
    digest = {"source_code_hash": live.properties.get("source_code_hash")} if is_unbuilt else {}
    return {**outputs("arn", "invoke_arn")(attributes, live), **digest}


def _bus(attributes: Values) -> list[str]:
    """As it is written, which may be an ARN. Ids leave the default one out."""
    return [bus] if (bus := attributes.get("event_bus_name")) and bus != "default" else []


def _bus_name(attributes: Values) -> list[str]:
    return [name for bus in _bus(attributes) if (name := bus.rpartition(":event-bus/")[2]) != "default"]


def _rule_key(key: Values, attributes: Values) -> Values:
    return dict(zip(Rule.key, [key["name"], *_bus_name(attributes)], strict=False))


def _rule(attributes: Values, rule: Live) -> Values:
    return {"id": "/".join([*_bus(attributes), attributes["name"]]), "arn": rule.outputs["arn"]}


def _queue_setting(name: str) -> TerraformType:
    return setting(
        Queue, {"name": "queue_url"}, name, adjust=last_after("/"), seed=id_from("queue_url"), inlined_as=(name,)
    )


def _has_default_policy(topic: Live) -> bool:
    return not Topic.declarable({"name": topic.id.rpartition(":")[2]}, topic.properties).get("policy")


def _task_definition(attributes: Values, latest: Live) -> Values:
    """The provider reads the revision that `arn` names."""
    return {**outputs("arn", "arn_without_revision", "revision")(attributes, latest), "id": attributes["family"]}


def _qualified(key: Values, attributes: Values) -> Values:
    return {**key, "function_name": ":".join(filter(None, [key["function_name"], attributes.get("qualifier")]))}


TYPES = {
    "aws_cloudwatch_event_rule": TerraformType(Rule, same(*Rule.key), adjust=_rule_key, seed=_rule),
    "aws_cloudwatch_event_target": TerraformType(
        Target,
        same(*Target.key),
        also=("event_bus_name",),
        adjust=lambda key, attributes: {**key, "rule": "/".join([*_bus_name(attributes), key["rule"]])},
        seed=lambda attributes, live: {
            "id": "-".join([*_bus(attributes), attributes["rule"], attributes["target_id"]])
        },
        marked=False,
        parent=("rule", Rule),
        made_up=made_up.TARGET,
    ),
    "aws_ecr_lifecycle_policy": setting(Repository, _REPOSITORY, "lifecycle_policy"),
    "aws_ecr_repository": named(Repository, "repository_url", force="force_delete"),
    "aws_ecr_repository_policy": setting(Repository, _REPOSITORY, "policy"),
    "aws_ecs_cluster_capacity_providers": setting(
        Cluster,
        {"name": "cluster_name"},
        "capacity_providers",
        lingers=lambda cluster: not cluster.properties["capacity_providers"],
        seed=id_from("cluster_name"),
    ),
    "aws_ecs_service": TerraformType(
        Service, same(*Service.key), adjust=lambda key, attributes: {**key, "cluster": last_part(key["cluster"])}
    ),
    "aws_ecs_task_definition": TerraformType(TaskDefinition, same("family"), seed=_task_definition),
    "aws_lambda_event_source_mapping": TerraformType(EventSourceMapping, same(*EventSourceMapping.key)),
    "aws_lambda_function": TerraformType(
        Function,
        {"name": "function_name"},
        wanted=frozenset({"source_code_hash"}),
        seed=_function,
        # A path is not the zip, which is what `preview` would check.
        declares=lambda given: {"publish": given.get("publish")} | ({"code": UNKNOWN} if given.get("filename") else {}),
    ),
    "aws_lambda_permission": TerraformType(
        Permission,
        same(*Permission.key),
        also=("qualifier",),
        adjust=_qualified,
        seed=id_from("statement_id"),
        marked=False,
        parent=("function_name", Function),
        made_up=made_up.PERMISSION,
    ),
    "aws_sns_topic_policy": setting(
        Topic, {"name": "arn"}, "policy", adjust=last_after(":"), lingers=_has_default_policy, inlined_as=("policy",)
    ),
    "aws_sns_topic_subscription": TerraformType(
        Subscription,
        same(*Subscription.key),
        exists=lambda attributes, live: live.outputs["arn"] is not None,  # SNS lists none until it is confirmed
        seed=lambda attributes, live: dict.fromkeys(("id", "arn"), live.outputs["arn"]),
        marked=False,
        parent=("topic_arn", Topic),
    ),
    "aws_sqs_queue": named(Queue, "url"),
    **{f"aws_sqs_queue_{name}": _queue_setting(name) for name in ("policy", "redrive_policy", "redrive_allow_policy")},
}
