from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Live, Permissions, Unfinished, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    Data,
    DeclaredType,
    Each,
    InTerraform,
    Items,
    Parts,
    Patch,
    Read,
    Scalar,
    Sometimes,
    Status,
    TagCalls,
    arn,
    keyed,
    member,
)
from gitstate_aws.declared.calling import Calling
from gitstate_aws.fields import TEXT, number, one_of
from gitstate_aws.resource import Problems

_ON_DEMAND = {"stream_mode": "ON_DEMAND"}
_METRICS = (
    *(f"{way}{unit}" for way in ("Incoming", "Outgoing") for unit in ("Bytes", "Records")),
    *(f"{way}ProvisionedThroughputExceeded" for way in ("Read", "Write")),
    "IteratorAgeMilliseconds",
)
_MOST_READS = 5  # of one shard, each of which may end before its first record


class _Resharding(Patch):
    """One call can at most double or halve the shards."""

    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        now, goal = live.properties["shard_count"] or 1, changes["shard_count"]
        step = min(max(goal, (now + 1) // 2), now * 2)
        super().apply(api, live, wanted, {"shard_count": step})
        if step != goal:
            raise Unfinished(f"{live.id} to have {step} shards, on the way to {goal}")


class _Retention(Patch):
    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        is_shorter = changes["retention_period"] < live.properties["retention_period"]
        api.send(self.shortens if is_shorter else self.call, api.facts(live), self.body(api, live, wanted, changes))

    shortens = Call("DecreaseStreamRetentionPeriod")

    def calls(self) -> Iterable[Call]:
        return self.call, self.shortens


class _Encryption(Patch):
    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        if wanted["encryption_type"] == "KMS" and wanted["kms_key_id"]:
            api.send(self.call, api.facts(live), {"EncryptionType": "KMS", "KeyId": wanted["kms_key_id"]})
        else:
            api.send(self.stops, api.facts(live))

    stops = Call("StopStreamEncryption", EncryptionType="KMS", KeyId="{KeyId}")

    def calls(self) -> Iterable[Call]:
        return self.call, self.stops


class Stream(DeclaredType):
    name = "aws.kinesis_stream"
    doc = "A stream of records, which readers can go through for as long as it keeps them. Its `id` is its name."
    example = """\
clicks:
  type: aws.kinesis_stream
  key: {name: shop-clicks}
  properties: {shard_count: 1, retention_period: 48, encryption_type: KMS, kms_key_id: alias/aws/kinesis}
"""
    notes = """\
AWS at most doubles or halves the shards at a time, so a larger change takes several steps. It allows ten a day. A
shorter `retention_period` drops the records that are older.

To tell whether it is empty, gitstate reads the start of each shard. No emulator has `max_record_size_in_kib`.
"""
    key = {"name": keyed("StreamName", "The name.", pattern=r"^[\w.-]{1,128}$")}
    properties = {
        "stream_mode_details": member(
            "StreamModeDetails",
            "Whether AWS picks the number of shards.",
            default={"stream_mode": "PROVISIONED"},
            always=True,
        ),
        "shard_count": member(
            "ShardCount", "For a provisioned stream. A new one has 1.", read="OpenShardCount", open_ended=True
        ),
        "retention_period": member(
            "RetentionPeriodHours", "How many hours records stay.", shape=Scalar(number(24, 8760)), default=24
        ),
        "encryption_type": member("EncryptionType", "Whether new records are encrypted.", default="NONE"),
        "kms_key_id": member("KeyId", "The key for that, by id, ARN or alias.", shape=Scalar(TEXT), default=None),
        "shard_level_metrics": member(
            "ShardLevelMetrics",
            "What CloudWatch gets for each shard.",
            shape=Items(Scalar(one_of(*_METRICS))),
            read="EnhancedMonitoring[].ShardLevelMetrics[]",
            default=[],
        ),
        "max_record_size_in_kib": member("MaxRecordSizeInKiB", "The size of the largest record.", default=1024),
    }
    outputs = {"arn": arn("kinesis:stream/{name}")}
    permissions = Permissions(
        read=("kinesis:ListShards", "kinesis:GetShardIterator", "kinesis:GetRecords", "kms:Decrypt")
    )
    timeout = 3600

    service = "kinesis"
    finds = Read("DescribeStreamSummary", "StreamDescriptionSummary")
    scans = Read("ListStreams", "StreamNames[].{StreamName: @}")
    status = Status("StreamStatus", going="DELETING", ready="ACTIVE")
    creates = Create("CreateStream", taken="ResourceInUseException")
    updates = [
        _Encryption("StartStreamEncryption", "encryption_type kms_key_id"),
        Patch(Call("UpdateStreamMode", StreamARN="{arn}"), "stream_mode_details"),
        _Resharding(Call("UpdateShardCount", ScalingType="UNIFORM_SCALING"), "shard_count=TargetShardCount"),
        _Retention("IncreaseStreamRetentionPeriod", "retention_period"),
        Each(
            "shard_level_metrics",
            Call("EnableEnhancedMonitoring", ShardLevelMetrics="{item}"),
            Call("DisableEnhancedMonitoring", ShardLevelMetrics="{item}"),
            at_once=len(_METRICS),
        ),
        Patch(Call("UpdateMaxRecordSize", StreamARN="{arn}"), "max_record_size_in_kib"),
    ]
    deletes = Call("DeleteStream", EnforceConsumerDeletion="{force}")
    tag_calls = TagCalls("AddTagsToStream", "RemoveTagsFromStream", Read("ListTagsForStream", Limit=50))
    data = [
        Data("records"),
        Sometimes("a resource policy", Read("GetResourcePolicy", "json(Policy).Statement", ResourceARN="{arn}")),
        Parts(
            "consumers",
            Read("ListStreamConsumers", "Consumers[].ConsumerName", StreamARN="{arn}"),
            "the consumer {item}",
        ),
    ]
    terraform = InTerraform(id="{arn}")
    absent = ("ResourceNotFoundException",)
    passing = {"ResourceInUseException": 6}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.get("shard_count") and properties.get("stream_mode_details") == _ON_DEMAND:
            yield "shard_count", "AWS picks the shards of a stream that is `ON_DEMAND`"
        kind = properties.get("encryption_type", "NONE")
        if kind == "KMS" and "kms_key_id" not in properties:
            yield "encryption_type", "`KMS` needs `kms_key_id`, such as `alias/aws/kinesis`"
        if kind == "NONE" and "kms_key_id" in properties:
            yield "kms_key_id", "`kms_key_id` needs `encryption_type: KMS`"

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        is_on_demand = properties.get("stream_mode_details") == _ON_DEMAND
        return {**properties, "shard_count": None} if is_on_demand else properties

    def tidied(self, document: Reply) -> Reply:
        return document if document.get("EncryptionType") == "KMS" else document | {"KeyId": None}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        is_provisioned = operation == "CreateStream" and facts["stream_mode_details"] != _ON_DEMAND
        return {"ShardCount": 1} | request if is_provisioned else request

    def contents(self, live: Live) -> str | None:
        shards = self.api.items("ListShards", "Shards", StreamName=live.id)
        records = next(filter(None, (self._records_in(live.id, each["ShardId"]) for each in shards)), None)
        return " and ".join(filter(None, [records, super().contents(live)])) or None

    def _records_in(self, name: str, shard: str) -> str | None:
        start = self.api.read("GetShardIterator", StreamName=name, ShardId=shard, ShardIteratorType="TRIM_HORIZON")
        position = start.get("ShardIterator")
        for _ in range(_MOST_READS):
            page = self.api.read("GetRecords", ShardIterator=position, Limit=1) if position else {}
            if page.get("Records"):
                return "records"
            if not (page.get("MillisBehindLatest") and (position := page.get("NextShardIterator"))):
                return None
        return "a shard that may have records"
