"""What a release has stored must open in every later one. Add cases here; never edit these."""

import json

from tests.support.resources import queue_attribute, queue_names

CONFIG = """\
version: 1
project: shop
providers: {aws: {region: us-east-1}}
parameters: [delay]
resources:
  jobs:
    type: aws.sqs_queue
    key: {name: jobs}
    properties:
      delay_seconds: ${{ parameters.delay }}
"""

SAVED_PLAN_1 = {
    "format_version": 1,
    "project": "shop",
    "environment": "default",
    "base": None,
    "head": "1" * 40,
    "changes": [
        {
            "id": "c1",
            "after": [],
            "action": "create",
            "reason": "config",
            "status": "planned",
            "address": "jobs",
            "type": "aws.sqs_queue",
            "scope": "123456789012/us-east-1",
            "key": {"name": "jobs"},
            "diff": {"delay_seconds": {"before": None, "after": 8}},
            "object_id": None,
            "after_delete_of": [],
            "runs_last": False,
        }
    ],
    "diagnostics": [],
    "saved": {
        "config_digest": "ae9225ae4e8a50d0e717f2232673a7d8ce340f9f7e30a672f57574791542b967",
        "planned_from": "1" * 40,
        "parameters": {"delay": "8"},
        "lookback": 50,
        "exclude": [],
        "allow_mass_delete": False,
    },
}

LEASE_1 = (
    '{"format_version": 1, "holder": "ci@runner (pid 7)", "since": "2026-01-01T00:00:00.000Z", '
    '"expires": "2999-01-01T00:00:00.000Z", "token": "00ff", "machine": "boot pid:[1]", "pid": 7}'
)


def test_a_saved_plan_of_format_1(project, aws, tmp_path):
    project.commit_files({"gitstate.yaml": CONFIG})
    (tmp_path / "plan.json").write_text(json.dumps(SAVED_PLAN_1))
    project.run("apply", tmp_path / "plan.json", "--yes")
    assert queue_attribute(aws, "jobs", "DelaySeconds") == "8"


def test_a_lock_of_format_1_and_a_bookmark(project, aws, remote):
    head = project.commit_files({"gitstate.yaml": CONFIG})
    lock = project.git("commit-tree", "-m", LEASE_1, project.git("hash-object", "-wt", "tree", "/dev/null"))
    refs = [f"{lock}:refs/gitstate/locks/shop/default", f"{head}:refs/gitstate/applied/shop/default"]
    project.git("push", "--quiet", "origin", *refs)
    (status,) = project.run("status", "--format", "json").document["environments"]
    assert (status["applied"], status["lock"]) == (
        head,
        {
            "holder": "ci@runner (pid 7)",
            "since": "2026-01-01T00:00:00.000Z",
            "expires": "2999-01-01T00:00:00.000Z",
            "abandoned": False,
        },
    )


def test_an_owner_mark(project, aws):
    aws.client("sqs").create_queue(QueueName="jobs", tags={"gitstate:owner": "shop/default"})
    project.commit_files({"gitstate.yaml": CONFIG})
    assert (project.apply({}).changes, queue_names(aws)) == (["delete jobs"], [])


def test_a_record_of_format_1(project, aws):
    head = project.commit_files({"gitstate.yaml": CONFIG})
    text = (
        f'{{"applied": "{head}", "attempted": [], "bookmark": "{head}", "format_version": 1, '
        '"scopes": {"aws": {"aws.sqs_queue": "123456789012/us-east-1"}}}'
    )
    project.reconcile("--set", "delay=8")
    assert project.git("log", "--format=%B", "refs/gitstate/runs/shop/default") == text
    empty = project.git("hash-object", "-wt", "tree", "/dev/null")
    elsewhere = project.git("commit-tree", "-m", text.replace("123456789012", "210987654321"), empty)
    project.git("update-ref", "refs/gitstate/runs/shop/default", elsewhere)
    assert project.reconcile("--set", "delay=8", status=1).codes() == ["scope_changed"]


def test_a_record_with_every_optional_field(project, aws):
    first = project.commit_files({"gitstate.yaml": CONFIG})
    head = project.commit_files({"README": ""})
    fields = {"applied": head, "attempted": [], "bookmark": None, "format_version": 1, "scopes": {}}
    fields |= {"previous": first, "seen": [first], "unproven": [head], "replacing": "2026-01-01T00:00:00+00:00"}
    fields |= {"adopted": first, "adopted_with": ["gitstate.yaml"]}
    empty = project.git("hash-object", "-wt", "tree", "/dev/null")
    record = project.git("commit-tree", "-m", json.dumps(fields), empty)
    project.git("update-ref", "refs/gitstate/runs/shop/default", record)
    assert project.run("status", "--format", "json").document["environments"][0]["applied"] == head
