from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Query, Values
from gitstate_aws import additions, emulator, policy
from gitstate_aws.declared import (
    JSON,
    POLICY,
    Call,
    Converted,
    Create,
    Data,
    DeclaredType,
    Patch,
    Read,
    Sighting,
    TagCalls,
    arn,
    composed,
    keyed,
)
from gitstate_aws.declared.calling import Described
from gitstate_aws.fields import BOOLEAN, TEXT, TEXTS, allow, matching, number, one_of, present, record, unordered
from gitstate_aws.resource import Problems
from gitstate_aws.resources.messaging.sqs_and_sns import attribute, fifo_conflicts
from gitstate_aws.tags import Tags

_REDRIVE = record("deadLetterTargetArn", deadLetterTargetArn=TEXT, maxReceiveCount=number(1, 1000))
_REDRIVE_ALLOW = record(
    "redrivePermission", redrivePermission=one_of("allowAll", "denyAll", "byQueue"), sourceQueueArns=TEXTS
)
_COUNTS = [f"ApproximateNumberOfMessages{which}" for which in ("", "NotVisible", "Delayed")]
_FIFO_ONLY = ("content_based_deduplication", "deduplication_scope", "fifo_throughput_limit")


def _redrive(value: Any) -> Values:
    settings = policy.parse(value)
    count = str(settings.get("maxReceiveCount", 10))
    if (
        "deadLetterTargetArn" not in settings
        or settings.keys() - _REDRIVE["properties"].keys()
        or not count.isdecimal()
    ):
        raise ValueError("expected `deadLetterTargetArn` and a number as `maxReceiveCount`")
    return {"deadLetterTargetArn": settings["deadLetterTargetArn"], "maxReceiveCount": int(count)}


def _redrive_allow(value: Any) -> Values:
    settings = policy.parse(value)
    sources = settings.get("sourceQueueArns") or []
    if not isinstance(sources, list):
        raise ValueError("`sourceQueueArns` must be a list")
    return present(settings | {"sourceQueueArns": unordered(map(str, sources))})


def _settings(schema: Values, meaning: Callable[[Any], Values]) -> Converted:
    return Converted({**schema, **policy.SCHEMA}, lambda value: JSON.to_api(meaning(value)), json.loads, meaning)


_ATTRIBUTES = {
    "visibility_timeout_seconds": attribute(
        "VisibilityTimeout", number(0, 43200), "How long a received message is hidden.", default=30
    ),
    "delay_seconds": attribute("DelaySeconds", number(0, 900), "How long a new message is hidden.", default=0),
    "message_retention_seconds": attribute(
        "MessageRetentionPeriod", number(60, 1209600), "How long messages are kept.", default=345600
    ),
    "max_message_size": attribute("MaximumMessageSize", number(1024, 1048576), "In bytes.", default=1048576),
    "receive_wait_time_seconds": attribute(
        "ReceiveMessageWaitTimeSeconds", number(0, 20), "How long a receive waits.", default=0
    ),
    "policy": attribute("Policy", POLICY, "Who may use the queue. A mapping or JSON text.", default=None),
    "redrive_policy": attribute(
        "RedrivePolicy",
        _settings(_REDRIVE, _redrive),
        "Where messages go after too many receives. A mapping or JSON text.",
        default=None,
    ),
    "redrive_allow_policy": attribute(
        "RedriveAllowPolicy",
        _settings(_REDRIVE_ALLOW, _redrive_allow),
        "Which queues may send their dead letters here. A mapping or JSON text.",
        default=None,
    ),
    "fifo_queue": attribute(
        "FifoQueue", BOOLEAN, "Whether order is kept. The name decides it.", default=False, immutable=True
    ),
    "content_based_deduplication": attribute(
        "ContentBasedDeduplication", BOOLEAN, "FIFO: whether equal bodies are duplicates.", default=False
    ),
    "deduplication_scope": attribute(
        "DeduplicationScope", one_of("queue", "messageGroup"), "FIFO: where duplicates are sought.", default="queue"
    ),
    "fifo_throughput_limit": attribute(
        "FifoThroughputLimit",
        one_of("perQueue", "perMessageGroupId"),
        "FIFO: what the quota applies to.",
        default="perQueue",
    ),
    "sqs_managed_sse_enabled": attribute(
        "SqsManagedSseEnabled", BOOLEAN, "Whether SQS encrypts with its own key.", default=True
    ),
    "kms_master_key_id": attribute(
        "KmsMasterKeyId", matching("^.+$"), "A KMS key to encrypt with instead.", default=None
    ),
    "kms_data_key_reuse_period_seconds": attribute(
        "KmsDataKeyReusePeriodSeconds", number(60, 86400), "How long a data key is reused.", default=300
    ),
}


class Queue(DeclaredType):
    name = "aws.sqs_queue"
    doc = "A message queue. Its `id` is its URL."
    example = """\
failed:
  type: aws.sqs_queue
  key: {name: shop-failed}
orders:
  type: aws.sqs_queue
  key: {name: shop-orders}
  properties:
    visibility_timeout_seconds: 60
    redrive_policy:
      deadLetterTargetArn: ${{ resources.failed.arn }}
      maxReceiveCount: 5
"""
    notes = """\
Delayed messages and those in flight count as messages. SQS's counts can trail by a minute, and so can a changed
attribute. A deleted queue's name is blocked for 60 seconds, which gitstate waits out.

moto does not return `redrive_allow_policy`, so that property is tested only with botocore's Stubber.
"""
    key = {
        "name": keyed(
            "QueueName",
            "The name; a FIFO queue's ends in `.fifo`.",
            pattern=r"^([a-zA-Z0-9_-]{1,80}|[a-zA-Z0-9_-]{1,75}\.fifo)$",
        )
    }
    properties = _ATTRIBUTES
    outputs = {
        "arn": arn("sqs:{name}", "The queue's ARN."),
        "url": composed("{id}", "The queue's URL.", recognizable=True),
    }
    for_endpoints = ("url",)
    permissions = allow("sqs", scan="ListQueues")
    plain = "redrive_policy redrive_allow_policy"
    create_overwrites = True

    service = "sqs"
    id = "{host}/{account}/{name}"
    target = {"QueueUrl": "{id}"}
    finds = Read("ListQueueTags", QueueUrl="{id}")
    details = [Read("GetQueueAttributes", only=" ".join(_ATTRIBUTES), AttributeNames=["All"])]
    creates = Create("CreateQueue", taken="QueueAlreadyExists, QueueNameExists")
    updates = [Patch("SetQueueAttributes")]
    deletes = Call("DeleteQueue")
    tag_calls = TagCalls("TagQueue", "UntagQueue")
    data = [Data("messages"), Data("policy statements that no commit declared")]
    absent = ("AWS.SimpleQueueService.NonExistentQueue", "QueueDoesNotExist")
    passing = {
        "AWS.SimpleQueueService.QueueDeletedRecently": 3,
        "QueueDeletedRecently": 3,
        "InvalidAttributeValue:parameter Policy": 1,  # a role too new for SQS to know
        "InvalidParameterValue:Dead letter target does not exist": 1,
    }

    @property
    def place(self) -> dict[str, Any]:
        return super().place | {"host": self.connection.public_url("sqs")}

    @classmethod
    def is_from_key(cls, template: str) -> bool:
        return True  # `host` is known too

    def scan(self) -> Iterable[Query]:
        # Without MaxResults, SQS stops at 1,000 and gives no token for the rest.
        urls = self.api.items("ListQueues", "QueueUrls", MaxResults=1000)
        return [Query({"name": url.rpartition("/")[2]}) for url in urls]

    def described(self, sighting: Sighting, tagged: Tags, properties: Values) -> Described:
        moot = {"sqs_managed_sse_enabled": None} if properties.get("kms_master_key_id") else {}
        return super().described(sighting, tagged, {**properties, **moot})

    def create(self, desired: Desired) -> Live:
        # A standard queue refuses FIFO attributes even when they are false.
        standard = {
            name: value for name, value in desired.properties.items() if name not in ("fifo_queue", *_FIFO_ONLY)
        }
        wanted = {**desired.properties, "fifo_queue": True} if desired.key["name"].endswith(".fifo") else standard
        return super().create(replace(desired, properties=wanted))

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        wanted = {**emulator.queue_properties_to_repeat(self.api, live), **changes}
        if wanted.get("kms_master_key_id"):
            wanted.pop("sqs_managed_sse_enabled", None)
        elif "kms_master_key_id" in wanted:  # or the queue would be left with no encryption at all
            wanted["sqs_managed_sse_enabled"] = desired.properties.get("sqs_managed_sse_enabled", True)
        super().change(live, desired, wanted)

    def contents(self, live: Live) -> str | None:
        counts = self.api.get("GetQueueAttributes", QueueUrl=live.id, AttributeNames=_COUNTS).get("Attributes", {})
        total = sum(int(counts.get(name, 0)) for name in _COUNTS)
        return f"{total} message{'s' * (total > 1)}" if total else None

    def parts(self, live: Live) -> dict[str, str]:
        reply = self.api.get("GetQueueAttributes", QueueUrl=live.id, AttributeNames=["Policy"])
        return additions.in_policy(live, reply.get("Attributes", {}).get("Policy"))

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        yield from fifo_conflicts(key.get("name"), properties, "fifo_queue", *_FIFO_ONLY)
        if "kms_master_key_id" in properties and "sqs_managed_sse_enabled" in properties:
            yield "sqs_managed_sse_enabled", "leave it out when `kms_master_key_id` is set"
        if "kms_data_key_reuse_period_seconds" in properties and "kms_master_key_id" not in properties:
            yield "kms_data_key_reuse_period_seconds", "it needs `kms_master_key_id`"
        if (
            properties.get("fifo_throughput_limit") == "perMessageGroupId"
            and properties.get("deduplication_scope", "queue") == "queue"
        ):
            yield "fifo_throughput_limit", "`perMessageGroupId` needs `deduplication_scope: messageGroup`"
