from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import Live, Permissions, Query
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Nothing, Patch, Read, Sighting, keyed, member, output, paths
from gitstate_aws.resources.naming.cloud_map import CloudMap

_ZONE = "Properties.DnsProperties.HostedZoneId"


class PrivateDnsNamespace(CloudMap):
    name = "aws.service_discovery_private_dns_namespace"
    doc = "A domain in which a VPC's services find each other."
    given = "aws.vpc"
    example = """\
internal:
  type: aws.service_discovery_private_dns_namespace
  key: {vpc: "${{ resources.network.id }}", name: shop.internal}
"""
    notes = (
        "Each VPC can have its own namespace of one name. Cloud Map makes a hosted zone for it, and deletes that too."
    )
    key = {"vpc": keyed("Vpc", "The VPC's id.", parent="aws.vpc"), "name": keyed("Name", "The domain.")}
    properties = {"description": member("Description", "What it is for.", default="")}
    outputs = {**CloudMap.outputs, "hosted_zone": output(_ZONE, "The id of its zone in Route 53.")}
    for_keys = ("hosted_zone",)
    permissions = Permissions(
        read=("route53:GetHostedZone", "servicediscovery:ListServices"),
        write=(
            *("servicediscovery:GetOperation", "route53:CreateHostedZone", "route53:DeleteHostedZone"),
            *("route53:ListHostedZonesByName", "ec2:DescribeVpcs", "ec2:DescribeRegions"),
        ),
    )

    finds = Read("ListNamespaces", "Namespaces[?Type == 'DNS_PRIVATE']")
    creates = Create("CreatePrivateDnsNamespace", taken="NamespaceAlreadyExists")
    updates = [Patch("UpdatePrivateDnsNamespace", "description=Namespace.Description")]
    deletes = Call("DeleteNamespace")
    data = [Nothing("Cloud Map refuses it while there is a service")]
    absent = ("NamespaceNotFound", "ResourceNotFoundException")

    def sightings(self, queries: Sequence[Query]) -> Iterable[Sighting]:
        names = {query.key["name"] for query in queries}
        named = (each for each in self.items(self.finds, {}) if each.get("Name") in names)
        return [Sighting(each, {"vpc": vpc}) for each in named for vpc in self._vpcs(each)]

    def scan(self) -> Iterable[Query]:
        namespaces = self.items(self.finds, {})
        return [Query({"vpc": vpc, "name": each["Name"]}) for each in namespaces for vpc in self._vpcs(each)[:1]]

    def _vpcs(self, namespace: Reply) -> list[str]:
        """Only its zone says. That of a namespace which another account shares can't be read."""
        zone, account = paths.get(namespace, _ZONE), self.connection.account_id
        if not zone or namespace.get("ResourceOwner", account) != account:
            return []
        reply = self.connection.client("route53").read("GetHostedZone", unless=["NoSuchHostedZone"], Id=zone)
        here = self.connection.region
        return [each["VPCId"] for each in reply.get("VPCs", ()) if each.get("VPCRegion", here) == here]

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        services = self.api.items("ListServices", "Services", Filters=[{"Name": "NAMESPACE_ID", "Values": [live.id]}])
        return [("aws.service_discovery_service", each["Id"]) for each in services]
