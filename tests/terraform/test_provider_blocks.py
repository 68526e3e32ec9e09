"""Look-ups go where Terraform's calls go, wherever the `provider` block is and whatever it is called."""

import pytest

from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, apply, names, plan, resource

NAMED = 'variable "name" {}\n' + resource("aws_sns_topic", "it", "name = var.name")
REGIONS = ("us-east-1", "us-west-2", "eu-west-1", "eu-west-2")


def call(name, source, *lines):
    return "\n".join([f'module "{name}" {{', f'source = "{source}"', f'name = "{name}"', *lines, "}\n"])


def block(region, *lines, name="aws"):
    return provider_block(None, "\n".join(lines), region).replace('"aws"', f'"{name}"')


def everywhere(aws):
    return [names(aws, region) for region in REGIONS]


def test_blocks_in_modules_and_under_other_names(project, warm, aws):
    top = 'terraform {\nrequired_providers {\namazon = { source = "hashicorp/aws" }\n}\n}\n'
    top += block("us-east-1", name="amazon") + block("us-west-2", 'alias = "west"', name="amazon")
    top += call("inherits", "./plain") + call("passed", "./plain", "providers = { aws = amazon.west }")
    project.commit_files(
        {
            "gitstate.yaml": CONFIG,
            "main.tf": top + call("own", "./own"),
            "plain/main.tf": NAMED,
            "own/main.tf": NAMED + block("eu-west-1") + call("below", "../plain"),
        }
    )
    apply(project)
    assert everywhere(aws) == [["inherits"], ["passed"], ["below", "own"], []]
    project.commit_files({"main.tf": top})
    assert sorted(apply(project).changes) == [
        "delete module.own.aws_sns_topic.it",
        "delete module.own.module.below.aws_sns_topic.it",
    ]
    assert everywhere(aws) == [["inherits"], ["passed"], [], []]


@pytest.mark.long
def test_a_provider_with_no_block_and_one_in_a_module_that_stays(project, warm, aws, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-2")
    own = {"gitstate.yaml": CONFIG, "own/main.tf": NAMED + block("eu-west-1"), "plain/main.tf": NAMED}
    project.commit_files({**own, "main.tf": call("own", "./own") + call("bare", "./plain")})
    apply(project)
    assert (everywhere(aws), plan(project).changes) == ([[], [], ["own"], ["bare"]], [])
    project.commit_files({"main.tf": call("own", "./own")})
    assert apply(project).changes == ["delete module.bare.aws_sns_topic.it"]
    project.run("tf", "destroy", "--yes")
    assert everywhere(aws) == [[], [], [], []]


@pytest.mark.long
def test_a_block_with_for_each(project, warm, aws):
    def code(used):
        places = 'locals {\nall = { us = "us-west-2", eu = "eu-west-1" }\n}\n'
        each = block("${each.value}", 'alias = "each"', "for_each = local.all")
        loop = f"for_each = toset({used})"
        return "".join(
            [
                places + each + call("called", "./plain", loop, "providers = { aws = aws.each[each.key] }"),
                resource("aws_sns_topic", "direct", loop, "provider = aws.each[each.key]", name="direct"),
                resource("aws_sns_topic", "one", 'provider = aws.each["eu"]', name="one"),
            ]
        )

    project.commit_files({"gitstate.yaml": CONFIG, "plain/main.tf": NAMED, "main.tf": code('["us", "eu"]')})
    apply(project)
    assert everywhere(aws) == [[], ["called", "direct"], ["called", "direct", "one"], []]
    project.commit_files({"main.tf": code('["eu"]')})
    assert len(apply(project).changes) == 2
    assert everywhere(aws) == [[], [], ["called", "direct", "one"], []]


@pytest.mark.long
def test_a_removed_module_that_reached_another_account_through_two_roles(project, warm, aws, monkeypatch):
    roles = [f'assume_role {{\nrole_arn = "arn:aws:iam::{digit * 12}:role/deploy"\n}}' for digit in "12"]
    endpoints = f'endpoints {{\nsts = "{aws.url}"\nsns = "{aws.url}"\n}}'
    top = block("us-east-1", endpoints) + resource("aws_sns_topic", "stays", name="stays")
    own = {"gitstate.yaml": CONFIG, "own/main.tf": NAMED + block("us-east-1", endpoints, *roles)}
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    project.commit_files({**own, "main.tf": top + call("own", "./own")})
    assert apply(project).change("create", "module.own.aws_sns_topic.it")["scope"] == "222222222222/us-east-1"
    project.commit_files({"main.tf": top})
    assert plan(project, status=1).codes() == ["provider_gone"]
    project.commit_files({"main.tf": top + block("us-east-1", 'alias = "leaving"', endpoints, *roles)})
    assert apply(project).changes == ["delete module.own.aws_sns_topic.it"]
