"""Triggers and keepers that can change with no commit."""

import json

import pytest

from tests.terraform import estate
from tests.terraform.estate import apply, names, plan, problems, resource
from tests.terraform.state_only.roots import VALUES, commit, follow


def test_a_trigger_that_no_commit_shows_is_refused_until_a_line_says_when_it_runs(project, tofu, log, monkeypatch):
    monkeypatch.setenv("TF_VAR_tag", "1")
    commit(
        project,
        'variable "tag" {}',
        resource("terraform_data", "direct", "count = 2", "triggers_replace = var.tag", log.says("direct")),
        resource("terraform_data", "tag", "input = var.tag"),
        resource("terraform_data", "by", "lifecycle {\nreplace_triggered_by = [terraform_data.tag]\n}", log.says("by")),
        resource("terraform_data", "timed", "triggers_replace = [var.tag, timestamp()]", log.says("timed")),
        resource("terraform_data", "idle", "triggers_replace = var.tag"),
    )
    refused = apply(project, status=1)
    assert problems(refused) == [("trigger_unseen", f"terraform_data.{n}") for n in ("direct[0]", "direct[1]", "tag")]
    pins = {"terraform_data.direct": {"reruns": "on_commit"}, "terraform_data.tag": {"reruns": "always"}}
    assert '"terraform_data.direct": {"reruns": "on_commit"}' in refused.document["diagnostics"][0]["remedy"]
    project.commit_files({VALUES: {"format_version": 1, "environments": {"*": pins}}})
    apply(project)
    assert log.news() == ["by", "direct", "direct", "timed"]
    monkeypatch.setenv("TF_VAR_tag", "2")
    apply(project)
    assert log.news() == ["by", "timed"]


@pytest.mark.long
def test_a_file_that_is_hashed_or_a_new_value_runs_a_one_shot_once(project, tofu, log):
    def version(keeper, text):
        hashed = 'sha1(join("", [for name in fileset(var.source_dir, "**") : filesha1("${var.source_dir}/${name}")]))'
        each, by = 'for_each = toset(["banana"])', "lifecycle {\nreplace_triggered_by = [random_id.a[each.key]]\n}"
        code = (
            'variable "source_dir" { default = "../app" }\n'
            + resource("terraform_data", "build", f"triggers_replace = {hashed}", log.says("build"))
            + resource("random_id", "a", each, "byte_length = 2", f"keepers = {{ {keeper} }}")
            + resource("terraform_data", "a", each, by, log.says("a"))
        )
        project.commit_files({"infra/gitstate.yaml": estate.CONFIG, "infra/main.tf": code, "app/src/a.txt": text})
        apply(project, folder="infra")
        return log.news()

    assert version("v = 1", "one") == ["a", "build"]
    assert version("v = 1, added = null", "two") == ["build"]
    assert version("v = 2", "two") == ["a"]


@pytest.mark.long
def test_a_name_that_is_kept_by_an_id_is_pinned_and_its_object_follows(project, warm, aws):
    def to_the_pin():
        assert ("state_only", "random_id.a") in problems(apply(project, status=1))
        apply(project, "--exclude", "random_id.a")
        follow(project, apply(project, status=1))
        return sorted(apply(project).changes)

    estate.commit(
        project,
        resource("aws_vpc", "main", 'tags = { Name = "main" }', cidr_block="10.0.0.0/16")
        + resource("random_id", "a", "byte_length = 4", "keepers = { vpc = aws_vpc.main.id }")
        + resource("aws_sns_topic", "t", name="news-${random_id.a.hex}"),
    )
    assert "create aws_sns_topic.t" in to_the_pin()
    (pin,) = json.loads((project.path / VALUES).read_text())["environments"]["default"].values()
    assert plan(project).changes == []
    aws.client("ec2").delete_vpc(VpcId=pin["arguments"]["keepers"]["vpc"])
    assert to_the_pin() == ["replace aws_sns_topic.t", "replace random_id.a"]
    (topic,) = [name for name in names(aws) if name.startswith("news-")]
    assert topic != f"news-{pin['value']}"
