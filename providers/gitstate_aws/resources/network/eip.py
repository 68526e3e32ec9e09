from __future__ import annotations

from gitstate.sdk import Desired, Live, NotYet, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Data, DeclaredType, Filtered, Patch, arn, ec2_tags, member, output
from gitstate_aws.fields import allow, one_of, present

_TAKE_OFF = Call("DisassociateAddress", unless=["InvalidAssociationID.NotFound"], AssociationId="{association_id}")


class ElasticIp(DeclaredType):
    name = "aws.eip"
    doc = "A public IPv4 address that stays the same."
    example = """\
outbound:
  type: aws.eip
  key:
    tags: {Name: shop-outbound}
"""
    notes = """\
Its `id` is the allocation id, which `aws.nat_gateway` takes. A deleted address goes back to AWS and may become someone
else's. Give `deletion: force` to one that nobody relies on.

A delete takes the address off its instance. It never takes it off anything else, such as a NAT gateway or a load
balancer: it waits three minutes for that to let go, then fails.

moto ignores `public_ipv4_pool` and `network_border_group`, so they are tested only against the API's model.
"""
    key = {"tags": tags.KEY}
    properties = {
        "domain": member("Domain", "Always `vpc`.", schema=one_of("vpc"), default="vpc", always=True, immutable=True),
        "instance": member(
            "InstanceId", "The instance that has the address. Its VPC needs an internet gateway.", default=None
        ),
        "public_ipv4_pool": member(
            "PublicIpv4Pool", "A pool of your own addresses to take it from.", default="amazon", immutable=True
        ),
        "network_border_group": member(
            "NetworkBorderGroup", "Where it is advertised from. Without it, the region.", immutable=True
        ),
    }
    outputs = {
        "arn": arn("ec2:elastic-ip/{id}", "The address's ARN."),
        "allocation_id": output("AllocationId", "The same as `id`."),
        "public_ip": output("PublicIp || CarrierIp", "The address."),
        "association_id": output(
            "AssociationId", "The id of its association, if it is in use.", changes_with=("instance",)
        ),
        "network_interface_id": output(
            "NetworkInterfaceId", "The network interface that has it, if any.", changes_with=("instance",)
        ),
    }
    for_endpoints = ("public_ip",)
    permissions = allow("ec2", write="DescribeNatGateways")
    plain = "instance public_ipv4_pool network_border_group"

    service = "ec2"
    id = "{AllocationId}"
    target = {"AllocationId": "{id}"}
    finds = Filtered("DescribeAddresses", "Addresses", {"id": "allocation-id"})
    built_in = "ServiceManaged"
    creates = Create("AllocateAddress", "")
    updates = [
        Patch(
            Call("AssociateAddress", AllowReassociation=lambda facts: "InstanceId" in facts),
            "instance",
            clears=_TAKE_OFF,
        )
    ]
    deletes = Call("ReleaseAddress", NetworkBorderGroup="{network_border_group}")
    tag_calls = ec2_tags("elastic-ip")
    data = [Data("the address")]
    absent = ("InvalidAllocationID.NotFound",)
    passing = {
        "InvalidInstanceID.NotFound": 1,
        "InvalidInstanceID:valid state": 2,
        "IncorrectInstanceState": 2,
        "Gateway.NotAttached": 2,
        "InvalidIPAddress.InUse": 2,
        # A deleted NAT gateway keeps its hold on the address for a while after no read shows it.
        "InvalidNetworkInterfaceID.NotFound": 4,
        "AuthFailure:permission to access the specified resource": 4,
    }

    def tidied(self, document: Reply) -> Reply:
        return present(document) | {"Domain": "vpc"}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return {name: value for name, value in request.items() if (name, value) != ("PublicIpv4Pool", "amazon")}

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if "instance" in changes:  # any other is a part of the create that an emulator has ignored
            super().change(live, desired, {"instance": changes["instance"]})

    def contents(self, live: Live) -> str | None:
        return None if live.is_new else f"the public address {live.outputs['public_ip']}"

    def remove(self, live: Live, force: bool) -> None:
        if live.outputs["association_id"] and not live.properties["instance"] and not self._outlived_gateway(live):
            # Releasing a NAT gateway's address answers AuthFailure, which would read as bad credentials.
            message = f"{live.outputs['public_ip']} is in use by {live.outputs['network_interface_id']}"
            raise NotYet(message, "Delete what has that network interface, or disassociate the address.", patience=6)
        if live.properties["instance"]:
            self.send(_TAKE_OFF, self.facts(live))
        super().remove(live, force)

    def _outlived_gateway(self, live: Live) -> bool:
        """Whether the association that a read still shows is that of a NAT gateway that is gone."""
        gone = self.api.items("DescribeNatGateways", "NatGateways", Filter=[{"Name": "state", "Values": ["deleted"]}])
        had = {each.get("AssociationId") for gateway in gone for each in gateway.get("NatGatewayAddresses", ())}
        return live.outputs["association_id"] in had
