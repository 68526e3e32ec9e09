"""What a root module's output may be made from, and which versions of it are run. These run OpenTofu."""

import json

import pytest

from tests.support import estate
from tests.support.estate import output
from tests.support.resources import declaration, expression, ref, vpc, vpc_ids
from tests.terraform.estate import apply, commit, names, plan, problems, resource, topic
from tests.terraform.test_other_projects import native, reading, setting, value

PARAMETER = 'data "aws_ssm_parameter" "it" { name = "/outside" }\n'


def publish(project, text, code="", *lines):
    block = "\n".join(['output "it" {', f"value = {text}", *lines, "}\n"])
    return commit(project, code + block, folder="network", name="network")


def in_key(project):
    return estate.commit(project, native("worker", {"it": setting(output("network", "it"), "x")}))


@pytest.mark.parametrize(
    ("text", "code"),
    [("data.aws_ssm_parameter.it.insecure_value", PARAMETER), ('formatdate("YYYY", plantimestamp())', "")],
    ids=["data", "clock"],
)
def test_an_output_that_can_change_with_no_commit_is_in_no_key(project, warm, aws, text, code):
    aws.client("ssm").put_parameter(Name="/outside", Value="first", Type="String")
    publish(project, text, code)
    in_key(project)
    assert "no id or name" in project.plan(folder="worker", status=1).stderr
    reading(
        project, 'variable "it" {}\n' + resource("aws_sns_topic", "it", "name = var.it"), it=output("network", "it")
    )
    assert problems(plan(project, folder="service", status=1)) == [("key_from_outside", "aws_sns_topic.it")]


def test_the_readers_own_variable_does_not_change_an_output(project, warm, aws, monkeypatch):
    publish(project, "var.stage", 'variable "stage" { default = "prod" }\n')
    in_key(project)
    assert project.plan(folder="worker").change("create", "it")["key"] == {"name": "prod"}
    monkeypatch.setenv("TF_VAR_stage", "mine")
    assert "TF_VAR_stage" in project.plan(folder="worker", status=1).stderr


def test_a_secret_in_an_output_that_does_not_say_so_is_refused_unseen(project, warm, aws):
    aws.client("ssm").put_parameter(Name="/outside", Value="hunter2-hunter2", Type="SecureString")
    publish(project, "data.aws_ssm_parameter.it.value", PARAMETER + topic("news"), "depends_on = [aws_sns_topic.news]")
    estate.commit(project, native("worker", {"it": setting("copy", output("network", "it"))}))
    result = project.plan(folder="worker", status=1)
    assert "sensitive = true" in result.stderr and "hunter2" not in result.stdout + result.stderr


def test_another_projects_secret_is_not_passed_on_in_the_open(project, warm, aws):
    token = declaration(
        "aws.ssm_parameter", {"name": "token"}, {"type": "SecureString", "generate": {"length": 24}}, {}
    )
    estate.ship(project, native("base", {"token": token}, outputs={"token": ref("token", "value")}))
    top = "terraform: " + json.dumps({"variables": {"token": output("base", "token")}})
    commit(project, 'variable "token" {}\noutput "it" { value = var.token }\n', top, folder="network", name="network")
    estate.commit(project, native("worker", {"it": setting("copy", output("network", "it"))}))
    result = project.plan(folder="worker", status=None)
    assert value(aws, "token") not in result.stdout + result.stderr
    assert result.status == 1 and "sensitive = true" in result.stderr


@pytest.mark.long
def test_an_output_follows_a_third_projects_object_through_a_data_block(project, warm, aws):
    def tagged(tag):
        project.write({"base/gitstate.yaml": native("base", {"net": vpc(tag)}, outputs={"id": ref("net")})})
        publish(project, "data.aws_vpc.it.id", f'data "aws_vpc" "it" {{\n  tags = {{ Name = "{tag}" }}\n}}\n')

    tagged("main")
    in_key(project)
    assert project.plan(folder="worker").codes("warning") == ["not_produced"]
    project.reconcile(folder="base")
    project.reconcile(folder="worker")
    assert value(aws, vpc_ids(aws)["main"]) == "x"
    tagged("core")
    assert project.plan("HEAD~1..HEAD", folder="worker").changes == []
    project.reconcile(folder="base")
    assert project.reconcile(folder="worker").changes == []


@pytest.mark.parametrize("way", ["variable", "data"])
def test_a_delete_waits_for_the_reader_of_a_root_module_that_passes_the_object_on(project, warm, aws, way):
    def named(name):
        news = declaration("aws.sns_topic", {"name": name}, {}, {})
        project.write({"base/gitstate.yaml": native("base", {name: news}, outputs={"arn": ref(name, "arn")})})
        if way == "data":
            return publish(project, "data.aws_sns_topic.it.arn", f'data "aws_sns_topic" "it" {{ name = "{name}" }}\n')
        top = "terraform: " + json.dumps({"variables": {"arn": output("base", "arn")}})
        code = 'variable "arn" {}\noutput "it" { value = var.arn }\n'
        return commit(project, code, top, folder="network", name="network")

    named("old")
    estate.commit(project, native("worker", {"it": setting("topic", output("network", "it"))}))
    for folder in ("base", "worker"):
        project.reconcile(folder=folder)
    named("new")
    assert project.reconcile("--allow-mass-delete", folder="base").changes == ["create new"]
    project.reconcile(folder="worker")
    assert value(aws, "topic").endswith(":new")
    assert project.reconcile("--allow-mass-delete", folder="base").changes == ["delete old"]


def test_a_merged_branchs_version_that_nobody_reviewed_is_not_run(project, warm, aws, tmp_path):
    """Running it would install its module, from a repository that does not exist."""
    publish(project, '"name"')
    in_key(project)
    project.reconcile(folder="worker")
    project.git("switch", "--quiet", "--create", "work")
    publish(project, "module.x.name", f'module "x" {{ source = "git::{(tmp_path / "none").as_uri()}?ref=v1" }}\n')
    estate.commit(project, native("worker", {"it": setting(output("network", "it"), "y")}))
    publish(project, '"name"')
    project.git("switch", "--quiet", "-")
    project.git("merge", "--quiet", "--no-ff", "--message", "Merge", "work")
    assert project.reconcile(folder="worker").changes == ["update it"]


def test_an_earlier_commits_variable_that_cannot_be_worked_out_is_named(project, warm, aws):
    code = 'variable "it" {}\n' + resource("aws_sns_topic", "it", "name = var.it")
    reading(project, code, it=expression("providers.aws.account_id"))  # of a provider that has no region
    reading(project, code, it="name")
    assert plan(project, "HEAD~1..HEAD", folder="service", status=1).codes() == ["commit_unreadable"]


@pytest.mark.long
def test_all_that_a_used_object_needs_waits_with_it_and_goes_in_the_next_run(project, warm, aws):
    code = resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block="10.0.0.0/16")
    code += resource("aws_subnet", "a", "vpc_id = aws_vpc.main.id", 'tags = { Name = "a" }', cidr_block="10.0.0.0/24")
    publish(project, "aws_subnet.a.id", code + topic("stays") + topic("goes"))
    in_key(project)
    project.reconcile("--all")
    project.write({"worker/gitstate.yaml": native("worker", {})})
    commit(project, topic("stays"), folder="network", name="network")
    first = apply(project, "--allow-mass-delete", folder="network")
    assert first.changes == ["delete aws_sns_topic.goes"]
    assert problems(first, "warning") == [("delete_waits", "aws_subnet.a"), ("delete_waits", "aws_vpc.main")]
    project.reconcile("--allow-mass-delete", folder="worker")
    project.commit_files({"README": "A later commit, so that the range no longer has the removal."})
    assert sorted(apply(project, folder="network").changes) == ["delete aws_subnet.a", "delete aws_vpc.main"]
    assert (names(aws, owner="network/default"), names(aws, owner="worker/default")) == (["stays"], [])
