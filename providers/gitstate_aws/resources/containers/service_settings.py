"""An ECS service's properties, and their shapes in the API."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from gitstate.sdk import NO_DEFAULT, Field, Values
from gitstate_aws.casing import camel, from_api, to_camel
from gitstate_aws.client import Reply
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, flag, integer, list_of, number, one_of, record, text, unordered
from gitstate_aws.resources.containers.ecs import last_part, strategy_field

_PORT = number(0, 65535)
_BALANCER = record("container_name", "container_port", target_group_arn=TEXT, container_name=TEXT, container_port=_PORT)


def _revision(value: str) -> str:
    if not re.fullmatch(r"[\w-]+:\d+", last_part(value)):
        raise ValueError("expected a revision: a task definition's `arn`, or FAMILY:NUMBER")
    return last_part(value)


def _in_any_order(items: Iterable[Values]) -> list[Values]:
    return sorted(items, key=lambda item: json.dumps(item, sort_keys=True))


def _network(network: Values) -> Values:
    lists = {name: unordered(network.get(name, ())) for name in ("subnets", "security_groups")}
    return {**lists, "assign_public_ip": network.get("assign_public_ip", False)}


_PLAIN = {
    "task_definition": text("The revision to run.", required=True, normalize=_revision, holds=True),
    "desired_count": integer("How many tasks run. A new service without it gets one.", 0),
    "launch_type": Field(one_of("EC2", "FARGATE", "EXTERNAL"), "Where tasks run.", immutable=True, set_once=True),
    "capacity_provider_strategy": strategy_field("Where tasks run, in place of `launch_type`."),
    "platform_version": text("Fargate: the platform's version.", default="LATEST"),
    "scheduling_strategy": Field(
        one_of("REPLICA", "DAEMON"), "`DAEMON` runs one task on each instance.", default="REPLICA", immutable=True
    ),
    "availability_zone_rebalancing": Field(one_of("ENABLED", "DISABLED"), "Whether ECS evens out the zones."),
    "health_check_grace_period_seconds": integer("How long a new task may fail its health checks.", 0, default=0),
    "service_registries": Field(
        list_of(record("registry_arn", registry_arn=TEXT, port=_PORT, container_name=TEXT, container_port=_PORT)),
        "The Cloud Map service that tasks register with.",
        default=[],
    ),
    "load_balancer": Field(
        list_of(_BALANCER), "The target groups that tasks join.", default=[], normalize=_in_any_order, holds=True
    ),
    "enable_execute_command": flag("Whether new tasks admit `aws ecs execute-command`.", default=False),
    "enable_ecs_managed_tags": flag("Whether new tasks are tagged with their cluster and service.", default=False),
    "propagate_tags": Field(one_of("NONE", "SERVICE", "TASK_DEFINITION"), "Whose tags new tasks get.", default="NONE"),
}
_MEMBERS = {name: camel(name) for name in _PLAIN} | {
    "load_balancer": "loadBalancers",
    "enable_ecs_managed_tags": "enableECSManagedTags",
}
FIELDS = {
    **_PLAIN,
    "network_configuration": Field(
        record("subnets", subnets={**TEXTS, "minItems": 1}, security_groups=TEXTS, assign_public_ip=BOOLEAN),
        "Required for tasks in `awsvpc` mode.",
        normalize=_network,
        holds=True,
    ),
    "deployment_minimum_healthy_percent": integer("The fewest healthy tasks in a deployment.", 0, 100, default=100),
    "deployment_maximum_percent": integer("The most tasks in a deployment.", 100, default=200),
    "deployment_circuit_breaker": Field(
        record("enable", "rollback", enable=BOOLEAN, rollback=BOOLEAN),
        "Whether a deployment whose tasks keep failing is given up, and rolled back.",
        default={"enable": False, "rollback": False},
    ),
}
_PERCENTS = {
    "deployment_minimum_healthy_percent": "minimumHealthyPercent",
    "deployment_maximum_percent": "maximumPercent",
}


def parse(item: Reply) -> dict[str, Any]:
    deployment = item.get("deploymentConfiguration", {})
    found = {name: from_api(item.get(member)) for name, member in _MEMBERS.items()}
    found |= {name: deployment.get(member) for name, member in _PERCENTS.items()}
    found["load_balancer"] = [_only(_BALANCER["properties"], each) for each in found["load_balancer"] or ()]
    if breaker := deployment.get("deploymentCircuitBreaker"):
        found["deployment_circuit_breaker"] = _only(("enable", "rollback"), breaker)
    if network := from_api(item.get("networkConfiguration", {}).get("awsvpcConfiguration")):
        found["network_configuration"] = network | {"assign_public_ip": network.get("assign_public_ip") == "ENABLED"}
    if found["scheduling_strategy"] == "DAEMON":  # ECS counts the instances, and takes no number
        del found["desired_count"]
    return {
        name: spec.default if found.get(name) is None and spec.default is not NO_DEFAULT else found.get(name)
        for name, spec in FIELDS.items()
    }


def _only(names: Iterable[str], values: Values) -> Values:
    return {name: values[name] for name in names if name in values}


def implied_launch_types(properties: Values) -> set[str]:
    """Those that run tasks where the service's capacity providers do."""
    providers = (share["capacity_provider"] for share in properties["capacity_provider_strategy"] or ())
    return {"FARGATE" if name in ("FARGATE", "FARGATE_SPOT") else "EC2" for name in providers}


def _rebalances(properties: Values, item: Values) -> bool:
    """A new service does unless it is told not to."""
    if item:
        return bool(item.get("availabilityZoneRebalancing") == "ENABLED")
    return properties.get("scheduling_strategy") != "DAEMON"


def render(properties: Values, item: Values) -> dict[str, Any]:
    """`item` is the service as it is: its deployment settings go as one, and would lose what is left out."""
    request = {member: to_camel(properties[name]) for name, member in _MEMBERS.items() if name in properties}
    if network := properties.get("network_configuration"):
        public = "ENABLED" if network.get("assign_public_ip") else "DISABLED"
        request["networkConfiguration"] = {"awsvpcConfiguration": to_camel({**network, "assign_public_ip": public})}
    if item and "launch_type" in properties:  # an update takes no launch type: it is what remains with no strategy
        del request["launchType"]
        request["capacityProviderStrategy"] = []
    if properties.get("deployment_maximum_percent") == 100 and _rebalances(properties, item):
        request.setdefault("availabilityZoneRebalancing", "DISABLED")  # ECS refuses the two together
    current = item.get("deploymentConfiguration", {})
    deployment = {member: properties[name] for name, member in _PERCENTS.items() if name in properties}
    if breaker := properties.get("deployment_circuit_breaker"):
        deployment["deploymentCircuitBreaker"] = current.get("deploymentCircuitBreaker", {}) | breaker
    return request | ({"deploymentConfiguration": current | deployment} if deployment else {})
