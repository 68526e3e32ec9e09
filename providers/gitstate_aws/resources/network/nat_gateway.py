from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import AlreadyExists, Desired, Field, Live, NotYet, Output, ProviderError, Query, Span, State, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.ec2 import Ec2Resource, having
from gitstate_aws.fields import allow, one_of, text
from gitstate_aws.resource import Problems
from gitstate_aws.resources.network import private_addresses
from gitstate_aws.resources.network.eip import addresses
from gitstate_aws.resources.network.internet_gateway import gateways_of

_STATES = {"pending": State.BUSY, "deleting": State.GOING}


class NatGateway(Ec2Resource):
    name = "aws.nat_gateway"
    doc = "Lets private subnets open connections to the outside."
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
public:
  type: aws.subnet
  key:
    tags: {Name: shop-public}
  properties:
    vpc_id: ${{ resources.network.id }}
    cidr_block: 10.0.0.0/24
outbound:
  type: aws.eip
  key:
    tags: {Name: shop-outbound}
nat:
  type: aws.nat_gateway
  key:
    tags: {Name: shop}
  properties:
    subnet_id: ${{ resources.public.id }}
    allocation_id: ${{ resources.outbound.id }}
  depends_on: [internet]
"""
    notes = """\
AWS accepts a public gateway whose VPC has no internet gateway, or whose address is in use, and fails it minutes later.
gitstate checks both first, and waits a minute for an internet gateway. `depends_on` makes that order certain.

A gateway that fails is an error with AWS's reason. Failed and deleted gateways stay in AWS's lists for about an hour,
and count as absent: the next run makes a new one and repoints its routes.

A gateway can't be replaced while an `aws.route` leads to it, since the traffic would stop for minutes. Give it a new
key and a new `aws.eip`: the new gateway is then made first, and the routes move with no gap. To keep the address, first
apply a commit that points the routes at another gateway, or removes them. The public address is the `aws.eip`'s, and
outlives the gateway. Regional gateways and secondary addresses are not supported.

moto ignores `private_ip`, so it is tested only against the API's model. It never frees a deleted gateway's address, so
on plain moto a replace needs a new `aws.eip`.
"""
    key = {"tags": tags.KEY}
    properties = {
        "subnet_id": text("The subnet that it is in.", required=True, immutable=True, holds=True),
        "allocation_id": text("The id of its `aws.eip`, which a public gateway needs.", immutable=True, holds=True),
        "connectivity_type": Field(
            one_of("public", "private"),
            "Whether it leads to the internet, or only to other networks.",
            default="public",
            immutable=True,
        ),
        "private_ip": text("Its address in the subnet. Without it, AWS picks one.", immutable=True, open_ended=True),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The gateway's ARN.", identifies=True),
        "vpc_id": Output("The subnet's VPC."),
        "public_ip": Output("The address that its traffic comes from, if it is public."),
        "network_interface_id": Output("Its network interface."),
        "internet_gateway_id": Output("The internet gateway that it needs, if it is public.", holds=True),
    }
    for_endpoints = ("public_ip", "private_ip")
    permissions = allow(
        "ec2",
        read="DescribeNatGateways DescribeInternetGateways",
        write="CreateNatGateway DeleteNatGateway DescribeSubnets DescribeAddresses CreateTags DeleteTags",
    )
    unique = False
    settles = True
    timeout = 1800

    noun = "natgateway"
    listing = ("DescribeNatGateways", "NatGateways")
    identifier = ("NatGatewayId", "nat-gateway-id")
    absent = ("NatGatewayNotFound", "InvalidNatGatewayID.NotFound")
    passing = {"InvalidSubnetID.NotFound": 1, "InvalidSubnet": 1, "InvalidAllocationID.NotFound": 1}

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._awaited: set[str] = set()  # seen pending by this run, so that their failure is news

    def describe(self, filters: list[Values]) -> Iterable[Reply]:
        return [
            item
            for item in self.api.items(*self.listing, Filter=filters)
            if item["State"] != "deleted" and (item["State"] != "failed" or item["NatGatewayId"] in self._awaited)
        ]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        found = super().find(queries)
        public = {live.id: live.outputs["vpc_id"] for lives in found for live in lives if live.outputs["public_ip"]}
        gateways = gateways_of(self.api, public.values())

        def completed(live: Live) -> Live:
            return replace(live, outputs={**live.outputs, "internet_gateway_id": gateways.get(public.get(live.id, ""))})

        return [list(map(completed, lives)) for lives in found]

    def parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        id = item["NatGatewayId"]
        if item["State"] == "pending":
            self._awaited.add(id)
        elif item["State"] == "failed":
            self._awaited.discard(id)
            message = f"{id} failed: {item.get('FailureCode')}: {item.get('FailureMessage')}"
            raise ProviderError(message, "Remove the cause and run again. AWS clears the failed gateway away itself.")
        address: Reply = next((each for each in item.get("NatGatewayAddresses", ()) if each.get("IsPrimary", True)), {})
        properties = {
            "subnet_id": item.get("SubnetId"),
            "allocation_id": address.get("AllocationId"),
            "connectivity_type": item.get("ConnectivityType") or "public",
            "private_ip": address.get("PrivateIp"),
        }
        outputs = {
            "arn": self.arn(id),
            "vpc_id": item.get("VpcId"),
            "public_ip": address.get("PublicIp"),
            "network_interface_id": address.get("NetworkInterfaceId"),
        }
        state = _STATES.get(item["State"], State.READY)
        return self.live(id, tags.from_pairs(item.get("Tags")), properties, outputs, state)

    def is_built_in(self, item: Reply) -> bool:
        return item.get("AvailabilityMode") == "regional"  # no config can describe it

    def create(self, desired: Desired) -> Live:
        wanted = desired.properties
        if allocation := wanted.get("allocation_id"):
            self._require_way_out(wanted["subnet_id"], allocation)
        reply = self.api.write(
            "CreateNatGateway",
            SubnetId=wanted["subnet_id"],
            AllocationId=allocation,
            ConnectivityType=wanted.get("connectivity_type"),
            PrivateIpAddress=wanted.get("private_ip"),
            TagSpecifications=self.tag_specifications(desired),
        )
        return self.created(reply["NatGateway"], desired)

    def _require_way_out(self, subnet: str, allocation: str) -> None:
        subnets = having(self.api, ("DescribeSubnets", "Subnets"), "subnet-id", [subnet])
        found = addresses(self.api, [{"Name": "allocation-id", "Values": [allocation]}])
        if not (subnets and found):
            raise NotYet(f"{allocation if subnets else subnet} can't be found", "Check the id.")
        if found[0].get("AssociationId"):
            # Its user may be this very gateway, made by a killed run and missing from a lagging read.
            message = f"{allocation} is in use by {found[0].get('NetworkInterfaceId')}"
            raise AlreadyExists(message, "Give the gateway an `aws.eip` of its own.")
        if not gateways_of(self.api, [vpc := subnets[0]["VpcId"]]):
            remedy = "Declare an `aws.internet_gateway` for it, and name that in this resource's `depends_on`."
            raise NotYet(f"{vpc} has no internet gateway", remedy, patience=2)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """Only its tags can change."""

    def contents(self, live: Live) -> str | None:
        """An address outlives its gateway, unless AWS chose it for a regional one, which only Terraform can declare."""
        is_regional = live.properties["subnet_id"] is None
        return "public addresses" if is_regional and live.outputs["public_ip"] and not live.is_new else None

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteNatGateway", NatGatewayId=live.id)

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        if isinstance(allocation := values.get("allocation_id"), str):
            yield Span(f"public address {allocation}")
        yield from private_addresses.claimed(values)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        kind = properties.get("connectivity_type", "public")
        if kind == "public" and "allocation_id" not in properties:
            yield "allocation_id", "a public gateway needs `allocation_id`, the id of an `aws.eip`"
        if kind == "private" and "allocation_id" in properties:
            yield "allocation_id", "a private gateway takes no `allocation_id`"
