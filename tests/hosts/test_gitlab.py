"""The template and the pipelines in ci/gitlab, job by job, against the AWS emulator."""

import json

import pytest

from tests.support.hosts.forge import JOB_TOKEN
from tests.support.hosts.pipelines import Pipeline
from tests.support.hosts.shop import commit_queues
from tests.support.resources import queue_names

pytestmark = pytest.mark.slow

REQUEST = "merge_request_event"


def test_from_a_merge_request_to_prod_and_its_drift(project, forge, aws):
    base = commit_queues(project, "jobs")
    forge.push()
    for _ in range(101):
        forge.say("<!-- gitstate: shop/prod -->")
    project.commit_files({"gitstate.yaml": (project.path / "gitstate.yaml").read_text().replace("sqs_queue", "sqs")})
    broken = Pipeline.on(forge, "pipeline.yml", REQUEST, base, forge.push("topic")[1])
    (finding,) = json.loads(broken.run("plan", 1, script=False, GITSTATE_ENV="prod").artifacts["gitstate-quality.json"])
    assert (finding["severity"], finding["location"]) == ("blocker", {"path": "gitstate.yaml", "lines": {"begin": 9}})

    commit_queues(project, "jobs", "mail")
    fixed = Pipeline.on(forge, "pipeline.yml", REQUEST, base, forge.push("topic")[1])
    assert list(fixed.jobs) == ["plan", "preview", "stop preview"]
    planned = fixed.run("plan", GITSTATE_ENV="prod")
    (note,) = forge.ours()
    assert note.startswith(planned.artifacts["gitstate-summary.md"]) and "name=mail-prod" in note
    assert "pip install" in planned.log and planned.artifacts["gitstate-quality.json"] == "[]\n"
    fixed.run("preview", script=False)
    assert queue_names(aws) == ["jobs-pr-7", "mail-pr-7"]
    fixed.run("stop preview", script=False)

    merged = Pipeline.on(forge, "pipeline.yml", "push", *forge.push())
    assert {name: job.get("when") for name, job in merged.jobs.items()} == {
        "dev": None,
        "plan prod": None,
        "prod": "manual",
    }
    assert f"reconcile {base}..{forge.head}" in merged.run("dev", script=False).log
    merged.run("plan prod")
    assert queue_names(aws) == ["jobs-dev", "mail-dev"]
    merged.run("prod")
    assert queue_names(aws) == ["jobs-dev", "jobs-prod", "mail-dev", "mail-prod"]
    nightly = Pipeline.on(forge, "pipeline.yml", "schedule", "", forge.head)
    assert (
        list(nightly.jobs) == ["drift"]
        and "No drift" in nightly.run("drift", script=False).artifacts["gitstate-summary.md"]
    )


def test_a_retried_preview_job_asks_with_its_own_token_whether_the_request_is_open(project, forge, aws):
    base = commit_queues(project, "jobs")
    forge.push()
    commit_queues(project, "mail")
    own_token = {"GITLAB_TOKEN": "", "CI_JOB_TOKEN": JOB_TOKEN}
    pipeline = Pipeline.on(forge, "pipeline.yml", REQUEST, base, forge.push("topic")[1], **own_token)
    pipeline.run("preview", script=False)
    assert queue_names(aws) == ["mail-pr-7"]
    forge.is_open = False
    pipeline.run("stop preview", script=False)
    pipeline.run("preview", script=False)
    assert queue_names(aws) == []


def test_a_fork_gets_a_diff_and_a_merge_train_only_a_plan(project, forge, aws):
    base = commit_queues(project, "jobs", "old")
    forge.push()
    head = commit_queues(project, "jobs")
    forge.push("topic")
    in_fork = {
        "CI_PROJECT_ID": "4",
        "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "4",
        "GITLAB_TOKEN": "",
        "AWS_ACCESS_KEY_ID": "",
    }
    fork = Pipeline.on(forge, "pipeline.yml", REQUEST, base, head, **in_fork)
    train = Pipeline.on(forge, "pipeline.yml", REQUEST, base, head, CI_MERGE_REQUEST_EVENT_TYPE="merge_train")
    assert list(fork.jobs) == list(train.jobs) == ["plan"]
    assert "**DELETE** `old`" in fork.run("plan", script=False, GITSTATE_ENV="prod").artifacts["gitstate-summary.md"]
    assert f"{base[:7]}..{head[:7]}" in train.run("plan", script=False, GITSTATE_ENV="prod").log and not forge.calls


def test_a_child_pipeline_has_a_job_for_each_affected_environment(project, forge, aws):
    commit_queues(project, "jobs", path="team a/$(touch pwned)/gitstate.yaml")
    merged = Pipeline.on(forge, "estate.yml", "push", *forge.push())
    merged.run("affected")
    child = merged.child("each")
    assert {name: job["when"] for name, job in child.jobs.items()} == {"shop/dev": "on_success", "shop/prod": "manual"}
    child.run("shop/dev")
    assert queue_names(aws) == ["jobs-dev"]

    base = project.git("rev-parse", "HEAD")
    project.commit_files({"README": "no config"})
    request = Pipeline.on(forge, "estate.yml", REQUEST, base, forge.push("topic")[1])
    request.run("affected", script=False)
    request.child("each").run("nothing is affected")
