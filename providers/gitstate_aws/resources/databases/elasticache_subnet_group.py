from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Patch, Read, arn, keyed, member, output
from gitstate_aws.fields import TEXT, TEXTS
from gitstate_aws.resources.databases import rds


class CacheSubnetGroup(DeclaredType):
    name = "aws.elasticache_subnet_group"
    doc = "The subnets in which ElastiCache may place nodes. Its `id` is its name, in lower case."
    given = "aws.subnet"
    example = """\
cache_a:
  type: aws.subnet
  key: {tags: {Name: shop-cache-a}}
  properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.9.0/24}
cache_subnets:
  type: aws.elasticache_subnet_group
  key: {name: shop-cache}
  properties:
    subnet_ids: ["${{ resources.cache_a.id }}"]
"""
    notes = "AWS refuses to take out a subnet that a node is in."
    key = {
        "name": keyed(
            "CacheSubnetGroupName",
            "The group's name. AWS ignores its case.",
            pattern=r"^[a-zA-Z0-9-]{1,255}$",
            spell=str.lower,
        )
    }
    properties = {
        "subnet_ids": member(
            "SubnetIds",
            "Subnets of one VPC.",
            read="Subnets[].SubnetIdentifier",
            schema={**TEXTS, "minItems": 1},
            required=True,
            holds=True,
        ),
        "description": member(
            "CacheSubnetGroupDescription",
            "What the group is for.",
            schema={**TEXT, "minLength": 1},
            default="Managed by gitstate",
            always=True,
        ),
    }
    outputs = {"arn": arn("elasticache:subnetgroup:{name}"), "vpc_id": output("VpcId", "The VPC of its subnets.")}
    permissions = Permissions(write=("iam:CreateServiceLinkedRole",))

    service = "elasticache"
    id = "{name}"
    finds = Read("DescribeCacheSubnetGroups", "CacheSubnetGroups")
    built_in = "CacheSubnetGroupName == 'default'"
    creates = Create("CreateCacheSubnetGroup", "CacheSubnetGroup", taken="CacheSubnetGroupAlreadyExists")
    updates = [Patch("ModifyCacheSubnetGroup", also="subnet_ids description")]
    deletes = Call("DeleteCacheSubnetGroup")
    tag_calls = rds.TAG_CALLS
    data = [Nothing()]
    absent = ("CacheSubnetGroupNotFoundFault",)
    passing = {"InvalidSubnet": 1, "CacheSubnetGroupInUse": 4, "SubnetInUse": 2, "ServiceLinkedRoleNotFoundFault": 2}
