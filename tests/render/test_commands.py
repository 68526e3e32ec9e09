"""Each way to a run, on a target that is stale or edited, and after merges and reverts."""

import subprocess

import pytest

from tests.apply.test_watch import Script
from tests.render.configs import TARGET, problems, queue_files, render
from tests.support.hosts.actions import Event
from tests.support.hosts.forge import Forge
from tests.support.memory.resources import queue_names

STALE, EDITED = {"infra/names.txt": "orders"}, {TARGET: "resources: {}"}


def commit(project, files):
    project.write(files)
    render(project)
    return project.commit_files({})


@pytest.fixture
def applied(project, cloud):
    commit(project, queue_files())
    project.reconcile()
    return project


@pytest.mark.parametrize(("files", "words"), [(STALE, "is stale"), (EDITED, "has been edited")])
def test_commands_that_take_the_head_refuse(applied, cloud, tmp_path, files, words):
    commit(applied, {"infra/names.txt": "orders mail jobs"})
    applied.run("plan", "HEAD~1..HEAD", "--out", saved := tmp_path / "plan.json")
    applied.commit_files(files)
    for command in ("plan --all", "plan --changed", "reconcile --yes HEAD..HEAD", "discover", "types --policy"):
        assert f"{TARGET} {words}" in applied.run(*command.split(), status=1).stderr, command
    assert f"{TARGET} {words}" in applied.run("apply", saved, "--yes", status=1).stderr
    assert queue_names(cloud) == ["mail", "orders"]
    applied.git("revert", "--no-edit", "HEAD")
    applied.run("apply", saved, "--yes")
    assert queue_names(cloud) == ["jobs", "mail", "orders"]


def test_watch_waits_for_the_commit_that_renders(project, cloud, remote, tmp_path, monkeypatch):
    def push(change, files):
        change(project, files)
        project.git("push", "--quiet", "origin", "main")

    def mend():
        assert queue_names(cloud) == ["mail", "orders"]
        push(commit, {})

    push(commit, queue_files())
    project.git("clone", "--quiet", project.git("remote", "get-url", "origin"), str(tmp_path / "clone"))
    script = Script(monkeypatch)
    script.run(type(project)(tmp_path / "clone"), lambda: push(type(project).commit_files, STALE), mend)
    assert "target_stale" in str(script.events) and queue_names(cloud) == ["orders"]


def test_ci_refuses_a_request_whose_merge_is_stale(project, cloud, tmp_path):
    forge = Forge(project, tmp_path)
    try:
        base = commit(project, queue_files())
        Event(forge, "push", *forge.push()).call("reconcile")
        project.git("branch", "topic")
        commit(project, {"infra/notes.txt": ""})
        forge.push()
        project.git("switch", "--quiet", "topic")
        project.commit_files(STALE)
        request = Event(forge, "pull_request", base, forge.push("topic")[1])
        for job in ("plan", "diff"):
            assert "is stale" in request.call(job, status=1).summary
    finally:
        forge.close()


@pytest.mark.parametrize("how", [["merge"], ["merge", "--squash"], ["cherry-pick"]])
def test_two_branches_that_each_changed_an_input(applied, cloud, how):
    applied.git("branch", "other")
    ours = commit(applied, {"infra/names.txt": "orders mail jobs"})
    applied.git("switch", "--quiet", "other")
    commit(
        applied, {"infra/queues.py": (applied.path / "infra/queues.py").read_text().replace(".split()", ".split()[1:]")}
    )
    applied.git("switch", "--quiet", "main")
    applied.git(*how, "--strategy-option=ours", "other")
    applied.commit_files({})
    assert applied.reconcile(status=1).codes()[0] in ("target_stale", "target_edited")

    applied.git("reset", "--quiet", "--hard", ours)
    assert subprocess.run(["git", *how, "other"], cwd=applied.path, capture_output=True).returncode == 1
    assert problems(applied) == ["target_unrecorded"]
    commit(applied, {})
    assert sorted(applied.reconcile().changes) == ["create jobs", "delete orders"]
