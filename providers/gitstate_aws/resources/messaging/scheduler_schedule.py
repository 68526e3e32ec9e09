from __future__ import annotations

import json
from datetime import UTC, datetime

from gitstate.sdk import Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Converted,
    Create,
    Entries,
    Items,
    Nested,
    Nothing,
    Put,
    Read,
    Record,
    Scalar,
    Slot,
    arn,
    keyed,
    member,
)
from gitstate_aws.fields import BOOLEAN, TEXT
from gitstate_aws.resources.messaging.description_marks import DESCRIPTION, NOTES, MarkedInDescription

_NAME = r"^[0-9a-zA-Z_.-]{1,64}$"
_SWITCH = Converted(BOOLEAN, lambda on: "ENABLED" if on else "DISABLED", lambda word: word == "ENABLED")
_NETWORK = Record(
    {
        "subnets": Slot("awsvpcConfiguration.Subnets", Items(Scalar(TEXT)), required=True),
        "security_groups": Slot("awsvpcConfiguration.SecurityGroups", Items(Scalar(TEXT))),
        "assign_public_ip": Slot("awsvpcConfiguration.AssignPublicIp", _SWITCH),
    }
)
_TASK_TAGS = Converted(
    Entries().describe(),
    lambda tags: [{"key": name, "value": value} for name, value in tags.items()],
    lambda pairs: {pair.get("key", ""): pair.get("value", "") for pair in pairs},
)
_INPUT = Converted(
    {"type": ["string", "object", "array"]},
    lambda value: value if isinstance(value, str) else json.dumps(value, sort_keys=True, separators=(",", ":")),
    str,
)


def _if_ahead(start: str) -> str | None:
    """AWS refuses a write whose start is past, and such a start holds nothing back."""
    try:
        moment = datetime.fromisoformat(start)
    except ValueError:
        raise ValueError("expected a time such as 2030-01-31T12:00:00Z") from None
    moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ") if moment > datetime.now(UTC) else None


class Schedule(MarkedInDescription):
    name = "aws.scheduler_schedule"
    doc = "Has EventBridge Scheduler call a target at set times."
    example = """\
scheduler_role:
  type: aws.iam_role
  key: {name: shop-scheduler}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: scheduler.amazonaws.com}, Action: "sts:AssumeRole"}]
nightly:
  type: aws.scheduler_schedule
  key: {name: shop-nightly}
  properties:
    schedule_expression: cron(0 3 * * ? *)
    schedule_expression_timezone: Europe/Lisbon
    target:
      arn: arn:aws:sqs:us-east-1:123456789012:shop-reports
      role_arn: ${{ resources.scheduler_role.arn }}
      input: {report: sales}
"""
    notes = f"""\
{NOTES}
Each write replaces the whole schedule, an adoption too, and leaves out a `start_date` that is past, which AWS
would refuse. So a `rate` that has begun may count anew from then: use `cron` for a fixed hour.

There is no `action_after_completion`: a schedule that deleted itself would be made again by the next run.
"""
    key = {
        "name": keyed("Name", "The schedule's name.", pattern=_NAME),
        "group_name": keyed("GroupName", "A group that exists.", pattern=_NAME, default="default"),
    }
    properties = {
        "schedule_expression": member("ScheduleExpression", "`cron(...)`, `rate(...)` or `at(...)`.", required=True),
        "schedule_expression_timezone": member("ScheduleExpressionTimezone", "Its time zone.", default="UTC"),
        "target": member(
            "Target",
            "What is called, under which role, and with what `input`: text, or data to send as JSON.",
            required=True,
            guarded=lambda target: (target or {}).get("input"),
        ),
        "flexible_time_window": member(
            "FlexibleTimeWindow", "How late a call may come.", default={"mode": "OFF"}, exact=True
        ),
        "state": member("State", "Whether it runs.", default="ENABLED"),
        "start_date": member("StartDate", "No call comes before this time.", default=None, normalize=_if_ahead),
        "end_date": member("EndDate", "No call comes after this time.", default=None),
        "kms_key_arn": member("KmsKeyArn", "A KMS key that encrypts the input.", default=None),
        "description": DESCRIPTION,
    }
    nested = {
        "Input": Nested(shape=_INPUT),
        "NetworkConfiguration": Nested(shape=_NETWORK),
        "EcsParameters.Tags": Nested(shape=_TASK_TAGS),
    }
    outputs = {"arn": arn("scheduler:schedule/{group_name}/{name}")}
    permissions = Permissions(read=("kms:Decrypt",), write=("iam:PassRole", "kms:DescribeKey", "kms:GenerateDataKey"))
    plain = "schedule_expression* *_date target.*_parameters"

    service = "scheduler"
    id = "{group_name}/{name}"
    finds = Read("GetSchedule")
    scans = Read("ListSchedules", "Schedules")
    creates = Create("CreateSchedule", taken="ConflictException:already exists")
    updates = [Put("UpdateSchedule")]
    deletes = Call("DeleteSchedule")
    data = [Nothing()]
    absent = ("ResourceNotFoundException",)
    passing = {"ValidationException:must allow AWS EventBridge Scheduler to assume the role": 4, "ConflictException": 1}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return request | {"StartDate": _if_ahead(str(request["StartDate"]))} if "StartDate" in request else request
