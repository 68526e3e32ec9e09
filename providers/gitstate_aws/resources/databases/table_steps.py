"""The calls that take a DynamoDB table from one set of properties to another. It accepts one at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from gitstate.sdk import Values
from gitstate_aws.fields import present
from gitstate_aws.resources.databases import table_indexes as indexes


class Step(NamedTuple):
    awaits: str
    parameters: Values
    operation: str = "UpdateTable"


def steps(current: Values, wanted: Values) -> Iterator[Step]:
    """Both are whole tables, normalized."""
    before = {index["name"]: index for index in current["global_secondary_index"]}
    after = {index["name"]: index for index in wanted["global_secondary_index"]}
    kept = {name for name in before.keys() & after.keys() if indexes.same_shape(before[name], after[name])}
    for name in sorted(before.keys() - kept):
        yield Step(f"the index {name} to go", {"GlobalSecondaryIndexUpdates": [{"Delete": {"IndexName": name}}]})
    if billing := _billing(current, wanted, [after[name] for name in sorted(kept) if after[name] != before[name]]):
        yield Step("the capacity to change", billing)
    for name in sorted(after.keys() - kept):
        used = indexes.key_names({**current, "global_secondary_index": [*before.values(), after[name]]})
        request = {
            "AttributeDefinitions": indexes.render_attributes(current["attributes"] | wanted["attributes"], used),
            "GlobalSecondaryIndexUpdates": [{"Create": indexes.render(after[name])}],
        }
        yield Step(f"the index {name} to be built", request)
    if stream(current) != stream(wanted):  # a stream's view type is fixed, so another one is a new stream
        if stream(current):
            yield Step("the stream to stop", {"StreamSpecification": {"StreamEnabled": False}})
        if stream(wanted):
            yield Step("the stream to start", {"StreamSpecification": stream(wanted)})
    if encryption(current) != encryption(wanted):
        yield Step("the encryption to change", {"SSESpecification": encryption(wanted) or {"Enabled": False}})
    for name, member in (("table_class", "TableClass"), ("deletion_protection_enabled", "DeletionProtectionEnabled")):
        if current[name] != wanted[name]:
            yield Step("the table to change", {member: wanted[name]})
    if current.get("point_in_time_recovery") != wanted.get("point_in_time_recovery"):
        request = {"PointInTimeRecoveryEnabled": wanted["point_in_time_recovery"]}
        yield Step("backups to change", {"PointInTimeRecoverySpecification": request}, "UpdateContinuousBackups")
    if current.get("ttl") != wanted.get("ttl"):
        for ttl, enabled in ((current.get("ttl"), False), (wanted["ttl"], True)):
            if ttl and ttl["enabled"]:
                request = {"Enabled": enabled, "AttributeName": ttl["attribute_name"]}
                yield Step("expiry to change", {"TimeToLiveSpecification": request}, "UpdateTimeToLive")


def stream(table: Values) -> Values | None:
    return {"StreamEnabled": True, "StreamViewType": table["stream_view_type"]} if table["stream_enabled"] else None


def encryption(table: Values) -> Values | None:
    settings = table.get("server_side_encryption") or {}
    if not settings.get("enabled"):
        return None
    return present({"Enabled": True, "SSEType": "KMS", "KMSMasterKeyId": settings.get("kms_key_arn")})


def _billing(current: Values, wanted: Values, resized: list[Values]) -> Values:
    """DynamoDB refuses a capacity that is what it already has, and wants all of them along with PROVISIONED."""
    request = {"BillingMode": wanted["billing_mode"]} if current["billing_mode"] != wanted["billing_mode"] else {}
    if wanted["billing_mode"] == "PROVISIONED":
        if indexes.render_capacity(current) != indexes.render_capacity(wanted):
            request["ProvisionedThroughput"] = indexes.render_capacity(wanted)
        request["GlobalSecondaryIndexUpdates"] = [
            {"Update": {"IndexName": index["name"], "ProvisionedThroughput": indexes.render_capacity(index)}}
            for index in resized
        ]
    return present(request)
