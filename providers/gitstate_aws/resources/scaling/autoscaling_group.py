from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Field, Live, Permissions, State, Values, is_known
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Batch,
    Call,
    Converted,
    Create,
    DeclaredType,
    Each,
    InTerraform,
    Items,
    Nested,
    Parts,
    Patch,
    Read,
    Scalar,
    Sighting,
    Sometimes,
    Status,
    TagCalls,
    arn,
    described,
    keyed,
    member,
)
from gitstate_aws.fields import TEXT, TEXTS, list_of, record, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.tags import Tags

_SOURCES = {
    "launch_template": "LaunchTemplate",
    "mixed_instances_policy": "MixedInstancesPolicy",
    "launch_configuration": "LaunchConfigurationName",
}
_WAIT = "wait_for_capacity_timeout"
_ALL_ON_DEMAND = {"OnDemandBaseCapacity": 0, "OnDemandPercentageAboveBaseCapacity": 100, "SpotMaxPrice": ""}
_ECS_TAG = "AmazonECSManaged"  # a capacity provider adds it, and needs it
_TAG = record("key", "value", key=TEXT, value=TEXT, propagate_at_launch={"type": "boolean"})


def _subnets(text: str) -> list[str]:
    return unordered(filter(None, map(str.strip, text.split(","))))


def _by_name(items: Iterable[Values]) -> dict[str, str]:
    if not all(item.get("propagate_at_launch", True) for item in items):
        raise ValueError("a tag that instances don't get belongs in `tags`")
    return tags.unreserved({item["key"]: item["value"] for item in items})


def _as_items(named: Tags) -> list[Values]:
    return [{"key": name, "value": value, "propagate_at_launch": True} for name, value in sorted(named.items())]


def _propagated(document: Values) -> dict[str, str]:
    found = tags.from_pairs(
        each for each in document.get("Tags", ()) if each.get("PropagateAtLaunch") and "Key" in each
    )
    return {name: value for name, value in found.items() if not tags.is_reserved(name) and name != _ECS_TAG}


def _pairs(group: str, named: Mapping[str, str], propagated: Iterable[str]) -> list[Values]:
    """Unless told otherwise, Auto Scaling would copy every tag to the instances, and the owner mark with them."""
    place = {"ResourceId": group, "ResourceType": "auto-scaling-group"}
    return [
        {**place, "Key": name, "Value": value, "PropagateAtLaunch": name in propagated} for name, value in named.items()
    ]


def _attached(name: str, adds: str, removes: str, parameter: str, **more: Any) -> Each:
    return Each(name, Call(adds, **{parameter: "{item}"}, **more), Call(removes, **{parameter: "{item}"}), at_once=10)


class Group(DeclaredType):
    name = "aws.autoscaling_group"
    doc = "Keeps a number of EC2 instances running. Its `id` is its name."
    given = "aws.subnet aws.launch_template"
    example = """\
servers:
  type: aws.autoscaling_group
  key: {name: shop-web}
  properties:
    min_size: 1
    max_size: 4
    vpc_zone_identifier: ["${{ resources.web.id }}"]
    launch_template: {id: "${{ resources.template.id }}", version: "${{ resources.template.latest_version }}"}
    tag: [{key: Name, value: shop-web}]
"""
    notes = """\
Where a policy moves the size, leave `desired_capacity` out, or name it in `ignore` to give only the first size.

A run waits until `min_size` instances are healthy and in service, unless `Launch` is suspended. A new template or
version applies to the instances that are launched from then on: gitstate starts no instance refresh. With
`deletion: force`, a delete terminates the instances.

Under `gitstate tf`, a group with no `name` is marked. For one with a name, only history shows that it is ours, unless
you give it a `tag` block for `gitstate:owner` that doesn't propagate.

moto can't turn metrics off and forgets several settings, so the tests' layer stands in.
"""
    key = {"name": keyed("AutoScalingGroupName", "The group's name.", pattern="^[^:]+$")}
    properties = {
        "min_size": member("MinSize", "The fewest instances.", required=True),
        "max_size": member("MaxSize", "The most instances.", required=True),
        "desired_capacity": member("DesiredCapacity", "How many to have. It starts at `min_size`.", open_ended=True),
        "launch_template": member(
            "LaunchTemplate",
            "A template's `id` or `name`, and its `version`.",
            picks={"id": "LaunchTemplateId", "name": "LaunchTemplateName", "version": "Version"},
            default=None,
            holds=True,
        ),
        "mixed_instances_policy": member(
            "MixedInstancesPolicy", "A template with several sizes, or Spot.", default=None, holds=True
        ),
        "launch_configuration": member("LaunchConfigurationName", "A launch configuration's name.", default=None),
        "vpc_zone_identifier": member(
            "VPCZoneIdentifier",
            "The subnets.",
            shape=Converted({**TEXTS, "minItems": 1}, ",".join, _subnets),
            holds=True,
        ),
        "availability_zones": member(
            "AvailabilityZones", "Zones of the default VPC, in place of subnets.", open_ended=True
        ),
        "target_group_arns": member(
            "TargetGroupARNs", "The target groups that its instances join.", default=[], holds=True
        ),
        "health_check_type": member("HealthCheckType", "`EC2`, or also a balancer's checks with `ELB`.", default="EC2"),
        "health_check_grace_period": member(
            "HealthCheckGracePeriod", "Seconds before a new instance is checked.", default=300, always=True
        ),
        "default_cooldown": member("DefaultCooldown", "Seconds between the moves of simple policies.", default=300),
        "default_instance_warmup": member(
            "DefaultInstanceWarmup", "Seconds before a new instance's metrics count.", default=None, blank=-1
        ),
        "max_instance_lifetime": member(
            "MaxInstanceLifetime", "Seconds until an instance is replaced; 0 is never.", default=0
        ),
        "termination_policies": member(
            "TerminationPolicies", "Which instances go first.", default=["Default"], ordered=True
        ),
        "protect_from_scale_in": member(
            "NewInstancesProtectedFromScaleIn", "Whether new instances are spared when it shrinks.", default=False
        ),
        "capacity_rebalance": member(
            "CapacityRebalance", "Whether Spot instances at risk are replaced early.", default=False
        ),
        "instance_maintenance_policy": member(
            "InstanceMaintenancePolicy",
            "How far its capacity may move while instances are replaced.",
            default=None,
            blank={"MinHealthyPercentage": -1, "MaxHealthyPercentage": -1},
        ),
        "placement_group": member("PlacementGroup", "A placement group's name.", default=None),
        "service_linked_role_arn": member(
            "ServiceLinkedRoleARN", "Its role. Without it, the usual one.", open_ended=True
        ),
        "enabled_metrics": member(
            "Metrics",
            "The metrics that go to CloudWatch.",
            read="EnabledMetrics[].Metric",
            shape=Items(Scalar(TEXT)),
            default=[],
        ),
        "suspended_processes": member(
            "ScalingProcesses",
            "What it doesn't do, such as `AZRebalance`.",
            read="SuspendedProcesses[].ProcessName",
            shape=Items(Scalar(TEXT)),
            default=[],
        ),
        _WAIT: Field(
            {"type": "integer", "enum": [0]},
            "With `0`, a run doesn't wait for instances. For another limit, give the resource a `timeout`.",
            create_only=True,
            procedural=True,
        ),
        "tag": member(
            "Propagated",
            "Tags that its new instances get too. Those for the group alone go in `tags`.",
            shape=Converted(list_of(_TAG), _by_name, _as_items),
            default=[],
        ),
    }
    nested = {
        "Version": Nested(default="$Default"),
        "Overrides": Nested(ordered=True, default=[]),
    }
    outputs = {"arn": arn("AutoScalingGroupARN")}
    plain = (
        "launch_* mixed_instances_policy termination_policies placement_group enabled_metrics suspended_processes tag"
    )
    permissions = Permissions(
        write=("iam:PassRole", "iam:CreateServiceLinkedRole", "ec2:RunInstances", "ec2:CreateTags")
    )
    timeout = 1200

    service = "autoscaling"
    id = "{name}"
    finds = Read("DescribeAutoScalingGroups", "AutoScalingGroups", AutoScalingGroupNames=Batch("{name}", 50))
    managed_by = """mapping(Tags)."eks:nodegroup-name" && 'EKS'"""
    status = Status("Status", going="delet*", unsettled="launching", reason="Progress", quick=True)
    creates = Create("CreateAutoScalingGroup", taken="AlreadyExists")
    updates = [
        Patch("UpdateAutoScalingGroup"),
        _attached(
            "target_group_arns", "AttachLoadBalancerTargetGroups", "DetachLoadBalancerTargetGroups", "TargetGroupARNs"
        ),
        _attached(
            "enabled_metrics", "EnableMetricsCollection", "DisableMetricsCollection", "Metrics", Granularity="1Minute"
        ),
        _attached("suspended_processes", "SuspendProcesses", "ResumeProcesses", "ScalingProcesses"),
    ]
    deletes = Call("DeleteAutoScalingGroup", ForceDelete="{force}")
    tag_calls = TagCalls("CreateOrUpdateTags", "DeleteTags")
    data = [
        Sometimes("its instances, with their disks", "Instances || WarmPoolSize"),
        Parts("scaling policies", Read("DescribePolicies", "ScalingPolicies[].PolicyName"), "the policy {item}"),
        Parts(
            "scheduled actions",
            Read("DescribeScheduledActions", "ScheduledUpdateGroupActions[].ScheduledActionName"),
            "the scheduled action {item}",
            id="{id}:schedule:{item}",
        ),
        Parts(
            "lifecycle hooks",
            Read("DescribeLifecycleHooks", "LifecycleHooks[].LifecycleHookName"),
            "the lifecycle hook {item}",
            id="{id}:hook:{item}",
        ),
    ]
    terraform = InTerraform(options={"marked": False, "marked_if_keyless": True, "force": "force_delete"})
    absent = ("ValidationError:not found",)
    passing = {
        "ValidationError:IAM Instance Profile": 2,
        "ValidationError:valid fully-formed launch template": 1,
        "ScalingActivityInProgress": 10,
    }

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._declared: dict[Any, Values] = {}  # by the group's name, the head's properties

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._declared = {each.key.get("name"): each.properties for each in head}

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        """A tag that propagates is in `tag`. It is in `tags` too only while config or `default_tags` has it there."""
        if (live := super().parse(sighting, wanted)) is None:
            return None
        declared = self._declared.get(live.id, {})
        if _WAIT in declared and live.state is State.UNSETTLED:
            live = replace(live, state=State.READY)
        own = declared.get("tags")
        hidden = _propagated(sighting.document).keys() - (own if isinstance(own, dict) else ())
        shown = {name: value for name, value in live.properties["tags"].items() if name not in hidden}
        return replace(live, properties={**live.properties, "tags": shown})

    def tidied(self, document: Reply) -> Reply:
        working = ("InService", "Healthy")
        ready = [
            each
            for each in document.get("Instances", ())
            if (each.get("LifecycleState"), each.get("HealthStatus")) == working
        ]
        size, least = sum(int(each.get("WeightedCapacity") or 1) for each in ready), document.get("MinSize", 0)
        is_paused = any(each.get("ProcessName") == "Launch" for each in document.get("SuspendedProcesses", ()))
        if size < least and not is_paused and not document.get("Status"):
            document = document | {"Status": "launching", "Progress": f"{size} of {least} are in service"}
        return document | {"Propagated": _propagated(document)}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation == "CreateAutoScalingGroup":
            propagated = _by_name(facts.get("tag") or ())
            request["Tags"] = _pairs(facts["name"], {**request["Tags"], **propagated}, propagated)
        if policy := request.get("MixedInstancesPolicy"):  # an update keeps what it is not given, such as Spot
            old = facts.get("MixedInstancesPolicy", {}).get("InstancesDistribution", {})
            undone = {name: value for name, value in _ALL_ON_DEMAND.items() if old.get(name, value) != value}
            if undone:
                policy["InstancesDistribution"] = undone | policy.get("InstancesDistribution", {})
        # Giving one source of instances takes the other away.
        return {name: value for name, value in request.items() if value or name not in _SOURCES.values()}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "tag" in changes:
            before, after = _propagated(described(live).document), _by_name(changes["tag"])
            own = {name: value for name, value in desired.properties.get("tags", {}).items() if name in before}
            if written := own | after:
                self.api.write("CreateOrUpdateTags", Tags=_pairs(live.id, written, after))
            if dropped := sorted(before.keys() - written.keys()):
                self.remove_tags(live, dropped)
        if rest := {name: value for name, value in changes.items() if name != "tag"}:
            super().change(live, desired, rest)

    def add_tags(self, live: Live, added: Tags) -> None:
        self.api.write("CreateOrUpdateTags", Tags=_pairs(live.id, added, _propagated(described(live).document)))

    def remove_tags(self, live: Live, names: list[str]) -> None:
        self.api.write(
            "DeleteTags", Tags=[{"ResourceId": live.id, "ResourceType": "auto-scaling-group", "Key": n} for n in names]
        )

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        """Without what a policy moves, what the subnets imply, and a template's name beside its id."""
        found = {**_without_template_names(dict(properties)), "desired_capacity": None}
        if (properties["service_linked_role_arn"] or "").endswith("/AWSServiceRoleForAutoScaling"):
            found["service_linked_role_arn"] = None
        return super().declarable(key, found | ({"availability_zones": None} if found["vpc_zone_identifier"] else {}))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if len(properties.keys() & _SOURCES.keys()) != 1:
            yield "launch_template", "give one of it, `mixed_instances_policy` and `launch_configuration`"
        if isinstance(template := properties.get("launch_template"), dict) and ("id" in template) == (
            "name" in template
        ):
            yield "launch_template", "give its `id` or its `name`"
        if "vpc_zone_identifier" in properties and "availability_zones" in properties:
            yield "availability_zones", "`vpc_zone_identifier` implies them"
        sizes = [properties[name] for name in ("min_size", "desired_capacity", "max_size") if name in properties]
        if is_known(sizes) and sizes != sorted(sizes):
            yield "min_size", "`min_size`, `desired_capacity` and `max_size` must be in that order"
        own, propagated = properties.get("tags", {}), properties.get("tag", [])
        for item in propagated if is_known([own, propagated]) else ():
            if own.get(item["key"], item["value"]) != item["value"]:
                yield "tag", f"`{item['key']}` has another value in `tags`"


def _without_template_names(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_without_template_names, value))
    if not isinstance(value, dict):
        return value
    named = {"id": "name", "launch_template_id": "launch_template_name"}
    spare = [name for id, name in named.items() if id in value and "version" in value]
    return {name: _without_template_names(item) for name, item in value.items() if name not in spare}
