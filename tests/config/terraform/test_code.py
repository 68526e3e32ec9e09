"""What gitstate makes of Terraform's code by itself, with no Terraform."""

import json
from pathlib import Path

import pytest

from gitstate.history.repository import Repository
from gitstate.project.project import Project
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.past import signatures
from tests.terraform.estate import CONFIG, commit, names, resource, topic

GROUP = "module.net.aws_security_group.web"
BASE = {
    "gitstate.yaml": CONFIG + "terraform: {var_files: {default: a.tfvars}}",
    "a.tfvars": 'stage = "blue"\nsize = 1\n',
    "names.txt": "web",
    "main.tf": """
        provider "aws" { region = "us-east-1" }
        variable "stage" {}
        variable "size" {}
        locals { name = "shop-${var.stage}" }
        resource "aws_vpc" "main" {
          cidr_block = "10.0.0.0/16"
          tags       = { Name = local.name }
        }
        module "net" {
          source = "./net"
          count  = 1
          vpc    = aws_vpc.main.id
          note   = "size ${var.size}"
          suffix = file("names.txt")
        }
    """,
    "net/main.tf": """
        variable "vpc" {}
        variable "note" {}
        variable "suffix" {}
        variable "prefix" { default = "x" }
        resource "aws_security_group" "web" {
          name        = "${var.prefix}-${var.suffix}"
          vpc_id      = var.vpc
          description = var.note # why
        }
    """,
}


@pytest.mark.parametrize(
    ("path", "old", "new", "names_another", "differs"),
    [
        ("net/main.tf", "# why", "/* } */ // why not", False, False),
        ("net/main.tf", "name        =", "name =", False, False),
        ("a.tfvars", "size = 1", "size = 2", False, True),
        ("main.tf", "10.0.0.0", "10.1.0.0", False, True),
        ("a.tfvars", "blue", "green", True, True),
        ("main.tf", '"shop-', '"store-', True, True),
        ("main.tf", "count  = 1", "count  = 2", True, True),
        ("main.tf", "us-east-1", "us-west-2", True, True),
        ("net/main.tf", '"x"', '"y"', True, True),
        ("net/main.tf", "vpc_id ", 'region = "eu-west-1"\n vpc_id ', True, True),
        ("names.txt", "web", "db", True, True),
        ("net/override.tf", "", resource("aws_security_group", "web", name="other"), True, True),
    ],
)
def test_an_old_version_is_evaluated_if_it_could_name_another_object(project, path, old, new, names_another, differs):
    project.write(BASE)

    def read():
        code = Project.at(repository, None, None).tree.terraform.code
        return [signatures(code, kinds, "default")[GROUP] for kinds in (KeyRules({}), None)]

    repository = Repository(Path(project.path))
    before = read()
    project.write({path: BASE.get(path, "").replace(old, new)})
    assert [was != now for was, now in zip(before, read(), strict=True)] == [names_another, differs]


def test_code_is_read_as_people_save_it(project):
    code = """\ufeff# resource "commented" "out" {
        locals {
          text  = "a } ${join("}", [for x in ["{"] : "${x}\\""])} $${ %{ if true }#%{ endif }"
          lines = <<-EOT
            } "unclosed ${local.text}
            EOT
          map   = { a = 1 /* } */, b = [
            2, # ]
          ] }
        }
        resource aws_sns_topic unquoted { name = "x" }
        resource "aws_sns_topic" "empty" {}"""
    project.write({"gitstate.yaml": CONFIG, "main.tf": code.replace("\n", "\r\n").encode()})
    code = Project.at(Repository(project.path), None, None).tree.terraform.code
    assert {name: each.location.line for name, each in code.named("resource").items()} == {
        "aws_sns_topic.unquoted": 11,
        "aws_sns_topic.empty": 12,
    }
    assert project.run("validate").stdout == "shop/default is valid: a Terraform project.\n"


@pytest.mark.parametrize(
    ("top", "files", "code"),
    [
        ("terraform: {binray: tofu}", {}, "unknown_property"),
        ("terraform: {var_files: {prod: a.tfvars}}", {}, "unknown_environment"),
        ("terraform: {var_files: {default: gone.tfvars}}", {}, "terraform_code"),
        ("terraform: {keys: {aws_iam_group: name}}", {}, "invalid_value"),
        ("terraform: {}\nresources: {a: {type: aws.sns_topic, key: {name: a}}}", {}, "invalid_option"),
        ("terraform:", {"main.tf": None}, "terraform_code"),
        ("", {"more.tf.json": "{,}"}, "terraform_syntax"),
        ("", {"main.tf": 'resource "a" "b" {\n name = "unclosed\n}\n'}, "terraform_syntax"),
        ("", {"main.tf": "<<<<<<< HEAD\n"}, "terraform_syntax"),
    ],
)
def test_bad_config_is_refused(project, top, files, code):
    project.write({"gitstate.yaml": f"{CONFIG}{top}\n", "main.tf": topic("a")})
    project.write(files)
    assert project.run("validate", "--format", "json", status=1).codes() == [code]


def test_what_the_commit_does_not_fix_is_refused_before_terraform_runs(project):
    code = 'module "vpc" {\n source = "example/vpc/aws"\n version = "~> 5.0"\n}\n'
    top = 'environments: {prod: {}}\nterraform: {binary: "false"}'
    project.write({".gitignore": "*.tfvars\n", "terraform.tfvars": "size = 3\n"})
    commit(project, code + resource("aws_sns_topic", "a", name="${terraform.workspace}"), top=top)
    result = project.run("tf", "apply", "--env", "prod", "--yes", "--format", "json", status=1)
    assert result.codes() == ["unpinned_module", "workspace", "uncommitted_values"]


def test_the_other_commands_know_a_terraform_project(project, aws):
    project.commit("alerts: {type: aws.sns_topic, key: {name: alerts}}", path="native/gitstate.yaml")
    project.commit_files({"modules/net/main.tf": topic("a")})
    commit(project, 'module "net" { source = "../modules/net" }', folder="infra", name="infra")
    project.reconcile(folder="native")
    assert project.run("tf", "plan", "--format", "json", folder="native", status=1).codes() == ["not_terraform"]
    for command in ("reconcile", "destroy"):
        assert project.run(command, "--yes", "--format", "json", folder="infra", status=1).codes() == [
            "terraform_project"
        ]
    for command, status in ((["graph"], 0), (["log", "a"], 1)):
        assert "is a Terraform project" in project.run(*command, folder="infra", status=status).stderr
    assert "infra" not in project.git("for-each-ref", "refs/gitstate")

    def affected(files):
        project.commit_files(files)
        return [job["project"] for job in json.loads(project.run("affected", "HEAD~1..HEAD").stdout)["include"]]

    assert affected({"infra/README.md": "Notes."}) == []
    assert affected({"modules/net/main.tf": topic("b")}) == ["infra"]
    assert "gitstate tf plan" in project.run("diff", "--all", "HEAD~1..HEAD").stderr

    # The native project can't tell whether its topic has gone to the sibling.
    project.write({"modules/net/main.tf": topic("alerts")})
    project.commit(path="native/gitstate.yaml")
    assert project.reconcile(folder="native", status=1).codes() == ["sibling_unreadable"]
    assert names(aws) == ["alerts"]
    project.commit(top="removed: {alerts: keep}", path="native/gitstate.yaml")
    assert project.reconcile(folder="native").changes == ["release alerts"]
