from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Live, Query, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import JSON, Call, Create, DeclaredType, Parts, Put, Read, TagCalls, arn, keyed, member
from gitstate_aws.fields import allow, present
from gitstate_aws.resource import Problems
from gitstate_aws.resources.messaging.event_calls import ABSENT, PASSING, own_rules, remove_targets, split, targets_of


def _id(key: Values) -> str:
    return f"{key.get('event_bus_name') or 'default'}/{key['name']}".removeprefix("default/")


class Rule(DeclaredType):
    name = "aws.cloudwatch_event_rule"
    doc = "An EventBridge rule: a schedule, or a pattern of events. Its `id` is `NAME`, or on another bus `BUS/NAME`."
    example = """\
nightly:
  type: aws.cloudwatch_event_rule
  key: {name: shop-nightly}
  properties:
    schedule_expression: cron(0 3 * * ? *)
"""
    notes = """\
Rules that an AWS service manages are left out by `discover`, and EventBridge refuses to change them.
"""
    key = {
        "name": keyed("Name", "The rule's name.", pattern=r"^[a-zA-Z0-9._-]{1,64}$"),
        "event_bus_name": member(
            "EventBusName", "The bus's name, unless it is `default`.", pattern=r"^[a-zA-Z0-9._/-]{1,256}$", read=""
        ),
    }
    properties = {
        "schedule_expression": member(
            "ScheduleExpression",
            "Such as `rate(1 hour)`, `rate(5 minutes)` or `cron(0 3 * * ? *)`, in UTC.",
            pattern=r"^(rate\((1 (minute|hour|day)|(?!1 )[1-9]\d* (minute|hour|day)s)\)|cron\(\S+( +\S+){5}\))$",
            default=None,
        ),
        "event_pattern": member(
            "EventPattern", "The events that it matches. A mapping or JSON text.", shape=JSON, default=None
        ),
        "state": member("State", "Whether it fires.", default="ENABLED"),
        "description": member("Description", "What it is for.", default=""),
        "role_arn": member(
            "RoleArn", "The role that calls its targets, unless they have their own.", pattern="^arn:.+$", default=None
        ),
    }
    outputs = {"arn": arn("events:rule/{id}", "The rule's ARN.")}
    permissions = allow(
        "events", write="RemoveTargets", scan="ListEventBuses ListRules", also=allow("iam", write="PassRole")
    )
    plain = "schedule_expression event_pattern"

    service = "events"
    id = staticmethod(_id)  # type: ignore[assignment]
    target = {"EventBusName": lambda facts: facts.get("event_bus_name") or "default"}
    finds = Read("DescribeRule")
    # With its tags in the document, an update sends them. They count if the rule has just gone and is made again.
    details = [Read("ListTagsForResource", ResourceARN="{arn}")]
    managed_by = "ManagedBy"
    creates = Create("PutRule")
    updates = [Put("PutRule")]
    deletes = Call("DeleteRule")
    tag_calls = TagCalls("TagResource", "UntagResource", ResourceARN="{arn}")
    data = [
        Parts(
            "the targets that the run doesn't delete",
            Read("ListTargetsByRule", "Targets[].Id", Rule="{name}"),
            "{id}/{item}",
        )
    ]
    absent = ABSENT
    passing = PASSING | {"ValidationException:has targets": 1}  # for a while after the last is removed

    def scan(self) -> Iterable[Query]:
        places = map(split, own_rules(self.api))
        return [Query({"name": name} | ({} if bus == "default" else {"event_bus_name": bus})) for bus, name in places]

    def tidied(self, document: Reply) -> Reply:
        return present(document) | {"Tags": document.get("Tags", [])}

    def remove(self, live: Live, force: bool) -> None:
        if force and (ids := [target["Id"] for target in targets_of(self.api, live.id)]):
            remove_targets(self.api, live.id, ids)
        super().remove(live, force)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if not properties.keys() & {"schedule_expression", "event_pattern"}:
            yield "event_pattern", "a rule needs `event_pattern` or `schedule_expression`"
        bus, schedule = key.get("event_bus_name"), properties.get("schedule_expression")
        if isinstance(schedule, str) and schedule.startswith("cron") and "?" not in schedule:
            yield "schedule_expression", "either the day of the month or the day of the week must be `?`"
        if schedule and isinstance(bus, str) and bus != "default":
            yield "schedule_expression", "only the default bus has schedules"
