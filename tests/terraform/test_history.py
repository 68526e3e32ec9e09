"""Real OpenTofu and its AWS provider, through several commits."""

import json
import os
import tempfile

import pytest

from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, OWNER, apply, names, plan

SECRET = "correct-horse-battery"
PROVIDERS = (
    'terraform {\n  backend "s3" {\n    bucket = "real-state"\n  }\n}\nvariable "gitstate_owner" {}\n'
    + provider_block("var.gitstate_owner")
    + provider_block("var.gitstate_owner", 'alias = "west"', "us-west-2")
)
FIREWALL = """
    variable "vpc" {}
    variable "names" {}
    resource "aws_security_group" "this" {
      count  = length(var.names)
      name   = var.names[count.index]
      vpc_id = var.vpc
    }
"""
NETWORK = """
    resource "aws_vpc" "main" {
      cidr_block = "10.0.0.0/16"
      tags       = { Name = "%s" }
    }
    resource "aws_subnet" "this" {
      for_each   = %s
      vpc_id     = aws_vpc.main.id
      cidr_block = "10.0.${each.value}.0/24"
      tags       = { Name = "shop-${each.key}" }
    }
    module "firewall" {
      source   = "../modules/firewall"
      for_each = toset(["a"])
      vpc      = aws_vpc.main.id
      names    = %s
    }
"""
SERVICES = """
    variable "password" { sensitive = true }
    data "aws_caller_identity" "me" {}
    resource "aws_iam_role" "%(role)s" {
      name               = "worker-${data.aws_caller_identity.me.account_id}"
      assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [
        { Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }] })
    }
    resource "aws_iam_role_policy_attachment" "this" {
      for_each   = toset(%(policies)s)
      role       = aws_iam_role.%(role)s.id
      policy_arn = "arn:aws:iam::123456789012:policy/${each.key}"
    }
    resource "aws_ssm_parameter" "password" {
      name  = "/shop/password"
      type  = "SecureString"
      value = var.password
    }
    resource "aws_ssm_parameter" "token" {
      name             = "/shop/token"
      type             = "SecureString"
      value_wo         = "${var.password}-%(version)s"
      value_wo_version = %(version)s
    }
    output "role" { value = aws_iam_role.%(role)s.name }
"""
ALERTS = 'resource "aws_sns_topic" "alerts" {\n  provider = aws.west\n  name = "alerts"\n}\n'
POLICY = json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]})


@pytest.fixture
def private(monkeypatch):
    """Where temporary files go. pytest's own folders are too deep for a socket."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield lambda: os.listdir(folder)


def test_each_commit_is_applied_from_a_fresh_clone(project, remote, tofu, aws, tmp_path, monkeypatch, private, request):
    for name in ("read", "write"):
        aws.client("iam").create_policy(PolicyName=name, PolicyDocument=POLICY)
    monkeypatch.setenv("TF_VAR_password", SECRET)
    hostile = {"TF_CLI_ARGS_plan": "-destroy", "TF_WORKSPACE": "prod", "TF_LOG": "trace"}
    for name, value in (hostile | {"TF_DATA_DIR": tmp_path / "data", "TF_LOG_PATH": tmp_path / "log"}).items():
        monkeypatch.setenv(name, str(value))

    def push(files):
        project.commit_files({path if "/" in path else f"infra/{path}": text for path, text in files.items()})
        project.git("push", "--quiet", "origin", "main")
        return remote.clone(tmp_path / project.git("rev-parse", "HEAD"))

    def converge(clone):
        result = apply(clone, "-C", "infra")
        assert SECRET not in result.stdout + result.stderr
        assert clone.git("status", "--porcelain", "--ignored") == ""
        assert remote.git("rev-parse", f"refs/gitstate/applied/{OWNER}") == clone.git("rev-parse", "HEAD")
        assert private() == []
        return result

    def token():
        return aws.client("ssm").get_parameter(Name="/shop/token", WithDecryption=True)["Parameter"]["Value"]

    clone = push(
        {
            "gitstate.yaml": CONFIG,
            "providers.tf": PROVIDERS,
            "modules/firewall/main.tf": FIREWALL,
            "network.tf": NETWORK % ("shop", "{ web = 1, db = 2 }", '["old", "web"]'),
            "services.tf": SERVICES % {"role": "worker", "policies": '["read", "write"]', "version": 1},
            "alerts.tf": ALERTS,
        }
    )
    first = apply(clone, "-C", "infra")
    assert len(first.changes) == 11 and {change["status"] for change in first.document["changes"]} == {"done"}
    assert first.change("create", "aws_sns_topic.alerts")["scope"] == "123456789012/us-west-2"
    assert first.change("create", "aws_ssm_parameter.password")["diff"]["value"]["sensitive"]
    assert first.codes("warning") == ["variable_ignored"] * 2
    assert "alerts" in names(aws, "us-west-2") and "alerts" not in names(aws)
    assert not (tmp_path / "data").exists() and not (tmp_path / "log").exists()
    request.getfixturevalue("warm")

    # A new tag key, a new address, a shifted count, a smaller loop, and a value that only a state would remember.
    vpc = first.change("create", "aws_vpc.main")
    second = converge(
        clone := push(
            {
                "network.tf": NETWORK % ("store", "{ web = 1 }", '["web"]'),
                "services.tf": SERVICES % {"role": "app", "policies": '["read"]', "version": 2},
            }
        )
    )
    assert sorted(second.changes) == [
        'delete aws_iam_role_policy_attachment.this["write"]',
        'delete aws_subnet.this["db"]',
        'delete module.firewall["a"].aws_security_group.this[0]',
        "update aws_ssm_parameter.token",
        "update aws_vpc.main",
    ]
    assert second.change("update", "aws_vpc.main")["diff"] == {
        "tags": {"before": vpc["diff"]["tags"]["after"], "after": {"Name": "store"}}
    }
    assert token() == f"{SECRET}-2"
    assert plan(clone, "-C", "infra").changes == []
    attached = aws.client("iam").list_attached_role_policies(RoleName="worker-123456789012")["AttachedPolicies"]
    assert [policy["PolicyName"] for policy in attached] == ["read"]
    assert names(aws) == ["/shop/password", "/shop/token", "shop-web", "store", "web", "worker-123456789012"]

    # No run is made for the commit that drops the network, and the next one finds it, in the old order.
    push({"network.tf": None})
    aws.clear()
    third = converge(push({"alerts.tf": ALERTS.replace('= "alerts"', '= "alarms"')}))
    assert {(change["action"], change["reason"]) for change in third.document["changes"]} == {
        ("delete", "history"),
        ("replace", "config"),
    }
    order = [write for write in aws.writes if "Topic" not in write and write.startswith("Delete")]
    assert order[-1] == "DeleteVpc" and len(order) == 3 and not aws.refusals
    assert names(aws) == ["/shop/password", "/shop/token", "worker-123456789012"]
    assert "alarms" in names(aws, "us-west-2") and "alerts" not in names(aws, "us-west-2")

    state = tmp_path / "rebuilt.tfstate"
    assert project.run("-C", "infra", "tf", "state", "--out", state, "--lookback", 0, "--format", "json").changes == []
    document = json.loads(state.read_text())
    assert state.stat().st_mode & 0o777 == 0o600 and token() not in state.read_text()
    assert document["outputs"]["role"]["value"] == "worker-123456789012"
    assert "exists" in project.run("-C", "infra", "tf", "state", "--out", state, status=1).stderr
    checked = project.run("tf", "check", state, "-C", "infra", "--format", "json").document["instances"]
    assert [(row["verdict"], row["changes"]) for row in checked] == [("carries_over", [])] * 5

    assert len(project.run("tf", "destroy", "-C", "infra", "--lookback", 0, "--yes", "--format", "json").changes) == 5
    assert names(aws) == names(aws, "us-west-2") == []
    assert remote.git("for-each-ref", "refs/gitstate") == ""
