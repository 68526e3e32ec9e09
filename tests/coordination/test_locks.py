import json
import threading
import time
from contextlib import contextmanager

import pytest

from tests.support.memory.resources import (
    queue,
    queue_names,
    queues,
)
from tests.support.resources import OURS

LOCK = "refs/gitstate/locks/shop/default"
PATIENCE = 60  # seconds after which a test that waits for another process gives up


@contextmanager
def paused_run(project, cloud):
    """A run in a process of its own, held inside its first write until the block ends."""
    arrived, resume = threading.Event(), threading.Event()

    def hold(call):
        if call.write and not arrived.is_set():
            arrived.set()
            resume.wait(PATIENCE)

    cloud.before = hold
    process = project.spawn("reconcile", "--yes")
    try:
        assert arrived.wait(PATIENCE)
        yield process
    finally:
        resume.set()
        process.output = process.communicate(timeout=PATIENCE)


def plant_lease(remote, **lease):
    commit = remote.git(
        "commit-tree",
        "-m",
        json.dumps({"format_version": 1} | lease),
        remote.git("hash-object", "-wt", "tree", "/dev/null"),
    )
    remote.git("update-ref", LOCK, commit)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def clones(project, remote, tmp_path):
    project.commit({"jobs": queue("jobs"), "mail": queue("mail", depends_on=["jobs"])})
    project.git("push", "--quiet", "origin", "main")
    return [remote.clone(tmp_path / name) for name in ("one", "two")]


def test_a_second_clone_is_refused_and_told_who_holds_the_lock(cloud, remote, clones):
    with paused_run(clones[0], cloud) as first:
        refusal = clones[1].reconcile(status=1)
        assert refusal.codes() == ["locked"] and f"pid {first.pid}" in refusal.stderr and "until 20" in refusal.stderr
        assert f"pid {first.pid}" in clones[1].run("status").stdout
        assert clones[1].plan().changes == ["create jobs", "create mail"]
        assert (remote.git("rev-list", "--count", LOCK), remote.git("ls-tree", LOCK)) == ("1", "")
    assert (first.returncode, remote.git("for-each-ref", LOCK)) == (0, "")


def test_two_clones_racing_for_the_lock_do_the_work_once(cloud, remote, clones):
    racers = [clone.spawn("reconcile", "--yes", "--lock-timeout", "1m", "--format", "json") for clone in clones]
    outputs = [json.loads(racer.communicate(timeout=2 * PATIENCE)[0]) for racer in racers]
    assert [racer.returncode for racer in racers] == [0, 0]
    assert sorted(len(output["changes"]) for output in outputs) == [0, 2]
    assert (cloud.sent, remote.git("for-each-ref", LOCK)) == (["create jobs", "create mail"], "")


def test_a_lock_taken_between_reading_and_pushing_is_not_overwritten(cloud, remote, clones, monkeypatch):
    from gitstate.history.refs import RemoteRefs

    swap = RemoteRefs.swap

    def overtaken(*arguments):
        plant_lease(remote, holder="the quicker run", expires="2999-01-01T00:00:00Z")
        return swap(*arguments)

    monkeypatch.setattr(RemoteRefs, "swap", overtaken)
    assert "the quicker run" in clones[0].reconcile(status=1).stderr
    assert cloud.calls == []


def test_lock_timeout_waits(cloud, clones):
    with paused_run(clones[0], cloud):
        second = clones[1].spawn("reconcile", "--yes", "--lock-timeout", "1m")
        assert "Waiting for the lock" in second.stderr.readline()
    assert "No changes" in second.communicate(timeout=PATIENCE)[0]


def test_the_lease_is_renewed_while_the_run_lasts(cloud, remote, clones, monkeypatch):
    monkeypatch.setenv("GITSTATE_LEASE_SECONDS", "12")

    def expiry():
        return json.loads(remote.git("log", "-1", "--format=%B", LOCK))["expires"]

    with paused_run(clones[0], cloud) as run:
        first = expiry()
        until(lambda: expiry() > first)
    assert (run.returncode, remote.git("for-each-ref", LOCK)) == (0, "")


def test_a_run_that_loses_its_lock_stops_writing(cloud, remote, clones, monkeypatch):
    monkeypatch.setenv("GITSTATE_LEASE_SECONDS", "6")
    with paused_run(clones[0], cloud) as run:
        plant_lease(remote, holder="its successor", expires="2999-01-01T00:00:00Z")
        time.sleep(4.1)  # by when it has either seen that, or no longer trusts its lease
    assert (run.returncode, queue_names(cloud)) == (1, ["jobs"])
    assert "the lock was lost" in run.output[1]
    assert "its successor" in remote.git("log", "-1", LOCK)
    assert remote.git("for-each-ref", "refs/gitstate/applied") == ""


def test_an_expired_lease_is_taken_over(cloud, remote, clones):
    plant_lease(remote, holder="a dead run", expires="2001-01-01T00:00:00Z")
    assert "abandoned by a dead run" in clones[0].run("status").stdout
    assert clones[0].reconcile().changes == ["create jobs", "create mail"]


@pytest.mark.parametrize("expires", ["2999-01-01T00:00:00Z", "no date"])
def test_unlock_frees_it(cloud, remote, clones, expires):
    plant_lease(remote, holder="a stuck run", expires=expires)
    assert clones[0].reconcile(status=1).codes() == ["locked"]
    assert clones[0].run("unlock").stdout.startswith(f"Freed {OURS}")
    assert clones[0].run("unlock").stdout == f"{OURS} is not locked.\n"
    clones[0].reconcile()


def test_a_remote_that_refuses_the_push_names_the_permission(cloud, remote, clones):
    remote.write({"hooks/pre-receive": "#!/bin/sh\necho 'read-only token' >&2\nexit 1\n"})
    (remote.path / "hooks/pre-receive").chmod(0o755)
    result = clones[0].reconcile(status=1)
    assert (result.codes(), cloud.calls) == (["push_refused"], [])
    assert "contents: write" in result.stderr and "read-only token" in result.stderr
    assert clones[0].plan().document["diagnostics"] == []


def test_an_unreachable_remote_stops_a_run_but_not_a_plan(cloud, clones, tmp_path):
    clones[0].git("remote", "set-url", "origin", str(tmp_path / "gone"))
    assert clones[0].reconcile(status=1).codes() == ["remote_unreachable"]
    assert (clones[0].plan().codes("warning"), cloud.sent) == (["bookmark_unreadable"], [])


def test_with_no_remote_a_file_lock_covers_the_clone(project, cloud):
    project.commit(queues("jobs"))
    with paused_run(project, cloud) as first:
        assert f"pid {first.pid}" in project.reconcile(status=1).stderr
        assert "still running" in project.run("unlock", status=1).stderr
    assert (project.reconcile().changes, project.git("status", "--porcelain")) == ([], "")


def test_lock_none_writes_no_ref(project, cloud, remote):
    project.apply(queues("jobs"), "lock: none")
    assert (remote.git("for-each-ref"), project.git("for-each-ref", "refs/gitstate")) == ("", "")
