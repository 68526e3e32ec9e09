from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from gitstate.sdk import NotYet, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Nothing, Read, Scalar, Status, keyed
from gitstate_aws.fields import TEXT, allow
from gitstate_aws.resources.connectivity.vpc_endpoint import VpcEndpoint
from gitstate_aws.resources.identity import item_marks


class EndpointRoute(item_marks.MarkedItem):
    name = "aws.vpc_endpoint_route_table_association"
    doc = "Gives a route table the route to a gateway endpoint."
    given = "aws.route_table"
    example = """\
tables:
  type: aws.vpc_endpoint
  key:
    vpc_id: ${{ resources.network.id }}
    service_name: com.amazonaws.us-east-1.dynamodb
public_to_tables:
  type: aws.vpc_endpoint_route_table_association
  key:
    vpc_endpoint_id: ${{ resources.tables.id }}
    route_table_id: ${{ resources.public.id }}
"""
    notes = f"""\
The endpoint's `route_table_ids` leaves this table alone, and the table can move between that list and this type in one
commit, with no gap.

{item_marks.NOTES.format("endpoint")}"""
    key = {
        "vpc_endpoint_id": keyed("VpcEndpointId", "The endpoint.", parent="aws.vpc_endpoint", holds=True),
        "route_table_id": keyed("RouteTableId", "The table.", shape=Scalar(TEXT), holds=True, within=True),
    }
    item_of = ("vpc_endpoint_id", "route_table_ids", "route_table_id")
    parent_fields = {"vpc_endpoint_id": "aws.vpc_endpoint"}
    permissions = allow("ec2", write="CreateTags DeleteTags")

    service = "ec2"
    finds = Read("DescribeVpcEndpoints", "VpcEndpoints", VpcEndpointIds=["{vpc_endpoint_id}"])
    scans = Read("DescribeVpcEndpoints", "VpcEndpoints")
    status = Status("State", gone="deleted", going="deleting", busy="pending")
    creates = Create("ModifyVpcEndpoint", AddRouteTableIds=["{route_table_id}"])
    deletes = Call(
        "ModifyVpcEndpoint", RemoveRouteTableIds=["{route_table_id}"], unless=["InvalidRouteTableId.NotFound"]
    )
    data = [Nothing()]
    terraform = None  # there it is a part of the endpoint
    absent = VpcEndpoint.absent
    passing = VpcEndpoint.passing

    def items_for(self, read: Read, request: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        for endpoint in super().items_for(read, request, unless):
            yield from (endpoint | {"RouteTableId": table} for table in endpoint.get("RouteTableIds", ()))

    def read_parent(self, id: str) -> Reply:
        for endpoint in self.api.get("DescribeVpcEndpoints", VpcEndpointIds=[id]).get("VpcEndpoints", ()):
            return dict(endpoint)
        raise NotYet(f"{id} can't be found", "Check the endpoint's id, and the provider's region.")

    def tag_parent(self, id: str, pairs: list[dict[str, str]], unless: Sequence[str]) -> Reply:
        return self.api.write("CreateTags", unless=unless, Resources=[id], Tags=pairs)

    def untag_parent(self, id: str, name: str) -> None:
        self.api.write("DeleteTags", unless=self.absent, Resources=[id], Tags=[{"Key": name}])
