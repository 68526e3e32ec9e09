"""Where keys come from, and what an old commit means today."""

import pytest

from gitstate.history.repository import Repository
from gitstate.project.project import Project
from tests.support.project import Project as Workspace
from tests.terraform.estate import CONFIG, OWNER, commit, plan, problems, resource, topic

MODULES = {
    "gitstate.yaml": CONFIG,
    "main.tf": """
        variable "password" {}
        variable "stage" {}
        variable "team" {}
        resource "aws_vpc" "all" { count = 2 }
        module "db" {
          source   = "./db"
          password = var.password
        }
        module "app" {
          source     = "./app"
          for_each   = aws_vpc.all
          depends_on = [module.db]
          vpc        = each.value.id
          tags       = merge({ Team = var.team }, { "Name" : join("-", ["app", var.stage]), Other = var.team })
        }
    """,
    "db/main.tf": 'variable "password" {}\n' + resource("aws_db_instance", "db", "password = var.password"),
    "app/#main.tf": """
        variable "vpc" {}
        variable "tags" {}
        variable "name" { default = null }
        data "aws_region" "here" {}
        resource "aws_security_group" "web" {
          name        = var.name
          vpc_id      = var.vpc
          tags        = var.tags
          description = data.aws_region.here.id
        }
    """,
}


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ("name", set()),
        ("count", {"aws_vpc.all"}),
        ("vpc_id", {"aws_vpc.all"}),
        ("tags", {"var.stage", "var.team"}),
        ("tags.Name", {"var.stage"}),
        ("description", {"aws_vpc.all", "module.db.aws_db_instance.db"}),
    ],
)
def test_a_value_comes_through_loops_and_not_through_depends_on(project, attribute, expected):
    project.write(MODULES)
    code = Project.at(Repository(project.path), None, None).tree.terraform.code
    found = code.sources("module.app.aws_security_group.web", frozenset({attribute}))
    assert {name for name in found if not name.startswith("module.app.")} == expected


def test_a_branch_is_no_pin(project):
    code = 'module "vpc" { source = "git::file:///nowhere?ref=main" }\n'
    commit(project, code, top='terraform: {binary: "false"}')
    assert plan(project, status=1).codes() == ["unpinned_module"]


def test_an_old_commit_means_what_it_meant_then(project, warm, aws, tmp_path, monkeypatch):
    secret, mark = "correct-horse-battery", {"Key": "gitstate:owner", "Value": OWNER}
    for name in ("shop-old", "each-a", "each-b", "frozen"):
        aws.client("sns").create_topic(Name=name, Tags=[mark])
    aws.client("sns").create_topic(Name="hooks", Tags=[mark, {"Key": "token", "Value": secret}])
    vpc = aws.client("ec2").create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]

    def looped(keys, *lines):
        return resource("aws_sns_topic", "each", f"for_each = toset({keys})", *lines, name="each-${each.key}")

    old = [
        'terraform { required_version = "= 1.4.0" }\n',
        'variable "stage" { default = "old" }\n' + resource("aws_sns_topic", "staged", name="shop-${var.stage}"),
        'variable "token" { sensitive = true }\n' + topic("hooks", "tags = { token = var.token }"),
        looped('["a", "b"]'),
        topic("frozen"),
    ]
    commit(project, "".join(old))
    library = Workspace.init(tmp_path / "library")
    version = library.commit_files({"main.tf": ""})
    new = [
        f'module "shared" {{ source = "git::{library.path.as_uri()}?ref={version}" }}\n',
        f'import {{\n  to = aws_vpc.main\n  id = "{vpc}"\n}}\n',
        resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block="10.0.0.0/16"),
        topic("hooks"),
        looped('["a"]', "lifecycle { prevent_destroy = true }"),
        resource("aws_sns_topic", "frozen", "lifecycle { ignore_changes = [name] }", name="thawed"),
        resource("aws_subnet", "all", "count = 1", "vpc_id = aws_vpc.main.id", 'tags = { Name = "a" }'),
        resource("aws_route_table", "all", "vpc_id = aws_vpc.main.id", 'tags = { Name = "a" }'),
        resource(
            "aws_route_table_association",
            "all",
            "for_each = { for index, subnet in aws_subnet.all : index => subnet }",
            "subnet_id = each.value.id",
            "route_table_id = aws_route_table.all.id",
        ),
    ]
    commit(project, "".join(new))
    monkeypatch.setenv("TF_VAR_stage", "new")
    result = plan(project, "HEAD~1..HEAD", status=1)
    assert problems(result) == [("key_ignored", "aws_sns_topic.frozen"), ("protected", 'aws_sns_topic.each["b"]')]
    assert sorted(result.changes) == [
        "adopt aws_vpc.main",
        "create aws_route_table.all",
        'create aws_route_table_association.all["0"]',
        "create aws_subnet.all[0]",
        'delete aws_sns_topic.each["b"]',
        "delete aws_sns_topic.staged",
        "update aws_sns_topic.hooks",
    ]
    assert secret not in result.stdout + result.stderr
