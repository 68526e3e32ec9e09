"""Saved plans, `--exclude`, `drift`, `outputs`, a lost lock and `takes_over` for a root module. These run OpenTofu."""

import json
import shlex
import sys

import pytest

from tests.coordination.test_locks import LOCK
from tests.terraform.estate import apply, commit, names, plan, problems, resource, topic
from tests.terraform.test_other_projects import value
from tests.terraform.test_provisioners import provisioner
from tests.terraform.test_remote_state import local_reader, outputs, root

SECRET = "hunter2-hunter2"


def parameter(name, text, *lines):
    return resource("aws_ssm_parameter", name, f"value = {text}", *lines, name=name, type="String")


def display_name(aws, name):
    arn = f"arn:aws:sns:us-east-1:123456789012:{name}"
    return aws.client("sns").get_topic_attributes(TopicArn=arn)["Attributes"]["DisplayName"]


def rename(aws, name, text):
    arn = f"arn:aws:sns:us-east-1:123456789012:{name}"
    aws.client("sns").set_topic_attributes(TopicArn=arn, AttributeName="DisplayName", AttributeValue=text)


def test_a_saved_plan_holds_no_secret_and_bounds_the_ci_job_that_applies_it(project, warm, aws, monkeypatch, tmp_path):
    code = 'variable "token" { sensitive = true }\nvariable "title" {}\n' + parameter("token", "var.token")
    code += topic("news", "display_name = var.title") + parameter("arn", "aws_sns_topic.news.arn")
    head, file = commit(project, code), tmp_path / "plan.json"
    for name in ("GITHUB_ACTIONS", "CI_COMMIT_BRANCH", "CI_MERGE_REQUEST_IID"):
        monkeypatch.delenv(name, raising=False)
    variables = {"GITLAB_CI": "true", "CI_PROJECT_DIR": str(tmp_path), "CI_COMMIT_SHA": head}
    for name, text in (variables | {"TF_VAR_token": SECRET, "TF_VAR_title": "approved"}).items():
        monkeypatch.setenv(name, text)
    project.run("ci", "plan", "--arguments", shlex.join(["--out", str(file)]))
    assert json.loads(file.read_text())["format_version"] == 1 and SECRET not in file.read_text()

    monkeypatch.setenv("TF_VAR_title", "another")
    assert problems(apply(project, file, status=1)) == [("not_in_saved_plan", "aws_sns_topic.news")]
    assert names(aws) == []
    monkeypatch.setenv("TF_VAR_title", "approved")
    project.run("ci", "apply", "--arguments", shlex.quote(str(file)))
    assert (display_name(aws, "news"), value(aws, "token")) == ("approved", SECRET)
    assert project.git("rev-parse", "refs/gitstate/applied/shop/default") == head


@pytest.mark.long
def test_a_saved_plan_finishes_after_a_failure_and_drift_and_outputs_show_what_is_there(project, warm, aws, tmp_path):
    code = topic("news", 'display_name = "News"') + parameter("arn", "aws_sns_topic.news.arn")
    code += 'output "title" { value = aws_sns_topic.news.display_name }\n'
    commit(project, code + 'output "copy" {\nvalue = aws_ssm_parameter.arn.value\nsensitive = true\n}\n')
    assert "yet to make" in project.run("outputs", status=1).stderr
    plan(project, "HEAD~1..HEAD", "--out", file := tmp_path / "plan.json")
    aws.fail("PutParameter", "InvalidKeyId", 400, times=1)
    project.run("apply", file, "--yes", status=1)
    assert project.run("apply", file, "--yes", "--format", "json").changes == ["create aws_ssm_parameter.arn"]

    rename(aws, "news", "Edited")
    assert project.run("outputs").stdout.splitlines() == ['title: "Edited"', "copy: (sensitive)"]
    commit(project, code + topic("unapplied"))
    drift = project.run("drift", "--detailed-exitcode", "--format", "json", status=2)
    assert (drift.changes, drift.document["complete"]) == (["update aws_sns_topic.news"], True)
    rest = project.run("drift", "--exclude", "aws_sns_topic.news", "--format", "json").document
    assert (rest["changes"], rest["complete"]) == ([], False)


def test_what_is_excluded_stays_with_its_dependents_and_all_that_it_needs(project, warm, aws):
    def each(title):
        lines = 'for_each = toset(["a", "b"])', "name = each.key", f'display_name = "{title}"'
        return resource("aws_sns_topic", "each", *lines)

    commit(project, each("one") + topic("old") + topic("gone") + parameter("user", "aws_sns_topic.old.arn"))
    applied = apply(project).document["head"]
    code = each("two") + topic("new") + parameter("user", "aws_sns_topic.new.arn")
    commit(project, code + topic("later", "depends_on = [aws_ssm_parameter.user]"))
    result = apply(project, "--exclude", "aws_ssm_*", "--exclude", 'aws_sns_topic.each["a"]')
    changes = ["create aws_sns_topic.new", "delete aws_sns_topic.gone", 'update aws_sns_topic.each["b"]']
    assert (sorted(result.changes), names(aws)) == (changes, ["a", "b", "new", "old", "user"])
    assert (display_name(aws, "a"), display_name(aws, "b"), value(aws, "user")[-4:]) == ("one", "two", ":old")
    assert project.git("rev-parse", "refs/gitstate/applied/shop/default") == applied


@pytest.mark.long
def test_an_apply_that_loses_its_lock_is_stopped_and_the_next_one_finishes(project, remote, warm, aws, monkeypatch):
    """The provisioner hands the lock to another run, and then waits to be killed."""
    lease = json.dumps({"format_version": 1, "holder": "its successor", "expires": "2999-01-01T00:00:00Z"})
    theirs = remote.git("commit-tree", "-m", lease, remote.git("hash-object", "-wt", "tree", "/dev/null"))
    steal = shlex.join(["git", "-C", str(remote.path), "update-ref", LOCK, theirs])
    wait = shlex.join([sys.executable, "-c", "import time; time.sleep(120)"])
    commit(
        project,
        topic("first", provisioner(f"{steal} && {wait}")) + topic("second", "depends_on = [aws_sns_topic.first]"),
    )
    project.git("push", "--quiet", "origin", "main")
    monkeypatch.setenv("GITSTATE_LEASE_SECONDS", "15")
    assert "the lock was lost" in apply(project, status=1).stdout
    assert (names(aws), remote.git("rev-parse", LOCK)) == (["first"], theirs)
    assert remote.git("for-each-ref", "refs/gitstate/applied") == ""
    project.run("unlock")
    monkeypatch.delenv("GITSTATE_LEASE_SECONDS")
    assert (apply(project).changes, names(aws)) == (["create aws_sns_topic.second"], ["first", "second"])


@pytest.mark.long
def test_a_renamed_project_takes_over_its_objects_and_their_history(project, warm, aws):
    keyless = resource("aws_vpc", "main", cidr_block="10.0.0.0/16")
    commit(project, topic("stays") + topic("goes") + keyless)
    apply(project)
    before = aws.client("ec2").describe_vpcs()["Vpcs"]
    commit(project, topic("stays") + keyless, name="store")
    assert "takes_over" in apply(project, status=1).stdout
    commit(project, topic("stays") + keyless, "takes_over: shop/default", name="store")
    result = apply(project)
    assert [each for each in result.changes if each.startswith(("create", "delete", "replace"))] == [
        "delete aws_sns_topic.goes"
    ]
    assert [mark for _, _, mark in aws.inventory() if mark] == ["store/default"] * 2
    commit(project, topic("stays") + keyless, name="store")
    assert apply(project).changes == []
    assert [each["VpcId"] for each in aws.client("ec2").describe_vpcs()["Vpcs"]] == [each["VpcId"] for each in before]


@pytest.mark.long
def test_what_lives_only_in_a_state_can_be_excluded_and_read_by_another_project(project, tofu):
    code = 'resource "random_pet" "it" {}\nresource "terraform_data" "note" { input = "x" }\n'
    code += 'output "pet" { value = random_pet.it.id }\noutput "note" { value = terraform_data.note.output }\n'
    root(project, "net", code + 'resource "terraform_data" "later" {}\n')
    result = apply(project, "--exclude", "terraform_data.later", folder="net")
    assert sorted(result.changes) == ["create random_pet.it", "create terraform_data.note"]
    reader = 'output "all" { value = data.terraform_remote_state.net.outputs }\n'
    root(project, "app", local_reader('"../net/terraform.tfstate"') + reader)
    pet = result.change("create", "random_pet.it")["diff"]["id"]["after"]
    assert outputs(project, "app") == {"all": {"pet": pet, "note": "x"}}
