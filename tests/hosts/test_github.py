"""action.yml and the workflows in ci/github, step by step, against the AWS emulator."""

import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from tests.support.hosts.actions import Event
from tests.support.hosts.forge import ROOT
from tests.support.hosts.shop import commit_queues
from tests.support.programs import require
from tests.support.project import HEADER
from tests.support.resources import queue_names, queue_url

pytestmark = pytest.mark.slow


def succeeded(jobs):
    (job,) = jobs
    assert job.status == 0, job.log
    return job


def test_the_workflows_and_the_action_pass_actionlint(project):
    actionlint = require("actionlint")
    # It reads an action, and checks the inputs and outputs that a workflow uses, only by a local path.
    for file in (ROOT / "ci/github").iterdir():
        project.write({f".github/workflows/{file.name}": file.read_text().replace("YOUR-ORG/gitstate@main", "./")})
    action = yaml.safe_load(Path(shutil.copy(ROOT / "action.yml", project.path)).read_text())
    # It checks an action's own steps only as those of a workflow.
    call = {"workflow_call": {"inputs": {name: {"type": "string"} for name in action["inputs"]}}}
    outputs = {name: spec["value"] for name, spec in action["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": action["runs"]["steps"]}
    project.write({".github/workflows/action.yml": yaml.safe_dump({"on": call, "jobs": {"action": job}})})
    done = subprocess.run([actionlint, "-verbose"], cwd=project.path, capture_output=True, text=True)
    assert done.returncode == 0 and "Found 0 errors in 7 files" in done.stderr, done.stdout + done.stderr


def test_from_a_pull_request_to_prod_and_its_drift(project, forge, aws):
    base = commit_queues(project, "jobs")
    forge.push()
    commit_queues(project, "jobs", "mail")
    opened = Event(forge, "pull_request", base, forge.push("topic")[1])
    planned = succeeded(opened.run("plan.yml", "plan", environment="prod"))
    assert (planned.outputs["changes"], planned.outputs["destroys"]) == ("2", "0")
    assert forge.ours()[0].startswith(planned.summary.rstrip()) and "name=mail-prod" in planned.summary
    succeeded(opened.run("preview.yml", "preview"))
    assert queue_names(aws) == ["jobs-pr-7", "mail-pr-7"]

    forge.is_open = False
    succeeded(Event(forge, "pull_request_target", base, forge.head, state="closed").run("preview.yml", "preview"))
    assert len(forge.ours()) == 2 and "Destroys 2 objects" in forge.ours()[1]
    merged = Event(forge, "push", *forge.push())
    dev = succeeded(merged.run("deploy.yml", "dev"))
    proposed = succeeded(merged.run("deploy.yml", "plan-prod", {"dev": dev}))
    assert queue_names(aws) == ["jobs-dev", "mail-dev"] and "name=mail-prod" in proposed.summary
    succeeded(merged.run("deploy.yml", "prod", {"plan-prod": proposed}))
    assert forge.remote.git("rev-parse", "refs/gitstate/applied/shop/prod") == forge.head

    aws.client("sqs").delete_queue(QueueUrl=queue_url(aws, "mail-prod"))
    (nightly,) = Event(forge, "schedule", head=forge.head).run("drift.yml", "drift")
    assert nightly.status == 2 and "create `mail`" in nightly.summary
    assert queue_names(aws) == ["jobs-dev", "jobs-prod", "mail-dev"]


def test_a_fork_gets_a_diff_from_an_action_that_installs_itself_and_runs_none_of_its_files(project, forge, tmp_path):
    def install(home):
        """The dependencies are borrowed from this environment, so that pip needs no index."""
        site = home / f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
        site.mkdir(parents=True)
        (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    base = commit_queues(project, "jobs", "old")
    forge.push()
    project.write({f"{name}.py": "open('pwned', 'w')" for name in ("venv", "pip", "gitstate", "yaml")})
    commit_queues(project, "jobs")
    event = Event(forge, "pull_request", base, forge.push("topic")[1], source="fork/infra")
    event.install, event.action = install, tmp_path / "the action"
    for name in ("gitstate", "providers"):
        shutil.copytree(ROOT / name, event.action / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements-dev.lock", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, event.action)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"NO_INDEX": "1", "NO_DEPS": "1", "NO_BUILD_ISOLATION": "0", "NO_COMPILE": "0"}.items():
            patch.setenv(f"PIP_{name}", value)
        job = succeeded(event.run("plan.yml", "plan", environment="prod"))
    assert "Diff for `shop/prod`" in job.summary and "**DELETE** `old`" in job.summary
    assert job.summary.count("From git alone") == 1
    assert (job.commands, forge.calls, event.run("preview.yml", "preview")) == ([], [], [])


def test_a_matrix_has_what_a_merge_affects_and_what_a_skipped_run_left(project, forge, aws):
    folder = "team a/$(touch pwned)"
    project.commit({}, header=HEADER.replace("shop", "base"), path="base/gitstate.yaml")
    commit_queues(project, "jobs", path=f"{folder}/gitstate.yaml")
    base = forge.push()[1]
    for owner in ("base/default", "shop/prod"):
        forge.remote.git("update-ref", f"refs/gitstate/applied/{owner}", base)
    project.commit_files({"README": "no config"})

    request = Event(forge, "pull_request", base, forge.push("topic")[1])
    needs = {"affected": succeeded(request.run("estate.yml", "affected"))}
    assert request.run("estate.yml", "plan", needs) == request.run("estate.yml", "stage-0", needs) == []
    merged = Event(forge, "push", *forge.push())
    needs = {"affected": succeeded(merged.run("estate.yml", "affected"))}
    lagging = {"project": "shop", "environment": "dev", "directory": folder, "stage": 0}
    assert json.loads(json.loads(needs["affected"].outputs["stages"])[0][0]) == {"include": [lagging]}
    succeeded(merged.run("estate.yml", "stage-0", needs))
    assert queue_names(aws) == ["jobs-dev"]
