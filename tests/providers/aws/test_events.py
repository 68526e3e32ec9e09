"""Subscriptions, rules and targets, where the sweep can't show it."""

import boto3
import pytest
from botocore.exceptions import ClientError

from tests.providers.aws.scenario import OURS, assert_settled, named, ref
from tests.support.aws.services.events import listed_as

QUEUE = "arn:aws:sqs:us-east-1:123456789012:orders"
STREAM = "arn:aws:kinesis:us-east-1:123456789012:stream/orders"
NEWS = {"news": named("sns_topic", "news")}
HOURLY = {"hourly": named("cloudwatch_event_rule", "hourly", schedule_expression="rate(1 hour)")}


def subscription(protocol, endpoint, **properties):
    key = {"topic_arn": ref("news.arn"), "protocol": protocol, "endpoint": endpoint}
    return {"type": "aws.sns_topic_subscription", "key": key, "properties": properties}


def target(rule, id="it", **properties):
    key = {"rule": rule, "target_id": id}
    return {"type": "aws.cloudwatch_event_target", "key": key, "properties": {"arn": QUEUE} | properties}


def attributes(aws):
    sns = aws.client("sns")
    (item,) = sns.list_subscriptions()["Subscriptions"]
    return sns.get_subscription_attributes(SubscriptionArn=item["SubscriptionArn"])["Attributes"]


def test_a_subscription_that_awaits_confirmation(aws, project, monkeypatch):
    def hook(**more):
        login = {"basic_auth_username": "sns", "basic_auth_password": "${{ secrets.HOOK }}"}
        return NEWS | {"hook": subscription("https", "https://hooks.invalid/sns", **login, **more)}

    monkeypatch.setenv("GITSTATE_SECRET_HOOK", "hunter2/hunter2")
    aws.drop_reply("Subscribe")
    result = project.apply(hook(filter_policy={"a": {"b": [1]}}, filter_policy_scope="MessageBody"))
    assert "hunter2" not in result.stdout + result.stderr
    assert aws.writes.count("Subscribe") == 1
    assert project.apply(hook(filter_policy={"a": [1]})).changes == []

    listed_as(aws.memory).clear()
    assert project.reconcile().changes == ["update hook"]
    assert attributes(aws).items() >= {"FilterPolicy": '{"a":[1]}', "FilterPolicyScope": "MessageAttributes"}.items()
    assert_settled(aws, project)

    listed_as(aws.memory)[attributes(aws)["SubscriptionArn"]] = "Deleted"
    assert project.reconcile().changes == ["create hook"]
    aws.clear()
    result = project.apply(NEWS)
    assert (result.changes, result.codes("warning"), aws.writes) == ([], ["left_alone"], [])
    assert "is not deleted, because it awaits confirmation" in result.stdout
    listed_as(aws.memory).clear()
    assert (project.reconcile().changes, aws.writes) == (["delete hook"], ["Unsubscribe"])
    assert (aws.inventory(), aws.refusals) == ([("aws.sns_topic", "news", OURS)], [])


def test_a_rule_or_a_target_that_is_not_ours_is_never_overwritten(aws, project):
    events = aws.client("events")
    for name in ("hourly", "StepFunctionsGetEvents"):
        events.put_rule(Name=name, ScheduleExpression="rate(1 day)")
        events.put_targets(Rule=name, Targets=[{"Id": "it", "Arn": f"{QUEUE}-theirs"}])
    assert project.apply(HOURLY, status=1).codes() == ["conflict"]
    theirs = {"hourly": named("cloudwatch_event_rule", "hourly") | {"lookup": True}}
    assert project.apply(theirs | {"it": target(ref("hourly.arn"))}, status=1).codes() == ["conflict"]
    assert aws.writes == []
    project.commit()
    sns = aws.client("sns")
    topic = sns.create_topic(Name="news")["TopicArn"]
    sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=QUEUE.replace("123456789012", "210987654321"))
    kinds = ("cloudwatch_event_rule", "cloudwatch_event_target", "sns_topic_subscription")
    found = project.run("discover", *(f"--type=aws.{kind}" for kind in kinds)).stdout
    assert (found.count("type: aws."), "StepFunctions" in found) == (2, False)


def test_failed_entries_and_a_rule_that_still_has_targets(aws, project):
    events = aws.client("events")
    aws.memory["failed entries"] = ["ConcurrentModificationException", "AccessDeniedException"]
    result = project.apply(HOURLY | {"it": target(ref("hourly.name"))}, status=1)
    assert "PutTargets failed for it: AccessDeniedException" in result.stderr
    assert aws.writes.count("PutTargets") == 2

    kept = {"Id": "it", "Arn": STREAM, "KinesisParameters": {"PartitionKeyPath": "$.id"}}
    events.put_targets(Rule="hourly", Targets=[kept, kept | {"Id": "moved"}, {"Id": "stray", "Arn": QUEUE}])
    daily = {"daily": named("cloudwatch_event_rule", "daily", schedule_expression="rate(1 day)")}
    daily |= {"other": target(ref("daily.id"))}
    declared = {
        "it": target(ref("hourly.name"), arn=STREAM, input='[ "a" ]'),
        "moved": target(ref("hourly.id"), "moved"),
    }
    project.apply(HOURLY | declared | daily)
    targets = events.list_targets_by_rule(Rule="hourly")["Targets"]
    assert targets[:2] == [kept | {"Input": '["a"]'}, {"Id": "moved", "Arn": QUEUE}]

    aws.clear()
    result = project.apply({}, 'removed: {"*": if_empty}', status=1)
    assert (result.codes(), "holds hourly/stray." in result.stdout, aws.writes) == (["holds_data"], True, [])
    aws.memory["failed entries"] = ["ConcurrentModificationException"]
    aws.memory["lingering targets"] = [{"Id": "it", "Arn": QUEUE}]
    project.apply({}, 'removed: {hourly: force, "*": if_empty}')
    assert (aws.inventory(), aws.refusals) == ([], [])


def test_mistakes_are_refused_before_any_call(project):
    on_a_bus = HOURLY["hourly"] | {"key": {"name": "a", "event_bus_name": "shop"}}
    mistakes = {
        "no place for credentials": subscription("https", "https://sns:hunter2@hooks.invalid/"),
        "needs `basic_auth_password`": subscription("https", "https://hooks.invalid/", basic_auth_username="sns"),
        "has no `raw_message_delivery`": subscription("email", "a@example.com", raw_message_delivery=True),
        "needs a `filter_policy`": subscription("sqs", QUEUE, filter_policy_scope="MessageBody"),
        "a rule needs": named("cloudwatch_event_rule", "b"),
        "must be `?`": named("cloudwatch_event_rule", "c", schedule_expression="cron(0 3 * * * *)"),
        "rate": named("cloudwatch_event_rule", "d", schedule_expression="rate(1 hours)"),
        "only the default bus": on_a_bus,
        "only one of": target("a", input={}, input_path="$.a"),
        "or JSON text": target("b", input="plain words"),
    }
    project.commit(NEWS | {f"r{number}": resource for number, resource in enumerate(mistakes.values())})
    result = project.run("validate", "--format", "json", status=1)
    said = {diagnostic["address"]: diagnostic["message"] for diagnostic in result.document["diagnostics"]}
    assert [words for number, words in enumerate(mistakes) if words not in said[f"r{number}"]] == []
    assert "hunter2" not in result.stdout + result.stderr


def test_the_layer_refuses_what_aws_does(aws):
    sns, events = (boto3.client(service, "us-east-1") for service in ("sns", "events"))
    topic = sns.create_topic(Name="news")["TopicArn"]
    arn = sns.subscribe(TopicArn=topic, Protocol="sqs", Endpoint=QUEUE)["SubscriptionArn"]
    events.put_rule(Name="hourly", ScheduleExpression="rate(1 hour)")
    events.put_targets(Rule="hourly", Targets=[{"Id": "it", "Arn": QUEUE}])
    key = {"PartitionKeyPath": "$.id"}
    for call, params in (
        (sns.unsubscribe, {"SubscriptionArn": "PendingConfirmation"}),
        (sns.set_subscription_attributes, {"SubscriptionArn": arn, "AttributeName": "FilterPolicy"}),
        (events.put_targets, {"Rule": "hourly", "Targets": [{"Id": "a", "Arn": QUEUE, "KinesisParameters": key}]}),
        (events.delete_rule, {"Name": "hourly", "EventBusName": "default"}),
        (
            events.put_targets,
            {"Rule": "hourly", "Targets": [{"Id": "a", "Arn": QUEUE, "Input": "1", "InputPath": "$"}]},
        ),
    ):
        with pytest.raises(ClientError):
            call(**params)
    assert len(aws.refusals) == 5
