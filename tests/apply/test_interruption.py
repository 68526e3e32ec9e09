"""Signals and crashes, in a process of its own."""

import itertools
import json
import os
import signal
import threading

import pytest

from tests.support.memory.resources import (
    bin_,
    box,
    net,
    node,
    part,
    queue,
    queue_names,
    stack,
)
from tests.support.resources import OURS

PATIENCE = 120
CHAIN = {"jobs": queue("jobs"), "mail": queue("mail", depends_on=["jobs"])}


def during_first_write(cloud, act):
    fired = threading.Event()
    cloud.before = lambda call: call.write and not fired.is_set() and (fired.set(), act())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_first_signal_finishes_calls_in_flight_frees_the_lock_and_reports(project, cloud, remote, number):
    def interrupt():
        os.killpg(process.pid, number)  # to the whole group, as a terminal sends it
        notices.extend([process.stderr.readline(), process.stderr.readline()])

    project.commit(CHAIN)
    notices = []
    during_first_write(cloud, interrupt)
    process = project.spawn("reconcile", "--yes", "--format", "json", start_new_session=True)
    process.wait(PATIENCE)
    document = json.loads(process.communicate()[0])
    assert (process.returncode, [change["status"] for change in document["changes"]]) == (1, ["done", "skipped"])
    assert "Stopping" in notices[1] and number.name in document["diagnostics"][0]["message"]
    refs = remote.git("for-each-ref", "--format=%(refname)").split()
    assert (refs, queue_names(cloud)) == (["refs/gitstate/runs/shop/default"], ["jobs"])
    assert project.reconcile().changes == ["create mail"]


def test_a_signal_while_planning_writes_nothing_and_frees_the_lock(project, cloud, remote):
    project.commit(CHAIN)
    cloud.before = lambda call: call.verb == "connect" and process.send_signal(signal.SIGINT)
    process = project.spawn("reconcile", "--yes")
    errors = process.communicate(timeout=PATIENCE)[1]
    assert (process.returncode, cloud.sent, remote.git("for-each-ref")) == (1, [], "")
    assert errors == "error: Nothing was changed: it was interrupted by SIGINT.\n"


def test_the_second_signal_ends_it_at_once(project, cloud):
    def interrupt_twice():
        process.send_signal(signal.SIGINT)
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        statuses.append(process.wait(PATIENCE))  # while its call is still unanswered
        ended.set()

    project.commit(CHAIN)
    statuses, ended = [], threading.Event()
    during_first_write(cloud, interrupt_twice)
    process = project.spawn("reconcile", "--yes")
    assert ended.wait(PATIENCE) and statuses == [1]
    process.communicate()


FIRST = stack(net=net("shop", note="two calls"), files=bin_("files", note="three calls"), data=box("data"))
REKEYED = FIRST | {
    "net": net("store", note="two calls"),
    "firewall": part("firewall-2"),
    "web": node("web-2"),
    "files": bin_("files-2", note="three calls"),
}


def names_in(resources):
    keys = [(item["type"], item["key"]) for item in resources.values()]
    return sorted((type, key.get("name") or key["tags"]["Name"], OURS) for type, key in keys)


@pytest.mark.parametrize(
    ("before", "after", "fewest_writes"),
    [({}, FIRST, 10), (FIRST, REKEYED, 9), (FIRST, {}, 7)],
    ids=["create", "re-key", "teardown"],
)
@pytest.mark.slow
def test_after_a_kill_at_any_write_the_same_command_converges(project, cloud, remote, before, after, fewest_writes):
    command = ["reconcile", "HEAD~1..HEAD", "--yes", "--allow-mass-delete", "--parallelism", "1"]
    base, head = project.commit(before), project.commit(after)
    project.git("push", "--quiet", "origin", "main")
    for fatal in itertools.count(1):
        cloud.things.clear()
        remote.lose_refs()
        project.reconcile(f"{base}..{base}")
        cloud.clear()
        process = project.spawn(*command)
        cloud.after = lambda call, process=process, fatal=fatal: (
            call.write and len(cloud.sent) == fatal and process.kill()
        )
        process.communicate(timeout=PATIENCE)
        cloud.heal()
        if process.returncode != -signal.SIGKILL:
            break
        killed_after = cloud.sent[-1]
        project.run(*command)
        assert (cloud.inventory(), cloud.breaches) == (names_in(after), []), killed_after
        assert project.plan().changes == [], killed_after
    assert (process.returncode, remote.git("rev-parse", "refs/gitstate/applied/shop/default")) == (0, head)
    assert fatal > fewest_writes


def test_a_killed_runs_object_that_reads_still_miss_is_not_duplicated(project, cloud):
    project.commit({"net": net("shop"), "web": node("web")})
    cloud.lag = 60
    cloud.after = lambda call: call.write and process.kill()
    process = project.spawn("reconcile", "--yes")
    process.communicate(timeout=PATIENCE)
    killed_runs, cloud.lag = cloud.named("shop"), 0
    cloud.after = lambda call: call.write and vars(killed_runs).update(visible_at=0)
    assert project.reconcile().changes == ["create net", "create web"]
    assert cloud.inventory() == [("memory.net", "shop", OURS), ("memory.node", "web", OURS)]
