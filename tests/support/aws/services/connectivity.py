"""Endpoints, prefix lists and peering, where moto accepts a call and ignores part of it."""

import json
from contextlib import suppress

from botocore.exceptions import ClientError

from tests.support.aws.conduct import Answer, Refused, edit, rule, stand_in

OPEN = {"Version": "2008-10-17", "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "*", "Resource": "*"}]}


@edit("ec2:ModifyVpcEndpoint")
def endpoint_policy_is_reset(params, reply, view):
    if params.get("ResetPolicy"):
        view.client("ec2").modify_vpc_endpoint(VpcEndpointId=params["VpcEndpointId"], PolicyDocument=json.dumps(OPEN))


@rule("ec2:ModifyManagedPrefixList")
def size_and_ranges_change_apart(params, view):
    if "MaxEntries" in params and params.keys() & {"AddEntries", "RemoveEntries"}:
        raise Refused("InvalidParameterCombination", "The size and the entries can't change together.")


@edit("ec2:ModifyManagedPrefixList")
def list_is_resized(params, reply, view):
    if "MaxEntries" in params:
        view.memory["size", params["PrefixListId"]] = params["MaxEntries"]


@edit("ec2:DescribeManagedPrefixLists")
def list_has_its_size(params, reply, view):
    for each in reply["PrefixLists"]:
        if size := view.memory.get(("size", each["PrefixListId"])):
            each["MaxEntries"] = size


@stand_in("ec2:DeleteManagedPrefixList")
def list_may_be_gone(params, view):
    if not view.client("ec2").describe_managed_prefix_lists(PrefixListIds=[params["PrefixListId"]])["PrefixLists"]:
        raise Answer("InvalidPrefixListID.NotFound", "The prefix list does not exist.")


@edit("ec2:DescribeVpcPeeringConnections")
def each_side_has_its_own_tags(params, reply, view):
    for each in reply["VpcPeeringConnections"]:
        tags = view.ec2("tags", resource_id=each["VpcPeeringConnectionId"])
        each["Tags"] = [{"Key": tag["Key"], "Value": tag["Value"]} for tag in tags]


@rule("ec2:ModifyVpcPeeringConnectionOptions")
def options_need_an_active_connection(params, view):
    ids = [params["VpcPeeringConnectionId"]]
    (found,) = view.client("ec2").describe_vpc_peering_connections(VpcPeeringConnectionIds=ids)["VpcPeeringConnections"]
    if found["Status"]["Code"] != "active":
        raise Refused("OperationNotPermitted", "Peering options can be added only to active peerings.")


@edit("ec2:ModifyVpcEndpoint")
def routes_follow_the_tables(params, reply, view):
    ec2, id = view.client("ec2"), params["VpcEndpointId"]
    (endpoint,) = ec2.describe_vpc_endpoints(VpcEndpointIds=[id])["VpcEndpoints"]
    named = [{"Name": "prefix-list-name", "Values": [endpoint["ServiceName"]]}]
    for each in ec2.describe_managed_prefix_lists(Filters=named)["PrefixLists"]:
        place = {"DestinationPrefixListId": each["PrefixListId"]}
        for table in params.get("AddRouteTableIds", ()):
            ec2.create_route(RouteTableId=table, GatewayId=id, **place)
        for table in params.get("RemoveRouteTableIds", ()):
            with suppress(ClientError):
                ec2.delete_route(RouteTableId=table, **place)
