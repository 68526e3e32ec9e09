from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Marking, ProviderError, Uncertain, Values
from gitstate_aws import tags
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Scalar, Sighting, Status, described, keyed
from gitstate_aws.declared.calling import Described
from gitstate_aws.fields import TEXT, allow
from gitstate_aws.resources.connectivity.vpc_endpoint import VpcEndpoint
from gitstate_aws.resources.identity import item_marks
from gitstate_aws.tags import Tags


class EndpointRoute(DeclaredType):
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
    notes = """\
The endpoint's `route_table_ids` leaves this table alone, and the table can move between that list and this type in one
commit, with no gap. If the endpoint is not this project's, the mark is a tag of the endpoint, `gitstate:item:…`.
"""
    key = {
        "vpc_endpoint_id": keyed("VpcEndpointId", "The endpoint.", parent="aws.vpc_endpoint", holds=True),
        "route_table_id": keyed("RouteTableId", "The table.", shape=Scalar(TEXT), holds=True, within=True),
    }
    item_of = ("vpc_endpoint_id", "route_table_ids", "route_table_id")
    marking = Marking.NEVER
    marks_beside = True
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

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        live = super().described(sighting, tagged, properties)
        mark = item_marks.read(tags.from_pairs(sighting.document.get("Tags")), live.key["route_table_id"])
        return replace(live, properties=live.key, owner=mark.get(tags.OWNER), creator=mark.get(tags.CREATOR))

    def create(self, desired: Desired) -> Live:
        """The mark comes first, or a run of the endpoint's owner could take the table off again."""
        owner, creator = (desired.owner, desired.creator) if desired.under_another else (None, None)
        self._mark(desired.key, owner, creator)  # one may have outlived its association
        try:
            return replace(super().create(desired), owner=owner, creator=creator)
        except ProviderError as problem:
            if owner and not isinstance(problem, Uncertain):
                with suppress(ProviderError):
                    self._mark(desired.key, None, None)
            raise

    def mark(self, live: Live, owner: str | None) -> None:
        self._mark(described(live).key, owner, live.creator)

    def remove(self, live: Live, force: bool) -> None:
        super().remove(live, force)
        if live.owner:
            self.mark(live, None)

    def _mark(self, key: Values, owner: str | None, creator: str | None) -> None:
        tag = {"Key": item_marks.tag_for(key["route_table_id"])}
        tag |= {"Value": item_marks.written(owner, creator)} if owner else {}
        self.api.write("CreateTags" if owner else "DeleteTags", Resources=[key["vpc_endpoint_id"]], Tags=[tag])
