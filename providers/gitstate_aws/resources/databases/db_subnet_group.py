from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Put, Read, arn, keyed, member, output
from gitstate_aws.fields import TEXT, TEXTS
from gitstate_aws.resources.databases import rds


class DbSubnetGroup(DeclaredType):
    name = "aws.db_subnet_group"
    doc = "The subnets in which RDS may place a database. Its `id` is its name, in lower case."
    example = """\
network:
  type: aws.vpc
  key: {tags: {Name: shop}}
  properties: {cidr_block: 10.0.0.0/16}
data_a:
  type: aws.subnet
  key: {tags: {Name: shop-data-a}}
  properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.1.0/24, availability_zone: us-east-1a}
data_b:
  type: aws.subnet
  key: {tags: {Name: shop-data-b}}
  properties: {vpc_id: "${{ resources.network.id }}", cidr_block: 10.0.2.0/24, availability_zone: us-east-1b}
data_subnets:
  type: aws.db_subnet_group
  key: {name: shop-data}
  properties:
    subnet_ids: ["${{ resources.data_a.id }}", "${{ resources.data_b.id }}"]
"""
    notes = """\
AWS refuses to take out a subnet that a database is in, and to move a group to another VPC: for that, give the group a
new name.
"""
    key = {
        "name": keyed(
            "DBSubnetGroupName",
            "The group's name. RDS ignores its case.",
            pattern=r"^[a-zA-Z0-9._ -]{1,255}$",
            spell=str.lower,
        )
    }
    properties = {
        "subnet_ids": member(
            "SubnetIds",
            "Subnets of one VPC, in at least two availability zones.",
            read="Subnets[].SubnetIdentifier",
            schema={**TEXTS, "minItems": 2},
            required=True,
            holds=True,
        ),
        "description": member(
            "DBSubnetGroupDescription",
            "What the group is for.",
            schema={**TEXT, "minLength": 1},
            default="Managed by gitstate",
            always=True,
        ),
    }
    outputs = {
        "arn": arn("rds:subgrp:{name}", "The group's ARN."),
        "vpc_id": output("VpcId", "The VPC of its subnets."),
    }
    permissions = Permissions(write=("iam:CreateServiceLinkedRole",))

    service = "rds"
    finds = Read("DescribeDBSubnetGroups", "DBSubnetGroups")
    built_in = "DBSubnetGroupName == 'default'"
    creates = Create("CreateDBSubnetGroup", "DBSubnetGroup", taken="DBSubnetGroupAlreadyExists")
    updates = [Put("ModifyDBSubnetGroup")]
    deletes = Call("DeleteDBSubnetGroup")
    tag_calls = rds.TAG_CALLS
    data = [Nothing()]
    absent = ("DBSubnetGroupNotFoundFault",)
    passing = {
        "InvalidSubnet": 1,
        "InvalidParameterValue:subnets": 1,  # too new to be seen, or still used by a database that has just gone
        "InvalidParameterValue:Missing necessary credentials": 2,  # the account's first use makes RDS's own role
        "InvalidDBSubnetGroupStateFault": 2,
    }
