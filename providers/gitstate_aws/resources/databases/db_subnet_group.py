from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Desired, Field, Live, Output, Permissions, Query, Values, holds_nothing
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXT, TEXTS, allow, text, unordered
from gitstate_aws.resource import NamedResource
from gitstate_aws.tags import Tagging, Tags

TAGGING = Tagging("AddTagsToResource", "RemoveTagsFromResource", "ResourceName", by_arn=True)


class DbSubnetGroup(NamedResource):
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
        "name": text(
            "The group's name. RDS ignores its case.", r"^[a-zA-Z0-9._ -]{1,255}$", required=True, normalize=str.lower
        )
    }
    properties = {
        "subnet_ids": Field(
            {**TEXTS, "minItems": 2},
            "Subnets of one VPC, in at least two availability zones.",
            required=True,
            normalize=unordered,
            holds=True,
        ),
        "description": Field({**TEXT, "minLength": 1}, "What the group is for.", default="Managed by gitstate"),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The group's ARN.", identifies=True, from_key=True),
        "vpc_id": Output("The VPC of its subnets."),
    }
    permissions = allow(
        "rds",
        read="DescribeDBSubnetGroups ListTagsForResource",
        write="CreateDBSubnetGroup ModifyDBSubnetGroup DeleteDBSubnetGroup AddTagsToResource RemoveTagsFromResource",
        also=Permissions(write=("iam:CreateServiceLinkedRole",)),
    )

    contents = holds_nothing

    service = "rds"
    tagging = TAGGING
    absent = ("DBSubnetGroupNotFoundFault",)
    passing = {
        "InvalidSubnet": 1,
        "InvalidParameterValue:subnets": 1,  # too new to be seen, or still used by a database that has just gone
        "InvalidParameterValue:Missing necessary credentials": 2,  # the account's first use makes RDS's own role
        "InvalidDBSubnetGroupStateFault": 2,
    }

    def predict(self, key: Values) -> Values:
        name = key["name"].lower()
        return {"id": name, "arn": self.connection.arn("rds", f"subgrp:{name}")}

    def read(self, query: Query) -> Live | None:
        reply = self.api.get("DescribeDBSubnetGroups", DBSubnetGroupName=query.key["name"].lower())
        for group in reply.get("DBSubnetGroups", ()):
            pairs = self.api.read("ListTagsForResource", ResourceName=group["DBSubnetGroupArn"]).get("TagList")
            return self._parse(group, tags.from_pairs(pairs))
        return None

    def scan(self) -> Iterable[Query]:
        names = (group["DBSubnetGroupName"] for group in self.api.items("DescribeDBSubnetGroups", "DBSubnetGroups"))
        return [Query({"name": name}) for name in names if name != "default"]

    def _parse(self, group: Reply, tagged: Tags) -> Live:
        properties = {
            "subnet_ids": unordered(subnet["SubnetIdentifier"] for subnet in group["Subnets"]),
            "description": group["DBSubnetGroupDescription"],
        }
        outputs = {"arn": group["DBSubnetGroupArn"], "vpc_id": group.get("VpcId")}
        return self.live(group["DBSubnetGroupName"], tagged, properties, outputs)

    def create(self, desired: Desired) -> Live:
        tagged = tags.at_creation(desired)
        request = _request(desired.key["name"].lower(), self.defaults() | dict(desired.properties))
        reply = self.api.write(
            "CreateDBSubnetGroup", taken=["DBSubnetGroupAlreadyExists"], Tags=tags.to_pairs(tagged), **request
        )
        return self._parse(reply["DBSubnetGroup"], tagged)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self.api.write("ModifyDBSubnetGroup", **_request(live.id, {**live.properties, **changes}))

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteDBSubnetGroup", DBSubnetGroupName=live.id)


def _request(name: str, wanted: Values) -> Values:
    return {
        "DBSubnetGroupName": name,
        "DBSubnetGroupDescription": wanted["description"],
        "SubnetIds": unordered(wanted["subnet_ids"]),
    }
