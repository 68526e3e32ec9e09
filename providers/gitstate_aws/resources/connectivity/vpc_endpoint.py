from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Permissions, Span, Values
from gitstate_aws import additions, policy, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    POLICY,
    Call,
    Create,
    Data,
    Filtered,
    Parts,
    Patch,
    Read,
    Sighting,
    Sometimes,
    Status,
    arn,
    described,
    ec2_tags,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import allow
from gitstate_aws.resource import Problems
from gitstate_aws.resources.connectivity.bulk_calls import WithBulkCalls
from gitstate_aws.resources.connectivity.by_id import AskedById
from gitstate_aws.resources.identity import item_marks

_OPEN = policy.normalize({"Statement": [{"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}]})
_INBOUND_ONLY = "PrivateDnsOnlyForInboundResolverEndpoint"
_PREFIX_LIST = Read(
    "DescribePrefixLists", "PrefixLists", Filters=[{"Name": "prefix-list-name", "Values": ["{ServiceName}"]}]
)


def _restriction(document: Any) -> Any:
    """AWS gives an endpoint with no policy one that allows everything."""
    meaning = policy.normalize(document)
    return None if meaning["Statement"] == _OPEN["Statement"] else meaning


class VpcEndpoint(WithBulkCalls, AskedById):
    name = "aws.vpc_endpoint"
    doc = "A private way from a VPC to a service."
    given = "aws.route_table"
    example = """\
storage:
  type: aws.vpc_endpoint
  key:
    vpc_id: ${{ resources.network.id }}
    service_name: com.amazonaws.us-east-1.s3
  properties:
    route_table_ids: ["${{ resources.public.id }}"]
"""
    notes = """\
A gateway endpoint puts a route in each of its `route_table_ids`. Those routes belong to the endpoint, and are no
`aws.route`. An interface endpoint has an address in each of its `subnet_ids`.

An endpoint that waits for its service's owner to accept it counts as ready, and its `state` says so.

`ip_address_type` and `dns_options` are tested only against the API's model.
"""
    key = {
        "vpc_id": keyed("VpcId", "The VPC.", parent="aws.vpc", holds=True),
        "service_name": keyed("ServiceName", "The service, such as `com.amazonaws.us-east-1.s3`."),
        "vpc_endpoint_type": keyed("VpcEndpointType", "How traffic gets to it.", default="Gateway"),
        "tags": replace(
            tags.KEY, required=False, doc="Tags that tell it from the VPC's other endpoints for the service."
        ),
    }
    properties = {
        "route_table_ids": member(
            "RouteTableIds", "The tables that route to a gateway endpoint.", default=[], holds=True
        ),
        "subnet_ids": member(
            "SubnetIds", "An interface endpoint's subnets, one for each zone.", default=[], holds=True
        ),
        "security_group_ids": member(
            "SecurityGroupIds",
            "An interface endpoint's groups. Without them, it gets the VPC's default group.",
            holds=True,
        ),
        "private_dns_enabled": member(
            "PrivateDnsEnabled", "Whether the service's usual host name leads here.", default=False, always=True
        ),
        "policy": member(
            "PolicyDocument",
            "What may be done through it. With none, everything may.",
            shape=POLICY,
            default=None,
            normalize=_restriction,
        ),
        "ip_address_type": member("IpAddressType", "The kinds of address that it has.", default="ipv4"),
        "dns_options": member(
            "DnsOptions",
            "Which records its names have, and whether only queries from outside the VPC get them.",
            picks={
                "dns_record_ip_type": "DnsRecordIpType",
                "private_dns_only_for_inbound_resolver_endpoint": _INBOUND_ONLY,
            },
        ),
        "service_region": member("ServiceRegion", "The service's region, if it is another.", immutable=True),
    }
    outputs = {
        "arn": arn("ec2:vpc-endpoint/{id}"),
        "state": output("State", "`available`, or `pendingAcceptance`."),
        "dns_entry": output(
            "DnsEntries[].{dns_name: DnsName, hosted_zone_id: HostedZoneId} || `[]`",
            "An interface endpoint's names, each a `dns_name` and a `hosted_zone_id`.",
            changes_with=("subnet_ids", "private_dns_enabled"),
        ),
        "network_interface_ids": output("NetworkInterfaceIds || `[]`", "Its interfaces.", changes_with=("subnet_ids",)),
        "prefix_list_id": output("PrefixListId", "For a gateway endpoint, the list of the service's ranges."),
        "cidr_blocks": output("Cidrs", "Those ranges."),
    }
    for_keys = ("prefix_list_id",)
    plain = "service_region"
    permissions = allow(
        "ec2",
        read="DescribePrefixLists",
        also=Permissions(write=("route53:AssociateVPCWithHostedZone", "vpce:AllowMultiRegion")),
    )
    timeout = 1200

    service = "ec2"
    id = "{VpcEndpointId}"
    target = {"VpcEndpointId": "{id}"}
    finds = Filtered(
        "DescribeVpcEndpoints",
        "VpcEndpoints",
        {"vpc_id": "vpc-id", "service_name": "service-name"},
    )
    ids_parameter = "VpcEndpointIds"
    managed_by = "RequesterManaged && 'another AWS service'"
    status = Status(
        "State",
        gone="deleted",
        going="deleting",
        failed="failed rejected expired",
        busy="pending",
        reason="FailureReason || LastError.Message",
    )
    creates = Create("CreateVpcEndpoint", "VpcEndpoint", ClientToken="{token}")
    updates = [Patch("ModifyVpcEndpoint")]
    deletes = Call("DeleteVpcEndpoints", VpcEndpointIds=["{id}"])
    tag_calls = ec2_tags("vpc-endpoint")
    data = [
        Sometimes(
            "its acceptance by the service's owner", "contains(ServiceName || '', '.vpce-svc-') && State == 'available'"
        ),
        Parts("routes that others added", "RouteTableIds", "its route in {item}", declared_in="route_table_ids"),
        Parts("subnets that others added", "SubnetIds", "its address in {item}", "{item}", "subnet_ids"),
        Data("policy statements that no commit declared"),
    ]
    absent = ("InvalidVpcEndpointId.NotFound", "InvalidVpcEndpoint.NotFound")
    passing = {
        "InvalidVpcId.NotFound": 1,
        "InvalidRouteTableId.NotFound": 1,
        "InvalidSubnetId.NotFound": 1,
        "InvalidSecurityGroupId.NotFound": 1,
        "InvalidPolicyDocument": 1,  # it names a role that is too new
        "InvalidParameter:conflicting DNS domain": 3,  # that of an endpoint which has just gone
        "OperationNotPermitted:in progress": 3,
    }

    def tidied(self, document: Reply) -> Reply:
        is_gateway = (document.get("VpcEndpointType") or "Gateway") == "Gateway"
        is_open = (text := document.get("PolicyDocument")) and _restriction(text) is None
        return document | {
            "SecurityGroupIds": [each["GroupId"] for each in document.get("Groups", ()) if "GroupId" in each],
            "ServiceRegion": document.get("ServiceRegion") or self.connection.region,
            "PolicyDocument": None if is_open else text,
            "PrivateDnsEnabled": not is_gateway and document.get("PrivateDnsEnabled"),
        }

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        document = sighting.document
        if (document.get("VpcEndpointType") or "Gateway") == "Gateway" and document.get("ServiceName"):
            lists = (
                each
                for each in self.items(_PREFIX_LIST, document)
                if each.get("PrefixListName") == document["ServiceName"]
            )
            sighting = replace(sighting, document=document | next(lists, {}))
        live, tagged = super().parse(sighting, wanted), tags.from_pairs(document.get("Tags"))
        apart = frozenset(table for table in document.get("RouteTableIds", ()) if item_marks.tag_for(table) in tagged)
        return replace(live, apart={"route_table_ids": apart}) if live and apart else live

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        new = set(changes.get("route_table_ids") or ()) - set(live.properties["route_table_ids"])
        if stale := sorted(described(live).tagged.keys() & map(item_marks.tag_for, new)):  # they outlived their routes
            self.remove_tags(live, stale)
        listed = {"RouteTableIds": live.properties["route_table_ids"]}  # without those that are declared apart
        super().change(replace(described(live), document={**described(live).document, **listed}), desired, changes)

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if request.get("ServiceRegion") == self.connection.region:
            del request["ServiceRegion"]
        if (options := request.get("DnsOptions")) and not facts["service_name"].endswith(".s3"):  # others refuse it
            request["DnsOptions"] = {name: value for name, value in options.items() if value is not False}
        if operation != "ModifyVpcEndpoint":
            return request
        for name in request.keys() & {"RouteTableIds", "SubnetIds", "SecurityGroupIds"}:  # a zone's swap is one call
            before, after = set(facts.get(name) or ()), set(request.pop(name))
            request |= {f"Add{name}": sorted(after - before) or None, f"Remove{name}": sorted(before - after) or None}
        if "DnsOptions" in request:  # a member that is left out would stay as it is
            inbound = {_INBOUND_ONLY: False} if facts["service_name"].endswith(".s3") else {}
            request["DnsOptions"] = {"DnsRecordIpType": facts["ip_address_type"], **inbound, **request["DnsOptions"]}
        return (
            request | {"PolicyDocument": None, "ResetPolicy": True} if request.get("PolicyDocument") == "" else request
        )

    def parts(self, live: Live) -> dict[str, str]:
        """A marked route is an object of its own, whatever the list once said."""
        apart = {f"{live.id}/{table}": f"its route in {table}" for table in live.apart.get("route_table_ids", ())}
        return super().parts(live) | apart | additions.in_policy(live, live.properties.get("policy"))

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        tables, service = values.get("route_table_ids"), values.get("service_name")
        for table in tables if isinstance(tables, list) else ():
            if isinstance(table, str):
                yield Span(f"route to {service} in {table}")
        if values.get("private_dns_enabled") is True and isinstance(vpc := values.get("vpc_id"), str):
            yield Span(f"private name of {service} in {vpc}")

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        kind = key.get("vpc_endpoint_type", "Gateway")
        misplaced = ["subnet_ids", "security_group_ids", "private_dns_enabled"] if kind == "Gateway" else []
        for name in misplaced:
            if properties.get(name):
                yield name, f"`{name}` needs `vpc_endpoint_type: Interface` in the key"
        if kind == "Interface" and properties.get("route_table_ids"):
            yield "route_table_ids", "only a gateway endpoint has route tables"
        if kind == "Interface" and properties.get("security_group_ids") == []:
            yield "security_group_ids", "an interface endpoint needs a group"

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {name: value for name, value in super().declarable(key, properties).items() if value != []}
