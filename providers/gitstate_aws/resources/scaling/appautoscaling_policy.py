from __future__ import annotations

from dataclasses import replace

from gitstate.sdk import Links, Live, Permissions, Values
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
    Sighting,
    arn,
    composed,
    keyed,
    member,
    output,
)
from gitstate_aws.resource import Problems
from gitstate_aws.resources.scaling import scalable

_SETTINGS = {
    "StepScaling": "step_scaling_policy_configuration",
    "TargetTrackingScaling": "target_tracking_scaling_policy_configuration",
    "PredictiveScaling": "predictive_scaling_policy_configuration",
}


class ScalingPolicy(DeclaredType):
    name = "aws.appautoscaling_policy"
    doc = "When and how far a scalable target moves."
    given = "aws.appautoscaling_target"
    example = """\
worker_cpu:
  type: aws.appautoscaling_policy
  key:
    service_namespace: ecs
    resource_id: ${{ resources.worker_scaling.resource_id }}
    scalable_dimension: ecs:service:DesiredCount
    name: cpu
  properties:
    policy_type: TargetTrackingScaling
    target_tracking_scaling_policy_configuration:
      predefined_metric_specification: {predefined_metric_type: ECSServiceAverageCPUUtilization}
      target_value: 60
"""
    notes = """\
A step policy acts when an alarm has its `arn` among its actions. A target tracking policy makes its own alarms.

No emulator has `predictive_scaling_policy_configuration`, so it is tested only with botocore's Stubber.
"""
    key = {**scalable.KEY, "name": keyed("PolicyName", "The policy's name.")}
    properties = {
        "policy_type": member("PolicyType", "Which of the three settings it has.", default="StepScaling", always=True),
        _SETTINGS["StepScaling"]: member("StepScalingPolicyConfiguration", "The steps for an alarm.", default=None),
        _SETTINGS["TargetTrackingScaling"]: member(
            "TargetTrackingScalingPolicyConfiguration", "A metric, and the value to hold it at.", default=None
        ),
        _SETTINGS["PredictiveScaling"]: member(
            "PredictiveScalingPolicyConfiguration", "The metrics to forecast from.", default=None
        ),
    }
    nested = {"DisableScaleIn": Nested(default=False)}
    outputs = {
        "arn": arn("PolicyARN"),
        "alarm_arns": output("Alarms[].AlarmARN", "Its alarms.", changes_with=tuple(properties)),
        "target_id": composed(scalable.ID, "The `id` of its scalable target."),
    }
    parent_fields = dict.fromkeys(("resource_id", "target_id"), "aws.appautoscaling_target")
    plain = "*_configuration"
    permissions = Permissions(
        write=(
            "cloudwatch:PutMetricAlarm",
            "cloudwatch:DescribeAlarms",
            "cloudwatch:DeleteAlarms",
            "cloudwatch:GetMetricData",
        )
    )

    service = "application-autoscaling"
    id = f"{scalable.ID}/{{name}}"
    finds = Read("DescribeScalingPolicies", "ScalingPolicies")
    scans = Read("DescribeScalingPolicies", "ScalingPolicies", unless=scalable.NOT_IN_REGION)
    creates = Create("PutScalingPolicy", "@")
    updates = [Put("PutScalingPolicy")]
    deletes = Call("DeleteScalingPolicy")
    data = [Nothing()]
    terraform = InTerraform(id="{name}")
    absent = ("ObjectNotFoundException", "ValidationException:No scaling policy found")
    passing = {"FailedResourceAccessException": 2}

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        return live and replace(live, within=live.outputs["target_id"])

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        others = {f"{kind}PolicyConfiguration" for kind in _SETTINGS if kind != request.get("PolicyType")}
        return {name: value for name, value in request.items() if name not in others}

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(needs=scalable.link(key))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from scalable.conflicts(key)
        if isinstance(chosen := properties.get("policy_type", "StepScaling"), str):
            for kind, name in _SETTINGS.items():
                if kind != chosen and name in properties:
                    yield name, f"it needs `policy_type: {kind}`"
            if not properties.keys() & _SETTINGS.values():
                yield "policy_type", f"{chosen} needs `{_SETTINGS.get(chosen)}`"
