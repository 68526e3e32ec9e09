"""Where a delivery stream writes. Firehose names each part in three ways: to create, to update and to describe it."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Items, Nested, Record, Scalar, Slot, member, paths
from gitstate_aws.declared.members import Member
from gitstate_aws.fields import BOOLEAN, TEXT, number, one_of

KINDS = {"extended_s3": "ExtendedS3", "http_endpoint": "HttpEndpoint", "splunk": "Splunk"}
SECRETS = {"http_endpoint": "EndpointConfiguration.AccessKey", "splunk": "HECToken"}

_KEY = "EncryptionConfiguration.KMSEncryptionConfig.AWSKMSKeyARN"
_INNER = {  # a bucket inside a destination: its name in an update, and in a description
    "S3Configuration": ("S3Update", "S3DestinationDescription"),
    "S3BackupConfiguration": ("S3BackupUpdate", "S3BackupDescription"),
}
_BUFFERING = {"buffering_size": "BufferingHints.SizeInMBs", "buffering_interval": "BufferingHints.IntervalInSeconds"}
_COMMON = {
    **_BUFFERING,
    "cloudwatch_logging_options": "CloudWatchLoggingOptions",
    "processing_configuration": "ProcessingConfiguration",
    "s3_backup_mode": "S3BackupMode",
}
_SENDING = {
    **_COMMON,
    "retry_duration": "RetryOptions.DurationInSeconds",
    "s3_configuration": "S3Configuration",
    "secrets_manager_configuration": "SecretsManagerConfiguration",
}
_LOGGING = {
    "enabled": Slot("Enabled", Scalar(BOOLEAN)),
    "log_group_name": Slot("LogGroupName", Scalar(TEXT)),
    "log_stream_name": Slot("LogStreamName", Scalar(TEXT)),
}
_BUCKET = {
    "role_arn": Slot("RoleARN", Scalar(TEXT), required=True),
    "bucket_arn": Slot("BucketARN", Scalar(TEXT), required=True),
    "prefix": Slot("Prefix", Scalar(TEXT)),
    "error_output_prefix": Slot("ErrorOutputPrefix", Scalar(TEXT)),
    "buffering_size": Slot(_BUFFERING["buffering_size"], Scalar(number(1, 128))),
    "buffering_interval": Slot(_BUFFERING["buffering_interval"], Scalar(number(0, 900))),
    "compression_format": Slot(
        "CompressionFormat", Scalar(one_of("UNCOMPRESSED", "GZIP", "ZIP", "Snappy", "HADOOP_SNAPPY"))
    ),
    "kms_key_arn": Slot(_KEY, Scalar(TEXT)),
    "cloudwatch_logging_options": Slot("CloudWatchLoggingOptions", Record(_LOGGING)),
}

# What an update must say to undo a member that config has dropped.
_OFF = {"Enabled": False}
_FRESH_BUCKET = {
    "Prefix": "",
    "ErrorOutputPrefix": "",
    "BufferingHints": {"SizeInMBs": 5, "IntervalInSeconds": 300},
    "CompressionFormat": "UNCOMPRESSED",
    "EncryptionConfiguration": {"NoEncryptionConfig": "NoEncryption"},
    "CloudWatchLoggingOptions": _OFF,
}
_FRESH = _FRESH_BUCKET | {
    "ProcessingConfiguration": _OFF | {"Processors": []},
    "DataFormatConversionConfiguration": _OFF,
    "SecretsManagerConfiguration": _OFF,
    "RequestConfiguration": {"ContentEncoding": "NONE", "CommonAttributes": []},
    "RetryOptions": {"DurationInSeconds": 300},
    "FileExtension": "",
    "CustomTimeZone": "UTC",
}
_FRESH_BY_KIND: dict[str, Values] = {
    "extended_s3": {"S3BackupMode": "Disabled"},
    "http_endpoint": {"S3BackupMode": "FailedDataOnly"},
    "splunk": {
        "S3BackupMode": "FailedEventsOnly",
        "HECAcknowledgmentTimeoutInSeconds": 180,
        "RetryOptions": {"DurationInSeconds": 3600},
        "BufferingHints": {"SizeInMBs": 5, "IntervalInSeconds": 60},
    },
}


class _Parameters(Items):
    """Firehose adds these to a processor's."""

    _ADDED = ("NumberOfRetries", "RoleArn", "BufferSizeInMBs", "BufferIntervalInSeconds")

    def covers(self, live: Any, declared: Any) -> bool:
        added = set(self._ADDED) - {each.get("parameter_name") for each in declared}
        return super().covers([each for each in live or () if each.get("parameter_name") not in added], declared)


_PARAMETER = {
    "parameter_name": Slot("ParameterName", Scalar(TEXT), required=True),
    "parameter_value": Slot("ParameterValue", Scalar(TEXT), required=True),
}
NESTED = {
    "S3Configuration": Nested(shape=Record(_BUCKET), required=True),
    "S3BackupConfiguration": Nested(shape=Record(_BUCKET)),
    "Processors": Nested(ordered=True),
    "Processor.Parameters": Nested(shape=_Parameters(Record(_PARAMETER))),
    "DynamicPartitioningConfiguration": Nested(
        shape=Record(
            {
                "enabled": Slot("Enabled", Scalar(BOOLEAN)),
                "retry_duration": Slot("RetryOptions.DurationInSeconds", Scalar(number(0, 7200))),
            }
        )
    ),
    "AttributeName": Nested(name="name"),
    "AttributeValue": Nested(name="value"),
}


def _partitions_differ(before: Any, after: Any) -> bool:
    was, wanted = (bool(paths.get(each, "dynamic_partitioning_configuration.enabled")) for each in (before, after))
    return was != wanted


def _destination(kind: str, doc: str, picks: Values, **options: Any) -> Member:
    return member(f"{KINDS[kind]}DestinationConfiguration", doc, picks=picks, default=None, **options)


PROPERTIES = {
    "extended_s3_configuration": _destination(
        "extended_s3",
        "The bucket, and how records are written to it. Turning dynamic partitioning on or off replaces the stream.",
        {name: slot.path for name, slot in _BUCKET.items()}
        | _COMMON
        | {
            "s3_backup_configuration": "S3BackupConfiguration",
            "data_format_conversion_configuration": "DataFormatConversionConfiguration",
            "dynamic_partitioning_configuration": "DynamicPartitioningConfiguration",
            "file_extension": "FileExtension",
            "custom_time_zone": "CustomTimeZone",
        },
        immutable=_partitions_differ,
    ),
    "http_endpoint_configuration": _destination(
        "http_endpoint",
        "The endpoint, and the bucket for what it refuses.",
        _SENDING
        | {
            "url": "EndpointConfiguration.Url",
            "name": "EndpointConfiguration.Name",
            "role_arn": "RoleARN",
            "request_configuration": "RequestConfiguration",
        },
        guarded=True,
    ),
    "splunk_configuration": _destination(
        "splunk",
        "Splunk's collector, and the bucket for what it refuses.",
        _SENDING
        | {
            "hec_endpoint": "HECEndpoint",
            "hec_endpoint_type": "HECEndpointType",
            "hec_acknowledgment_timeout": "HECAcknowledgmentTimeoutInSeconds",
        },
    ),
}


def as_configured(description: Reply) -> Reply:
    """A destination's description, under the names of a create. Each also has an S3 one, for older clients."""
    suffix = "DestinationDescription"
    shown = [name.removesuffix(suffix) for name in description if name.endswith(suffix)]
    noun = min(shown, key=lambda name: (name == "S3", name == "ExtendedS3"), default="")
    names = {described: name for name, (_, described) in _INNER.items()}
    settings = {names.get(name, name): value for name, value in description.get(noun + suffix, {}).items()}
    kind = next((kind for kind, each in KINDS.items() if each == noun), noun.lower() or None)
    return {
        "Destination": kind,
        "DestinationId": description.get("DestinationId"),
        f"{noun}DestinationConfiguration": settings,
    }


def with_both_hints(kind: str, settings: Reply) -> Reply:
    """Firehose takes a buffer's size only with its interval."""
    more = {name: with_both_hints("", settings[name]) for name in _INNER if name in settings}
    if "BufferingHints" in settings:
        more["BufferingHints"] = _fresh(kind, settings)["BufferingHints"] | settings["BufferingHints"]
    return settings | more


def as_update(kind: str, settings: Reply, before: Values) -> Reply:
    """An update merges, so it resets each member that the stream has and config doesn't."""
    fresh = _fresh(kind, settings)
    update = {name: value for name, value in fresh.items() if before.get(name, value) != value} | settings
    for name in settings.keys() & {"RequestConfiguration", "ProcessingConfiguration", "CloudWatchLoggingOptions"}:
        update[name] = fresh[name] | settings[name]
    for name, (renamed, _) in _INNER.items():
        if name in update:
            update[renamed] = as_update("", update.pop(name), before.get(name, {}))
    return update


def _fresh(kind: str, settings: Reply) -> Reply:
    """Converting or partitioning records takes a large buffer."""
    features = (settings.get(f"{name}Configuration") for name in ("DataFormatConversion", "DynamicPartitioning"))
    is_large = any(each and each.get("Enabled", True) for each in features)
    large = {"BufferingHints": {"SizeInMBs": 128, "IntervalInSeconds": 300}} if is_large else {}
    return {**_FRESH, **_FRESH_BY_KIND.get(kind, {}), **large}
