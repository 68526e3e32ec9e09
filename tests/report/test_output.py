import os
import pty
import textwrap

import pytest

from tests.support.resources import OURS, queue, queue_names, queues, ref, stack, table, vpc


def policy(*statements):
    return {"Version": "2012-10-17", "Statement": list(statements)}


def allow(action, **more):
    return {"Effect": "Allow", "Principal": "*", "Action": action, "Resource": "*"} | more


def test_the_json_document(project, aws):
    project.apply({"orders": queue("shop-orders", visibility_timeout_seconds=30)})
    base, head = (
        project.git("rev-parse", "HEAD"),
        project.commit({"orders": queue("shop-orders", visibility_timeout_seconds=60)}),
    )
    document = project.reconcile().document
    assert document["changes"][0].pop("object_id").endswith("/123456789012/shop-orders")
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
                "type": "aws.sqs_queue",
                "scope": "123456789012/us-east-1",
                "key": {"name": "shop-orders"},
                "diff": {"visibility_timeout_seconds": {"before": 30, "after": 60}},
                "after_delete_of": [],
                "runs_last": False,
            }
        ],
        "diagnostics": [],
    }


def test_the_text_plan(project, aws):
    statements = [allow("sqs:SendMessage"), allow("sqs:GetQueueUrl", Sid="Find"), allow("sqs:PurgeQueue")]
    project.apply({"jobs": queue("jobs", policy=policy(*statements)), "data": table("data"), **queues("old")})
    statements = [allow("sqs:GetQueueAttributes", Sid="Find"), allow(["sqs:SendMessage"])]
    project.commit({"jobs": queue("jobs", policy=policy(*statements), tags={"a": "b"}), "data": table("data", "sku")})
    base, head = (project.git("rev-parse", "--short=7", revision) for revision in ("HEAD~1", "HEAD"))
    assert project.run("plan", "HEAD~1..HEAD").stdout == textwrap.dedent(f"""\
        Plan for shop/default in 123456789012/us-east-1, {base}..{head}

          ~ update jobs  aws.sqs_queue  name=jobs
              ~ policy:
                  ~ Statement:
                      - {{Effect: "Allow", Principal: "*", Action: "sqs:PurgeQueue", Resource: "*"}}
                      ~ Sid Find:
                          ~ Action: "sqs:GetQueueUrl" -> "sqs:GetQueueAttributes"
                        (1 unchanged)
              ~ tags:
                  + a: "b"

        -/+ REPLACE data  aws.dynamodb_table  name=data
              # deleted, then created: hash_key can't be changed in place
              ~ hash_key: "id" -> "sku"   # forces replacement
              ~ attributes:
                  - id: "S"
                  + sku: "S"

          - DELETE old  aws.sqs_queue  name=old
              # no longer declared

        This DESTROYS 2 objects:
        -/+ REPLACE data  aws.dynamodb_table  name=data
          - DELETE old  aws.sqs_queue  name=old

        Plan: 1 to update, 1 to REPLACE, 1 to DELETE.
        """)


def test_users_text_cannot_act_on_the_terminal_or_the_graph(project, aws):
    looped = queue("jobs", tags={"note": "\x1b[2Jgone\u202e"}) | {"for_each": ['a" --> b <i>']}
    project.commit({"q": looped})
    assert "\\u001b[2Jgone\\u202e" in project.run("plan").stdout
    assert project.run("graph").stdout == 'flowchart RL\n  n1["q[a#34; --#62; b #60;i#62;]<br>aws.sqs_queue"]\n'
    assert '"q[a\\" --> b <i>]" [label=' in project.run("graph", "--format", "dot").stdout


def test_graph(project):
    project.commit({"end": queue("end", tags={"in": ref("net")}), "net": vpc("shop")})
    assert project.run("graph").stdout.splitlines() == [
        "flowchart RL",
        '  n1["net<br>aws.vpc"]',
        '  n2["end<br>aws.sqs_queue"]',
        "  n2 --> n1",
    ]
    assert '  "end" -> "net";' in project.run("graph", "--format", "dot").stdout.splitlines()


def test_detailed_exit_status(project, aws):
    project.commit(queues("jobs"))
    project.run("plan", status=0)
    project.run("plan", "--detailed-exitcode", status=2)
    project.reconcile()
    project.run("plan", "--detailed-exitcode", status=0)
    project.run("plan", "--detailed-exitcode", "--no-such-flag", status=1)


@pytest.mark.parametrize("command", ["reconcile", "destroy"])
def test_without_a_terminal_a_run_that_would_write_fails_and_says_so(project, aws, remote, command):
    project.apply(queues("old"))
    project.commit(queues("new"))
    aws.clear()
    refs = remote.git("for-each-ref")
    process = project.spawn(command)
    assert "--yes" in process.communicate()[1]
    assert (process.returncode, aws.writes, remote.git("for-each-ref")) == (1, [], refs)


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


def test_on_a_terminal_it_asks_and_shows_colour_and_progress(project, aws):
    project.commit(stack())
    assert (on_a_terminal(project, "y", "reconcile")[0], aws.writes) == (1, [])
    status, screen = on_a_terminal(project, "yes", "reconcile")
    assert (status, queue_names(aws)) == (0, ["jobs"])
    assert "\x1b[32m" in screen and "[5/5]" in screen
    assert (on_a_terminal(project, "yes", "destroy")[0], queue_names(aws)) == (1, ["jobs"])
    assert (on_a_terminal(project, OURS, "destroy")[0], aws.inventory()) == (0, [])
