from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from gitstate.sdk import Live, Query, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Scalar, Sighting, keyed, member
from gitstate_aws.fields import TEXT, allow, number, present
from gitstate_aws.resources.balancing import targets

_GROUP = Read("DescribeTargetGroups", "TargetGroups[].Port", TargetGroupArns=["{group}"])


class TargetGroupAttachment(DeclaredType):
    name = "aws.lb_target_group_attachment"
    doc = "One target of a target group: an instance, an address, a function or a balancer."
    given = "aws.lb_target_group"
    example = """\
first:
  type: aws.lb_target_group_attachment
  key: {target_group_arn: "${{ resources.web.arn }}", target_id: 10.0.1.15}
"""
    notes = """\
A run waits neither for a new target to be healthy nor for an old one to drain. A function needs an
`aws.lambda_permission` for `elasticloadbalancing.amazonaws.com` first, so depend on it.

`discover` and `orphans` list no targets, since nothing tells them from those that ECS or Auto Scaling registers.
"""
    key = {
        "target_group_arn": keyed("TargetGroupArn", "The group.", pattern="^arn:", parent="aws.lb_target_group"),
        "target_id": keyed("Id", "An instance's id, an address or an ARN.", shape=Scalar(TEXT), within=True),
        "port": keyed("Port", "By default, the group's.", shape=Scalar(number(1, 65535)), default=None),
    }
    properties = {
        "availability_zone": member(
            "AvailabilityZone",
            "For an address outside the VPC: its zone, or `all`.",
            shape=Scalar(TEXT),
            immutable=True,
            open_ended=True,
        )
    }
    permissions = allow("elasticloadbalancing", read="DescribeTargetGroups")

    service = "elbv2"
    iam_prefix = "elasticloadbalancing"
    id = "{Attachment}"
    finds = Read("DescribeTargetHealth")
    scans = None
    creates = Create("RegisterTargets")
    deletes = Call("DeregisterTargets")
    data = [Nothing()]
    absent = ("TargetGroupNotFound",)
    passing = {"InvalidTarget": 4, "AccessDenied:invoke": 2}  # an instance that is starting, or a new permission
    terraform = None

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        """A target is always listed with its port."""
        groups = sorted({query.key["target_group_arn"] for query in queries if "port" not in query.key})
        usual = self.connection.runtime.map(lambda group: next(self.items(_GROUP, {"group": group}), None), groups)
        ports = dict(zip(groups, usual, strict=True))
        return super().find([replace(q, key={"port": ports.get(q.key["target_group_arn"]), **q.key}) for q in queries])

    def sightings(self, queries: Sequence[Query]) -> Iterable[Sighting]:
        for each in super().sightings(queries):
            group = each.asked["target_group_arn"]
            for target in (one["Target"] for one in targets.staying(each.document)):
                yield replace(each, document=target | {"Attachment": targets.id_of(group, target)})

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation not in (self.creates.operation, self.deletes.operation):
            return request
        target = {
            "Id": facts["target_id"],
            "Port": facts.get("port"),
            "AvailabilityZone": facts.get("availability_zone"),
        }
        return request | {"Targets": [present(target)]}
