"""Gateways, routes and standalone rules: their order, AWS's own objects, and runs that are cut short."""

import boto3
import pytest
import yaml
from botocore.exceptions import ClientError

from gitstate.sdk import Desired, Query, State
from gitstate_aws.ec2 import tag_specifications
from gitstate_aws.resources.network.eip import ElasticIp
from gitstate_aws.resources.network.nat_gateway import NatGateway
from gitstate_aws.resources.network.route import Route
from gitstate_aws.resources.network.route_table_association import RouteTableAssociation
from tests.providers.aws.scenario import DISPOSABLE, NETWORK, OURS, assert_settled, group, ref, subnet, tagged
from tests.providers.aws.test_stubbed import stubbed  # noqa: F401
from tests.support.project import HEADER

EVERYTHING = 'removed: {"*": if_empty, address: force}'
SSH = {"protocol": "tcp", "from_port": 22, "cidr_blocks": ["10.0.0.0/8"]}


def route(destination="0.0.0.0/0", kind="cidr_block", **target):
    key = {"route_table_id": ref("table.id"), f"destination_{kind}": destination}
    return {"type": "aws.route", "key": key, "properties": target}


def rule(owner, direction="ingress", port=5432, **peer):
    key = {"security_group_id": ref(f"{owner}.id"), "type": direction, "protocol": "tcp", "from_port": port}
    return {"type": "aws.security_group_rule", "key": key | peer}


# No `depends_on`, and the NAT gateway comes before the internet gateway.
WAY_OUT = NETWORK | {
    "web": subnet("web"),
    "address": tagged("eip", "address") | DISPOSABLE,
    "nat": tagged("nat_gateway", "nat", subnet_id=ref("web.id"), allocation_id=ref("address.id")),
    "door": tagged("internet_gateway", "door", vpc_id=ref("network.id")),
    "table": tagged("route_table", "table", vpc_id=ref("network.id")),
    "out": route(nat_gateway_id=ref("nat.id")),
    "uses": {
        "type": "aws.route_table_association",
        "key": {"subnet_id": ref("web.id")},
        "properties": {"route_table_id": ref("table.id")},
    },
}


def without(resources, *addresses):
    return {address: resource for address, resource in resources.items() if address not in addresses}


def problems(result):
    return " ".join(f"{each['message']} {each.get('remedy')}" for each in result.document["diagnostics"])


def first_write(aws):
    return next(index for index, call in enumerate(aws.calls) if call.write)


def rules(aws):
    """The id of each inbound rule that has ports, by its first."""
    listed = aws.client("ec2").describe_security_group_rules()["SecurityGroupRules"]
    return {each["FromPort"]: each["SecurityGroupRuleId"] for each in listed if not each["IsEgress"]}


def test_a_way_out_survives_faults_and_comes_down_in_order(aws, project):
    ec2 = aws.client("ec2")
    for operation in ("CreateInternetGateway", "AllocateAddress", "CreateRouteTable", "AssociateRouteTable"):
        aws.drop_reply(operation)
    aws.lag("CreateInternetGateway")
    aws.memory["nat_failure"] = "InsufficientFreeAddressesInSubnet"
    assert "failed: InsufficientFreeAddressesInSubnet" in project.apply(WAY_OUT, status=1).stderr

    aws.drop_reply("CreateNatGateway")
    aws.lag("CreateNatGateway", reads=2)
    aws.drop_reply("CreateRoute")
    assert project.reconcile().changes == ["create nat", "create out"]
    assert len(aws.inventory()) == len(WAY_OUT)

    (gone,) = ec2.describe_nat_gateways(Filter=[{"Name": "state", "Values": ["available"]}])["NatGateways"]
    ec2.delete_nat_gateway(NatGatewayId=gone["NatGatewayId"])
    assert aws.refusals == []
    aws.clear()
    assert project.reconcile().changes == ["create nat", "update out"]
    assert aws.writes == ["CreateNatGateway", "ReplaceRoute"]

    refused = project.apply(without(WAY_OUT, "door"), status=1)
    assert (refused.codes(), len(aws.writes)) == (["in_use"], 2)
    assert "while nat (`internet_gateway_id`) uses it" in problems(refused)

    project.commit(WAY_OUT | {"network": tagged("vpc", "shop", cidr_block="10.0.0.0/17")})
    assert sorted(project.reconcile().changes) == sorted(f"replace {name}" for name in without(WAY_OUT, "address"))
    project.apply({}, top=EVERYTHING)
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_a_nat_gateway_that_a_route_leads_to_is_replaced_only_side_by_side(aws, project):
    def moved(name, address):
        nat = tagged("nat_gateway", name, subnet_id=ref("other.id"), allocation_id=ref(f"{address}.id"))
        return WAY_OUT | {"other": subnet("other", "10.0.2.0/24"), "spare": tagged("eip", "spare"), "nat": nat}

    project.apply(WAY_OUT)
    aws.clear()
    for name in ("nat", "next"):
        assert (project.apply(moved(name, "address"), status=1).codes(), aws.writes) == (["in_use"], [])
    project.apply(moved("next", "spare"))
    assert (aws.writes[-3:], aws.refusals) == (["CreateNatGateway", "ReplaceRoute", "DeleteNatGateway"], [])


def test_a_gateway_is_attached_in_place_and_makes_room_for_the_next(aws, project):
    resources = without(WAY_OUT, "web", "address", "nat", "uses") | {
        "out": route(gateway_id=ref("door.id")),
        "out6": route("2001:DB8::1/32", "ipv6_cidr_block", gateway_id=ref("door.id")),
    }
    aws.fail("AttachInternetGateway", times=1)
    project.apply(resources, status=1)
    aws.clear()
    assert project.reconcile().changes[0] == "update door"
    assert aws.writes == ["AttachInternetGateway", "CreateRoute", "CreateRoute"]
    assert ("aws.route", "table 2001:db8::/32", None) in aws.inventory()
    assert [call.operation for call in aws.calls[: first_write(aws)]].count(
        "DescribeRouteTables"
    ) == 2  # one for routes

    other = {
        "gate": tagged("internet_gateway", "gate", vpc_id=ref("network.id")),
        "out": route(gateway_id=ref("gate.id")),
    }
    changes = project.apply(without(resources, "door", "out6") | other).changes
    assert changes == ["delete out6", "delete door", "create gate", "update out"]
    assert aws.refusals == []


def test_what_aws_made_stays(aws, project):
    ec2 = aws.client("ec2")
    vpc = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    (main,) = ec2.describe_route_tables(Filters=[{"Name": "vpc-id", "Values": [vpc]}])["RouteTables"]
    taken = {"adopt": True, "adopt_id": main["RouteTableId"], "deletion": "force"}
    resources = {
        "table": tagged("route_table", "table", vpc_id=vpc) | taken,
        "door": tagged("internet_gateway", "door", vpc_id=vpc),
        "local": route("10.0.0.0/16", gateway_id=ref("door.id")),
    }
    assert "it is AWS's own" in project.apply(resources, status=1).stderr
    aws.clear()
    assert project.apply(without(resources, "table", "local"), status=1).codes() == ["undeletable"]
    assert aws.writes == []
    assert ec2.describe_route_tables(RouteTableIds=[main["RouteTableId"]])["RouteTables"][0]["Routes"] == main["Routes"]


def test_groups_that_refer_to_each_other(aws, project):
    pair = NETWORK | {
        "a": group("a", egress=[]),
        "b": group("b", ingress=[SSH]),
        "a_to_b": rule("a", "egress", source_security_group_id=ref("b.id")),
        "b_from_a": rule("b", source_security_group_id=ref("a.id")),
    }
    project.commit(pair | {"typo": rule("a")})  # never valid, and still looked up
    aws.drop_reply("AuthorizeSecurityGroupEgress")
    project.apply(pair)
    assert "CreateTags" not in aws.writes  # a rule's group may be a lookup
    before = rules(aws)
    assert project.apply(pair | {"b": group("b", ingress=[])}).changes == ["update b"]
    assert rules(aws) == {5432: before[5432]}

    project.commit(pair | {"a": group("a", egress=[], description="New")})
    changes = project.reconcile().changes
    assert sorted(changes) == ["replace a", "replace a_to_b", "replace b_from_a", "update b"]
    assert_settled(aws, project)

    aws.fail("DescribeSecurityGroupRules", "UnauthorizedOperation")  # which only the groups would put up with
    refused = project.apply(without(pair, "a_to_b", "b_from_a"), status=1)
    assert ("DescribeSecurityGroupRules" in problems(refused), aws.writes) == (True, [])
    aws.heal()
    project.apply({}, top=EVERYTHING)
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_a_rule_moves_out_of_its_list_and_back_without_a_gap(aws, project):
    listed, bare = NETWORK | {"a": group("a", ingress=[SSH])}, NETWORK | {"a": group("a", ingress=[])}
    ssh = {"ssh": rule("a", port=22, cidr_block="10.0.0.0/8") | {"adopt": True, "deletion": "if_empty"}}
    aws.fail("DescribeSecurityGroupRules", "UnauthorizedOperation")  # lists alone don't need it
    project.apply(listed)
    assert "DescribeSecurityGroupRules" in problems(project.apply(bare, status=1))  # but a rule may be another's
    aws.heal()
    before = rules(aws)
    aws.clear()
    assert "would revoke it first" in problems(project.apply(bare | ssh, status=1))
    assert project.apply(listed | ssh).changes == ["adopt ssh"]
    assert "lists the same traffic" in problems(project.reconcile(status=1))
    assert project.apply(bare | ssh).changes == []
    assert project.apply(listed, status=1).codes() == ["clash"]
    assert sorted(project.apply(listed, top="removed: {ssh: keep}").changes) == ["release ssh", "update a"]
    assert rules(aws) == before
    assert not any(write.startswith("Revoke") for write in aws.writes)
    assert {id for call in aws.calls for id in call.params.get("Resources", ())} == {before[22]}  # no tag on the group
    assert_settled(aws, project)


def test_discover_describes_each_rule_once(aws, project):
    ec2 = aws.client("ec2")
    a, b, c = (ec2.create_security_group(GroupName=name, Description=name)["GroupId"] for name in "abc")
    ssh = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "IpRanges": [{"CidrIp": "10.0.0.0/8"}]}
    for id, peer in ((a, b), (b, a), (c, c)):
        peers = {"IpProtocol": "-1", "UserIdGroupPairs": [{"GroupId": peer}]}
        ec2.authorize_security_group_ingress(GroupId=id, IpPermissions=[ssh, peers])
    project.write({"gitstate.yaml": HEADER + "include: found.yaml\n"})
    text = project.run("discover", "--type=aws.security_group", "--type=aws.security_group_rule").stdout
    found = yaml.safe_load(text)["resources"].values()
    lists = {each["key"]["name"]: each["properties"].get("ingress") for each in found if "name" in each["key"]}
    assert (lists["a"], lists["b"], len(lists["c"]), len(found)) == (None, None, 2, 3 + 4)
    project.commit_files({"found.yaml": text.encode()})
    assert {change.split()[0] for change in project.reconcile().changes} == {"adopt"}
    assert set(aws.writes) == {"CreateTags"}


def test_what_aws_would_refuse_is_refused_first(project):
    keyless = {"type": "aws.route", "key": {"route_table_id": "rtb-1"}, "properties": {"gateway_id": "igw-1"}}
    wrong = {
        "exactly one target": route("10.2.0.0/16"),
        "`gateway_id`, `nat_gateway_id`.": route(
            "10.1.0.0/16", gateway_id=ref("door.id"), nat_gateway_id=ref("nat.id")
        ),
        "exactly one destination": keyless,
        "needs `allocation_id`": tagged("nat_gateway", "a", subnet_id="s"),
        "takes no": tagged(
            "nat_gateway", "b", subnet_id="s", allocation_id=ref("address.id"), connectivity_type="private"
        ),
        "exactly one peer": rule("table", cidr_block="10.0.0.0/8", prefix_list_id="pl-1"),
        "below": rule("table", to_port=1, cidr_block="10.0.0.0/8"),
    }
    either = route(gateway_id="${{ resources.door.id if environment == 'x' else null }}", nat_gateway_id=ref("nat.id"))
    project.commit(WAY_OUT | {"out": either} | {f"wrong{n}": each for n, each in enumerate(wrong.values())})
    found = project.run("validate", "--format", "json", status=1).document["diagnostics"]
    messages = {each["address"]: each["message"] for each in found}
    assert "out" not in messages
    assert [words for n, words in enumerate(wrong) if words not in messages.get(f"wrong{n}", "")] == []


def test_only_routes_that_somebody_made_are_found(stubbed):  # noqa: F811
    routes, stub = stubbed(Route)
    made = {"Origin": "CreateRoute"}
    listed = [
        {"DestinationCidrBlock": "10.0.0.0/16", "NetworkInterfaceId": "eni-1", "Origin": "CreateRouteTable"},
        {"DestinationCidrBlock": "10.1.0.0/16", "NatGatewayId": "nat-1", "State": "blackhole"} | made,
        {"DestinationCidrBlock": "10.1.0.0/16", "GatewayId": "vgw-1", "Origin": "EnableVgwRoutePropagation"},
        {"DestinationPrefixListId": "pl-s3", "GatewayId": "vpce-1"} | made,
        {"DestinationPrefixListId": "pl-ours", "TransitGatewayId": "tgw-1"} | made,
        {"DestinationCidrBlock": "169.254.171.0/24", "GatewayId": "VpcLattice"} | made,
        {"DestinationCidrBlock": "0.0.0.0/0", "GatewayId": "vpce-2"} | made,
    ]
    default = {"RouteTableId": "rtb-0", "VpcId": "vpc-0", "Associations": [{"Main": True}]}
    default["Routes"] = [{"DestinationCidrBlock": "0.0.0.0/0", "GatewayId": "igw-0"} | made]
    shared = default | {"RouteTableId": "rtb-2", "VpcId": "vpc-2", "OwnerId": "210987654321"}
    stub.add_response("describe_vpcs", {"Vpcs": [{"VpcId": "vpc-0"}]})
    for _ in range(2):
        tables = [{"RouteTableId": "rtb-1", "VpcId": "vpc-1", "Routes": listed}, default, shared]
        stub.add_response("describe_route_tables", {"RouteTables": tables})
    lives = [live for (live,) in routes.find(list(routes.scan()))]
    assert {live.id: {name: value for name, value in live.properties.items() if value} for live in lives} == {
        "rtb-1_10.1.0.0/16": {"nat_gateway_id": "nat-1"},
        "rtb-1_pl-ours": {"transit_gateway_id": "tgw-1"},
        "rtb-1_0.0.0.0/0": {"vpc_endpoint_id": "vpce-2"},
    }
    assert lives[0].outputs == {"state": "blackhole"}

    place = {"RouteTableId": "rtb-1", "DestinationPrefixListId": "pl-ours"}
    key = {"route_table_id": "rtb-1", "destination_prefix_list_id": "pl-ours"}
    for name, member in {
        "egress_only_gateway_id": "EgressOnlyInternetGatewayId",
        "transit_gateway_id": "TransitGatewayId",
        "vpc_peering_connection_id": "VpcPeeringConnectionId",
        "network_interface_id": "NetworkInterfaceId",
        "vpc_endpoint_id": "VpcEndpointId",
        "carrier_gateway_id": "CarrierGatewayId",
        "local_gateway_id": "LocalGatewayId",
        "core_network_arn": "CoreNetworkArn",
    }.items():
        stub.add_response("replace_route", {}, place | {member: "there"})
        routes.update(lives[1], Desired(key, {name: "there"}, OURS), {name: "there"})
    stub.add_response("delete_route", {}, place)
    routes.delete(lives[1], force=False)


@pytest.mark.parametrize("order", [1, -1])
def test_a_subnet_that_is_moving_belongs_to_its_new_table(stubbed, order):  # noqa: F811
    associations, stub = stubbed(RouteTableAssociation)
    tables = [
        {
            "RouteTableId": state,
            "Associations": [{"SubnetId": "s", "RouteTableAssociationId": "a", "AssociationState": {"State": state}}],
        }
        for state in ("disassociating", "associating", "disassociated", "failed")
    ]
    stub.add_response("describe_route_tables", {"RouteTables": tables[::order]})
    ((live,),) = associations.find([Query({"subnet_id": "s"})])
    assert (live.properties, live.state) == ({"route_table_id": "associating"}, State.BUSY)


def test_chosen_addresses(stubbed):  # noqa: F811
    addresses, stub = stubbed(ElasticIp)
    key, chosen = {"tags": {"Name": "a"}}, {"public_ipv4_pool": "pool", "network_border_group": "lax"}
    sent, desired = {"PublicIpv4Pool": "pool", "NetworkBorderGroup": "lax"}, Desired(key, chosen, OURS)
    request = sent | {"Domain": "vpc", "TagSpecifications": tag_specifications("elastic-ip", desired)}
    stub.add_response("allocate_address", sent | {"AllocationId": "e", "PublicIp": "192.0.2.1"}, request)
    stub.add_response("release_address", {}, {"AllocationId": "e", "NetworkBorderGroup": "lax"})
    live = addresses.create(desired)
    assert chosen.items() <= live.properties.items()
    addresses.delete(live, force=False)

    gateways, chosen = NatGateway(addresses.connection), {"connectivity_type": "private", "private_ip": "10.0.0.9"}
    sent, desired = {"SubnetId": "s", "ConnectivityType": "private"}, Desired(key, chosen | {"subnet_id": "s"}, OURS)
    both = [{"PrivateIp": "10.0.0.8", "IsPrimary": False}, {"PrivateIp": "10.0.0.9", "IsPrimary": True}]
    reply = sent | {"NatGatewayId": "n", "State": "pending", "NatGatewayAddresses": both}
    request = sent | {"PrivateIpAddress": "10.0.0.9", "TagSpecifications": tag_specifications("natgateway", desired)}
    stub.add_response("create_nat_gateway", {"NatGateway": reply}, request)
    assert chosen.items() <= gateways.create(desired).properties.items()


def test_the_strict_layer_refuses_what_aws_does(aws):
    ec2, strict = aws.client("ec2"), boto3.client("ec2", "us-east-1", endpoint_url=aws.url)
    vpc, other = (ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"] for _ in range(2))
    place = {"SubnetId": ec2.create_subnet(VpcId=vpc, CidrBlock="10.0.1.0/24")["Subnet"]["SubnetId"]}
    door, spare = (ec2.create_internet_gateway()["InternetGateway"]["InternetGatewayId"] for _ in range(2))
    table = {"RouteTableId": ec2.create_route_table(VpcId=other)["RouteTable"]["RouteTableId"]}
    address = {"AllocationId": ec2.allocate_address()["AllocationId"]}
    (server,) = ec2.run_instances(ImageId="ami-12c6146b", MinCount=1, MaxCount=1, **place)["Instances"]

    def refused(code, method, **parameters):
        with pytest.raises(ClientError, match=code):
            getattr(strict, method)(**parameters)

    refused("Gateway.NotAttached", "create_nat_gateway", **place, **address)
    refused("Gateway.NotAttached", "associate_address", InstanceId=server["InstanceId"], **address)
    ec2.terminate_instances(InstanceIds=[server["InstanceId"]])
    ec2.attach_internet_gateway(InternetGatewayId=door, VpcId=vpc)
    ec2.create_nat_gateway(**place, **address)
    refused("Resource.AlreadyAssociated", "create_nat_gateway", **place, **address)
    refused("already has", "attach_internet_gateway", InternetGatewayId=spare, VpcId=vpc)
    refused("mapped public", "detach_internet_gateway", InternetGatewayId=door, VpcId=vpc)
    refused("InvalidIPAddress.InUse", "release_address", **address)
    refused("DependencyViolation", "delete_subnet", **place)
    refused("different networks", "create_route", DestinationCidrBlock="0.0.0.0/0", GatewayId=door, **table)
    refused("InvalidNatGatewayID", "create_route", DestinationCidrBlock="0.0.0.0/0", NatGatewayId="nat-1", **table)
    refused("different networks", "associate_route_table", **place, **table)
    assert len(aws.refusals) == 10
