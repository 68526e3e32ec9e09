from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.sdk import AlreadyExists, Desired, Live, ProviderError, Query, State, Unfinished, Values, is_known
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Filtered, Patch, Scalar, Sighting, Sometimes, keyed, member, output
from gitstate_aws.ec2 import having
from gitstate_aws.fields import BOOLEAN, allow
from gitstate_aws.resources.connectivity import peering


class PeeringConnection(peering.PeeringSide):
    name = "aws.vpc_peering_connection"
    doc = "A request to join two VPCs, and then the link between them."
    given = "aws.vpc"
    example = """\
office:
  type: aws.vpc
  key:
    tags: {Name: office}
  properties: {cidr_block: 10.1.0.0/16}
link:
  type: aws.vpc_peering_connection
  key:
    vpc_id: ${{ resources.network.id }}
    peer_vpc_id: ${{ resources.office.id }}
  properties: {auto_accept: true}
"""
    notes = """\
A peer in another account or region accepts with an `aws.vpc_peering_connection_accepter`, which also sets that side's
options. AWS takes options only once the request is accepted, so until then `requester` and `accepter` wait for a later
run. A request that was rejected, or has expired, is made again.

Traffic needs an `aws.route` on each side.
"""
    key = {
        "vpc_id": keyed("VpcId", "The VPC that asks.", read="RequesterVpcInfo.VpcId", parent="aws.vpc", holds=True),
        "peer_vpc_id": keyed("PeerVpcId", "The other VPC.", read="AccepterVpcInfo.VpcId", within=True),
    }
    properties = {
        "peer_owner_id": member(
            "PeerOwnerId",
            "Its account, if that is another.",
            read="AccepterVpcInfo.OwnerId",
            immutable=True,
            open_ended=True,
        ),
        "peer_region": member(
            "PeerRegion",
            "Its region, if that is another.",
            read="AccepterVpcInfo.Region",
            immutable=True,
            open_ended=True,
        ),
        "auto_accept": member(
            "auto_accept",
            "Whether to accept it too, within one account and region. An acceptance can't be taken back.",
            read=peering.ACCEPTED,
            shape=Scalar(BOOLEAN),
            satisfies=lambda live, declared: bool(live),
            open_ended=True,
        ),
        "requester": peering.options(
            "Requester", "Whether the peer resolves this VPC's public names to private addresses."
        ),
        "accepter": peering.options("Accepter", "The same the other way, within one account and region."),
    }
    outputs = {
        "accept_status": output("Status.Code", "`pending-acceptance` or `active`.", changes_with=("auto_accept",)),
    }
    permissions = allow("ec2", write="AcceptVpcPeeringConnection")
    create_overwrites = False  # `create` looks first

    finds = Filtered(*peering.CONNECTIONS, {"id": "vpc-peering-connection-id", "vpc_id": "requester-vpc-info.vpc-id"})
    creates = Create("CreateVpcPeeringConnection", "VpcPeeringConnection", later="requester")
    updates = [Patch("ModifyVpcPeeringConnectionOptions")]
    deletes = Call("DeleteVpcPeeringConnection")
    data = [
        Sometimes(
            "another account's acceptance", f"{peering.ACCEPTED} && AccepterVpcInfo.OwnerId != RequesterVpcInfo.OwnerId"
        )
    ]

    def is_built_in(self, document: Reply) -> bool:
        return not self.is_here(document, "Requester")

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        if live and live.outputs["accept_status"] == "pending-acceptance":
            return replace(live, withheld=live.withheld | {"requester", "accepter"})
        if live and not self.is_here(sighting.document, "Accepter"):  # they are the other side's to say
            theirs = frozenset({"auto_accept", "accepter"})
            return replace(
                live, properties={n: v for n, v in live.properties.items() if n not in theirs}, withheld=theirs
            )
        return live

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        """Asked to join two VPCs that are joined, AWS answers with the connection that they have."""
        given, here = (
            desired.properties,
            {"peer_owner_id": self.connection.account_id, "peer_region": self.connection.region},
        )
        is_far = any(is_known(given.get(name)) and given.get(name, value) != value for name, value in here.items())
        if is_far and (given.get("auto_accept") is True or "accepter" in given):
            message = "`auto_accept` and `accepter` can't reach a peer in another account or region"
            raise ProviderError(message, "Declare an `aws.vpc_peering_connection_accepter` there.")
        if live is None and is_known(desired.key):
            for other in self.find(
                [Query({"vpc_id": desired.key["peer_vpc_id"], "peer_vpc_id": desired.key["vpc_id"]})]
            )[0]:
                message = f"{other.id} already joins these VPCs, from the other side"
                raise ProviderError(message, "Swap `vpc_id` and `peer_vpc_id`, or delete that connection first.")

    def create(self, desired: Desired) -> Live:
        """A request that has failed can't be deleted. So it counts as absent, and only this says why."""
        self.preview(None, desired, ())
        for existing in self.find([Query(desired.key)])[0]:
            raise AlreadyExists(f"{existing.id} already joins these VPCs")
        live, runtime = super().create(desired), self.connection.runtime
        for _ in runtime.attempts(runtime.lag):
            listed = having(self.api, peering.CONNECTIONS, "vpc-peering-connection-id", [live.id])
            status: Reply = next((each["Status"] for each in listed if each["VpcPeeringConnectionId"] == live.id), {})
            if status.get("Code") == "failed":
                raise ProviderError(
                    f"{live.id} has failed: {status.get('Message')}", "Remove the cause, and run again."
                )
            if status.get("Code", "initiating-request") != "initiating-request":
                break
        return replace(live, state=State.BUSY)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if changes.get("auto_accept"):
            self.send("AcceptVpcPeeringConnection", self.facts(live))
            raise Unfinished(f"{live.id} to become active")
        super().change(live, desired, changes)
