"""What a delete of a server, an address, or an object that others add to would lose."""

import json

import pytest

from gitstate.sdk import UNKNOWN, Live
from gitstate_aws.resources.edge.cloudfront_distribution import Distribution
from gitstate_aws.resources.network.group_rules import Declared, Grant
from tests.providers.aws.scenario import NETWORK, OURS, group, instances, named, ref, server, tagged
from tests.providers.aws.test_balancing import ZONES, balancer, listener
from tests.providers.aws.test_containers import service_stack

STAYS = {"stays": named("sqs_queue", "stays")}


def refusal(aws, project, resources):
    aws.clear()
    refused = project.apply(resources, status=1)
    assert aws.writes == []
    return refused.stderr


def machine(**properties):
    return {"server": server(**properties) | {"deletion": "if_empty"}}


def test_a_disk_counts_unless_it_outlives_its_instance(aws, project):
    project.apply(machine())
    disk = instances(aws)[0]["BlockDeviceMappings"][0]["Ebs"]["VolumeId"]
    assert f"holds the disk {disk}" in refusal(aws, project, machine(ami="ami-03cf127a"))
    kept = {"root_block_device": {"volume_size": 20, "delete_on_termination": False}}
    project.apply(machine(**kept))
    assert project.apply(machine(ami="ami-03cf127a", **kept)).changes == ["replace server"]


def test_an_address_counts(aws, project):
    project.apply({"ip": tagged("eip", "ip")})
    (address,) = aws.client("ec2").describe_addresses()["Addresses"]
    assert f"the public address {address['PublicIp']}" in refusal(aws, project, {"mail": tagged("eip", "mail")})


def test_a_rollback_takes_back_the_disk_and_the_address_that_the_run_made(aws, project):
    project.apply(STAYS)
    last = named("sqs_queue", "last") | {"depends_on": ["server", "ip"]}
    project.commit(STAYS | machine() | {"ip": tagged("eip", "ip"), "last": last})
    aws.fail("CreateQueue")
    project.reconcile("--rollback", status=1)
    assert aws.inventory() == [("aws.sqs_queue", "stays", OURS)]


def test_the_rules_that_others_added_count(aws, project):
    listed = [{"protocol": 6, "from_port": 80, "security_groups": [ref("peer.id")], "self": True}]
    key = {"security_group_id": ref("web.id"), "type": "ingress", "protocol": "tcp", "cidr_block": "10.0.0.0/8"}
    apart = {"type": "aws.security_group_rule", "key": key | {"from_port": 22}}
    rest = NETWORK | {"peer": group("peer")}
    project.apply(rest | {"web": group("web", ingress=listed), "ssh": apart})
    ec2 = aws.client("ec2")
    (web,) = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["web"]}])["SecurityGroups"]
    theirs = {"IpProtocol": "tcp", "FromPort": 80, "ToPort": 80, "IpRanges": [{"CidrIp": "192.0.2.0/24"}]}
    ec2.authorize_security_group_ingress(GroupId=web["GroupId"], IpPermissions=[theirs])
    assert "holds the ingress rule tcp 80 192.0.2.0/24." in refusal(aws, project, rest)
    ec2.revoke_security_group_ingress(GroupId=web["GroupId"], IpPermissions=[theirs])
    assert project.reconcile().changes == ["delete ssh", "delete web"]


@pytest.mark.parametrize(
    ("rules", "covers"),
    [
        (UNKNOWN, True),
        ([{"protocol": "tcp", "from_port": UNKNOWN, "cidr_blocks": ["10.0.0.1/8"]}], True),
        ([{"protocol": "tcp", "from_port": 22, "cidr_blocks": [UNKNOWN]}], True),
        ([{"protocol": "tcp", "from_port": 23, "cidr_blocks": UNKNOWN}], False),
        ([{"protocol": "tcp", "from_port": 22, "security_groups": UNKNOWN}], False),
        ([7, {"protocol": "tcp"}, None], False),
    ],
)
def test_an_unknown_value_stands_only_for_its_own_part_of_a_rule(rules, covers):
    assert (Grant("tcp", (22, 22), "cidr_blocks", "10.0.0.0/8") in Declared([rules], "sg-1")) == covers


def test_the_routes_that_others_added_count(aws, project):
    rest = NETWORK | {"internet": tagged("internet_gateway", "shop", vpc_id=ref("network.id"))}
    key = {"route_table_id": ref("table.id"), "destination_cidr_block": "0.0.0.0/0"}
    way_out = {"type": "aws.route", "key": key, "properties": {"gateway_id": ref("internet.id")}}
    project.apply(rest | {"table": tagged("route_table", "public", vpc_id=ref("network.id")), "way_out": way_out})
    ec2 = aws.client("ec2")
    (table,) = ec2.describe_route_tables(Filters=[{"Name": "tag:Name", "Values": ["public"]}])["RouteTables"]
    theirs = {"RouteTableId": table["RouteTableId"], "DestinationCidrBlock": "192.0.2.0/24"}
    ec2.create_route(**theirs, GatewayId=table["Routes"][-1]["GatewayId"])
    assert "holds the route to 192.0.2.0/24." in refusal(aws, project, rest)
    ec2.delete_route(**theirs)
    assert project.reconcile().changes == ["delete way_out", "delete table"]


def test_a_certificate_that_others_added_counts(aws, project):
    ours, theirs = (
        aws.client("acm").request_certificate(DomainName=name)["CertificateArn"] for name in ("a.example", "b.example")
    )
    rest, https = ZONES | {"front": balancer()}, listener(443)
    https["properties"] |= {"protocol": "HTTPS", "certificate_arn": ours}
    project.apply(rest | {"https": https})
    elb = aws.client("elbv2")
    (front,) = elb.describe_load_balancers()["LoadBalancers"]
    arn = elb.describe_listeners(LoadBalancerArn=front["LoadBalancerArn"])["Listeners"][0]["ListenerArn"]
    elb.add_listener_certificates(ListenerArn=arn, Certificates=[{"CertificateArn": theirs}])
    assert f"holds the certificate {theirs}." in refusal(aws, project, rest)


def test_a_strangers_service_keeps_its_cluster_and_ours(aws, project):
    project.apply(STAYS | service_stack("web:1"))
    aws.client("ecs").create_service(cluster="shop", serviceName="theirs", taskDefinition="web:1", desiredCount=1)
    assert "service/shop/theirs" in refusal(aws, project, STAYS)


def test_a_repositorys_policy_counts_unless_it_was_declared(aws, project):
    policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "ecr:ListImages"}]}
    shared = {"shared": named("ecr_repository", "shared")}
    project.apply(STAYS | shared | {"own": named("ecr_repository", "own", policy=policy)})
    aws.client("ecr").set_repository_policy(repositoryName="shared", policyText=json.dumps(policy))
    assert project.apply(STAYS | shared).changes == ["delete own"]
    assert "the policy statement" in refusal(aws, project, STAYS)


def test_an_alias_that_no_commit_declared_counts():
    live = Live("E1", OURS, {"aliases": ["a.example", "b.example"]}, declared=[{}, {"aliases": ["A.example."]}])
    assert list(Distribution(None).parts(live).values()) == ["the alias b.example"]
