from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Desired, Field, Live, NotYet, Output, Values
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.ec2 import Ec2Resource
from gitstate_aws.fields import allow, one_of, text


class ElasticIp(Ec2Resource):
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
else's, so it counts as contents. Give `deletion: force` to one that nobody relies on.

A delete takes the address off its instance. It never takes it off anything else, such as a NAT gateway or a load
balancer: it waits three minutes for that to let go, then fails.

moto ignores `public_ipv4_pool` and `network_border_group`, so they are tested only against the API's model.
"""
    key = {"tags": tags.KEY}
    properties = {
        "domain": Field(one_of("vpc"), "Always `vpc`.", default="vpc", immutable=True),
        "instance": text("The instance that has the address. Its VPC needs an internet gateway.", default=None),
        "public_ipv4_pool": text("A pool of your own addresses to take it from.", default="amazon", immutable=True),
        "network_border_group": text("Where it is advertised from. Without it, the region.", immutable=True),
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The address's ARN.", identifies=True),
        "allocation_id": Output("The same as `id`."),
        "public_ip": Output("The address."),
        "association_id": Output("The id of its association, if it is in use.", changes_with=("instance",)),
        "network_interface_id": Output("The network interface that has it, if any.", changes_with=("instance",)),
    }
    for_endpoints = ("public_ip",)
    permissions = allow(
        "ec2",
        read="DescribeAddresses",
        write="AllocateAddress ReleaseAddress AssociateAddress DisassociateAddress DescribeNatGateways"
        " CreateTags DeleteTags",
    )
    unique = False

    noun = "elastic-ip"
    listing = ("DescribeAddresses", "Addresses")
    identifier = ("AllocationId", "allocation-id")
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

    def describe(self, filters: list[Values]) -> Iterable[Reply]:
        return addresses(self.api, filters)

    def parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        id = item["AllocationId"]
        properties = {
            "domain": "vpc",
            "instance": item.get("InstanceId") or None,
            "public_ipv4_pool": item.get("PublicIpv4Pool") or "amazon",
            "network_border_group": item.get("NetworkBorderGroup"),
        }
        outputs = {
            "arn": self.arn(id),
            "allocation_id": id,
            "public_ip": item.get("PublicIp") or item.get("CarrierIp"),
            "association_id": item.get("AssociationId") or None,
            "network_interface_id": item.get("NetworkInterfaceId") or None,
        }
        return self.live(id, tags.from_pairs(item.get("Tags")), properties, outputs)

    def is_built_in(self, item: Reply) -> bool:
        return bool(item.get("ServiceManaged"))

    def create(self, desired: Desired) -> Live:
        pool = desired.properties.get("public_ipv4_pool")
        reply = self.api.write(
            "AllocateAddress",
            Domain="vpc",
            PublicIpv4Pool=None if pool == "amazon" else pool,
            NetworkBorderGroup=desired.properties.get("network_border_group"),
            TagSpecifications=self.tag_specifications(desired),
        )
        return self.created(reply, desired)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if instance := changes.get("instance"):
            moving = bool(live.properties["instance"])
            self.api.write("AssociateAddress", AllocationId=live.id, InstanceId=instance, AllowReassociation=moving)
        elif "instance" in changes:
            self._take_off_instance(live)

    def contents(self, live: Live) -> str | None:
        return None if live.is_new else f"the public address {live.outputs['public_ip']}"

    def remove(self, live: Live, force: bool) -> None:
        if live.outputs["association_id"] and not live.properties["instance"] and not self._outlived_gateway(live):
            # Releasing a NAT gateway's address answers AuthFailure, which would read as bad credentials.
            message = f"{live.outputs['public_ip']} is in use by {live.outputs['network_interface_id']}"
            raise NotYet(message, "Delete what has that network interface, or disassociate the address.", patience=6)
        self._take_off_instance(live)
        border = live.properties["network_border_group"]
        self.api.write("ReleaseAddress", AllocationId=live.id, NetworkBorderGroup=border)

    def _outlived_gateway(self, live: Live) -> bool:
        """Whether the association that a read still shows is that of a NAT gateway that is gone."""
        gone = self.api.items("DescribeNatGateways", "NatGateways", Filter=[{"Name": "state", "Values": ["deleted"]}])
        had = {each.get("AssociationId") for gateway in gone for each in gateway.get("NatGatewayAddresses", ())}
        return live.outputs["association_id"] in had

    def _take_off_instance(self, live: Live) -> None:
        if live.properties["instance"]:
            gone = ["InvalidAssociationID.NotFound"]
            self.api.write("DisassociateAddress", unless=gone, AssociationId=live.outputs["association_id"])


def addresses(api: Client, filters: list[Values]) -> list[Reply]:
    """This list has no pages."""
    return list(api.read("DescribeAddresses", Filters=filters).get("Addresses", ()))
