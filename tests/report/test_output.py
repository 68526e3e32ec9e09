import os
import pty
import textwrap

import pytest

from tests.support.memory.resources import (
    box,
    net,
    policy,
    queue,
    queue_names,
    queues,
    stack,
)
from tests.support.resources import OURS, ref


def test_the_json_document(project, cloud):
    project.apply({"orders": queue("shop-orders", timeout_seconds=30)})
    base, head = (
        project.git("rev-parse", "HEAD"),
        project.commit({"orders": queue("shop-orders", timeout_seconds=60)}),
    )
    document = project.reconcile().document
    assert document["changes"][0].pop("object_id") == cloud.named("shop-orders").id
    assert document == {
        "format_version": 1,
        "project": "shop",
        "environment": "default",
        "base": base,
        "head": head,
        "changes": [
            {
                "id": "c1",
                "after": [],
                "action": "update",
                "reason": "config",
                "status": "done",
                "address": "orders",
                "type": "memory.queue",
                "scope": "memory",
                "key": {"name": "shop-orders"},
                "diff": {"timeout_seconds": {"before": 30, "after": 60}},
                "after_delete_of": [],
                "runs_last": False,
            }
        ],
        "diagnostics": [],
    }


def test_the_text_plan(project, cloud):
    statements = [{"Action": "send"}, {"Action": "find", "Sid": "Find"}, {"Action": "purge"}]
    project.apply(
        {
            "jobs": queue("jobs", policy=policy(*statements), tags={"z": "old"}),
            "data": box("data", size=0, note="small"),
            **queues("old"),
        }
    )
    statements = [{"Action": "describe", "Sid": "Find"}, {"Action": ["send"]}]
    project.commit(
        {"jobs": queue("jobs", policy=policy(*statements), tags={"a": "b"}), "data": box("data", size=1, note="large")}
    )
    base, head = (project.git("rev-parse", "--short=7", revision) for revision in ("HEAD~1", "HEAD"))
    assert project.run("plan", "HEAD~1..HEAD").stdout == textwrap.dedent(f"""\
        Plan for shop/default in memory, {base}..{head}

          ~ update jobs  memory.queue  name=jobs
              ~ policy:
                  ~ Statement:
                      - {{Effect: "Allow", Action: "purge", Resource: "*"}}
                      ~ Sid Find:
                          ~ Action: "find" -> "describe"
                        (1 unchanged)
              ~ tags:
                  - z: "old"
                  + a: "b"

        -/+ REPLACE data  memory.box  name=data
              # deleted, then created: size can't be changed in place
              ~ size: 0 -> 1   # forces replacement
              ~ note: "small" -> "large"

          - DELETE old  memory.queue  name=old
              # no longer declared

        This DESTROYS 2 objects:
        -/+ REPLACE data  memory.box  name=data
          - DELETE old  memory.queue  name=old

        Plan: 1 to update, 1 to REPLACE, 1 to DELETE.
        """)


def test_users_text_cannot_act_on_the_terminal_or_the_graph(project, cloud):
    looped = queue("jobs", tags={"note": "\x1b[2Jgone\u202e"}) | {"for_each": ['a" --> b <i>']}
    project.commit({"q": looped})
    assert "\\u001b[2Jgone\\u202e" in project.run("plan").stdout
    assert project.run("graph").stdout == 'flowchart RL\n  n1["q[a#34; --#62; b #60;i#62;]<br>memory.queue"]\n'
    assert '"q[a\\" --> b <i>]" [label=' in project.run("graph", "--format", "dot").stdout


def test_graph(project, cloud):
    project.commit({"end": queue("end", tags={"in": ref("net")}), "net": net("shop")})
    assert project.run("graph").stdout.splitlines() == [
        "flowchart RL",
        '  n1["net<br>memory.net"]',
        '  n2["end<br>memory.queue"]',
        "  n2 --> n1",
    ]
    assert '  "end" -> "net";' in project.run("graph", "--format", "dot").stdout.splitlines()


def test_detailed_exit_status(project, cloud):
    project.commit(queues("jobs"))
    project.run("plan", status=0)
    project.run("plan", "--detailed-exitcode", status=2)
    project.reconcile()
    project.run("plan", "--detailed-exitcode", status=0)
    project.run("plan", "--detailed-exitcode", "--no-such-flag", status=1)


@pytest.mark.parametrize("command", ["reconcile", "destroy"])
def test_without_a_terminal_a_run_that_would_write_fails_and_says_so(project, cloud, remote, command):
    project.apply(queues("old"))
    project.commit(queues("new"))
    cloud.clear()
    refs = remote.git("for-each-ref")
    process = project.spawn(command)
    assert "--yes" in process.communicate()[1]
    assert (process.returncode, cloud.sent, remote.git("for-each-ref")) == (1, [], refs)


def on_a_terminal(project, typed, *arguments):
    ours, theirs = pty.openpty()
    process = project.spawn(*arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    os.write(ours, f"{typed}\n".encode())
    screen = b""
    try:
        while chunk := os.read(ours, 4096):
            screen += chunk
    except OSError:  # how Linux ends a terminal's output
        pass
    os.close(ours)
    return process.wait(), screen.decode()


def test_on_a_terminal_it_asks_and_shows_colour_and_progress(project, cloud):
    project.commit(stack())
    assert (on_a_terminal(project, "y", "reconcile")[0], cloud.sent) == (1, [])
    status, screen = on_a_terminal(project, "yes", "reconcile")
    assert (status, queue_names(cloud)) == (0, ["jobs"])
    assert "\x1b[32m" in screen and "[5/5]" in screen
    assert (on_a_terminal(project, "yes", "destroy")[0], queue_names(cloud)) == (1, ["jobs"])
    assert (on_a_terminal(project, OURS, "destroy")[0], cloud.inventory()) == (0, [])
