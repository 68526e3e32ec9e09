from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from gitstate.sdk import AlreadyExists, Desired, Live, Marking, Output, Query, Values, holds_nothing
from gitstate_aws.casing import pascal
from gitstate_aws.client import Reply
from gitstate_aws.ec2 import having
from gitstate_aws.fields import allow, ipv4_range, ipv6_range, text
from gitstate_aws.resource import AwsResource, Problems
from gitstate_aws.resources.network.route_table import TABLES, RouteTable, is_main, is_part_of_vpc, own_tables, route_id
from gitstate_aws.resources.network.vpc import default_vpc

_DESTINATIONS = {
    "destination_cidr_block": text("An IPv4 range.", normalize=ipv4_range),
    "destination_ipv6_cidr_block": text("An IPv6 range.", normalize=ipv6_range),
    "destination_prefix_list_id": text("A managed prefix list."),
}
_TARGETS = {
    "gateway_id": text("An internet gateway or a virtual private gateway.", "^(igw|vgw)-", default=None),
    "nat_gateway_id": text("A NAT gateway.", default=None, holds=True),
    "egress_only_gateway_id": text("An egress-only internet gateway.", default=None),
    "transit_gateway_id": text("A transit gateway.", default=None),
    "vpc_peering_connection_id": text("A VPC peering connection.", default=None),
    "network_interface_id": text("A network interface, such as an instance's.", default=None),
    "vpc_endpoint_id": text("A Gateway Load Balancer's or a firewall's endpoint.", default=None),
    "carrier_gateway_id": text("A carrier gateway.", default=None),
    "local_gateway_id": text("An Outpost's local gateway.", default=None),
    "core_network_arn": text("A Cloud WAN core network.", default=None),
}


class Route(AwsResource):
    name = "aws.route"
    doc = "Where a route table sends the traffic for one destination."
    example = (
        RouteTable.example
        + """\
internet:
  type: aws.internet_gateway
  key:
    tags: {Name: shop}
  properties:
    vpc_id: ${{ resources.network.id }}
way_out:
  type: aws.route
  key:
    route_table_id: ${{ resources.public.id }}
    destination_cidr_block: 0.0.0.0/0
  properties:
    gateway_id: ${{ resources.internet.id }}
"""
    )
    notes = """\
The key has exactly one destination, and the properties exactly one target. A new target replaces the old in one call,
with no gap. That also repairs a blackhole, which is a route whose target is gone.

The local route, propagated routes and those of gateway endpoints are AWS's own: they are never found, changed or
discovered. A declared route may have the destination of a propagated one, and outranks it.

Of the targets, `egress_only_gateway_id`, `transit_gateway_id`, `vpc_peering_connection_id`, `network_interface_id`,
`vpc_endpoint_id`, `carrier_gateway_id`, `local_gateway_id` and `core_network_arn` are tested only against the API's
model.
"""
    key = {"route_table_id": text("The table.", required=True), **_DESTINATIONS}
    properties = _TARGETS
    outputs = {"state": Output("`active`, or `blackhole` if the target is gone.", changes_with=tuple(_TARGETS))}
    permissions = allow(
        "ec2", read="DescribeRouteTables", write="CreateRoute ReplaceRoute DeleteRoute", scan="DescribeVpcs"
    )
    marking = Marking.NEVER
    parent_fields = {"route_table_id": None}  # an `aws.route_table` or an `aws.default_route_table`
    plain = "*_id core_network_arn"

    service = "ec2"
    absent = ("InvalidRoute.NotFound", "InvalidRouteTableID.NotFound")
    passing = {
        "InvalidGatewayID.NotFound": 1,
        "InvalidInternetGatewayID.NotFound": 1,
        "InvalidNatGatewayID.NotFound": 1,
        "InvalidNetworkInterfaceID.NotFound": 1,
        "InvalidTransitGatewayID.NotFound": 1,
        "InvalidParameterValue:belong to different networks": 1,  # a gateway that was only just attached
        "InvalidParameterValue:no route defined": 1,
    }

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        tables = having(self.api, TABLES, "route-table-id", (q.key["route_table_id"] for q in queries))
        routes = {live.id: [live] for table in tables for _, live in _routes(table)}
        return [routes.get(_id(query.key), []) for query in queries]

    def scan(self) -> Iterable[Query]:
        built_in = default_vpc(self.api)
        for table in own_tables(self.api, self.connection.account_id):
            for key, live in _routes(table):
                way_out = key.get("destination_cidr_block") == "0.0.0.0/0" and live.properties["gateway_id"]
                if not (way_out and table["VpcId"] == built_in and is_main(table)):
                    yield Query(key)

    def create(self, desired: Desired) -> Live:
        try:
            self.api.write("CreateRoute", taken=["RouteAlreadyExists"], **_request(desired))
        except AlreadyExists as taken:
            remedy = "If that is the local route or a gateway endpoint's, it is AWS's own: remove this declaration."
            raise AlreadyExists(str(taken), remedy) from None
        return Live(_id(desired.key), None, dict.fromkeys(_TARGETS) | dict(desired.properties), {"state": "active"})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self.api.write("ReplaceRoute", **_request(desired))

    contents = holds_nothing  # its declaration says all of it

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteRoute", **_place(live.id))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        for what, names, values in (("destination", _DESTINATIONS, key), ("target", _TARGETS, properties)):
            given = [name for name in names if name in values]
            if len(given) != 1:
                yield (given or list(names))[-1], f"a route has exactly one {what}: `{'`, `'.join(given or names)}`"


def _routes(table: Reply) -> Iterator[tuple[Values, Live]]:
    """Those that somebody made, each with its key."""
    within = table["VpcId"] if is_part_of_vpc(table) else None
    for route in table.get("Routes", ()):
        targets = {name: route.get(_member(name)) for name in _TARGETS}
        gateway = targets["gateway_id"] or ""
        if not gateway.startswith(("igw-", "vgw-")):
            is_balancer = gateway.startswith("vpce-") and not route.get("DestinationPrefixListId")
            targets |= {"gateway_id": None, "vpc_endpoint_id": gateway if is_balancer else None}
        key = {"route_table_id": table["RouteTableId"]}
        key |= {name: route[pascal(name)] for name in _DESTINATIONS if route.get(pascal(name))}
        if route.get("Origin") == "CreateRoute" and any(targets.values()):
            yield key, Live(_id(key), None, targets, {"state": route.get("State")}, within=within)


def _id(key: Values) -> str:
    destinations = [spec.canonical(key[name]) for name, spec in _DESTINATIONS.items() if key.get(name)]
    return route_id(key["route_table_id"], *destinations)


def _place(id: str) -> Values:
    table, _, destination = id.rpartition("_")
    kind = "PrefixListId" if "/" not in destination else "Ipv6CidrBlock" if ":" in destination else "CidrBlock"
    return {"RouteTableId": table, f"Destination{kind}": destination}


def _request(desired: Desired) -> Values:
    return {**_place(_id(desired.key)), **{_member(name): value for name, value in desired.properties.items()}}


def _member(target: str) -> str:
    return "EgressOnlyInternetGatewayId" if target == "egress_only_gateway_id" else pascal(target)
