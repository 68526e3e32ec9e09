from __future__ import annotations

from dataclasses import replace

from gitstate.sdk import Desired, Field, Live, Output, State, Values, holds_nothing
from gitstate_aws import tags
from gitstate_aws.casing import pascal
from gitstate_aws.client import Client, Reply
from gitstate_aws.ec2 import Ec2Resource, attribute, ipv6_association, is_pending
from gitstate_aws.fields import allow, flag, ipv4_range, one_of, text
from gitstate_aws.resource import Problems
from gitstate_aws.unshown import unless_shown

# Hostnames need DNS support, so support is turned on first and off last.
_DNS = {"enable_dns_support": "enableDnsSupport", "enable_dns_hostnames": "enableDnsHostnames"}
_IPV6 = "assign_generated_ipv6_cidr_block"


class Vpc(Ec2Resource):
    name = "aws.vpc"
    doc = "A virtual network."
    example = """\
network:
  type: aws.vpc
  key:
    tags: {Name: shop}
  properties:
    cidr_block: 10.0.0.0/16
    enable_dns_hostnames: true
"""
    notes = "AWS makes a default security group, route table and network ACL with each VPC, and deletes them with it."
    key = {"tags": tags.KEY}
    properties = {
        "cidr_block": text("The IPv4 range, from /16 to /28.", required=True, immutable=True, normalize=ipv4_range),
        "instance_tenancy": Field(
            one_of("default", "dedicated"),
            "Whether instances get hardware of their own. Only the change to `default` can be made in place.",
            default="default",
            immutable=lambda before, after: bool(after != "default"),
        ),
        "enable_dns_support": flag("Whether Amazon's DNS server answers in the VPC.", default=True),
        "enable_dns_hostnames": flag("Whether instances get DNS names.", default=False),
        _IPV6: flag("Whether the VPC has a /56 of Amazon's IPv6 addresses.", default=False),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The VPC's ARN.", identifies=True),
        "ipv6_cidr_block": Output("The IPv6 range, if it has one.", changes_with=(_IPV6,)),
    }
    permissions = allow(
        "ec2",
        read="DescribeVpcs DescribeVpcAttribute",
        write="CreateVpc DeleteVpc ModifyVpcAttribute ModifyVpcTenancy AssociateVpcCidrBlock DisassociateVpcCidrBlock"
        " CreateTags DeleteTags",
    )
    unique = False
    settles = True

    noun = "vpc"
    listing = ("DescribeVpcs", "Vpcs")
    identifier = ("VpcId", "vpc-id")
    absent = ("InvalidVpcID.NotFound",)
    passing = {"DependencyViolation": 3}

    def is_built_in(self, item: Reply) -> bool:
        return bool(item.get("IsDefault"))

    def parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        id, ipv6 = item["VpcId"], ipv6_association(item)
        properties = {
            "cidr_block": item.get("CidrBlock"),
            "instance_tenancy": item.get("InstanceTenancy"),
            _IPV6: bool(ipv6),
        }
        for name in wanted & _DNS.keys():
            reply = self.api.read("DescribeVpcAttribute", VpcId=id, Attribute=_DNS[name])
            properties[name] = reply[pascal(name)]["Value"]
        outputs = {"arn": self.arn(id), "ipv6_cidr_block": ipv6.get("Ipv6CidrBlock") or None}
        state = State.BUSY if is_pending(item) else State.READY
        live = self.live(id, tags.from_pairs(item.get("Tags")), properties, outputs, state)
        return unless_shown(live, "cidr_block", "instance_tenancy")

    def create(self, desired: Desired) -> Live:
        reply = self.api.write(
            "CreateVpc",
            CidrBlock=ipv4_range(desired.properties["cidr_block"]),
            InstanceTenancy=desired.properties.get("instance_tenancy"),
            AmazonProvidedIpv6CidrBlock=desired.properties.get(_IPV6) or None,
            TagSpecifications=self.tag_specifications(desired),
        )
        live = self.created(reply["Vpc"], desired)
        return replace(live, properties={**live.properties, **self.defaults(*_DNS)})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        for name in _DNS if changes.get("enable_dns_support") else reversed(_DNS):
            if name in changes:
                self.api.write("ModifyVpcAttribute", VpcId=live.id, **attribute(name, changes[name]))
        if "instance_tenancy" in changes:
            self.api.write("ModifyVpcTenancy", VpcId=live.id, InstanceTenancy=changes["instance_tenancy"])
        if changes.get(_IPV6):
            self.api.write("AssociateVpcCidrBlock", VpcId=live.id, AmazonProvidedIpv6CidrBlock=True)
        elif _IPV6 in changes and (association := ipv6_association(self.item(live.id))):
            self.api.write("DisassociateVpcCidrBlock", AssociationId=association["AssociationId"])

    contents = holds_nothing  # AWS refuses while anything is in it, and its built-in parts then govern nothing

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteVpc", VpcId=live.id)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.get("enable_dns_hostnames") is True and properties.get("enable_dns_support") is False:
            yield "enable_dns_hostnames", "DNS hostnames need `enable_dns_support`"


def default_vpc(api: Client) -> str | None:
    vpcs = api.items(*Vpc.listing, Filters=[{"Name": "is-default", "Values": ["true"]}])
    return vpcs[0]["VpcId"] if vpcs else None
