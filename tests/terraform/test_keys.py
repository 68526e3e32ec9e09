"""Types that are found by their ids: what is created is checked, and a child of ours is ours."""

import json
import os
import signal
from dataclasses import replace

import pytest

from gitstate.diagnostics import error
from gitstate.terraform import created
from gitstate_aws.terraform import table
from tests.terraform.estate import apply, commit, names, plan, problems, resource, topic

LAMP = resource("aws_iot_thing", "lamp", name="lamp")
WRONG = "{provider.region}-{name}"


def keys(**entries):
    return f"terraform: {json.dumps({'keys': entries})}\n"


def things(aws):
    return [each["thingName"] for each in aws.client("iot").list_things()["things"]]


def test_what_the_next_run_would_not_find_is_deleted_again_even_if_the_apply_fails(project, warm, aws):
    code = resource("aws_iot_thing", "lamp", "lifecycle { prevent_destroy = true }", name="lamp")
    code += resource("aws_ssm_parameter", "on", name="on", type="String", insecure_value="${aws_iot_thing.lamp.arn}")
    code += topic("after", "depends_on = [aws_iot_thing.lamp]")
    code += resource("aws_ses_template", "unread", name="unread", subject="Hello", text="Hello")
    code += resource("aws_ses_email_identity", "read", email="ada@example.com")
    code += resource("aws_sqs_queue", "failing", name="failing")
    entries = {
        "aws_iot_thing": WRONG,
        "aws_ses_template": {"id": "x-{name}", "made_up_id": True},
        "aws_ses_email_identity": {"id": "{email}", "made_up_id": True},
        "aws_sns_topic": "{unused}",
    }
    aws.fail("sqs:CreateQueue")
    commit(project, code, keys(**entries))
    result = apply(project, status=1)
    assert [each for each in problems(result) if each[1] != "aws_sqs_queue.failing"] == [
        ("wrong_id", "aws_iot_thing.lamp"),
        ("wrong_id", "aws_ses_template.unread"),
    ]
    assert 'the id us-east-1-lamp, but the new object got lamp, which has the form "{name}"' in result.stderr
    ses = aws.client("ses")
    assert (things(aws), ses.list_templates().get("TemplatesMetadata", []), names(aws)) == ([], [], ["after"])
    assert ses.list_identities()["Identities"] == ["ada@example.com"]


@pytest.mark.long
def test_a_run_after_a_kill_says_what_may_be_left_and_an_interrupted_one_still_checks(project, warm, aws, monkeypatch):
    commit(project, LAMP, keys(aws_iot_thing=WRONG))
    with monkeypatch.context() as patch:  # the run ends before its check, and is on record as attempted
        patch.setattr(created.Created, "check", lambda *_: [error("stopped", "Killed.")])
        apply(project, status=1)
    assert things(aws) == ["lamp"]
    commit(project, resource("aws_iot_thing", "other", name="other"), keys(aws_iot_thing=WRONG))
    aws.after = lambda call: call.operation == "CreateThing" and os.kill(os.getpid(), signal.SIGTERM)
    result = apply(project, status=1)
    assert problems(result, "warning") == [("left_alone", "aws_iot_thing.lamp")]
    assert result.codes() == ["stopped", "wrong_id"] and "look for one that it left behind" in result.stderr
    assert things(aws) == ["lamp"]


@pytest.mark.long
def test_a_child_is_ours_by_its_parent_and_not_by_a_namesake(project, warm, aws):
    events = aws.client("events")
    events.create_event_bus(Name="theirs")
    code = topic("theirs") + resource("aws_cloudwatch_event_bus", "ours", name="ours")
    entry = {"id": "{event_bus_name}/{statement_id}", "parent": "event_bus_name", "holds_data": False}
    top, kind = keys(aws_cloudwatch_event_permission=entry), "aws_cloudwatch_event_permission"
    commit(project, code, top)
    apply(project)
    children = ""
    for name in ("ours", "theirs"):
        events.put_permission(EventBusName=name, StatementId="ci", Action="events:PutEvents", Principal="*")
        children += resource(kind, name, event_bus_name=name, statement_id="ci", principal="*")
    commit(project, code + children, top)
    assert problems(plan(project, status=1)) == [("conflict", f"{kind}.theirs")]
    commit(project, code, top)
    assert apply(project).changes == [f"delete {kind}.ours"]
    assert ["ci" in events.describe_event_bus(Name=name).get("Policy", "") for name in ("ours", "theirs")] == [
        False,
        True,
    ]


@pytest.mark.long
def test_an_entry_that_never_ran_is_looked_up_with_time_for_lag(project, warm, aws, monkeypatch):
    for name, exists in {"aws_sns_topic": True, "aws_sqs_queue": False}.items():
        entry = replace(table.TYPES[name], proven=False, exists=lambda attributes, live, exists=exists: exists)
        monkeypatch.setitem(table._WRITTEN, name, entry)
    monkeypatch.setattr(created, "_PAUSES", (0,) * 7)
    commit(project, topic("found") + resource("aws_sqs_queue", "lost", name="lost"))
    assert problems(apply(project, status=1)) == [("wrong_id", "aws_sqs_queue.lost")]
    assert names(aws) == ["found"]


@pytest.mark.long
def test_an_exclusive_attachment_takes_nothing_from_others_or_from_its_successor(project, warm, aws):
    iam = aws.client("iam")
    document = json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": "*", "Resource": "*"}]})
    used, free = (iam.create_policy(PolicyName=name, PolicyDocument=document)["Policy"]["Arn"] for name in "ab")
    iam.create_user(UserName="stranger")
    iam.attach_user_policy(UserName="stranger", PolicyArn=used)
    user = resource("aws_iam_user", "ada", name="ada")

    def exclusive(arn):
        return resource("aws_iam_policy_attachment", "all", "users = [aws_iam_user.ada.name]", name="x", policy_arn=arn)

    commit(project, user + exclusive(used))
    assert problems(apply(project, status=1)) == [("conflict", "aws_iam_policy_attachment.all")]
    commit(project, user + exclusive(free))
    apply(project)
    commit(project, user + resource("aws_iam_user_policy_attachment", "one", user="ada", policy_arn=free))
    assert problems(apply(project, status=1)) == [("still_declared", "aws_iam_policy_attachment.all")]
    users = [iam.list_entities_for_policy(PolicyArn=arn)["PolicyUsers"] for arn in (used, free)]
    assert [[each["UserName"] for each in some] for some in users] == [["stranger"], ["ada"]]
