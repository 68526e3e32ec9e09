from __future__ import annotations

from gitstate.sdk import Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Nested,
    Nothing,
    Put,
    Read,
    arn,
    keyed,
    member,
)
from gitstate_aws.declared.members import members_of
from gitstate_aws.fields import one_of
from gitstate_aws.resource import Problems

_KINDS = {  # the properties that each needs, and those that it may have
    "SimpleScaling": ("adjustment_type scaling_adjustment", "cooldown min_adjustment_magnitude"),
    "StepScaling": (
        "adjustment_type step_adjustment",
        "metric_aggregation_type estimated_instance_warmup min_adjustment_magnitude",
    ),
    "TargetTrackingScaling": ("target_tracking_configuration", "estimated_instance_warmup"),
    "PredictiveScaling": ("predictive_scaling_configuration", ""),
}


def _foreign(kind: str) -> set[str]:
    """The properties that only other kinds of policy take."""
    names = {each: set(" ".join(groups).split()) for each, groups in _KINDS.items()}
    return set().union(*names.values()) - names[kind]


class GroupPolicy(DeclaredType):
    name = "aws.autoscaling_policy"
    doc = "When and how far an Auto Scaling group grows and shrinks."
    given = "aws.autoscaling_group"
    example = """\
servers_cpu:
  type: aws.autoscaling_policy
  key: {autoscaling_group_name: "${{ resources.servers.name }}", name: cpu}
  properties:
    policy_type: TargetTrackingScaling
    target_tracking_configuration:
      predefined_metric_specification: {predefined_metric_type: ASGAverageCPUUtilization}
      target_value: 60
"""
    notes = """\
A simple or a step policy acts when an alarm has its `arn` among its actions.

moto forgets `enabled`, so the tests' layer stands in.
"""
    key = {
        "autoscaling_group_name": keyed("AutoScalingGroupName", "The group.", parent="aws.autoscaling_group"),
        "name": keyed("PolicyName", "The policy's name."),
    }
    properties = {
        "policy_type": member(
            "PolicyType", "How it decides.", schema=one_of(*_KINDS), default="SimpleScaling", always=True
        ),
        "enabled": member("Enabled", "Whether it acts.", default=True),
        "adjustment_type": member(
            "AdjustmentType",
            "What an adjustment's number means.",
            schema=one_of("ChangeInCapacity", "ExactCapacity", "PercentChangeInCapacity"),
            default=None,
        ),
        "scaling_adjustment": member("ScalingAdjustment", "A simple policy's move.", default=None),
        "cooldown": member(
            "Cooldown", "Seconds between a simple policy's moves. Without it, the group's.", default=None
        ),
        "min_adjustment_magnitude": member(
            "MinAdjustmentMagnitude", "The least that a percentage moves.", default=None
        ),
        "step_adjustment": member("StepAdjustments", "A step policy's moves.", default=[], exact=True),
        "metric_aggregation_type": member(
            "MetricAggregationType",
            "How a step policy reads its metric.",
            schema=one_of("Minimum", "Maximum", "Average"),
            default="Average",
        ),
        "estimated_instance_warmup": member(
            "EstimatedInstanceWarmup", "Seconds before a new instance counts.", default=None
        ),
        "target_tracking_configuration": member(
            "TargetTrackingConfiguration", "A metric, and the value to hold it at.", default=None
        ),
        "predictive_scaling_configuration": member(
            "PredictiveScalingConfiguration", "The metrics to forecast from.", default=None
        ),
    }
    nested = {
        "DisableScaleIn": Nested(default=False),
        "MetricSpecifications": Nested(single=True),
        "CustomizedMetricSpecification.Dimensions": Nested(name="metric_dimension"),
    }
    outputs = {"arn": arn("PolicyARN")}
    plain = "*_configuration"
    permissions = Permissions(write=("cloudwatch:GetMetricData",))

    service = "autoscaling"
    finds = Read("DescribePolicies", "ScalingPolicies")
    built_in = "starts_with(PolicyName, 'ECSManagedAutoScalingPolicy')"
    creates = Create("PutScalingPolicy", "@")
    updates = [Put("PutScalingPolicy")]
    deletes = Call("DeletePolicy")
    data = [Nothing()]
    terraform = InTerraform(id="{name}")
    absent = ("ValidationError:not found",)

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return self.tidied(request)

    def tidied(self, document: Reply) -> Reply:
        """Without the members of other kinds of policy."""
        specs, kind = members_of(self.properties), document.get("PolicyType")
        foreign = {"MinAdjustmentStep", *(specs[name].path for name in (_foreign(kind) if kind in _KINDS else ()))}
        return {name: value for name, value in document.items() if name not in foreign}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if isinstance(kind := properties.get("policy_type", "SimpleScaling"), str):
            for name in sorted(_foreign(kind) & properties.keys()):
                yield name, f"a policy of the type {kind} takes none"
            for name in _KINDS[kind][0].split():
                if name not in properties:
                    yield "policy_type", f"{kind} needs `{name}`"
