from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Links, Live, Permissions, ProviderError, Values
from gitstate_aws import emulator
from gitstate_aws.declared import (
    Batch,
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Nested,
    Parts,
    Patch,
    Read,
    Sighting,
    TagCalls,
    arn,
    described,
    member,
)
from gitstate_aws.errors import NotEmulated
from gitstate_aws.resource import Problems
from gitstate_aws.resources.scaling import scalable, scaled
from gitstate_aws.tags import Tags

_MOVED = {
    "ecs:service:DesiredCount": "desired_count",
    "dynamodb:table:ReadCapacityUnits": "read_capacity",
    "dynamodb:table:WriteCapacityUnits": "write_capacity",
}
_LINKED = ":role/aws-service-role/"
_SUSPENDED = ("dynamic_scaling_in_suspended", "dynamic_scaling_out_suspended", "scheduled_scaling_suspended")


class ScalableTarget(DeclaredType):
    name = "aws.appautoscaling_target"
    doc = "The bounds within which Application Auto Scaling moves a service's tasks, a table's capacity or the like."
    given = "aws.ecs_service"
    example = """\
worker_scaling:
  type: aws.appautoscaling_target
  key:
    service_namespace: ecs
    resource_id: service/${{ resources.cluster.name }}/${{ resources.worker.name }}
    scalable_dimension: ecs:service:DesiredCount
  properties: {min_capacity: 2, max_capacity: 10}
"""
    notes = """\
Put the amount that it moves under `ignore` in the resource that has it, such as a service's `desired_count`.
`discover` does so for a service and a table. Where AWS drops a target along with a resource that is replaced, the next
run makes it again.

A target from before March 2023 may have no ARN, and so no tags. It can't be adopted: deregister it, and let a run
make it again.

moto lacks the calls for a target's tags, so the tests' layer stands in for them. On plain moto a target has no tags,
and is ours if a run has applied its key.
"""
    key = scalable.KEY
    properties = {
        "min_capacity": member("MinCapacity", "The least.", required=True),
        "max_capacity": member("MaxCapacity", "The most.", required=True),
        "role_arn": member(
            "RoleARN",
            "A role to scale with. Wherever a service has a role of its own, AWS uses that.",
            open_ended=True,
            satisfies=lambda live, declared: _LINKED in live and _LINKED not in declared,
        ),
        "suspended_state": member("SuspendedState", "What is paused.", default=dict.fromkeys(_SUSPENDED, False)),
    }
    nested = {name.title().replace("_", ""): Nested(default=False) for name in _SUSPENDED}
    outputs = {"arn": arn("ScalableTargetARN")}
    permissions = Permissions(write=("iam:PassRole", "iam:CreateServiceLinkedRole"))

    service = "application-autoscaling"
    id = scalable.ID
    finds = Read("DescribeScalableTargets", "ScalableTargets", ResourceIds=Batch("{resource_id}", 50))
    scans = Read("DescribeScalableTargets", "ScalableTargets", unless=scalable.NOT_IN_REGION)
    creates = Create("RegisterScalableTarget", "@")
    updates = [Patch("RegisterScalableTarget")]
    deletes = Call("DeregisterScalableTarget")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", ResourceARN="{arn}")
    data = [
        Parts("scaling policies", Read("DescribeScalingPolicies", "ScalingPolicies[].PolicyName"), "the policy {item}"),
        Parts(
            "scheduled actions",
            Read("DescribeScheduledActions", "ScheduledActions[].ScheduledActionName"),
            "the scheduled action {item}",
            id="{id} schedule {item}",
        ),
    ]
    terraform = InTerraform(id="{resource_id}")
    absent = ("ObjectNotFoundException", "ResourceNotFoundException", "ValidationException:No scalable target found")
    passing = {"ValidationException:Unable to assume": 2, "ValidationException:ECS service doesn't exist": 1}

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._declared, self._made = list[Desired](), list[Desired]()

    def recall(self, head: Sequence[Desired], past: Sequence[Desired]) -> None:
        self._declared = [*head, *past]

    def create(self, desired: Desired) -> Live:
        live = super().create(desired)
        self._made.append(replace(desired, untried=False))
        return live

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        untagged = replace(sighting, tagged={})
        try:
            return super().parse(sighting if "ScalableTargetARN" in sighting.document else untagged, wanted)
        except NotEmulated:
            if live := super().parse(untagged, wanted):
                owner = emulator.assumed_owner(described(live).key, [*self._made, *self._declared])
                return replace(live, owner=owner, withheld=live.withheld | {"tags"})
            return None

    def add_tags(self, live: Live, added: Tags) -> None:
        if not live.outputs["arn"]:
            raise ProviderError(f"{live.id} is too old to have tags", "Deregister it, and run again to make it anew.")
        super().add_tags(live, added)

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        moved = _MOVED.get(str(key.get("scalable_dimension")))
        return Links(scalable.link(key), scaled.meant_by(key.get("resource_id")), [moved] if moved else [])

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {**properties, **({"role_arn": None} if _LINKED in (properties["role_arn"] or "") else {})}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from scalable.conflicts(key)
        least, most = properties.get("min_capacity"), properties.get("max_capacity")
        if isinstance(least, int) and isinstance(most, int) and least > most:
            yield "min_capacity", "it is above `max_capacity`"
