"""A saved `--replace` of an object whose id is its name, so that the new one looks like the old."""

import pytest

from tests.providers.aws.scenario import NETWORK, named
from tests.providers.aws.shorthand import parameter

JOBS = {"jobs": named("sqs_queue", "jobs")}


@pytest.fixture
def saved(project, tmp_path):
    project.apply(JOBS, "deletion: force")
    project.commit(JOBS | {"late": parameter("late", "x") | {"depends_on": "jobs"}}, "deletion: force")
    project.run("plan", "HEAD~1..HEAD", "--replace", "jobs", "--out", file := tmp_path / "plan.json")
    return lambda status=0: project.run("apply", file, "--yes", "--format", "json", status=status)


def test_it_replaces_once(aws, project, saved):
    assert saved().changes == ["replace jobs", "create late"]
    assert saved().changes == saved().changes == []
    project.lose_refs()
    assert saved(1).codes() == ["plan_outdated"]
    project.reconcile()
    assert saved(1).codes() == ["plan_outdated"]
    assert aws.writes.count("DeleteQueue") == 1


def test_a_failure_after_the_replace_doesnt_repeat_it(aws, project, saved):
    aws.fail("PutParameter", times=1)
    assert "replaced_already" in saved(1).codes("warning")
    assert saved(1).codes() == ["plan_outdated"]
    assert "replaced_already" in project.reconcile("--replace", "jobs", "--dry-run").codes("warning")
    assert project.reconcile().changes == ["create late"]
    assert saved(1).codes() == ["plan_outdated"]
    assert aws.writes.count("DeleteQueue") == 1


def test_a_failure_after_the_delete_is_finished(aws, saved):
    aws.fail("CreateQueue", times=1)
    saved(1)
    assert saved().changes == ["create jobs", "create late"] and saved().changes == []
    assert aws.writes.count("DeleteQueue") == 1


def test_with_no_record_it_isnt_saved(aws, project, tmp_path):
    project.apply(NETWORK | JOBS, "lock: none")
    command = "plan", "HEAD..HEAD", "--out", tmp_path / "plan.json", "--replace"
    assert "no record" in project.run(*command, "jobs", status=1).stderr
    project.run(*command, "network")
