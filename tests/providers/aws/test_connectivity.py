"""Endpoints, flow logs, ACLs, prefix lists and peering: their guards, and what the sweep can't reach."""

import pytest

from gitstate.sdk import Desired, Runtime
from gitstate_aws import AwsProvider
from gitstate_aws.resources.connectivity.vpc_endpoint_route_table_association import EndpointRoute
from tests.providers.aws.scenario import NETWORK, OURS, assert_settled, named, ref, subnet, tagged
from tests.support.aws.conduct import EDITS

pytestmark = pytest.mark.slow

EVERYTHING = 'removed: {"*": if_empty}'
S3 = "com.amazonaws.us-east-1.s3"
TABLES = NETWORK | {name: tagged("route_table", name, vpc_id=ref("network.id")) for name in ("a", "b")}


def resource(kind, key, **properties):
    return {"type": f"aws.{kind}", "key": key, "properties": properties}


def gateway(*tables, **key):
    key |= {"vpc_id": ref("network.id"), "service_name": S3}
    return resource("vpc_endpoint", key, route_table_ids=[ref(f"{name}.id") for name in tables])


def id_of(aws, name):
    (tag,) = aws.client("ec2").describe_tags(Filters=[{"Name": "value", "Values": [name]}])["Tags"]
    return tag["ResourceId"]


def sent(aws, operation):
    return [call.params for call in aws.calls if call.operation == operation]


def problems(result):
    return " ".join(each["message"] for each in result.document["diagnostics"])


def test_a_gateways_routes_are_its_own(aws, project):
    project.apply(TABLES | {"s3": gateway("a", "b")})
    assert_settled(aws, project)
    assert "aws.route" not in project.run("discover", "--type=aws.route").stdout
    fewer = {name: each for name, each in TABLES.items() if name != "b"}
    assert project.apply(fewer | {"s3": gateway("a")}).changes == ["update s3", "delete b"]
    project.apply({}, top=EVERYTHING)
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_a_strangers_endpoint_keeps_our_table_and_our_key(aws, project):
    project.apply(TABLES)
    aws.client("ec2").create_vpc_endpoint(
        VpcId=id_of(aws, "shop"), ServiceName=S3, VpcEndpointType="Gateway", RouteTableIds=[id_of(aws, "b")]
    )
    aws.clear()
    assert "vpce-" in problems(project.apply(NETWORK | {"a": TABLES["a"]}, status=1))
    assert project.apply(TABLES | {"s3": gateway("a")}, status=1).codes() == ["conflict"]
    assert aws.writes == []
    assert project.apply(TABLES | {"s3": gateway("a", tags={"Name": "ours"})}).changes == ["create s3"]
    assert project.apply(TABLES | {"s3": gateway("a", tags={"Name": "renamed"})}).changes == ["update s3"]
    assert_settled(aws, project)


def joined(table, endpoint="s3"):
    key = {"vpc_endpoint_id": ref(f"{endpoint}.id"), "route_table_id": ref(f"{table}.id")}
    return resource("vpc_endpoint_route_table_association", key)


def test_a_table_moves_between_the_list_and_an_association(aws, project):
    project.apply(TABLES | {"s3": gateway("a", "b")})
    aws.clear()
    project.apply(TABLES | {"s3": gateway("a"), "apart": joined("b")})
    project.apply(TABLES | {"s3": gateway("a", "b")})
    assert aws.writes == ["CreateTags", "DeleteTags"]
    project.apply(TABLES | {"s3": gateway(), "apart": joined("b")})
    assert [each["RemoveRouteTableIds"] for each in sent(aws, "ModifyVpcEndpoint")] == [[id_of(aws, "a")]]
    assert project.apply(NETWORK | {"s3": gateway()}).changes[-1] == "delete b"


def test_another_projects_table_outlasts_the_endpoints_list(aws, project):
    project.apply(TABLES | {"s3": gateway("a")})
    ec2 = aws.client("ec2")
    (endpoint,) = ec2.describe_vpc_endpoints()["VpcEndpoints"]
    key = {"vpc_endpoint_id": endpoint["VpcEndpointId"], "route_table_id": id_of(aws, "b")}
    theirs = Desired(key, {}, "app/default", under_another=True)
    EndpointRoute(AwsProvider.connect({"region": "us-east-1"}, Runtime(lag=0))).create(theirs)
    assert_settled(aws, project)
    project.apply(TABLES | {"s3": gateway()})
    assert ec2.describe_vpc_endpoints()["VpcEndpoints"][0]["RouteTableIds"] == [key["route_table_id"]]
    assert project.apply(TABLES | {"s3": gateway(), "ours": joined("b")}, status=1).codes() == ["conflict"]


def test_a_mark_outranks_the_lists_history_until_it_outlives_its_route(aws, project):
    project.apply(TABLES | {"s3": gateway("b")})
    project.apply(TABLES | {"s3": gateway()})
    ec2, table = aws.client("ec2"), id_of(aws, "b")
    (id,) = [each["VpcEndpointId"] for each in ec2.describe_vpc_endpoints()["VpcEndpoints"]]
    theirs = Desired({"vpc_endpoint_id": id, "route_table_id": table}, {}, "app/default", under_another=True)
    EndpointRoute(AwsProvider.connect({"region": "us-east-1"}, Runtime(lag=0))).create(theirs)
    assert f"its route in {table}" in problems(project.apply(TABLES, status=1))
    ec2.modify_vpc_endpoint(VpcEndpointId=id, RemoveRouteTableIds=[table])
    project.apply(TABLES | {"s3": gateway("b")})
    assert project.apply(TABLES | {"s3": gateway()}).changes == ["update s3"]


def test_what_others_gave_an_endpoint_refuses_its_delete(aws, project):
    project.apply(TABLES | {"s3": gateway("a")})
    ec2 = aws.client("ec2")
    (endpoint,) = ec2.describe_vpc_endpoints()["VpcEndpoints"]
    policy = '{"Statement": [{"Sid": "Theirs", "Effect": "Deny", "Principal": "*", "Action": "*", "Resource": "*"}]}'
    ec2.modify_vpc_endpoint(
        VpcEndpointId=endpoint["VpcEndpointId"], AddRouteTableIds=[id_of(aws, "b")], PolicyDocument=policy
    )
    said = problems(project.apply(TABLES, status=1))
    assert (id_of(aws, "b") in said, "Theirs" in said, id_of(aws, "a") in said) == (True, True, False)


def test_an_interfaces_names_and_addresses_change_in_one_call(aws, project):
    key = {"vpc_id": ref("network.id"), "service_name": "com.amazonaws.us-east-1.sqs", "vpc_endpoint_type": "Interface"}
    subnets = NETWORK | {"a": subnet("a"), "b": subnet("b", "10.0.2.0/24")}
    project.apply(subnets | {"it": resource("vpc_endpoint", key, subnet_ids=[ref("a.id")])})
    assert sent(aws, "CreateVpcEndpoint")[0]["PrivateDnsEnabled"] is False
    options = {"private_dns_only_for_inbound_resolver_endpoint": False, "dns_record_ip_type": "ipv6"}
    changed = {
        "subnet_ids": [ref("b.id")],
        "private_dns_enabled": True,
        "ip_address_type": "dualstack",
        "dns_options": options,
    }
    project.apply(subnets | {"it": resource("vpc_endpoint", key, **changed)})
    (request,) = sent(aws, "ModifyVpcEndpoint")
    assert request == {
        "VpcEndpointId": request["VpcEndpointId"],
        "AddSubnetIds": [id_of(aws, "b")],
        "RemoveSubnetIds": [id_of(aws, "a")],
        "PrivateDnsEnabled": True,
        "IpAddressType": "dualstack",
        "DnsOptions": {"DnsRecordIpType": "ipv6"},
    }


def test_a_refusal_inside_a_reply_fails_the_run(aws, project):
    key = {"vpc_id": ref("network.id"), "log_destination": "arn:aws:s3:::missing"}
    more = {"destination_options": {"per_hour_partition": True}, "deliver_cross_account_role": "arn:aws:iam::1:role/r"}
    result = project.apply(NETWORK | {"it": resource("flow_log", key, log_destination_type="s3", **more)}, status=1)
    assert "missing does not exist" in problems(result)
    (request,) = sent(aws, "CreateFlowLogs")
    assert request["DestinationOptions"] == {
        "FileFormat": "plain-text",
        "HiveCompatiblePartitions": False,
        "PerHourPartition": True,
    }
    assert request["DeliverCrossAccountRole"] == more["deliver_cross_account_role"]


def test_a_transit_gateways_log_has_the_only_interval_that_aws_takes(aws, project):
    aws.client("s3").create_bucket(Bucket="records")
    gateway_id = aws.client("ec2").create_transit_gateway()["TransitGateway"]["TransitGatewayId"]
    key = {"transit_gateway_id": gateway_id, "log_destination": "arn:aws:s3:::records"}
    project.apply({"it": resource("flow_log", key, log_destination_type="s3")})
    assert [each["MaxAggregationInterval"] for each in sent(aws, "CreateFlowLogs")] == [60]
    assert_settled(aws, project)
    project.commit({"it": resource("flow_log", key, log_destination_type="s3", max_aggregation_interval=600)})
    assert "takes only 60" in project.run("validate", status=1).stderr


def acl_rule(number, action, port):
    return {"rule_no": number, "action": action, "protocol": "tcp", "from_port": port, "cidr_block": "0.0.0.0/0"}


def acl(*rules, name="acl"):
    return tagged("network_acl", name, vpc_id=ref("network.id"), subnet_ids=[ref("a.id")], ingress=list(rules))


def test_an_acl_denies_first_and_keeps_what_others_added(aws, project):
    rest = NETWORK | {"a": subnet("a")}
    project.apply(rest | {"acl": acl(acl_rule(10, "deny", 22), acl_rule(20, "allow", 80))})
    assert aws.writes[-1] == "ReplaceNetworkAclAssociation"
    aws.clear()
    project.apply(rest | {"acl": acl(acl_rule(30, "allow", 81), acl_rule(25, "deny", 22))})
    assert [call.params["RuleNumber"] for call in aws.calls if call.write] == [25, 30, 20, 10]

    theirs = {"NetworkAclId": id_of(aws, "acl"), "RuleNumber": 5, "Egress": False}
    aws.client("ec2").create_network_acl_entry(**theirs, Protocol="-1", RuleAction="deny", CidrBlock="192.0.2.0/24")
    assert "the ingress rule 5" in problems(project.apply(rest, status=1))
    aws.client("ec2").delete_network_acl_entry(**theirs)
    assert project.reconcile().changes == ["delete acl"]


def test_a_subnet_is_not_taken_from_a_strangers_acl(aws, project):
    rest = NETWORK | {"a": subnet("a")}
    project.apply(rest | {"theirs": acl(name="theirs")})
    project.apply(rest, top="removed: {theirs: keep}")
    aws.clear()
    assert "somebody else" in problems(project.apply(rest | {"acl": acl()}, top="removed: {theirs: keep}", status=1))
    assert aws.writes == []


def test_a_new_subnet_leaves_a_default_acl_that_another_project_manages(aws, project):
    project.apply(NETWORK)
    ec2 = aws.client("ec2")
    (default,) = ec2.describe_network_acls(Filters=[{"Name": "vpc-id", "Values": [id_of(aws, "shop")]}])["NetworkAcls"]
    ec2.create_tags(Resources=[default["NetworkAclId"]], Tags=[{"Key": "gitstate:owner", "Value": "network/default"}])
    project.apply(NETWORK | {"a": subnet("a"), "acl": acl()})
    assert_settled(aws, project)


def test_the_default_acl_takes_a_subnet_back(aws, project):
    rest = NETWORK | {"a": subnet("a"), "b": subnet("b", "10.0.2.0/24")}
    project.apply(rest | {"acl": acl()})
    default = resource(
        "default_network_acl", {"vpc_id": ref("network.id")}, subnet_ids=[ref("a.id")], tags={"Name": "default"}
    )
    project.apply(rest | {"default": default})
    (found,) = aws.client("ec2").describe_network_acls(NetworkAclIds=[id_of(aws, "default")])["NetworkAcls"]
    assert len(found["Associations"]) == 2
    assert_settled(aws, project)


def test_a_long_prefix_list_grows_shrinks_and_keeps_what_others_added(aws, project):
    def ranges(count):
        entries = [{"cidr": f"10.0.{number}.0/24"} for number in range(count)]
        return {
            "it": named("ec2_managed_prefix_list", "shop", address_family="IPv4", max_entries=count + 1, entry=entries)
        }

    for count in (120, 250, 3):
        project.apply(ranges(count))
        assert_settled(aws, project)
    ec2 = aws.client("ec2")
    (found,) = ec2.describe_managed_prefix_lists(Filters=[{"Name": "prefix-list-name", "Values": ["shop"]}])[
        "PrefixLists"
    ]
    assert len(ec2.get_managed_prefix_list_entries(PrefixListId=found["PrefixListId"])["Entries"]) == 3
    ec2.modify_managed_prefix_list(
        PrefixListId=found["PrefixListId"], PrefixListName="shop", AddEntries=[{"Cidr": "192.0.2.0/24"}]
    )
    assert "the range 192.0.2.0/24" in problems(project.apply({}, status=1))


def link(one="network", other="far", **properties):
    return resource(
        "vpc_peering_connection", {"vpc_id": ref(f"{one}.id"), "peer_vpc_id": ref(f"{other}.id")}, **properties
    )


PEERS = NETWORK | {"far": tagged("vpc", "far", cidr_block="10.1.0.0/16")}


def test_peering_across_regions(aws, project):
    project.header = (
        "version: 1\nproject: shop\nproviders:\n  aws: {region: us-east-1}\n  west: {type: aws, region: us-west-2}\n"
    )
    resolves, west = {"allow_remote_vpc_dns_resolution": True}, {"provider": "west"}
    asked = PEERS | {"far": PEERS["far"] | west, "link": link(peer_region="us-west-2", peer_owner_id="123456789012")}
    accepter = resource(
        "vpc_peering_connection_accepter",
        {"vpc_peering_connection_id": ref("link.id")},
        auto_accept=True,
        accepter=resolves,
    )

    def far_side():
        (found,) = aws.client("ec2", region="us-west-2", layer=True).describe_vpc_peering_connections()[
            "VpcPeeringConnections"
        ]
        resolving = found["AccepterVpcInfo"]["PeeringOptions"]["AllowDnsResolutionFromRemoteVpc"]
        return found["Status"]["Code"], resolving, [tag["Value"] for tag in found["Tags"]]

    project.apply(asked)
    assert "another account or region" in problems(project.apply(asked | {"yes": accepter}, status=1))
    aws.drop_reply("AcceptVpcPeeringConnection")
    assert project.apply(asked | {"yes": accepter | west}).changes == ["create yes"]
    assert far_side() == ("active", True, [OURS])
    assert_settled(aws, project)
    project.apply(asked)
    assert far_side() == ("active", True, [])
    assert_settled(aws, project)
    assert project.apply(asked | {"yes": accepter | west}, status=1).codes() == ["conflict"]
    project.apply(asked | {"yes": accepter | west | {"adopt": True, "deletion": "if_empty"}})
    project.apply({}, top=EVERYTHING)
    assert far_side()[0] == "deleted"


def test_two_vpcs_are_joined_once(aws, project):
    project.apply(PEERS | {"link": link(auto_accept=True)})
    aws.clear()
    refused = project.apply(PEERS | {"link": link(auto_accept=True), "back": link("far", "network")}, status=1)
    assert ("from the other side" in problems(refused), aws.writes) == (True, [])


def test_a_request_that_fails_says_why(aws, project, monkeypatch):
    def failed(params, reply, view):
        for each in reply["VpcPeeringConnections"]:
            each["Status"] = {"Code": "failed", "Message": "overlapping CIDR range"}

    monkeypatch.setitem(EDITS, "ec2:DescribeVpcPeeringConnections", [failed])
    assert "overlapping CIDR range" in problems(project.apply(PEERS | {"link": link()}, status=1))


def test_a_vpns_address_and_added_routes_refuse_a_delete(aws, project):
    ways = [{"type": "directory-service-authentication", "active_directory_id": "d-1"}]
    vpn = tagged(
        "ec2_client_vpn_endpoint",
        "vpn",
        client_cidr_block="10.9.0.0/22",
        server_certificate_arn="arn:c",
        authentication_options=ways,
        connection_log_options={"enabled": False, "cloudwatch_log_group": "unused"},
    )
    rest = NETWORK | {"a": subnet("a")}
    key = {"client_vpn_endpoint_id": ref("vpn.id"), "subnet_id": ref("a.id")}
    project.apply(rest | {"vpn": vpn, "in": resource("ec2_client_vpn_network_association", key)})
    assert sent(aws, "CreateClientVpnEndpoint")[0]["ConnectionLogOptions"] == {"Enabled": False}
    (endpoint,) = aws.memory["client_vpn"].values()
    endpoint["routes"] = [{"DestinationCidr": "0.0.0.0/0", "TargetSubnet": id_of(aws, "a"), "Origin": "add-route"}]
    said = problems(project.apply(rest, status=1))
    assert ("configuration files" in said, "the route to 0.0.0.0/0" in said) == (True, True)
