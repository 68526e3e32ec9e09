from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import Desired, Live, Marking, Output, Query, State, Values, holds_nothing
from gitstate_aws.client import Reply
from gitstate_aws.ec2 import having
from gitstate_aws.fields import allow, text
from gitstate_aws.resource import AwsResource
from gitstate_aws.resources.network.route_table import TABLES, RouteTable, own_tables

_STATES = {"associating": State.BUSY, "associated": State.READY, "disassociating": State.GOING}


class RouteTableAssociation(AwsResource):
    name = "aws.route_table_association"
    doc = "Which route table a subnet uses."
    example = (
        RouteTable.example
        + """\
web:
  type: aws.subnet
  key:
    tags: {Name: shop-web}
  properties:
    vpc_id: ${{ resources.network.id }}
    cidr_block: 10.0.1.0/24
web_routes:
  type: aws.route_table_association
  key:
    subnet_id: ${{ resources.web.id }}
  properties:
    route_table_id: ${{ resources.public.id }}
"""
    )
    notes = """\
A subnet moves to another table in one call, with no gap. Without an association, it uses its VPC's main table.

AWS gives the association a new id at each move. That is `association_id`, while `id` stays the same.
"""
    key = {"subnet_id": text("The subnet.", required=True)}
    properties = {"route_table_id": text("The table, in the subnet's VPC.", required=True, holds=True)}
    outputs = {"association_id": Output("AWS's id for it.", changes_with=("route_table_id",))}
    permissions = allow(
        "ec2",
        read="DescribeRouteTables",
        write="AssociateRouteTable ReplaceRouteTableAssociation DisassociateRouteTable",
    )
    marking = Marking.NEVER
    parent_fields = {"subnet_id": "aws.subnet"}
    settles = True
    plain = "route_table_id"

    service = "ec2"
    absent = ("InvalidAssociationID.NotFound",)
    passing = {"InvalidRouteTableID.NotFound": 1, "InvalidSubnetID.NotFound": 1}

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        subnets = [query.key["subnet_id"] for query in queries]
        found = _by_subnet(having(self.api, TABLES, "association.subnet-id", subnets))
        return [[found[subnet]] if subnet in found else [] for subnet in subnets]

    def scan(self) -> Iterable[Query]:
        tables = own_tables(self.api, self.connection.account_id)
        return [Query({"subnet_id": subnet}) for subnet in _by_subnet(tables)]

    def create(self, desired: Desired) -> Live:
        subnet, table = desired.key["subnet_id"], desired.properties["route_table_id"]
        reply = self.api.write(
            "AssociateRouteTable", taken=["Resource.AlreadyAssociated"], SubnetId=subnet, RouteTableId=table
        )
        return _live(subnet, table, reply["AssociationId"], _state(reply) or State.BUSY)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        association, table = live.outputs["association_id"], changes["route_table_id"]
        self.api.write("ReplaceRouteTableAssociation", AssociationId=association, RouteTableId=table)

    contents = holds_nothing  # its declaration says all of it

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DisassociateRouteTable", AssociationId=live.outputs["association_id"])


def _by_subnet(tables: Iterable[Reply]) -> dict[str, Live]:
    found: dict[str, Live] = {}
    for table in tables:
        for each in table.get("Associations", ()):
            subnet, state = each.get("SubnetId"), _state(each)
            # During a move both tables list the subnet, and the one that it is leaving doesn't count.
            if subnet and state and not (subnet in found and state is State.GOING):
                found[subnet] = _live(subnet, table["RouteTableId"], each["RouteTableAssociationId"], state)
    return found


def _state(association: Reply) -> State | None:
    return _STATES.get(association.get("AssociationState", {}).get("State", "associated"))


def _live(subnet: str, table: str, association: str, state: State) -> Live:
    # Not the subnet's id alone, or whatever holds the subnet would seem to hold this too.
    return Live(f"{subnet}_routes", None, {"route_table_id": table}, {"association_id": association}, state)
