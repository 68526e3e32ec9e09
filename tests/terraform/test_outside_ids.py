"""Keys that hold another object's id, which no commit has."""

import pytest

from tests.terraform.estate import apply, commit, plan, problems, resource

GROUP = 'variable "vpc" {}\n' + resource("aws_security_group", "web", "vpc_id = var.vpc", name="web")


def groups(aws):
    found = aws.client("ec2").describe_security_groups(Filters=[{"Name": "group-name", "Values": ["web"]}])
    return [each["VpcId"] for each in found["SecurityGroups"]]


@pytest.mark.long
def test_an_object_follows_the_id_that_a_run_is_handed(project, warm, aws, monkeypatch):
    first, second = (aws.client("ec2").create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"] for _ in range(2))
    monkeypatch.setenv("TF_VAR_vpc", first)
    commit(project, GROUP + resource("aws_sns_topic", "stays", name="stays"))
    apply(project)
    monkeypatch.setenv("TF_VAR_vpc", second)
    assert apply(project).changes == ["replace aws_security_group.web"]
    assert groups(aws) == [second]
    monkeypatch.setenv("TF_VAR_vpc", first)
    commit(project, resource("aws_sns_topic", "stays", name="stays"))
    assert apply(project).changes == ["delete aws_security_group.web"]
    assert groups(aws) == []


@pytest.mark.long
def test_a_service_may_name_its_new_cluster_by_its_id(project, warm):
    service = resource("aws_ecs_service", "app", "cluster = aws_ecs_cluster.main.id", name="app", task_definition="a:1")
    commit(project, resource("aws_ecs_cluster", "main", name="main") + service)
    assert plan(project).changes == ["create aws_ecs_cluster.main", "create aws_ecs_service.app"]


@pytest.mark.parametrize(
    ("code", "refused"),
    [
        (GROUP, False),
        (GROUP.replace('name = "web"', "name = var.vpc"), True),
        (GROUP.replace('name = "web"', 'name = "web"\ncount = length(var.vpc)'), True),
        (GROUP + resource("aws_sns_topic", "t", "name = aws_security_group.web.vpc_id"), True),
    ],
)
def test_the_variable_may_be_in_no_name_and_no_loop(project, code, refused):
    commit(project, code)
    result = project.run("tf", "assess", "--format", "json", status=int(refused))
    assert [code for code, _ in problems(result)] == ["key_from_outside"] * refused


@pytest.mark.long
def test_an_object_is_found_under_a_prefix_that_no_commit_has(project, warm, monkeypatch):
    variable = 'variable "prefix" { default = "usual-" }\n'
    commit(project, variable + resource("aws_sns_topic", "alerts", "name_prefix = var.prefix"))
    monkeypatch.setenv("TF_VAR_prefix", "once-")
    apply(project)
    monkeypatch.delenv("TF_VAR_prefix")
    assert plan(project).changes == ["replace aws_sns_topic.alerts"]
