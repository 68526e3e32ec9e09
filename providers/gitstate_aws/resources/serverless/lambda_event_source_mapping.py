from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import UNKNOWN, Desired, Field, Live, Output, Permissions, ProviderError, Query, State, Values
from gitstate_aws import policy, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared.tagging import Tagged
from gitstate_aws.fields import TEXT, allow, flag, integer, list_of, number, one_of, present, record, text
from gitstate_aws.resource import NamedResource, Problems
from gitstate_aws.resources.serverless.lambda_calls import (
    ABSENT,
    PASSING,
    TAG_CALLS,
    TAKEN,
    Settings,
    function_key,
    short_name,
)

_SOURCES = ("sqs", "kinesis", "dynamodb")
_WINDOW = "maximum_batching_window_in_seconds"
_STATES = dict.fromkeys(("Creating", "Enabling", "Disabling", "Updating"), State.BUSY) | {"Deleting": State.GOING}


def _filters(value: Values) -> Values | None:
    patterns = {json.dumps(policy.parse(each["pattern"]), sort_keys=True) for each in value["filter"]}
    return {"filter": [{"pattern": pattern} for pattern in sorted(patterns)]} if patterns else None


def _source(arn: str) -> str:
    """A table stands for its stream, whose ARN a key can't take from a live object."""
    return re.sub(r"(:table/[^/]+)/stream/.*", r"\1", arn)


_STREAMS_ONLY = {
    "starting_position": Field(
        one_of("TRIM_HORIZON", "LATEST", "AT_TIMESTAMP"),
        "Streams: where to start. `AT_TIMESTAMP` can only be adopted.",
        immutable=True,
    ),
    "parallelization_factor": integer("Streams: batches at once from each shard.", 1, 10, default=1),
    "bisect_batch_on_function_error": flag("Streams: whether a failed batch is split.", default=False),
    "maximum_retry_attempts": integer("Streams: -1 retries until the record expires.", -1, 10000, default=-1),
    "maximum_record_age_in_seconds": integer("Streams: -1 discards nothing.", -1, 604800, default=-1),
    "tumbling_window_in_seconds": integer("Streams: the length of a processing window.", 0, 900, default=0),
    "destination_config": Field(
        record("on_failure", on_failure=record("destination_arn", destination_arn=TEXT)),
        "Streams: where discarded batches are reported.",
        default=None,
    ),
}
_SETTINGS = Settings(
    {
        "enabled": flag("Whether it polls.", default=True),
        "batch_size": integer(
            "Most records in one invocation. Without it, 10 for a queue, else 100.", 1, 10000, default=None
        ),
        _WINDOW: integer("How long to gather records.", 0, 300, default=0),
        "function_response_types": Field(
            {**list_of(one_of("ReportBatchItemFailures")), "maxItems": 1},
            "Lets the function say which records failed.",
            default=[],
        ),
        "scaling_config": Field(
            record("maximum_concurrency", maximum_concurrency=number(2, 1000)),
            "Queues: most invocations at once.",
            default=None,
        ),
        **_STREAMS_ONLY,
    },
    cleared={"scaling_config": {}, "destination_config": {"OnFailure": {}}},
)


class EventSourceMapping(NamedResource, Tagged):
    name = "aws.lambda_event_source_mapping"
    doc = "Feeds a function from an SQS queue, a Kinesis stream or a DynamoDB table. Its `id` is its UUID."
    example = """\
jobs:
  type: aws.sqs_queue
  key: {name: shop-jobs}
worker_role:
  type: aws.iam_role
  key: {name: shop-worker}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
    inline_policies:
      jobs:
        Version: 2012-10-17
        Statement:
          - Effect: Allow
            Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
            Resource: ${{ resources.jobs.arn }}
worker:
  type: aws.lambda_function
  key: {name: shop-worker}
  properties:
    role: ${{ resources.worker_role.arn }}
    image_uri: 123456789012.dkr.ecr.us-east-1.amazonaws.com/worker:3.2.0
worker_takes_jobs:
  type: aws.lambda_event_source_mapping
  key:
    function_name: ${{ resources.worker.arn }}
    event_source_arn: ${{ resources.jobs.arn }}
  properties:
    function_response_types: [ReportBatchItemFailures]
"""
    notes = """\
For a table, the key has the table's ARN, and `stream_arn` has `${{ resources.TABLE.stream_arn }}`. A new stream then
replaces the mapping. A new mapping starts from `starting_position`, so one that has read from a stream is deleted or
replaced only with `deletion: force`. Kafka, MQ and DocumentDB sources are not covered.
"""
    key = {
        "function_name": function_key(),
        "event_source_arn": text(
            "The queue, the Kinesis stream or consumer, or the table.",
            f"^arn:[a-z-]+:({'|'.join(_SOURCES)}):.+$",
            required=True,
            normalize=_source,
        ),
    }
    properties = {
        "stream_arn": text("Tables: the stream to read.", "^arn:.+/stream/.+$", immutable=True),
        **_SETTINGS.fields,
        "filter_criteria": Field(
            record("filter", filter=list_of(record("pattern", pattern=policy.SCHEMA))),
            "Only records that match one of the patterns are passed on. Each is a mapping or JSON text.",
            default=None,
            normalize=_filters,
        ),
        "tags": tags.PROPERTY,
    }
    outputs = {"arn": Output("The mapping's ARN.", identifies=True)}
    permissions = allow(
        "lambda",
        read="ListEventSourceMappings GetEventSourceMapping ListTags",
        write="CreateEventSourceMapping UpdateEventSourceMapping DeleteEventSourceMapping TagResource UntagResource",
        also=Permissions(read=("kms:Decrypt",)),
    )
    settles = True
    plain = "stream_arn destination_config filter_criteria"

    service = "lambda"
    tag_calls = TAG_CALLS
    absent = ABSENT
    passing = PASSING

    def scan(self) -> Iterable[Query]:
        """Config can't describe one with another source, but `gitstate tf` may have marked it."""
        for item in self.api.items("ListEventSourceMappings", "EventSourceMappings"):
            source = _source(arn) if (arn := item.get("EventSourceArn")) else None
            is_usual = source and source.split(":")[2] in _SOURCES
            if is_usual or tags.OWNER in self.api.get("ListTags", Resource=self._arn(item)).get("Tags", {}):
                yield Query(
                    present({"function_name": item["FunctionArn"], "event_source_arn": source}), id=item["UUID"]
                )

    def key_for(self, id: str) -> Values | None:
        item = self.api.get("GetEventSourceMapping", UUID=id)
        arn = item.get("EventSourceArn")
        return {"function_name": item["FunctionArn"], "event_source_arn": _source(arn)} if arn else None

    def read(self, query: Query) -> Live | None:
        item = self.api.get("GetEventSourceMapping", UUID=query.id) if query.id else self._listed(query.key)
        if not item:
            return None
        if item["State"] == "Deleting":  # its tags may be gone already
            return self._parse(item, {})
        if item.get("KMSKeyArn") and "filter_criteria" in query.wanted:  # a listing leaves encrypted filters out
            item = self.api.read("GetEventSourceMapping", UUID=item["UUID"])
            if error := item.get("FilterCriteriaError"):
                raise ProviderError(f"can't read its filters: {error.get('Message')}", "Allow `kms:Decrypt`.")
        return self._parse(item, self.api.read("ListTags", Resource=self._arn(item)).get("Tags", {}))

    def _listed(self, key: Values) -> Reply:
        """The newest, since a table's earlier stream may have left one."""
        self.connection.require_here(key["function_name"])
        function, source = short_name(key["function_name"]), _source(key["event_source_arn"])
        among = {"FunctionName": function} if ":dynamodb:" in source else {"EventSourceArn": source}
        items = [
            item
            for item in self.api.items("ListEventSourceMappings", "EventSourceMappings", unless=ABSENT, **among)
            if (short_name(item["FunctionArn"]), _source(item.get("EventSourceArn", ""))) == (function, source)
        ]
        return max(items, key=lambda item: item["EventSourceArn"], default={})

    def _arn(self, item: Reply) -> str:
        return self.connection.arn("lambda", f"event-source-mapping:{item['UUID']}")

    def _parse(self, item: Reply, tagged: tags.Tags) -> Live:
        source, failed = item.get("EventSourceArn", ""), item.get("DestinationConfig", {}).get("OnFailure", {})
        patterns = [{"pattern": each["Pattern"]} for each in item.get("FilterCriteria", {}).get("Filters", ())]
        properties = _SETTINGS.parse(item) | {
            "enabled": item["State"] not in ("Disabled", "Disabling"),
            "stream_arn": source if source != _source(source) else None,
            "filter_criteria": _filters({"filter": patterns}),
            "destination_config": {"on_failure": {"destination_arn": to}}
            if (to := failed.get("Destination"))
            else None,
        }
        state = _STATES.get(item["State"], State.READY)
        live = self.live(item["UUID"], tagged, properties, {"arn": self._arn(item)}, state)
        return replace(live, defaults={"batch_size": 10 if ":sqs:" in source else 100})

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        wanted = desired.properties
        if wanted.get("starting_position") == "AT_TIMESTAMP" and not (live and _keeps_its_place(live, wanted)):
            raise ProviderError("a new mapping can't start `AT_TIMESTAMP`", "Choose another `starting_position`.")

    def create(self, desired: Desired) -> Live:
        wanted, tagged = desired.properties, tags.at_creation(desired)
        item = self.api.write(
            "CreateEventSourceMapping",
            taken=TAKEN,
            FunctionName=short_name(desired.key["function_name"]),
            EventSourceArn=wanted.get("stream_arn", desired.key["event_source_arn"]),
            Tags=tagged,
            **_render({name: value for name, value in wanted.items() if value != self.properties[name].default}),
        )
        return self._parse(item, tagged)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        if changes.get(_WINDOW) == 0 and ":sqs:" in desired.key["event_source_arn"]:
            changes = {"batch_size": min(live.properties["batch_size"], 10), **changes}  # more needs a window
        self.api.write("UpdateEventSourceMapping", UUID=live.id, **_render(changes))

    def contents(self, live: Live) -> str | None:
        if live.is_new or not live.properties["starting_position"]:
            return None
        result = self.api.get("GetEventSourceMapping", UUID=live.id).get("LastProcessingResult")
        return "its place in the stream" if result and result != "No records processed" else None

    def remove(self, live: Live, force: bool) -> None:
        self.api.write("DeleteEventSourceMapping", UUID=live.id)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        source = key.get("event_source_arn")
        if not isinstance(source, str):
            return
        service, stream = source.split(":")[2], properties.get("stream_arn")
        if source != _source(source):
            yield "event_source_arn", "give the table's ARN here, and its stream as `stream_arn`"
        elif stream is not UNKNOWN and (stream and _source(stream)) != (source if service == "dynamodb" else None):
            yield "stream_arn", "a table needs its own stream as `stream_arn`, and other sources take none"
        if service == "sqs":
            for name, spec in _STREAMS_ONLY.items():
                if properties.get(name, spec.default) != spec.default:
                    yield name, f"`{name}` is only for streams"
            size = properties.get("batch_size")
            if isinstance(size, int) and size > 10 and not properties.get(_WINDOW):
                yield "batch_size", "more than 10 needs `maximum_batching_window_in_seconds`"
            return
        if "starting_position" not in properties:
            yield "starting_position", "a stream needs `starting_position`"
        if "scaling_config" in properties:
            yield "scaling_config", "`scaling_config` is only for queues"


def _keeps_its_place(live: Live, wanted: Values) -> bool:
    return all(live.properties[name] == wanted.get(name) for name in ("starting_position", "stream_arn"))


def _render(properties: Values) -> dict[str, Any]:
    request = _SETTINGS.render(properties)
    if failed := request.get("DestinationConfig", {}).get("OnFailure"):
        request["DestinationConfig"] = {"OnFailure": {"Destination": failed["DestinationArn"]}}
    if "filter_criteria" in properties:
        filters = _filters(properties["filter_criteria"] or {"filter": []}) or {"filter": []}
        request["FilterCriteria"] = present({"Filters": [{"Pattern": each["pattern"]} for each in filters["filter"]]})
    return request
