from __future__ import annotations

from gitstate_aws.declared import Filtered, arn, ec2_tags
from gitstate_aws.resources.connectivity import built_in_parts


class DefaultRouteTable(built_in_parts.BuiltInPart):
    name = "aws.default_route_table"
    doc = "A VPC's main route table, which every subnet uses that has no other."
    given = "aws.vpc"
    example = """\
main_routes:
  type: aws.default_route_table
  key:
    vpc_id: ${{ resources.network.id }}
  properties:
    tags: {Name: shop-main}
"""
    notes = f"""\
{built_in_parts.NOTES}
Each route is an `aws.route`. Routes that config doesn't declare are left alone. Config can't also declare the table as
an `aws.route_table`.
"""
    key = built_in_parts.KEY
    create_overwrites = False
    outputs = {"arn": arn("ec2:route-table/{id}")}

    service = "ec2"
    id = "{RouteTableId}"
    finds = Filtered(
        "DescribeRouteTables", "RouteTables[?Associations[?Main]]", {"id": "route-table-id", "vpc_id": "vpc-id"}
    )
    tag_calls = ec2_tags("route-table")

    absent = ("InvalidRouteTableID.NotFound",)
