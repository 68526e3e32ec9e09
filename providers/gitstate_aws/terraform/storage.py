"""Buckets with their settings, and databases."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import Live, TerraformType, Values
from gitstate_aws.resources.databases.db_instance import DbInstance
from gitstate_aws.resources.databases.db_proxy import DbProxy
from gitstate_aws.resources.databases.db_subnet_group import DbSubnetGroup
from gitstate_aws.resources.databases.dynamodb_table import Table
from gitstate_aws.resources.storage.bucket_settings import ENCRYPTION
from gitstate_aws.resources.storage.s3_bucket import Bucket
from gitstate_aws.resources.storage.s3_bucket_policy import BucketPolicy
from gitstate_aws.terraform import stored
from gitstate_aws.terraform.entries import id_from, named, outputs, same, setting
from gitstate_aws.terraform.lookups import BucketWithReplies, NotificationOrNone

_BUCKET = {"name": "bucket"}


def _setting_id(attributes: Values, bucket: Live) -> Values:
    """The provider reads these attributes back from the id."""
    parts = (bucket.id, attributes.get("expected_bucket_owner"), attributes.get("acl"))
    return {"id": ",".join(filter(None, parts))}


def _setting(name: str, inlined_as: str = "", **options: Any) -> TerraformType:
    native = Bucket if name in Bucket.properties else BucketWithReplies
    return setting(native, _BUCKET, name, seed=_setting_id, inlined_as=(inlined_as,) if inlined_as else (), **options)


def _has_acl(attributes: Values, bucket: Live) -> bool:
    """The provider never compares a canned ACL, so one that differs has to count as absent."""
    return attributes.get("acl") in (None, "", bucket.properties["acl"])


def _replication(attributes: Values) -> Values:
    return {"replication_configuration": attributes.get("replication_configuration")}


def _database(attributes: Values, live: Live) -> Values:
    return {**outputs("arn")(attributes, live), "id": live.outputs["resource_id"]}


TYPES = {
    **stored.TYPES,
    "aws_db_instance": TerraformType(DbInstance, {"name": "identifier"}, seed=_database, write_only=("password",)),
    "aws_db_subnet_group": named(DbSubnetGroup),
    "aws_db_proxy_default_target_group": setting(
        DbProxy, {"name": "db_proxy_name"}, "connection_pool_config", lingers=lambda proxy: True
    ),
    "aws_dynamodb_table": named(Table, "stream_arn"),
    "aws_s3_bucket": TerraformType(Bucket, _BUCKET, seed=outputs("arn"), force="force_destroy", declares=_replication),
    "aws_s3_bucket_accelerate_configuration": _setting(
        "acceleration",
        "acceleration_status",
        lingers=lambda bucket: bucket.properties["acceleration"].get("Status") != "Enabled",
    ),
    "aws_s3_bucket_acl": _setting("acl", "acl", also=("acl",), exists=_has_acl, lingers=lambda bucket: True),
    "aws_s3_bucket_cors_configuration": _setting("cors_rule", "cors_rule"),
    "aws_s3_bucket_lifecycle_configuration": _setting("lifecycle_rule", "lifecycle_rule"),
    "aws_s3_bucket_logging": _setting("logging", "logging"),
    "aws_s3_bucket_notification": TerraformType(
        NotificationOrNone,
        same("bucket"),
        seed=id_from("bucket"),
        marked=False,
        parent=("bucket", Bucket),
        lingers=lambda live: not any(live.properties.values()),
    ),
    "aws_s3_bucket_ownership_controls": _setting(
        "object_ownership", lingers=lambda bucket: bucket.properties["object_ownership"] == "ObjectWriter"
    ),
    "aws_s3_bucket_policy": TerraformType(
        BucketPolicy, same("bucket"), marked=False, parent=("bucket", Bucket), inlined_as=("policy",)
    ),
    "aws_s3_bucket_public_access_block": _setting(
        "public_access_block", lingers=lambda bucket: not any(bucket.properties["public_access_block"].values())
    ),
    "aws_s3_bucket_server_side_encryption_configuration": _setting(
        ENCRYPTION,
        ENCRYPTION,
        lingers=lambda bucket: bucket.properties[ENCRYPTION] == Bucket.properties[ENCRYPTION].default,
    ),
    "aws_s3_bucket_versioning": _setting(
        "versioning", "versioning", lingers=lambda bucket: not bucket.properties["versioning"]
    ),
    "aws_s3_bucket_website_configuration": _setting("website", "website"),
}
