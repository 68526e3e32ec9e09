from __future__ import annotations

import ipaddress
from collections.abc import Iterable

from gitstate.sdk import Desired, Live, Span, Unfinished, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Filtered,
    Nothing,
    OneByOne,
    Status,
    arn,
    described,
    ec2_tags,
    member,
    output,
)
from gitstate_aws.ec2 import ipv6_association, is_pending
from gitstate_aws.fields import allow, ipv4_range, ipv6_range
from gitstate_aws.resource import Problems

_ASSIGN_IPV6 = "assign_ipv6_address_on_creation"
_SWITCHES = OneByOne(
    "ModifySubnetAttribute",
    f"map_public_ip_on_launch=MapPublicIpOnLaunch.Value {_ASSIGN_IPV6}=AssignIpv6AddressOnCreation.Value",
)


class Subnet(DeclaredType):
    name = "aws.subnet"
    doc = "A range of a VPC's addresses in one availability zone."
    example = """\
network:
  type: aws.vpc
  key:
    tags: {Name: shop}
  properties: {cidr_block: 10.0.0.0/16}
web:
  type: aws.subnet
  key:
    tags: {Name: shop-web}
  properties:
    vpc_id: ${{ resources.network.id }}
    cidr_block: 10.0.1.0/24
    availability_zone: us-east-1a
"""
    notes = "When a new subnet overlaps one that the same run removes, the old one is deleted first."
    key = {"tags": tags.KEY}
    properties = {
        "vpc_id": member("VpcId", "The VPC.", required=True, immutable=True, holds=True),
        "cidr_block": member(
            "CidrBlock", "The IPv4 range, within the VPC's.", required=True, immutable=True, spell=ipv4_range
        ),
        "availability_zone": member(
            "AvailabilityZone", "The zone. Without it, AWS picks one.", immutable=True, open_ended=True
        ),
        "map_public_ip_on_launch": member(
            "MapPublicIpOnLaunch", "Whether new instances get a public IPv4 address.", default=False
        ),
        "ipv6_cidr_block": member("Ipv6CidrBlock", "An IPv6 range within the VPC's.", default=None, spell=ipv6_range),
        _ASSIGN_IPV6: member(
            "AssignIpv6AddressOnCreation", "Whether new network interfaces get an IPv6 address.", default=False
        ),
    }
    outputs = {
        "arn": arn("ec2:subnet/{id}", "The subnet's ARN."),
        "availability_zone_id": output("AvailabilityZoneId", "The zone's id, which is the same in every account."),
    }
    permissions = allow("ec2", write="AssociateSubnetCidrBlock DisassociateSubnetCidrBlock")

    service = "ec2"
    id = "{SubnetId}"
    target = {"SubnetId": "{id}"}
    finds = Filtered("DescribeSubnets", "Subnets", {"id": "subnet-id"})
    built_in = "DefaultForAz"
    status = Status("State", busy="pending")
    creates = Create("CreateSubnet", "Subnet")
    updates = [_SWITCHES]
    deletes = Call("DeleteSubnet")
    tag_calls = ec2_tags("subnet")
    data = [Nothing("AWS refuses while it has a network interface")]
    absent = ("InvalidSubnetID.NotFound",)
    passing = {"InvalidVpcID.NotFound": 1, "InvalidSubnet.Conflict": 1, "DependencyViolation": 3}

    def tidied(self, document: Reply) -> Reply:
        state = "pending" if is_pending(document) else "available"
        return document | {"Ipv6CidrBlock": ipv6_association(document).get("Ipv6CidrBlock"), "State": state}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "ipv6_cidr_block" in changes:
            wanted = self.canonical(changes)["ipv6_cidr_block"]
            self._change_ipv6(live, wanted, desired.properties.get(_ASSIGN_IPV6, False))
            raise Unfinished("the IPv6 range to change")
        super().change(live, desired, changes)

    def _change_ipv6(self, live: Live, wanted: str | None, assign: bool) -> None:
        association = ipv6_association(dict(described(live).document))
        if not association:
            if wanted:
                self.api.write("AssociateSubnetCidrBlock", SubnetId=live.id, Ipv6CidrBlock=wanted)
            if wanted and assign:
                _SWITCHES.apply(self, live, {}, {_ASSIGN_IPV6: True})
        elif association["Ipv6CidrBlock"] != wanted:
            if live.properties.get(_ASSIGN_IPV6):  # AWS keeps a range that addresses are being assigned from
                _SWITCHES.apply(self, live, {}, {_ASSIGN_IPV6: False})
            self.api.write("DisassociateSubnetCidrBlock", AssociationId=association["AssociationId"])

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        vpc = values.get("vpc_id")
        for name in ("cidr_block", "ipv6_cidr_block"):
            if isinstance(vpc, str) and isinstance(values.get(name), str):
                network = ipaddress.ip_network(values[name], strict=False)
                yield Span(f"IPv{network.version} addresses of {vpc}", int(network[0]), int(network[-1]))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.get(_ASSIGN_IPV6) is True and "ipv6_cidr_block" not in properties:
            yield _ASSIGN_IPV6, f"`{_ASSIGN_IPV6}` needs `ipv6_cidr_block`"
