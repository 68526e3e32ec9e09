from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gitstate.sdk import Desired, Field, Live, Output, Query, Values
from gitstate_aws import additions, emulator, policy, tags
from gitstate_aws.attributes import Attributes, fifo_conflicts
from gitstate_aws.fields import TEXT, TEXTS, allow, flag, integer, number, one_of, present, record, text, unordered
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.tags import Tagging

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


_ATTRIBUTES = Attributes(
    visibility_timeout_seconds=(
        "VisibilityTimeout",
        integer("How long a received message is hidden.", 0, 43200, default=30),
    ),
    delay_seconds=("DelaySeconds", integer("How long a new message is hidden.", 0, 900, default=0)),
    message_retention_seconds=(
        "MessageRetentionPeriod",
        integer("How long messages are kept.", 60, 1209600, default=345600),
    ),
    max_message_size=("MaximumMessageSize", integer("In bytes.", 1024, 1048576, default=1048576)),
    receive_wait_time_seconds=("ReceiveMessageWaitTimeSeconds", integer("How long a receive waits.", 0, 20, default=0)),
    policy=("Policy", policy.field("Who may use the queue.", default=None)),
    redrive_policy=(
        "RedrivePolicy",
        Field(
            {**_REDRIVE, **policy.SCHEMA},
            "Where messages go after too many receives. A mapping or JSON text.",
            default=None,
            normalize=_redrive,
        ),
    ),
    redrive_allow_policy=(
        "RedriveAllowPolicy",
        Field(
            {**_REDRIVE_ALLOW, **policy.SCHEMA},
            "Which queues may send their dead letters here. A mapping or JSON text.",
            default=None,
            normalize=_redrive_allow,
        ),
    ),
    fifo_queue=("FifoQueue", flag("Whether order is kept. The name decides it.", default=False, immutable=True)),
    content_based_deduplication=(
        "ContentBasedDeduplication",
        flag("FIFO: whether equal bodies are duplicates.", default=False),
    ),
    deduplication_scope=(
        "DeduplicationScope",
        Field(one_of("queue", "messageGroup"), "FIFO: where duplicates are sought.", default="queue"),
    ),
    fifo_throughput_limit=(
        "FifoThroughputLimit",
        Field(one_of("perQueue", "perMessageGroupId"), "FIFO: what the quota applies to.", default="perQueue"),
    ),
    sqs_managed_sse_enabled=("SqsManagedSseEnabled", flag("Whether SQS encrypts with its own key.", default=True)),
    kms_master_key_id=("KmsMasterKeyId", text("A KMS key to encrypt with instead.", "^.+$", default=None)),
    kms_data_key_reuse_period_seconds=(
        "KmsDataKeyReusePeriodSeconds",
        integer("How long a data key is reused.", 60, 86400, default=300),
    ),
)


class Queue(NamedResource):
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
A queue with messages, including delayed ones and those in flight, is deleted only with `deletion: force`. So is one
whose policy has a statement that no commit declared. SQS's counts can trail by a minute, and so can a changed
attribute. A deleted queue's name is blocked for 60 seconds, which gitstate waits out.

moto does not return `redrive_allow_policy`, so that property is tested only with botocore's Stubber.
"""
    key = {
        "name": text(
            "The name; a FIFO queue's ends in `.fifo`.",
            r"^([a-zA-Z0-9_-]{1,80}|[a-zA-Z0-9_-]{1,75}\.fifo)$",
            required=True,
        )
    }
    properties = {**_ATTRIBUTES.fields, "tags": tags.PROPERTY}
    outputs = {
        "arn": Output("The queue's ARN.", identifies=True, from_key=True),
        "url": Output("The queue's URL.", recognizable=True, from_key=True),
    }
    for_endpoints = ("url",)
    permissions = allow(
        "sqs",
        read="GetQueueAttributes ListQueueTags",
        write="CreateQueue DeleteQueue SetQueueAttributes TagQueue UntagQueue",
        scan="ListQueues",
    )
    create_overwrites = True

    service = "sqs"
    tagging = Tagging("TagQueue", "UntagQueue", "QueueUrl", as_mapping=True)
    absent = ("AWS.SimpleQueueService.NonExistentQueue", "QueueDoesNotExist")
    passing = {
        "AWS.SimpleQueueService.QueueDeletedRecently": 3,
        "QueueDeletedRecently": 3,
        "InvalidAttributeValue:parameter Policy": 1,  # a role too new for SQS to know
        "InvalidParameterValue:Dead letter target does not exist": 1,
    }

    def predict(self, key: Values) -> Values:
        url = f"{self.connection.public_url('sqs')}/{self.connection.account_id}/{key['name']}"
        return {"id": url, "url": url, "arn": self.connection.arn("sqs", key["name"])}

    def scan(self) -> Iterable[Query]:
        # Without MaxResults, SQS stops at 1,000 and gives no token for the rest.
        urls = self.api.items("ListQueues", "QueueUrls", MaxResults=1000)
        return [Query({"name": url.rpartition("/")[2]}) for url in urls]

    def read(self, query: Query) -> Live | None:
        known = self.predict(query.key)
        tagged = self.api.get("ListQueueTags", QueueUrl=known["url"])
        if not tagged:
            return None
        properties = {}
        if query.wanted & _ATTRIBUTES.fields.keys():
            reply = self.api.read("GetQueueAttributes", QueueUrl=known["url"], AttributeNames=["All"])
            properties = _ATTRIBUTES.parse(reply["Attributes"])
            if properties["kms_master_key_id"]:
                properties["sqs_managed_sse_enabled"] = None
        return self.live(known["id"], tagged.get("Tags", {}), properties, known)

    def create(self, desired: Desired) -> Live:
        name, tagged = desired.key["name"], tags.at_creation(desired)
        wanted = {**desired.properties, "fifo_queue": name.endswith(".fifo")}
        # A standard queue refuses FIFO attributes even when they are false.
        unsent = () if wanted["fifo_queue"] else ("fifo_queue", *_FIFO_ONLY)
        attributes = _ATTRIBUTES.render({each: value for each, value in wanted.items() if each not in unsent})
        taken = ["QueueAlreadyExists", "QueueNameExists"]
        self.api.write("CreateQueue", taken=taken, QueueName=name, Attributes=attributes or None, tags=tagged)
        known = self.predict(desired.key)
        return self.live(known["id"], tagged, self.defaults() | wanted, known)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        wanted = {**emulator.queue_properties_to_repeat(self.api, live), **changes}
        if wanted.get("kms_master_key_id"):
            wanted.pop("sqs_managed_sse_enabled", None)
        elif "kms_master_key_id" in wanted:  # or the queue would be left with no encryption at all
            wanted["sqs_managed_sse_enabled"] = desired.properties.get("sqs_managed_sse_enabled", True)
        self.api.write("SetQueueAttributes", QueueUrl=live.id, Attributes=_ATTRIBUTES.render(wanted))

    def contents(self, live: Live) -> str | None:
        counts = self.api.get("GetQueueAttributes", QueueUrl=live.id, AttributeNames=_COUNTS).get("Attributes", {})
        total = sum(int(counts.get(name, 0)) for name in _COUNTS)
        return f"{total} message{'s' * (total > 1)}" if total else None

    def parts(self, live: Live) -> dict[str, str]:
        reply = self.api.get("GetQueueAttributes", QueueUrl=live.id, AttributeNames=["Policy"])
        return additions.in_policy(live, reply.get("Attributes", {}).get("Policy"))

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteQueue", QueueUrl=live.id)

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
