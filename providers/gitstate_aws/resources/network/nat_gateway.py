from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import AlreadyExists, Desired, Live, NotYet, Output, ProviderError, Query, Span, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Filtered,
    InTerraform,
    Nothing,
    Read,
    Sighting,
    Status,
    arn,
    ec2_tags,
    member,
    output,
)
from gitstate_aws.ec2 import having
from gitstate_aws.fields import allow
from gitstate_aws.resource import Problems
from gitstate_aws.resources.network import private_addresses
from gitstate_aws.resources.network.internet_gateway import gateways_of


class NatGateway(DeclaredType):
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
        "subnet_id": member("SubnetId", "The subnet that it is in.", required=True, immutable=True, holds=True),
        "allocation_id": member(
            "AllocationId", "The id of its `aws.eip`, which a public gateway needs.", immutable=True, holds=True
        ),
        "connectivity_type": member(
            "ConnectivityType",
            "Whether it leads to the internet, or only to other networks.",
            default="public",
            immutable=True,
        ),
        "private_ip": member(
            "PrivateIpAddress",
            "Its address in the subnet. Without it, AWS picks one.",
            read="PrivateIp",
            immutable=True,
            open_ended=True,
        ),
    }
    outputs = {
        "arn": arn("ec2:natgateway/{id}", "The gateway's ARN."),
        "vpc_id": output("VpcId", "The subnet's VPC."),
        "public_ip": output("PublicIp", "The address that its traffic comes from, if it is public."),
        "network_interface_id": output("NetworkInterfaceId", "Its network interface."),
        "internet_gateway_id": Output("The internet gateway that it needs, if it is public.", holds=True),
    }
    for_endpoints = ("public_ip", "private_ip")
    permissions = allow("ec2", read="DescribeInternetGateways", write="DescribeSubnets DescribeAddresses")
    plain = "private_ip"
    terraform = InTerraform(options={"seed": lambda attributes, live: {"id": live.id}})  # it has no `arn` there
    timeout = 1800

    service = "ec2"
    id = "{NatGatewayId}"
    finds = Filtered("DescribeNatGateways", "NatGateways", {"id": "nat-gateway-id"})
    scans = Read("DescribeNatGateways", "NatGateways[?State != 'failed']")
    built_in = "AvailabilityMode == 'regional'"  # no config can describe one
    status = Status("State", gone="deleted", going="deleting", busy="pending")
    creates = Create("CreateNatGateway", "NatGateway")
    deletes = Call("DeleteNatGateway", NatGatewayId="{id}")
    tag_calls = ec2_tags("natgateway")
    data = [Nothing()]
    absent = ("NatGatewayNotFound", "InvalidNatGatewayID.NotFound")
    passing = {"InvalidSubnetID.NotFound": 1, "InvalidSubnet": 1, "InvalidAllocationID.NotFound": 1}

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._awaited: set[str] = set()  # seen pending by this run, so that their failure is news

    def sightings(self, queries: Sequence[Query]) -> Iterable[Sighting]:
        found = super().sightings(queries)
        return [s for s in found if s.document["State"] != "failed" or s.document["NatGatewayId"] in self._awaited]

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        found = super().find(queries)
        public = {live.id: live.outputs["vpc_id"] for lives in found for live in lives if live.outputs["public_ip"]}
        gateways = gateways_of(self.api, public.values())

        def completed(live: Live) -> Live:
            return replace(live, outputs={**live.outputs, "internet_gateway_id": gateways.get(public.get(live.id, ""))})

        return [list(map(completed, lives)) for lives in found]

    def tidied(self, document: Reply) -> Reply:
        id = document["NatGatewayId"]
        if document["State"] == "pending":
            self._awaited.add(id)
        elif document["State"] == "failed":
            self._awaited.discard(id)
            message = f"{id} failed: {document.get('FailureCode')}: {document.get('FailureMessage')}"
            raise ProviderError(message, "Remove the cause and run again. AWS clears the failed gateway away itself.")
        addresses = (each for each in document.get("NatGatewayAddresses", ()) if each.get("IsPrimary", True))
        return {**next(addresses, {}), **document}

    def create(self, desired: Desired) -> Live:
        if allocation := desired.properties.get("allocation_id"):
            self._require_way_out(desired.properties["subnet_id"], allocation)
        return super().create(desired)

    def _require_way_out(self, subnet: str, allocation: str) -> None:
        subnets = having(self.api, ("DescribeSubnets", "Subnets"), "subnet-id", [subnet])
        found = having(self.api, ("DescribeAddresses", "Addresses"), "allocation-id", [allocation])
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
        """Only its tags can change. An emulator may have ignored part of the create."""

    def contents(self, live: Live) -> str | None:
        """An address outlives its gateway, unless AWS chose it for a regional one, which only Terraform can declare."""
        is_regional = live.properties["subnet_id"] is None
        return "public addresses" if is_regional and live.outputs["public_ip"] and not live.is_new else None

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
