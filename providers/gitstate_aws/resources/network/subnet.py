from __future__ import annotations

import ipaddress
from collections.abc import Iterable

from gitstate.sdk import Desired, Live, Output, Span, State, Unfinished, Values, holds_nothing
from gitstate_aws import tags
from gitstate_aws.casing import pascal
from gitstate_aws.client import Reply
from gitstate_aws.ec2 import Ec2Resource, attribute, ipv6_association, is_pending
from gitstate_aws.fields import allow, flag, ipv4_range, ipv6_range, text
from gitstate_aws.resource import Problems

_ASSIGN_IPV6 = "assign_ipv6_address_on_creation"
_SWITCHES = ("map_public_ip_on_launch", _ASSIGN_IPV6)


class Subnet(Ec2Resource):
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
        "vpc_id": text("The VPC.", required=True, immutable=True, holds=True),
        "cidr_block": text("The IPv4 range, within the VPC's.", required=True, immutable=True, normalize=ipv4_range),
        "availability_zone": text("The zone. Without it, AWS picks one.", immutable=True, open_ended=True),
        "map_public_ip_on_launch": flag("Whether new instances get a public IPv4 address.", default=False),
        "ipv6_cidr_block": text("An IPv6 range within the VPC's.", default=None, normalize=ipv6_range),
        _ASSIGN_IPV6: flag("Whether new network interfaces get an IPv6 address.", default=False),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The subnet's ARN.", identifies=True),
        "availability_zone_id": Output("The zone's id, which is the same in every account."),
    }
    permissions = allow(
        "ec2",
        read="DescribeSubnets",
        write="CreateSubnet DeleteSubnet ModifySubnetAttribute AssociateSubnetCidrBlock DisassociateSubnetCidrBlock"
        " CreateTags DeleteTags",
    )
    unique = False
    settles = True

    noun = "subnet"
    listing = ("DescribeSubnets", "Subnets")
    identifier = ("SubnetId", "subnet-id")
    absent = ("InvalidSubnetID.NotFound",)
    passing = {"InvalidVpcID.NotFound": 1, "InvalidSubnet.Conflict": 1, "DependencyViolation": 3}

    def is_built_in(self, item: Reply) -> bool:
        return bool(item.get("DefaultForAz"))

    def parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        id = item["SubnetId"]
        properties = {name: item.get(pascal(name)) for name in ("vpc_id", "cidr_block", "availability_zone")}
        properties |= {name: item.get(pascal(name), False) for name in _SWITCHES}
        properties["ipv6_cidr_block"] = ipv6_association(item).get("Ipv6CidrBlock")
        outputs = {"arn": self.arn(id), "availability_zone_id": item.get("AvailabilityZoneId")}
        state = State.BUSY if is_pending(item) else State.READY
        return self.live(id, tags.from_pairs(item.get("Tags")), properties, outputs, state)

    def create(self, desired: Desired) -> Live:
        wanted = self.canonical(desired.properties)
        reply = self.api.write(
            "CreateSubnet",
            VpcId=wanted["vpc_id"],
            CidrBlock=wanted["cidr_block"],
            Ipv6CidrBlock=wanted.get("ipv6_cidr_block"),
            AvailabilityZone=wanted.get("availability_zone"),
            TagSpecifications=self.tag_specifications(desired),
        )
        return self.created(reply["Subnet"], desired)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        changes = self.canonical(changes)
        if "ipv6_cidr_block" in changes and changes["ipv6_cidr_block"] != live.properties.get("ipv6_cidr_block"):
            self._change_ipv6(live, changes["ipv6_cidr_block"], desired.properties.get(_ASSIGN_IPV6, False))
            raise Unfinished("the IPv6 range to change")
        for name in _SWITCHES:
            if name in changes:
                self._switch(live, name, changes[name])

    def _change_ipv6(self, live: Live, wanted: str | None, assign: bool) -> None:
        association = ipv6_association(self.item(live.id))
        if not association:
            if wanted:
                self.api.write("AssociateSubnetCidrBlock", SubnetId=live.id, Ipv6CidrBlock=wanted)
            if wanted and assign:
                self._switch(live, _ASSIGN_IPV6, True)
        elif association["Ipv6CidrBlock"] != wanted:
            if live.properties.get(_ASSIGN_IPV6):  # AWS keeps a range that addresses are being assigned from
                self._switch(live, _ASSIGN_IPV6, False)
            self.api.write("DisassociateSubnetCidrBlock", AssociationId=association["AssociationId"])

    def _switch(self, live: Live, name: str, value: bool) -> None:
        self.api.write("ModifySubnetAttribute", SubnetId=live.id, **attribute(name, value))

    contents = holds_nothing  # AWS refuses while it has a network interface

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteSubnet", SubnetId=live.id)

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
