from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, DeclaredType, Parts, Read, Sometimes, TagCalls, arn, keyed, member


class Protection(DeclaredType):
    name = "aws.shield_protection"
    doc = "Has Shield Advanced protect a load balancer, a distribution, a zone or an address."
    given = "aws.route53_zone"
    example = """\
shielded:
  type: aws.shield_protection
  key: {resource_arn: "${{ resources.dns.arn }}"}
  properties: {name: shop-dns}
"""
    notes = """\
The account must already subscribe to Shield Advanced. A resource has one protection, so its ARN is the key. An Elastic
IP address is written `arn:aws:ec2:REGION:ACCOUNT:eip-allocation/ID`.
"""
    key = {"resource_arn": keyed("ResourceArn", "What it protects.", pattern="^arn:", within=True)}
    properties = {"name": member("Name", "A name to show.", required=True, immutable=True)}
    outputs = {"arn": arn("arn:{partition}:shield::{account}:protection/{id}")}
    permissions = Permissions(
        write=(
            *("cloudfront:GetDistribution", "ec2:DescribeAddresses", "iam:CreateServiceLinkedRole"),
            *("elasticloadbalancing:DescribeLoadBalancers", "route53:GetHostedZone"),
        )
    )

    service = "shield"
    is_global = True
    id = "{Id}"
    finds = Read("DescribeProtection", "Protection")
    scans = Read("ListProtections", "Protections")
    managed_by = "starts_with(Name || '', 'FMManagedShieldProtection') && 'Firewall Manager'"
    creates = Create("CreateProtection", "{Id: ProtectionId}", taken="ResourceAlreadyExistsException")
    deletes = Call("DeleteProtection", ProtectionId="{id}")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", ResourceARN="{arn}")
    data = [
        Parts("its health check", "HealthCheckIds", "the health check {item}", id="{id}+{item}"),
        Sometimes("automatic mitigation", "ApplicationLayerAutomaticResponseConfiguration.Status == 'ENABLED'"),
    ]
    absent = ("ResourceNotFoundException",)
    passing = {"OptimisticLockException": 1, "InvalidResourceException": 1}
