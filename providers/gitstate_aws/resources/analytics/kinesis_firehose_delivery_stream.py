from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from gitstate.sdk import Field, Live, Permissions, ProviderError, Query, Values, is_known
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Patch,
    Read,
    Record,
    Scalar,
    Slot,
    Sometimes,
    Status,
    TagCalls,
    arn,
    described,
    in_tag,
    keyed,
    member,
    paths,
)
from gitstate_aws.declared.calling import Calling
from gitstate_aws.declared.members import members_of
from gitstate_aws.fields import BOOLEAN, TEXT, number, one_of
from gitstate_aws.resource import Problems
from gitstate_aws.resources.analytics import firehose_destinations as destinations

_ENCRYPTION = "DeliveryStreamEncryptionConfigurationInput"
_SECRET = "access_key_wo"


def _encryption(value: Values) -> dict[str, Any]:
    if not value.get("enabled"):
        if value.get("key_arn"):
            raise ValueError("`key_arn` needs `enabled: true`")
        return {"enabled": False}
    kind = value.get("key_type") or ("CUSTOMER_MANAGED_CMK" if value.get("key_arn") else "AWS_OWNED_CMK")
    if (kind == "CUSTOMER_MANAGED_CMK") != bool(value.get("key_arn")):
        raise ValueError("`key_arn` goes with `key_type: CUSTOMER_MANAGED_CMK`")
    return {"enabled": True, "key_type": kind} | ({"key_arn": value["key_arn"]} if value.get("key_arn") else {})


_KEYS = {
    "enabled": Slot("Enabled", Scalar(BOOLEAN)),
    "key_type": Slot("KeyType", Scalar(one_of("AWS_OWNED_CMK", "CUSTOMER_MANAGED_CMK"))),
    "key_arn": Slot("KeyARN", Scalar(TEXT)),
}


class _Encryption(Patch):
    def apply(self, api: Calling, live: Live, wanted: Values, changes: Values) -> None:
        if changes["server_side_encryption"].get("enabled"):
            super().apply(api, live, wanted, changes)
        else:
            api.send(self.stops, api.facts(live))

    stops = Call("StopDeliveryStreamEncryption")

    def calls(self) -> Iterable[Call]:
        return self.call, self.stops


class _Destination(Patch):
    def body(self, api: Calling, live: Live, wanted: Values, changes: Values) -> dict[str, Any]:
        kind = wanted["destination"]
        spec = members_of(api.properties)[f"{kind}_configuration"]
        if (value := wanted.get(f"{kind}_configuration")) is None:
            raise ProviderError(f"`destination: {kind}` needs `{kind}_configuration`")
        settings = _completed(kind, spec.to_api(value), wanted)
        update = destinations.as_update(kind, settings, described(live).document.get(spec.path, {}))
        return {f"{destinations.KINDS[kind]}DestinationUpdate": update}


def _completed(kind: str, settings: Reply, values: Values) -> Reply:
    if kind in destinations.SECRETS and values.get(_SECRET):
        settings = paths.put(settings, destinations.SECRETS[kind], values[_SECRET])
    return destinations.with_both_hints(kind, settings)


class DeliveryStream(DeclaredType):
    name = "aws.kinesis_firehose_delivery_stream"
    doc = "Gathers records, and delivers them in batches to S3, an HTTP endpoint or Splunk. Its `id` is its name."
    given = "aws.s3_bucket"
    example = """\
events:
  type: aws.kinesis_firehose_delivery_stream
  key: {name: shop-events}
  properties:
    destination: extended_s3
    extended_s3_configuration:
      role_arn: arn:aws:iam::123456789012:role/shop-firehose
      bucket_arn: ${{ resources.uploads.arn }}
      prefix: events/
      compression_format: GZIP
    server_side_encryption: {enabled: true}
"""
    notes = """\
Terraform's `access_key` and `hec_token` are both `access_key_wo` here, outside the destination, and are never read.

A change to a destination sends all of it, and resets the members that config leaves out. A stream that delivers to
Redshift, OpenSearch, Snowflake or Iceberg can be looked up, and `gitstate tf` finds it, but it can't be declared, and
`discover` leaves it out.
"""
    key = {"name": keyed("DeliveryStreamName", "The name.", pattern=r"^[\w.-]{1,64}$")}
    properties = {
        "destination": member(
            "Destination", "Which configuration applies.", shape=Scalar(one_of(*destinations.KINDS)), required=True
        ),
        **destinations.PROPERTIES,
        _SECRET: Field(TEXT, "The endpoint's access key, or Splunk's token.", sent_with=f"{_SECRET}_version"),
        f"{_SECRET}_version": in_tag(
            "gitstate:access-key-version", number(0), "Change it to send the key again.", default=None
        ),
        "kinesis_source_configuration": member(
            "KinesisStreamSourceConfiguration",
            "A stream to read from. Without one, programs put records directly.",
            read="Source.KinesisStreamSourceDescription",
            default=None,
            immutable=True,
        ),
        "server_side_encryption": member(
            _ENCRYPTION,
            "How records that are put directly are encrypted while they wait.",
            shape=Record(_KEYS),
            spell=_encryption,
            exact=True,
            default={"enabled": False},
        ),
    }
    nested = destinations.NESTED
    outputs = {"arn": arn("firehose:deliverystream/{name}")}
    plain = """extended_s3_configuration splunk_configuration *.s3_configuration *.cloudwatch_logging_options
        *.processing_configuration"""
    permissions = Permissions(write=("iam:PassRole", "kms:CreateGrant", "kms:DescribeKey", "kms:RevokeGrant"))
    timeout = 1800

    service = "firehose"
    finds = Read("DescribeDeliveryStream", "DeliveryStreamDescription")
    scans = Read("ListDeliveryStreams", "DeliveryStreamNames[].{DeliveryStreamName: @}", Limit=10000)
    status = Status(
        "DeliveryStreamStatus == 'ACTIVE' && DeliveryStreamEncryptionConfiguration.Status || DeliveryStreamStatus",
        going="DELETING",
        failed="*_FAILED",
        busy="CREATING ENABLING DISABLING",
        reason="FailureDescription.Details || DeliveryStreamEncryptionConfiguration.FailureDescription.Details",
    )
    creates = Create("CreateDeliveryStream", taken="ResourceInUseException")
    updates = [
        _Encryption("StartDeliveryStreamEncryption", "server_side_encryption"),
        _Destination(
            Call("UpdateDestination", CurrentDeliveryStreamVersionId="{VersionId}", DestinationId="{DestinationId}")
        ),
    ]
    deletes = Call("DeleteDeliveryStream")
    tag_calls = TagCalls("TagDeliveryStream", "UntagDeliveryStream", Read("ListTagsForDeliveryStream", Limit=50))
    data = [
        Sometimes(
            "whatever records were put directly and still wait, which no call shows",
            "DeliveryStreamType == 'DirectPut'",
        )
    ]
    terraform = InTerraform(
        id="{arn}",
        options={"write_only": ("http_endpoint_configuration", "redshift_configuration", "snowflake_configuration")},
    )
    absent = ("ResourceNotFoundException",)
    passing = {
        "ConcurrentModificationException": 1,
        "ResourceInUseException": 3,
        # A role or its policy is new.
        "InvalidArgumentException:unable to assume role": 3,
        "InvalidArgumentException:is not authorized to": 3,
        "InvalidArgumentException:Access was denied": 3,
        "InvalidArgumentException:make sure the role": 3,
    }

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        kind = properties.get("destination")
        if kind in destinations.KINDS:
            wanted = f"{kind}_configuration"
            if wanted not in properties:
                yield "destination", f"`destination: {kind}` needs `{wanted}`"
            for name in sorted(properties.keys() & destinations.PROPERTIES.keys() - {wanted}):
                yield name, f"it doesn't go with `destination: {kind}`"
            if _SECRET in properties and kind not in destinations.SECRETS:
                yield _SECRET, "a bucket takes no key"
        is_encrypted = paths.get(properties, "server_side_encryption.enabled")
        if "kinesis_source_configuration" in properties and is_known(is_encrypted) and is_encrypted:
            yield "server_side_encryption", "encrypt the Kinesis stream that it reads from instead"

    def scan(self) -> Iterable[Query]:
        queries = list(super().scan())
        found = zip(queries, self.find(queries), strict=True)
        return [
            query for query, lives in found for live in lives if live.properties["destination"] in destinations.KINDS
        ]

    def tidied(self, document: Reply) -> Reply:
        shown = document.get("DeliveryStreamEncryptionConfiguration", {})
        is_on = shown.get("Status") in ("ENABLED", "ENABLING", "DISABLING_FAILED")
        encryption = {"Enabled": True, "KeyType": "AWS_OWNED_CMK"} | shown if is_on else {"Enabled": False}
        destination = destinations.as_configured(next(iter(document.get("Destinations", ())), {}))
        return document | destination | {_ENCRYPTION: encryption}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        keys = request.pop(_ENCRYPTION, {})
        if keys.pop("Enabled", False):
            request[_ENCRYPTION] = keys
        if operation == "CreateDeliveryStream":
            kind = facts["destination"]
            path = f"{destinations.KINDS[kind]}DestinationConfiguration"
            source = "KinesisStreamAsSource" if "KinesisStreamSourceConfiguration" in request else "DirectPut"
            request |= {"DeliveryStreamType": source, path: _completed(kind, request[path], facts)}
        return request
