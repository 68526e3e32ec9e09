from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from gitstate.sdk import Live, Span, Values
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.declared import Call, Create, DeclaredType, Filtered, Nothing, Patch, Status, arn, ec2_tags, member
from gitstate_aws.ec2 import having
from gitstate_aws.fields import allow
from gitstate_aws.resources.network.vpc import default_vpc

_LISTING = ("DescribeInternetGateways", "InternetGateways")
_DETACH = Call("DetachInternetGateway", unless=["Gateway.NotAttached"], VpcId="{vpc_id}")


class InternetGateway(DeclaredType):
    name = "aws.internet_gateway"
    doc = "A VPC's connection to the internet."
    example = """\
network:
  type: aws.vpc
  key:
    tags: {Name: shop}
  properties: {cidr_block: 10.0.0.0/16}
internet:
  type: aws.internet_gateway
  key:
    tags: {Name: shop}
  properties:
    vpc_id: ${{ resources.network.id }}
"""
    notes = """\
A VPC has one gateway at most. One that is detached, by hand or by a run that was cut short, is attached in place.

AWS won't detach a gateway while anything in its VPC has a public address. gitstate deletes NAT gateways first by
itself. Give public instances and load balancers a `depends_on` for the gateway, or its delete is retried for ten
minutes while they go.
"""
    key = {"tags": tags.KEY}
    properties = {
        "vpc_id": member("VpcId", "The VPC that it is attached to.", immutable=True, set_once=True, holds=True)
    }
    outputs = {"arn": arn("ec2:internet-gateway/{id}", "The gateway's ARN.")}
    permissions = allow("ec2", write=_DETACH.operation, scan="DescribeVpcs")
    timeout = 1200

    service = "ec2"
    id = "{InternetGatewayId}"
    target = {"InternetGatewayId": "{id}"}
    finds = Filtered(*_LISTING, {"id": "internet-gateway-id"})
    status = Status("State", busy="attaching detaching", quick=True)
    creates = Create("CreateInternetGateway", "InternetGateway")
    updates = [Patch("AttachInternetGateway")]
    deletes = Call("DeleteInternetGateway")
    tag_calls = ec2_tags("internet-gateway")
    data = [Nothing()]
    absent = ("InvalidInternetGatewayID.NotFound",)
    passing = {
        "InvalidVpcID.NotFound": 1,
        "Resource.AlreadyAssociated": 1,
        "InvalidParameterValue:already has an internet gateway": 1,
        "DependencyViolation": 20,
    }

    def tidied(self, document: Reply) -> Reply:
        return document | _attachment(document)

    def is_built_in(self, document: Reply) -> bool:
        return super().is_built_in(document) or _attachment(document).get("VpcId", "") == self._default_vpc

    @cached_property
    def _default_vpc(self) -> str | None:
        return default_vpc(self.api)

    def remove(self, live: Live, force: bool) -> None:
        if live.properties["vpc_id"]:
            self.send(_DETACH, self.facts(live))
        super().remove(live, force)

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        if isinstance(vpc := values.get("vpc_id"), str):
            yield Span(f"internet gateway of {vpc}")


def gateways_of(api: Client, vpcs: Iterable[str]) -> dict[str, str]:
    """The id of each VPC's gateway, for those that have one."""
    items = having(api, _LISTING, "attachment.vpc-id", vpcs)
    return {attachment["VpcId"]: item["InternetGatewayId"] for item in items if (attachment := _attachment(item))}


def _attachment(item: Reply) -> Reply:
    return next((each for each in item.get("Attachments", ()) if each.get("State") != "detached"), {})
