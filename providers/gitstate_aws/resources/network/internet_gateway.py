from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Desired, Live, Output, Query, Span, State, Values, holds_nothing
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.ec2 import Ec2Resource, having, owned
from gitstate_aws.fields import allow, text
from gitstate_aws.resources.network.vpc import default_vpc

_STATES = {"attaching": State.BUSY, "detaching": State.BUSY}


class InternetGateway(Ec2Resource):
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
        "vpc_id": text("The VPC that it is attached to.", immutable=True, set_once=True, holds=True),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The gateway's ARN.", identifies=True)}
    permissions = allow(
        "ec2",
        read="DescribeInternetGateways",
        write="CreateInternetGateway DeleteInternetGateway AttachInternetGateway DetachInternetGateway"
        " CreateTags DeleteTags",
        scan="DescribeVpcs",
    )
    unique = False
    settles = True
    timeout = 1200

    noun = "internet-gateway"
    listing = ("DescribeInternetGateways", "InternetGateways")
    identifier = ("InternetGatewayId", "internet-gateway-id")
    absent = ("InvalidInternetGatewayID.NotFound",)
    passing = {
        "InvalidVpcID.NotFound": 1,
        "Resource.AlreadyAssociated": 1,
        "InvalidParameterValue:already has an internet gateway": 1,
        "DependencyViolation": 20,
    }

    def parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        id, attachment = item["InternetGatewayId"], _attachment(item)
        properties, state = {"vpc_id": attachment.get("VpcId")}, _STATES.get(attachment.get("State", ""), State.READY)
        return self.live(id, tags.from_pairs(item.get("Tags")), properties, {"arn": self.arn(id)}, state)

    def scan(self) -> Iterable[Query]:
        built_in = default_vpc(self.api)
        return [
            Query(self.key_of(item), id=item["InternetGatewayId"])
            for item in owned(self.describe([]), self.connection.account_id)
            if _attachment(item).get("VpcId", "") != built_in or tags.OWNER in tags.from_pairs(item.get("Tags"))
        ]

    def create(self, desired: Desired) -> Live:
        reply = self.api.write("CreateInternetGateway", TagSpecifications=self.tag_specifications(desired))
        return self.created(reply["InternetGateway"], desired)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self.api.write("AttachInternetGateway", InternetGatewayId=live.id, VpcId=changes["vpc_id"])

    contents = holds_nothing  # AWS refuses while its VPC has a public address

    def remove(self, live: Live, force: bool) -> None:
        if vpc := live.properties["vpc_id"]:
            self.api.write(
                "DetachInternetGateway", unless=["Gateway.NotAttached"], InternetGatewayId=live.id, VpcId=vpc
            )
        self.api.write("DeleteInternetGateway", InternetGatewayId=live.id)

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        if isinstance(vpc := values.get("vpc_id"), str):
            yield Span(f"internet gateway of {vpc}")


def gateways_of(api: Client, vpcs: Iterable[str]) -> dict[str, str]:
    """The id of each VPC's gateway, for those that have one."""
    items = having(api, InternetGateway.listing, "attachment.vpc-id", vpcs)
    return {attachment["VpcId"]: item["InternetGatewayId"] for item in items if (attachment := _attachment(item))}


def _attachment(item: Reply) -> Reply:
    return next((each for each in item.get("Attachments", ()) if each.get("State") != "detached"), {})
