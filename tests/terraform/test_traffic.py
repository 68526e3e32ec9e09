"""Target groups, rules and routes under Terraform, with real OpenTofu."""

import pytest

from tests.terraform.estate import apply, commit, problems, resource

IN_VPC = "vpc_id = aws_vpc.main.id"
STAYS = resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block="10.0.0.0/16")


def balanced(name):
    subnets = [
        resource(
            "aws_subnet",
            zone,
            IN_VPC,
            f'tags = {{ Name = "{zone}" }}',
            cidr_block=f"10.0.{n}.0/24",
            availability_zone=f"us-east-1{zone}",
        )
        for n, zone in enumerate("ab")
    ]
    group = f"target_group_arn = aws_lb_target_group.{name}.arn"
    return [
        *subnets,
        resource("aws_lb", "front", "internal = true", "subnets = [aws_subnet.a.id, aws_subnet.b.id]", name="front"),
        resource("aws_lb_target_group", name, IN_VPC, name=name, port=80, protocol="HTTP", target_type="ip"),
        resource("aws_lb_target_group_attachment", name, group, target_id="10.0.0.9"),
        resource(
            "aws_lb_listener",
            "http",
            "load_balancer_arn = aws_lb.front.arn",
            f'default_action {{\n type = "forward"\n {group}\n }}',
            port=80,
        ),
    ]


@pytest.mark.long
def test_declared_parts_need_no_force_and_traffic_stays_with_its_targets(project, warm, aws):
    ports = 'protocol = "tcp"\n from_port = 80\n to_port = 80'
    network = [
        resource("aws_internet_gateway", "out", IN_VPC, 'tags = { Name = "out" }'),
        resource(
            "aws_route_table",
            "public",
            IN_VPC,
            'tags = { Name = "public" }',
            'route {\n cidr_block = "0.0.0.0/0"\n gateway_id = aws_internet_gateway.out.id\n }',
        ),
        resource("aws_security_group", "peer", IN_VPC, name="peer"),
        resource(
            "aws_security_group_rule",
            "peer",
            "security_group_id = aws_security_group.peer.id",
            ports,
            'cidr_blocks = ["10.0.0.0/8"]',
            type="ingress",
        ),
        resource(
            "aws_security_group",
            "web",
            IN_VPC,
            f"ingress {{\n {ports}\n security_groups = [aws_security_group.peer.id]\n }}",
            name="web",
        ),
    ]
    commit(project, "".join([STAYS, *network, *balanced("web")]))
    apply(project)
    ec2 = aws.client("ec2")
    (web,) = ec2.describe_security_groups(Filters=[{"Name": "group-name", "Values": ["web"]}])["SecurityGroups"]
    theirs = {"IpProtocol": "tcp", "FromPort": 22, "ToPort": 22, "IpRanges": [{"CidrIp": "192.0.2.0/24"}]}
    ec2.authorize_security_group_ingress(GroupId=web["GroupId"], IpPermissions=[theirs])

    commit(project, "".join([STAYS, *balanced("next")]))
    refused = apply(project, "--allow-mass-delete", status=1)
    assert problems(refused) == [("holds_data", "aws_security_group.web"), ("rejected", "aws_lb_listener.http")]
