"""EventBridge's rules and targets, and SNS's subscriptions. No test publishes, so moto never delivers anything."""

import json
import re
from contextlib import suppress

from tests.support.aws.conduct import Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every, tags_of

_MUST_CONFIRM = ("email", "email-json", "http", "https")


@lister("events")
def rules_and_targets(client):
    events = client("events")
    for bus in (each["Name"] for each in events.list_event_buses()["EventBuses"]):
        for item in every(events, "list_rules", "Rules", EventBusName=bus):
            tags = tags_of(events.list_tags_for_resource(ResourceARN=item["Arn"])["Tags"])
            yield "aws.cloudwatch_event_rule", item["Name"], tags
            ids = every(events, "list_targets_by_rule", "Targets[].Id", Rule=item["Name"], EventBusName=bus)
            yield from (("aws.cloudwatch_event_target", id, {}) for id in ids)


@lister("sns")
def subscriptions(client):
    for item in every(client("sns"), "list_subscriptions", "Subscriptions"):
        yield "aws.sns_topic_subscription", item["Endpoint"].rpartition(":")[2], {}


@rule("events:DeleteRule")
def a_rule_must_have_no_targets(params, view):
    events = view.client("events")
    with suppress(events.exceptions.ResourceNotFoundException):
        if events.list_targets_by_rule(Rule=params["Name"], EventBusName=params["EventBusName"])["Targets"]:
            raise Refused("ValidationException", "Rule can't be deleted since it has targets.")


@rule("events:PutTargets")
def a_target_has_one_input(params, view):
    if any(len(target.keys() & {"Input", "InputPath", "InputTransformer"}) > 1 for target in params["Targets"]):
        raise Refused("ValidationException", "Only one of Input, InputPath, or InputTransformer must be provided.")


@rule("events:PutTargets")
def settings_must_fit_the_service(params, view):
    if any("KinesisParameters" in target and ":kinesis:" not in target["Arn"] for target in params["Targets"]):
        raise Refused("ValidationException", "Parameter(s) KinesisParameters not supported for target.")


@edit("events:ListTargetsByRule")
def removed_targets_linger_when_a_test_says_so(params, reply, view):
    if not reply["Targets"] and (lingering := view.memory.pop("lingering targets", None)):
        reply["Targets"] = lingering


@stand_in("events:PutTargets", "events:RemoveTargets")
def entries_fail_when_a_test_says_so(params, view):
    if codes := view.memory.get("failed entries"):
        entry = {"TargetId": "it", "ErrorCode": codes.pop(0), "ErrorMessage": "The entry failed."}
        return {"FailedEntryCount": 1, "FailedEntries": [entry]}
    return None


@edit("events:DescribeRule", "events:ListRules")
def some_rules_are_managed(params, reply, view):
    for item in reply.get("Rules", [reply]):
        item |= {"ManagedBy": "states.amazonaws.com"} if item["Name"].startswith("StepFunctions") else {}


def listed_as(memory):
    """Subscription ARN -> what listings say instead. A test confirms one by taking it out."""
    return memory.setdefault("unconfirmed", {})


@edit("sns:Subscribe")
def some_endpoints_must_confirm(params, reply, view):
    if params["Protocol"] in _MUST_CONFIRM:
        listed_as(view.memory)[reply["SubscriptionArn"]] = "PendingConfirmation"
        reply["SubscriptionArn"] = "pending confirmation"


@edit("sns:ListSubscriptionsByTopic")
def listings_hide_passwords_and_pending_arns(params, reply, view):
    for item in reply.get("Subscriptions", ()):
        item["SubscriptionArn"] = listed_as(view.memory).get(item["SubscriptionArn"], item["SubscriptionArn"])
        item["Owner"] = item["Endpoint"].split(":")[4] if item["Protocol"] == "sqs" else item.get("Owner", "")
        item["Endpoint"] = re.sub(r"(//[^:/]+):[^@/]+@", r"\1:****@", item["Endpoint"])


@rule("sns:Unsubscribe", "sns:GetSubscriptionAttributes", "sns:SetSubscriptionAttributes")
def a_subscription_must_be_confirmed(params, view):
    arn = params["SubscriptionArn"]
    if not arn.startswith("arn:") or arn in listed_as(view.memory):
        raise Refused("InvalidParameter", "Invalid parameter: SubscriptionArn")


@rule("sns:SetSubscriptionAttributes")
def a_filter_must_fit_its_scope(params, view):
    now = view.client("sns").get_subscription_attributes(SubscriptionArn=params["SubscriptionArn"])["Attributes"]
    after = view.memory.setdefault(params["SubscriptionArn"], now)  # moto shows no scope without a filter
    after[params["AttributeName"]] = params.get("AttributeValue")
    if after.get("FilterPolicy", "{}") in ("", None):
        raise Refused("InvalidParameter", "Invalid parameter: FilterPolicy: failed to parse JSON.")
    nested = any(isinstance(value, dict) for value in json.loads(after.get("FilterPolicy", "{}")).values())
    if nested and after.get("FilterPolicyScope") != "MessageBody":
        raise Refused("InvalidParameter", "Filter policy scope MessageAttributes does not support nested filter policy")
