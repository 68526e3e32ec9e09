"""Keys that are made of a folder's name, or of what a data source says."""

import pytest

from tests.terraform.estate import apply, commit, names, plan, problems, resource

NAMED = resource("aws_sns_topic", "named", name="ex-${basename(path.cwd)}")


def test_a_root_at_the_top_runs_only_in_clones_of_one_name(project, warm, aws, tmp_path):
    constant = """
        data "aws_availability_zones" "all" {}
        data "aws_iam_policy_document" "none" {}
    """
    zoned = resource("aws_sns_topic", "zoned", name="${data.aws_availability_zones.all.names[0]}")
    hashed = resource("aws_iam_group", "hashed", name="${md5(data.aws_iam_policy_document.none.json)}")
    commit(project, NAMED + constant + zoned + hashed, top="terraform: {keys: {aws_iam_group: '{name}'}}")
    assert problems(apply(project), "warning") == []
    assert names(aws) == [f"ex-{project.path.name}", "us-east-1a"]
    other = project.clone(tmp_path / "another")
    assert problems(plan(other, status=1)) == [("key_from_outside", "aws_sns_topic.named")]


@pytest.mark.long
def test_a_removal_is_not_lost_in_a_clone_of_another_name(project, warm, aws, tmp_path):
    stays = resource("aws_sns_topic", "stays", name="stays")
    commit(project, NAMED + stays)
    apply(project)
    commit(project, stays)
    assert apply(project.clone(tmp_path / "another"), status=1).codes() == ["key_from_outside"]
    assert apply(project).changes == ["delete aws_sns_topic.named"]


@pytest.mark.long
def test_a_root_that_moves_leaves_nothing_under_its_old_name(project, warm, aws):
    commit(project, NAMED, folder="blue")
    apply(project, folder="blue")
    assert names(aws) == ["ex-blue"]
    project.git("mv", "blue", "green")
    project.commit_files({})
    apply(project, folder="green")
    assert names(aws) == ["ex-green"]
