"""Ordinary edits of objects that others point at, which the guards must let through, with real OpenTofu."""

import pytest

from tests.terraform.estate import apply, commit, plan, problems, resource, topic

TRUST = """assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [
    { Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })"""
ALLOW = """policy = jsonencode({ Version = "2012-10-17", Statement = [
    { Effect = "Allow", Action = "sns:Publish", Resource = "*" }] })"""


def vpc(cidr="10.0.0.0/16"):
    return resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block=cidr) + topic("stays")


def group(name, *lines, **texts):
    return resource("aws_security_group", name, "vpc_id = aws_vpc.main.id", *lines, name=name, **texts)


def rule(source):
    ends = ("security_group_id = aws_security_group.db.id", "from_port = 5432", "to_port = 5432")
    other = f"referenced_security_group_id = aws_security_group.{source}.id"
    return resource("aws_vpc_security_group_ingress_rule", "in", *ends, other, ip_protocol="tcp")


@pytest.mark.long
def test_a_service_gets_a_new_revision_of_its_task_definition(project, warm, aws):
    def code(image):
        containers = f'container_definitions = jsonencode([{{ name = "app", image = "{image}", memory = 64 }}])'
        uses = ("cluster = aws_ecs_cluster.c.name", "task_definition = aws_ecs_task_definition.app.arn")
        network = "network_configuration { subnets = [aws_subnet.a.id] }"
        return (
            vpc()
            + resource("aws_subnet", "a", "vpc_id = aws_vpc.main.id", 'tags = { Name = "a" }', cidr_block="10.0.1.0/24")
            + resource("aws_ecs_cluster", "c", name="c")
            + resource("aws_ecs_task_definition", "app", containers, family="app", network_mode="awsvpc")
            + resource("aws_ecs_service", "app", *uses, network, name="app")
        )

    commit(project, code("app:1"))
    apply(project)
    commit(project, code("app:2"))
    assert plan(project, "HEAD~1..HEAD").changes == [
        "replace aws_ecs_task_definition.app",
        "update aws_ecs_service.app",
    ]


def test_a_group_goes_after_its_rule_is_pointed_elsewhere_or_along_with_its_network(project, warm, aws):
    commit(project, vpc() + group("db") + group("old") + group("new") + rule("old"))
    apply(project)
    commit(project, vpc() + group("db") + group("new") + rule("new"))
    changes = {each["action"]: each for each in plan(project, "HEAD~1..HEAD").document["changes"]}
    assert changes["delete"]["address"] == "aws_security_group.old"
    assert changes["delete"]["after"] == [changes["update"]["id"]]
    commit(project, vpc("10.1.0.0/16") + group("db"))
    assert "delete aws_security_group.old" in plan(project, "HEAD~2..HEAD").changes


def test_a_shifted_count_is_no_swap(project, warm, aws):
    def code(names, text):
        lines = (f"count = length({names})", f"name = {names}[count.index]", "vpc_id = aws_vpc.main.id")
        return vpc() + resource("aws_security_group", "g", *lines, description=text)

    commit(project, code('["a", "b"]', "old"))
    apply(project)
    commit(project, code('["b"]', "new"))
    assert "replace aws_security_group.g[0]" in plan(project, "HEAD~1..HEAD").changes


def test_a_user_that_drops_one_of_two_pointers_still_holds(project, warm, aws):
    policy, arn = resource("aws_iam_policy", "p", ALLOW, name="p"), "arn:aws:iam::123456789012:policy/p"
    attached = resource("aws_iam_role_policy_attachment", "a", "role = aws_iam_role.r.name", policy_arn=arn)

    def role(*lines):
        return resource("aws_iam_role", "r", TRUST, *lines, name="r", permissions_boundary=arn)

    commit(project, policy + role("depends_on = [aws_iam_policy.p]") + attached)
    apply(project)
    commit(project, role())
    assert problems(plan(project, "HEAD~1..HEAD", status=1)) == [("in_use", "aws_iam_policy.p")]
