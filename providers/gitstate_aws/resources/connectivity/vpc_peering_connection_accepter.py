from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import AlreadyExists, Desired, Field, Live, NotYet, ProviderError, State, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Filtered, Nothing, Patch, Read, Sighting, TagCalls, keyed, output
from gitstate_aws.declared.calling import Described
from gitstate_aws.ec2 import having
from gitstate_aws.resources.connectivity import peering
from gitstate_aws.tags import Tags

_BY_ID = "vpc-peering-connection-id"


class Accepter(peering.PeeringSide):
    name = "aws.vpc_peering_connection_accepter"
    doc = "The acceptance of a peering request from another account or region."
    example = """\
link:
  type: aws.vpc_peering_connection_accepter
  key: {vpc_peering_connection_id: pcx-0123456789abcdef0}
"""
    notes = """\
Each side has tags of its own, so this side has its own mark. A delete takes that mark off and leaves the link, which
is the requester's to delete. Within one account and region, give the connection `auto_accept` instead.
"""
    key = {"vpc_peering_connection_id": keyed("VpcPeeringConnectionId", "The request.", within=True)}
    properties = {
        "auto_accept": Field(
            {"type": "boolean", "enum": [True]}, "It always accepts.", create_only=True, procedural=True
        ),
        "accepter": peering.options(
            "Accepter", "Whether the requester resolves this VPC's public names to private addresses."
        ),
    }
    outputs = {
        "accept_status": output("Status.Code", "`active`."),
        "vpc_id": output("AccepterVpcInfo.VpcId", "The VPC on this side."),
        "peer_vpc_id": output("RequesterVpcInfo.VpcId", "The VPC that asked."),
        "peer_owner_id": output("RequesterVpcInfo.OwnerId", "Its account."),
        "peer_region": output("RequesterVpcInfo.Region", "Its region."),
    }

    create_overwrites = False  # `create` looks first

    finds = Filtered("DescribeVpcPeeringConnections", "VpcPeeringConnections", {"vpc_peering_connection_id": _BY_ID})
    terraform = None  # in terraform/connectivity.py
    creates = Create("AcceptVpcPeeringConnection", "VpcPeeringConnection")
    updates = [Patch("ModifyVpcPeeringConnectionOptions")]
    deletes = Call("DeleteTags")
    tag_calls = TagCalls("CreateTags", "DeleteTags", Resources=["{id}"])
    data = [Nothing("the link stays")]

    def items_for(self, read: Read, request: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        for item in super().items_for(read, request, unless):
            is_accepted = item.get("Status", {}).get("Code") in ("provisioning", "active")
            if is_accepted and self.is_our_side(item):
                yield item

    def is_our_side(self, document: Reply) -> bool:
        return self.is_here(document, "Accepter") and not self.is_here(document, "Requester")

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        return replace(super().described(sighting, tagged, properties), on_delete={"link_stays": True})

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        if live is None:
            self._request(desired)

    def _request(self, desired: Desired) -> Reply | None:
        """Raises if it is not for this side to accept."""
        id = desired.key["vpc_peering_connection_id"]
        for item in having(self.api, peering.CONNECTIONS, _BY_ID, [id]):
            if item["VpcPeeringConnectionId"] != id:
                continue
            if not self.is_here(item, "Accepter"):
                raise ProviderError(
                    f"{id} is a request to another account or region", "Give this resource that `provider`."
                )
            if self.is_here(item, "Requester"):
                raise ProviderError(
                    f"{id} is within one account and region", "Give the connection `auto_accept: true`."
                )
            return item
        return None

    def create(self, desired: Desired) -> Live:
        """The mark comes first, so that no run leaves it accepted without one."""
        id = desired.key["vpc_peering_connection_id"]
        code = (self._request(desired) or {}).get("Status", {}).get("Code", "not to be found")
        if code in ("provisioning", "active"):
            raise AlreadyExists(f"{id} is accepted already")
        if code != "pending-acceptance":
            raise NotYet(f"{id} is {code}", "Have the other side make the request.", patience=3)
        self.api.write("CreateTags", Resources=[id], Tags=tags.to_pairs(tags.at_creation(desired)))
        return replace(super().create(desired), owner=desired.owner, state=State.BUSY)

    def remove(self, live: Live, force: bool) -> None:
        self.mark(live, None)
