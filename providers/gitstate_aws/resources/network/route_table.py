from __future__ import annotations

from gitstate.sdk import UNKNOWN, Live, Values
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.declared import (
    Call,
    Create,
    Data,
    DeclaredType,
    Filtered,
    InTerraform,
    arn,
    described,
    ec2_tags,
    member,
    output,
)
from gitstate_aws.ec2 import owned

TABLES = ("DescribeRouteTables", "RouteTables")

_DESTINATIONS = ("DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId")


def _inline_routes(attributes: Values) -> Values:
    routes = attributes.get("route", ())
    if routes is UNKNOWN or UNKNOWN in routes:
        return {"destinations": [UNKNOWN]}
    places = ("cidr_block", "ipv6_cidr_block", "destination_prefix_list_id")
    return {"destinations": [route[name] for route in routes for name in places if route.get(name)]}


class RouteTable(DeclaredType):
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
doesn't declare are left alone. A gateway endpoint's route is that `aws.vpc_endpoint`'s: while the endpoint keeps it, a
delete needs `deletion: force`.

A VPC's main table is AWS's own, and `discover` leaves it out. It can be taken with `adopt` and `adopt_id`, and released
again, but only its VPC's delete removes it.
"""
    key = {"tags": tags.KEY}
    properties = {"vpc_id": member("VpcId", "The VPC.", required=True, immutable=True, holds=True)}
    outputs = {
        "arn": arn("ec2:route-table/{id}", "The table's ARN."),
        "main": output("Main", "Whether it is its VPC's main table."),
    }
    terraform = InTerraform(options={"declares": _inline_routes})

    service = "ec2"
    id = "{RouteTableId}"
    finds = Filtered(*TABLES, {"id": "route-table-id"})
    built_in = "Associations[?Main]"
    creates = Create("CreateRouteTable", "RouteTable")
    deletes = Call("DeleteRouteTable", RouteTableId="{id}")
    tag_calls = ec2_tags("route-table")
    data = [Data("the routes that the run doesn't delete")]
    absent = ("InvalidRouteTableID.NotFound",)
    passing = {"InvalidVpcID.NotFound": 1, "DependencyViolation": 3}

    def tidied(self, document: Reply) -> Reply:
        return document | {"Main": is_main(document)}

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        remedy = "Release it with `keep` under `removed`, or make another table the main one."
        return ("it is its VPC's main table", remedy) if live.outputs["main"] is True else None

    def parts(self, live: Live) -> dict[str, str]:
        """Only Terraform's tables declare routes of their own."""
        inline = {destination for each in live.declared for destination in each.get("destinations", ())}
        made = (route for route in _added(live) if not _is_endpoints(route))
        places = (route[name] for route in made for name in _DESTINATIONS if route.get(name))
        return {route_id(live.id, place): f"the route to {place}" for place in places if not inline & {place, UNKNOWN}}

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        return [("aws.vpc_endpoint", e["GatewayId"]) for e in _added(live) if _is_endpoints(e) and not force]


def _added(table: Live) -> list[Reply]:
    return [route for route in described(table).document.get("Routes", ()) if _was_added(route)]


def _is_endpoints(route: Reply) -> bool:
    return bool(route.get("GatewayId", "").startswith("vpce-") and route.get("DestinationPrefixListId"))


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
    return owned(api.items(*TABLES), account)
