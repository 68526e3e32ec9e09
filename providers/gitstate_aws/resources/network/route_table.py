from __future__ import annotations

from collections.abc import Mapping

from gitstate.sdk import UNKNOWN, Desired, Live, Output, Values, holds_nothing
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.ec2 import Ec2Resource, owned
from gitstate_aws.fields import allow, text

_DESTINATIONS = ("DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId")


class RouteTable(Ec2Resource):
    name = "aws.route_table"
    doc = "A set of routes for subnets to use."
    example = """\
network:
  type: aws.vpc
  key:
    tags: {Name: shop}
  properties: {cidr_block: 10.0.0.0/16}
public:
  type: aws.route_table
  key:
    tags: {Name: shop-public}
  properties:
    vpc_id: ${{ resources.network.id }}
"""
    notes = """\
Each route is an `aws.route`, and each subnet's use of the table an `aws.route_table_association`. Routes that config
doesn't declare are left alone. A delete would take them along, so they count as contents.

A VPC's main table is AWS's own, and `discover` leaves it out. It can be taken with `adopt` and `adopt_id`, and released
again, but only its VPC's delete removes it.
"""
    key = {"tags": tags.KEY}
    properties = {"vpc_id": text("The VPC.", required=True, immutable=True, holds=True), "tags": tags.PROPERTY}
    outputs = {
        "arn": Output("The table's ARN.", identifies=True),
        "main": Output("Whether it is its VPC's main table."),
    }
    permissions = allow(
        "ec2", read="DescribeRouteTables", write="CreateRouteTable DeleteRouteTable CreateTags DeleteTags"
    )
    unique = False

    noun = "route-table"
    listing = ("DescribeRouteTables", "RouteTables")
    identifier = ("RouteTableId", "route-table-id")
    absent = ("InvalidRouteTableID.NotFound",)
    passing = {"InvalidVpcID.NotFound": 1, "DependencyViolation": 3}

    def parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        id = item["RouteTableId"]
        outputs = {"arn": self.arn(id), "main": is_main(item)}
        return self.live(id, tags.from_pairs(item.get("Tags")), {"vpc_id": item["VpcId"]}, outputs)

    def is_built_in(self, item: Reply) -> bool:
        return is_part_of_vpc(item)

    def create(self, desired: Desired) -> Live:
        marks = self.tag_specifications(desired)
        reply = self.api.write("CreateRouteTable", VpcId=desired.properties["vpc_id"], TagSpecifications=marks)
        return self.created(reply["RouteTable"], desired)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """Only its tags can change."""

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        remedy = "Release it with `keep` under `removed`, or make another table the main one."
        return ("it is its VPC's main table", remedy) if live.outputs["main"] is True else None

    contents = holds_nothing  # but for its `parts`

    def parts(self, live: Live) -> Mapping[str, str]:
        """Only Terraform's tables declare routes of their own."""
        inline = {destination for each in live.declared for destination in each.get("destinations", ())}
        made = (route for route in self.steadily(self.item, live.id).get("Routes", ()) if _was_added(route))
        places = (route[name] for route in made for name in _DESTINATIONS if route.get(name))
        return {route_id(live.id, place): f"the route to {place}" for place in places if not inline & {place, UNKNOWN}}

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteRouteTable", RouteTableId=live.id)


def route_id(table: str, *destinations: str) -> str:
    return "_".join([table, *destinations])


def _was_added(route: Reply) -> bool:
    """By a person or a tool, or for a gateway endpoint, and so neither local nor propagated."""
    return route.get("Origin") == "CreateRoute" and route.get("GatewayId") != "local"


def is_main(table: Reply) -> bool:
    return any(association.get("Main") for association in table.get("Associations", ()))


def is_part_of_vpc(table: Reply) -> bool:
    """A main table that nobody has adopted."""
    return is_main(table) and tags.OWNER not in tags.from_pairs(table.get("Tags"))


def own_tables(api: Client, account: str) -> list[Reply]:
    return owned(api.items(*RouteTable.listing), account)
