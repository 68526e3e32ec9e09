"""A VPC's built-in parts, endpoints and ACLs under Terraform, with real OpenTofu."""

import pytest

from tests.terraform.estate import apply, commit, plan, problems, resource

IN_VPC = "vpc_id = aws_vpc.main.id"
VPC = resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block="10.0.0.0/16")
EVERYTHING = 'removed: {"*": if_empty}'
PARTS = [
    resource("aws_default_security_group", "it", IN_VPC),
    resource("aws_default_network_acl", "it", "default_network_acl_id = aws_vpc.main.default_network_acl_id"),
    resource("aws_default_route_table", "it", "default_route_table_id = aws_vpc.main.default_route_table_id"),
]


@pytest.mark.long
def test_built_in_parts_are_reset_in_our_vpc_alone(project, warm, aws):
    ec2 = aws.client("ec2")
    commit(project, VPC)
    apply(project)
    (vpc,) = ec2.describe_vpcs(Filters=[{"Name": "tag:Name", "Values": ["main"]}])["Vpcs"]

    def egress():
        groups = ec2.describe_security_groups(Filters=[{"Name": "vpc-id", "Values": [vpc["VpcId"]]}])
        return groups["SecurityGroups"][0]["IpPermissionsEgress"]

    assert egress() != []
    commit(project, "".join([VPC, *PARTS]))
    assert (len(apply(project).changes), egress(), plan(project).changes) == (3, [], [])

    theirs = ec2.create_vpc(CidrBlock="10.1.0.0/16")["Vpc"]["VpcId"]
    commit(project, VPC + resource("aws_default_security_group", "theirs", vpc_id=theirs))
    assert problems(plan(project, status=1)) == [("conflict", "aws_default_security_group.theirs")]
    commit(project, "", EVERYTHING)
    assert apply(project).changes == ["delete aws_vpc.main"]


@pytest.mark.long
def test_endpoints_and_acls_are_found_again_and_come_down(project, warm, aws):
    endpoint = "vpc_endpoint_id = aws_vpc_endpoint.s3.id"
    policy = 'policy = jsonencode({ Statement = [{ Effect = "Deny", Principal = "*", Action = "*", Resource = "*" }] })'
    rule = {"rule_number": 10, "protocol": "tcp", "rule_action": "deny", "cidr_block": "0.0.0.0/0"}
    code = [
        VPC,
        resource("aws_vpc", "far", 'tags = { Name = "far" }', cidr_block="10.1.0.0/16"),
        resource("aws_vpc_peering_connection", "it", IN_VPC, "peer_vpc_id = aws_vpc.far.id", auto_accept="true"),
        resource("aws_egress_only_internet_gateway", "it", IN_VPC),
        resource("aws_route_table", "it", IN_VPC, 'tags = { Name = "it" }'),
        resource("aws_vpc_endpoint", "s3", IN_VPC, service_name="com.amazonaws.us-east-1.s3"),
        resource("aws_vpc_endpoint_policy", "it", endpoint, policy),
        resource("aws_vpc_endpoint_route_table_association", "it", endpoint, "route_table_id = aws_route_table.it.id"),
        resource("aws_network_acl", "it", IN_VPC, 'tags = { Name = "it" }'),
        resource(
            "aws_network_acl_rule", "it", "network_acl_id = aws_network_acl.it.id", from_port=22, to_port=22, **rule
        ),
        resource(
            "aws_flow_log",
            "it",
            IN_VPC,
            traffic_type="ALL",
            iam_role_arn="arn:aws:iam::123456789012:role/r",
            log_destination="arn:aws:logs:us-east-1:123456789012:log-group:g",
        ),
        resource(
            "aws_ec2_managed_prefix_list",
            "it",
            'entry { cidr = "10.0.0.0/8" }',
            name="it",
            address_family="IPv4",
            max_entries=1,
        ),
    ]
    commit(project, "".join(code))
    made = sorted(apply(project).changes)
    assert len(made) == len(code)
    assert plan(project).changes == []
    commit(project, "", EVERYTHING)
    assert sorted(apply(project).changes) == [each.replace("create", "delete") for each in made]
    assert aws.inventory() == []
