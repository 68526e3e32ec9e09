"""The region and account that `init` writes, and those that only an old commit names."""

import re

import pytest
import yaml

from tests.support.project import HEADER
from tests.support.resources import (
    queue_names,
    queues,
)


def test_from_init_to_a_first_object(aws, project):
    project.run("init", "--set", "region=eu-west-1")
    text = (project.path / "gitstate.yaml").read_text()
    assert yaml.safe_load(text)["providers"] == {"aws": {"region": "eu-west-1", "account_id": "123456789012"}}
    assert "No changes." in project.run("plan").stdout
    assert project.run("init", "--format", "json", status=1).codes() == ["exists"]
    project.commit_files({"gitstate.yaml": re.sub(r"(?m)^#  ", "  ", text)})
    project.reconcile()
    assert [(kind, owner) for kind, _, owner in aws.inventory("eu-west-1")] == [("aws.sns_topic", "project/default")]


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["--set", "regoin=us-east-1"], "unknown_field"),
        (["--set", "region=Ohio"], "invalid_value"),
        (["--set", "region=us-east-1", "--set", "account_id=000000000001"], "connection"),
        (["--project", "My Shop"], "bad_name"),
        (["--provider", "asw"], "unknown_provider"),
        ([], "connection"),
    ],
)
def test_a_refused_init_writes_nothing(aws, project, arguments, code):
    assert project.run("init", "--format", "json", *arguments, status=1).codes() == [code]
    assert not (project.path / "gitstate.yaml").exists()


def test_a_changed_region_makes_the_new_objects_and_deletes_the_old_ones(project, aws):
    project.apply(queues("jobs"))
    result = project.apply(queues("jobs"), header=HEADER.replace("us-east-1", "eu-west-1"))
    assert [(change["action"], change["scope"]) for change in result.document["changes"]] == [
        ("create", "123456789012/eu-west-1"),
        ("delete", "123456789012/us-east-1"),
    ]
    assert (queue_names(aws), queue_names(aws, "eu-west-1")) == ([], ["jobs"])


def test_a_changed_account_is_cleaned_up_with_the_old_commits_role(project, aws):
    role = "{region: us-east-1, assume_role: 'arn:aws:iam::222222222222:role/deploy'}"
    project.apply(queues("jobs"), header=HEADER.replace("{region: us-east-1}", role))
    assert project.apply(queues("jobs")).changes == ["create jobs", "delete jobs"]
    assert (aws.inventory(account="222222222222"), queue_names(aws)) == ([], ["jobs"])


def test_an_old_account_that_is_out_of_reach_is_an_error_until_it_is_forgotten(project, aws):
    project.commit(queues("jobs"), header=HEADER.replace("us-east-1", "us-east-1, account_id: '222222222222'"))
    result = project.apply(queues("jobs"), status=1)
    assert (result.codes(), aws.writes) == (["unreadable"], [])
    assert "jobs: forget" in result.stderr
    result = project.apply(queues("jobs"), "removed: {jobs: forget}")
    assert (result.changes, result.document["diagnostics"]) == (["create jobs"], [])


def test_a_profile_that_is_gone_is_no_obstacle_when_the_account_was_pinned(project, aws):
    project.apply(queues("stays", "old"))
    gone = HEADER.replace("us-east-1", "us-east-1, account_id: '123456789012', profile: gone")
    project.commit(queues("stays", "old"), header=gone)
    assert project.apply(queues("stays")).changes == ["delete old"]
