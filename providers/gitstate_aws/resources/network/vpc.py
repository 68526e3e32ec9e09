from __future__ import annotations

from gitstate.sdk import Desired, Live, Values
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Filtered,
    Nothing,
    OneByOne,
    Patch,
    Read,
    Status,
    arn,
    ec2_tags,
    member,
    output,
)
from gitstate_aws.ec2 import ipv6_association, is_pending
from gitstate_aws.fields import ipv4_range, one_of, present
from gitstate_aws.resource import Problems

_SUPPORT, _HOSTNAMES, _IPV6 = "enable_dns_support", "enable_dns_hostnames", "assign_generated_ipv6_cidr_block"


class Vpc(DeclaredType):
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
        "cidr_block": member(
            "CidrBlock", "The IPv4 range, from /16 to /28.", required=True, immutable=True, spell=ipv4_range
        ),
        "instance_tenancy": member(
            "InstanceTenancy",
            "Whether instances get hardware of their own. Only the change to `default` can be made in place.",
            schema=one_of("default", "dedicated"),
            default="default",
            immutable=lambda before, after: bool(after != "default"),
        ),
        _SUPPORT: member("EnableDnsSupport.Value", "Whether Amazon's DNS server answers in the VPC.", default=True),
        _HOSTNAMES: member("EnableDnsHostnames.Value", "Whether instances get DNS names.", default=False),
        _IPV6: member(
            "AmazonProvidedIpv6CidrBlock", "Whether the VPC has a /56 of Amazon's IPv6 addresses.", default=False
        ),
    }
    outputs = {
        "arn": arn("ec2:vpc/{id}", "The VPC's ARN."),
        "ipv6_cidr_block": output("Ipv6.Ipv6CidrBlock", "The IPv6 range, if it has one.", changes_with=(_IPV6,)),
    }
    plain = "cidr_block"

    service = "ec2"
    id = "{VpcId}"
    target = {"VpcId": "{id}"}
    finds = Filtered("DescribeVpcs", "Vpcs", {"id": "vpc-id"})
    scans = Read("DescribeVpcs", "Vpcs[?!IsDefault]")
    details = [
        Read("DescribeVpcAttribute", only=_SUPPORT, Attribute="enableDnsSupport"),
        Read("DescribeVpcAttribute", only=_HOSTNAMES, Attribute="enableDnsHostnames"),
    ]
    status = Status("State", busy="pending", quick=True)
    creates = Create("CreateVpc", "Vpc")
    updates = [
        OneByOne("ModifyVpcAttribute", f"{_SUPPORT} {_HOSTNAMES}"),
        Patch("ModifyVpcTenancy", "instance_tenancy"),
        Patch(
            "AssociateVpcCidrBlock",
            _IPV6,
            clears=Call("DisassociateVpcCidrBlock", AssociationId="{Ipv6.AssociationId}"),
        ),
    ]
    deletes = Call("DeleteVpc")
    tag_calls = ec2_tags("vpc")
    data = [Nothing("AWS refuses while anything is in it")]
    absent = ("InvalidVpcID.NotFound",)
    passing = {"DependencyViolation": 3}

    def tidied(self, document: Reply) -> Reply:
        ipv6, state = present(ipv6_association(document)), "pending" if is_pending(document) else "available"
        return document | {"Ipv6": ipv6, "AmazonProvidedIpv6CidrBlock": bool(ipv6), "State": state}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if changes.get(_HOSTNAMES) is False:  # they need DNS support, which is thus turned on first and off last
            super().change(live, desired, {_HOSTNAMES: False})
            changes = {name: value for name, value in changes.items() if name != _HOSTNAMES}
        super().change(live, desired, changes)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.get(_HOSTNAMES) is True and properties.get(_SUPPORT) is False:
            yield _HOSTNAMES, "DNS hostnames need `enable_dns_support`"


def default_vpc(api: Client) -> str | None:
    vpcs = api.items("DescribeVpcs", "Vpcs", Filters=[{"Name": "is-default", "Values": ["true"]}])
    return vpcs[0]["VpcId"] if vpcs else None
