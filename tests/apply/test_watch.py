import json
import signal

import pytest

from gitstate.sdk import Runtime
from tests.support.memory.resources import (
    queue,
    queue_names,
    queues,
)

INTERVAL = 100


class Script:
    """Runs `watch` on a clock that only its own waits move, with one step of the test in each wait."""

    def __init__(self, monkeypatch):
        self.now, self.steps, self.waits = 0, [], []
        real_sleep, real_now = Runtime.sleep, Runtime.now

        def sleep(runtime, seconds):
            if seconds < INTERVAL:
                return real_sleep(runtime, seconds)
            self.now += seconds
            self.waits.append(seconds)
            return self.steps.pop(0)() if self.steps else signal.raise_signal(signal.SIGTERM)

        monkeypatch.setattr(Runtime, "sleep", sleep)
        monkeypatch.setattr(Runtime, "now", lambda runtime: real_now(runtime) + self.now)

    def run(self, clone, *steps, options=("--yes",)):
        self.steps = list(steps)
        result = clone.run("watch", "--interval", INTERVAL, "--format", "json", *options)
        assert not self.steps
        self.events = [json.loads(line) for line in result.stdout.splitlines()]
        return [
            f"{e['change']['action']} {e['change']['address']}" if e["event"] == "change" else e["event"]
            for e in self.events
        ]


@pytest.fixture
def script(monkeypatch):
    return Script(monkeypatch)


@pytest.fixture
def push(project, remote, cloud):
    def push(resources):
        project.commit(resources)
        project.git("push", "--quiet", "origin", "main")

    return push


@pytest.fixture
def clone(push, remote, tmp_path):
    push({"jobs": queue("jobs", delay_seconds=5)})
    clone = remote.clone(tmp_path / "clone")
    clone.git("checkout", "--quiet", "-b", "unreviewed")
    clone.commit(queues("unreviewed"))
    return clone


def nothing():
    pass


def test_it_applies_new_commits_and_repairs_drift_and_is_quiet_between(script, clone, push, cloud, remote):
    def tamper():
        cloud.edit("jobs", delay_seconds=9)

    def two_commits():
        push(queues("jobs", "mail"))
        push(queues("mail", "more"))

    events = script.run(clone, nothing, tamper, nothing, two_commits)
    assert events == [
        *("started", "fetched", "create jobs", "applied", "update jobs", "applied"),
        *("fetched", "create mail", "create more", "delete jobs", "applied", "stopped"),
    ]
    assert queue_names(cloud) == ["mail", "more"]
    assert remote.git("rev-parse", "refs/gitstate/applied/shop/default") == remote.git("rev-parse", "main")
    assert remote.git("for-each-ref", "refs/gitstate/locks") == ""
    assert (clone.git("branch", "--show-current"), clone.git("status", "--short")) == ("unreviewed", "")


def test_a_failing_commit_is_retried_ever_later_and_a_new_one_at_once(script, clone, push, cloud):
    cloud.fail("create", "memory.queue")
    events = script.run(clone, *[nothing] * 12, cloud.heal, lambda: push(queues("mail")))
    pauses = [event["retry_in"] for event in script.events if event["event"] == "failed"]
    assert 150 <= pauses[0] <= 200 < 300 <= pauses[1] <= 400 < 600 <= pauses[2] <= 800
    assert set(script.waits) == {INTERVAL}
    assert events[-2:] == ["applied", "stopped"]
    assert queue_names(cloud) == ["mail"]


def test_a_remote_that_is_away_is_waited_for(script, clone, remote, cloud):
    away = remote.path.with_name("away")
    events = script.run(clone, lambda: remote.path.rename(away), nothing, lambda: away.rename(remote.path))
    assert events[3:] == ["applied", "failed", "failed", "in_sync", "stopped"]
    assert script.waits[0] < script.waits[1] < script.waits[2]


def test_a_dry_run_only_reports_and_says_each_thing_once(script, clone, cloud, remote):
    events = script.run(clone, nothing, options=["--dry-run"])
    assert events == ["started", "fetched", "create jobs", "differs", "stopped"]
    assert (cloud.sent, remote.git("for-each-ref", "refs/gitstate")) == ([], "")


def test_a_branch_that_is_reset_is_not_rolled_back(script, clone, push, project, cloud):
    def reset():
        project.git("push", "--quiet", "--force", "origin", "HEAD~1:main")

    events = script.run(clone, lambda: push(queues("jobs", "mail")), reset, nothing)
    assert events[-3:] == ["fetched", "warning", "stopped"]
    assert queue_names(cloud) == ["jobs", "mail"]


def test_a_signal_during_a_write_lets_it_finish_and_frees_the_lock(clone, cloud, remote):
    process = clone.spawn("watch", "--yes", "--interval", "1h")
    cloud.before = lambda call: call.write and process.send_signal(signal.SIGTERM)
    stdout, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    assert [line.split()[1] for line in stdout.splitlines()][-1] == "stopped"
    assert cloud.value("jobs", "delay_seconds") == 5
    assert remote.git("for-each-ref", "refs/gitstate/locks") == ""


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "never asks"),
        (["--yes", "--interval", "0"], "more than zero"),
        (["--yes", "--branch", "typo"], "typo"),
        (["--yes", "--env", "typo"], "no environment"),
    ],
)
def test_what_is_wrong_from_the_start_ends_it(clone, options, words):
    assert words in clone.run("watch", *options, status=1).stderr
