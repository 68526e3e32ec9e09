from __future__ import annotations

from collections.abc import Collection
from typing import Any

from gitstate.sdk import Links, Live, Values, is_known
from gitstate_aws import additions
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Data, Items, Put, Read, Record, Scalar, Slot, member
from gitstate_aws.declared.shapes import Shape
from gitstate_aws.fields import BOOLEAN, TEXT, matching
from gitstate_aws.resource import Problems
from gitstate_aws.resources.storage.bucket_parts import BucketPart, WholeSetting

_LISTS = ("queue", "topic", "lambda_function")
_WHOLE = "NotificationConfiguration"
_PUT = {"within": _WHOLE, "needs": "PutBucketNotification"}


def _targets(noun: str, arn: str, doc: str) -> Any:
    def rule(name: str) -> Slot:
        shown = f"Filter.Key.FilterRules[?Name == '{name}' || Name == '{name.title()}'].Value | [0]"  # S3 respells it
        return Slot(f"Filter.Key.FilterRules.{name}", Scalar(TEXT), read=shown)

    slots = {
        arn: Slot(f"{noun}Arn", Scalar(matching("^arn:")), required=True),
        "events": Slot("Events", Items(Scalar(matching("^s3:")), bounds={"minItems": 1}), required=True),
        "filter_prefix": rule("prefix"),
        "filter_suffix": rule("suffix"),
        "id": Slot("Id", Scalar(TEXT)),
    }
    return member(f"{noun}Configurations", doc, shape=Items(Record(slots)), default=[])


class _Presence(Record):
    """A flag, for which the API has an empty record or none."""

    def describe(self, above: Collection[Shape] = ()) -> Values:
        return BOOLEAN

    def read(self, found: Any) -> Any:
        return found is not None

    def write(self, value: Any, old: Any) -> Any:
        return {} if value else None

    def normalize(self, value: Any) -> Any:
        return value


class BucketNotification(WholeSetting):
    name = "aws.s3_bucket_notification"
    doc = "Where a bucket sends its events."
    given = "aws.s3_bucket"
    example = """\
arrivals:
  type: aws.sqs_queue
  key: {name: shop-arrivals}
  properties:
    policy:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: {Service: s3.amazonaws.com}
          Action: sqs:SendMessage
          Resource: ${{ resources.arrivals.arn }}
          Condition: {ArnEquals: {aws:SourceArn: "${{ resources.uploads.arn }}"}}
upload_events:
  type: aws.s3_bucket_notification
  key: {bucket: "${{ resources.uploads.id }}"}
  properties:
    queue:
      - {queue_arn: "${{ resources.arrivals.arn }}", events: ["s3:ObjectCreated:*"], filter_suffix: .jpg}
"""
    notes = """\
A bucket has one, for all of its targets. If the bucket already notifies a queue, a topic or a function when this is
first declared, that is a conflict until it has `adopt: true`. A property that config leaves out stays as it is.

S3 tries each target, and refuses one that doesn't admit it. A queue or a topic comes first since this refers to it.
So does each `aws.lambda_permission` for `s3.amazonaws.com`, with no `depends_on`.
"""
    properties = {
        "queue": _targets("Queue", "queue_arn", "SQS queues."),
        "topic": _targets("Topic", "topic_arn", "SNS topics."),
        "lambda_function": _targets("LambdaFunction", "lambda_function_arn", "Functions to call."),
        "eventbridge": member(
            "EventBridgeConfiguration",
            "Whether every event also goes to EventBridge.",
            shape=_Presence({}),
            exact=True,
            default=False,
        ),
    }
    plain = " ".join(_LISTS)

    id = "{bucket}:notification"
    finds = Read("GetBucketNotificationConfiguration", needs="GetBucketNotification")
    creates = Create("PutBucketNotificationConfiguration", **_PUT)
    updates = [Put(Call("PutBucketNotificationConfiguration", **_PUT))]
    deletes = Call("PutBucketNotificationConfiguration", **_PUT, NotificationConfiguration={})
    data = [Data("the targets that no commit declared")]
    passing = {**BucketPart.passing, "InvalidArgument:Unable to validate": 3}  # a target's policy is new

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if not any(properties.values()):
            yield next(iter(properties), "bucket"), "S3 keeps no notification with no target: add one, or remove this"

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(needs=["a function's permission for s3.amazonaws.com"] * bool(properties.get("lambda_function")))

    def is_set(self, document: Reply) -> bool:
        return any("Configuration" in name and value != [] for name, value in document.items())

    def would_be_overwritten(self, live: Live) -> bool:
        """GuardDuty and others turn EventBridge on by themselves."""
        return any(live.properties[name] for name in _LISTS)

    def parts(self, live: Live) -> dict[str, str]:
        theirs = ["EventBridge"] * (live.properties["eventbridge"] and not additions.is_declared(live, "eventbridge"))
        for name in _LISTS:
            if is_known([each.get(name) for each in live.declared]):
                arns = (each.get(f"{name}_arn", "") for each in live.properties[name])
                theirs += additions.undeclared(live, arns, name, f"{name}_arn")
        return {f"{live.id}:{target}": f"the events for {target}" for target in theirs}
