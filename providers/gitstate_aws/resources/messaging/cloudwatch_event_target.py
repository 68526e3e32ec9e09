from __future__ import annotations

import json
from typing import Any

from gitstate.sdk import Desired, Field, Live, Values
from gitstate_aws.casing import from_api, to_api
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Scalar, Sighting, keyed
from gitstate_aws.declared.members import Member
from gitstate_aws.errors import Absent
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, allow, matching, number, one_of, present, record, text, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.resources.messaging.event_calls import (
    ABSENT,
    PASSING,
    own_rules,
    put_target,
    remove_targets,
    rule_id,
    split,
    targets_of,
)

_MEMBERS = {
    "arn": "Arn",
    "role_arn": "RoleArn",
    "input": "Input",
    "input_path": "InputPath",
    "input_transformer": "InputTransformer",
    "sqs_target": "SqsParameters",
    "ecs_target": "EcsParameters",
    "dead_letter_config": "DeadLetterConfig",
    "retry_policy": "RetryPolicy",
}
_TRANSFORMER = record(
    "input_template", input_paths={"type": "object", "additionalProperties": TEXT}, input_template=TEXT
)
_TASK = record(
    "task_definition_arn",
    task_definition_arn=TEXT,
    task_count=number(1),
    launch_type=one_of("EC2", "FARGATE", "EXTERNAL"),
    platform_version=TEXT,
    network_configuration=record("subnets", subnets=TEXTS, security_groups=TEXTS, assign_public_ip=BOOLEAN),
)


def _json(value: Any) -> str:
    try:
        return json.dumps(json.loads(value) if isinstance(value, str) else value, sort_keys=True, separators=(",", ":"))
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("expected a mapping, a list or JSON text") from None


def _task(value: Values) -> Values:
    network = value.get("network_configuration", {})
    network = {name: unordered(item) if isinstance(item, list) else item for name, item in network.items() if item}
    return present({"task_count": 1, **value, "network_configuration": network})


class Target(DeclaredType):
    name = "aws.cloudwatch_event_target"
    doc = "Where an EventBridge rule sends its events."
    example = """\
reports:
  type: aws.sqs_queue
  key: {name: shop-reports}
weekly:
  type: aws.cloudwatch_event_rule
  key: {name: shop-weekly}
  properties:
    schedule_expression: rate(7 days)
weekly_report:
  type: aws.cloudwatch_event_target
  key:
    rule: ${{ resources.weekly.id }}
    target_id: report
  properties:
    arn: ${{ resources.reports.arn }}
    input: {report: sales}
"""
    notes = """\
The rule's `id` and ARN include its event bus, and its name alone means the default bus. A function, a queue or a topic
must admit `events.amazonaws.com` in its own policy; most other targets need `role_arn`. A rule has at most five
targets. Settings that have no property here are kept, unless `arn` moves to another service.
"""
    key = {
        "rule": keyed(
            "Rule",
            "The rule's `id` or ARN.",
            shape=Scalar(matching(r"^[\w.:/-]+$")),
            spell=rule_id,
            parent="aws.cloudwatch_event_rule",
            within=False,
            holds="aws.cloudwatch_event_rule",
        ),
        "target_id": keyed("Id", "A name for it within the rule.", shape=Scalar(matching(r"^[a-zA-Z0-9._-]{1,64}$"))),
    }
    properties = {
        "arn": text("What is called.", "^arn:.+$", required=True),
        "role_arn": text("The role that calls it.", "^arn:.+$", default=None),
        "input": Field(
            {"type": ["object", "array", "string"]},
            "What to send in place of the event: data, or JSON text.",
            default=None,
            normalize=_json,
        ),
        "input_path": text("Instead: the part of the event to send, such as `$.detail`.", r"^\$.*$", default=None),
        "input_transformer": Field(
            _TRANSFORMER, "Instead: text with `<NAME>` for each of the paths.", default=None, normalize=present
        ),
        "sqs_target": Field(record("message_group_id", message_group_id=TEXT), "For a FIFO queue.", default=None),
        "ecs_target": Field(_TASK, "The task to run, where `arn` is a cluster.", default=None, normalize=_task),
        "dead_letter_config": Field(record("arn", arn=TEXT), "The queue for what can't be delivered.", default=None),
        "retry_policy": Field(
            record(maximum_event_age_in_seconds=number(60, 86400), maximum_retry_attempts=number(0, 185)),
            "When to give up; by default after a day or 185 attempts.",
            default=None,
            normalize=lambda value: value or None,
        ),
    }
    for_keys = ("arn",)
    permissions = allow("events", scan="ListEventBuses ListRules", also=allow("iam", write="PassRole"))
    plain = "arn role_arn input_path sqs_target ecs_target dead_letter_config"

    service = "events"
    finds = Read("ListTargetsByRule", "Targets")
    creates = Create("PutTargets")
    deletes = Call("RemoveTargets")
    data = [Nothing()]
    absent = ABSENT
    passing = PASSING

    def parents(self, spec: Member) -> list[Any]:
        return list(own_rules(self.api))

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return request | dict(zip(("EventBusName", "Rule"), split(request["Rule"]), strict=True))

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live:
        item = sighting.document
        properties = {name: from_api(item.get(member)) or None for name, member in _MEMBERS.items()}
        if shape := item.get("InputTransformer"):
            properties["input_transformer"] = {
                "input_paths": shape.get("InputPathsMap"),
                "input_template": shape["InputTemplate"],
            }
        if task := properties["ecs_target"]:
            network = task.get("network_configuration", {}).get("awsvpc_configuration", {})
            task["network_configuration"] = network | {"assign_public_ip": network.get("assign_public_ip") == "ENABLED"}
            properties["ecs_target"] = {name: task[name] for name in _TASK["properties"] if name in task}
        return self.described(sighting, {}, self.canonical(properties))

    def create(self, desired: Desired) -> Live:
        self._put(desired.key, {"Id": desired.key["target_id"]}, desired.properties)
        return self.described(Sighting({}, self.whole_key(desired.key)), {}, {**self.defaults(), **desired.properties})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        for item in targets_of(self.api, desired.key["rule"]):
            if item["Id"] == desired.key["target_id"]:
                return self._put(desired.key, item, changes)
        raise Absent(f"events:ListTargetsByRule does not list {live.id}")

    def _put(self, key: Values, item: Reply, changes: Values) -> None:
        """PutTargets clears whatever it is not given."""
        changes = self.canonical(changes)
        if "arn" in changes and changes["arn"].split(":")[2:3] != item.get("Arn", "").split(":")[2:3]:
            item = {member: value for member, value in item.items() if member in ("Id", *_MEMBERS.values())}
        edits = {_MEMBERS[name]: to_api(value) for name, value in changes.items()}
        if shape := changes.get("input_transformer"):
            edits["InputTransformer"] = present(
                {"InputPathsMap": shape.get("input_paths"), "InputTemplate": shape["input_template"]}
            )
        if task := edits.get("EcsParameters"):
            if network := task.get("NetworkConfiguration"):
                network["AssignPublicIp"] = "ENABLED" if network.get("AssignPublicIp") else "DISABLED"
                task["NetworkConfiguration"] = {"awsvpcConfiguration": network}
            ours = to_api(_TASK["properties"])
            task |= {member: value for member, value in item.get("EcsParameters", {}).items() if member not in ours}
        put_target(self.api, key["rule"], present(item | edits))

    def remove(self, live: Live, force: bool) -> None:
        rule, _, target = live.id.rpartition("/")
        remove_targets(self.api, rule, [target])

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        for name in [name for name in ("input", "input_path", "input_transformer") if name in properties][1:]:
            yield name, "give only one of `input`, `input_path` and `input_transformer`"
        arn = properties.get("arn")
        if isinstance(arn, str) and ":sqs:" in arn and arn.endswith(".fifo") and "sqs_target" not in properties:
            yield "arn", "a FIFO queue needs `sqs_target`"
