"""Objects in buckets, and the settings of backup vaults."""

from __future__ import annotations

import re

from gitstate.sdk import UNKNOWN, Live, TerraformType, Values
from gitstate_aws.resources.storage import object_content
from gitstate_aws.resources.storage.backup_vault import BackupVault
from gitstate_aws.resources.storage.s3_object import S3Object
from gitstate_aws.terraform.entries import same, setting


def _cleaned(key: Values, attributes: Values) -> Values:
    """The provider drops slashes at a key's start, and repeated ones."""
    return {**key, "key": re.sub("/+", "/", key["key"].removeprefix("./").lstrip("/"))}


def _object(attributes: Values, live: Live) -> Values:
    """The provider never reads the content, so content that differs is left out of the state."""
    seed = {"id": f"{attributes['bucket']}/{attributes['key']}", "arn": live.outputs["arn"]}
    data = object_content.bytes_of(attributes)
    if data is None or object_content.matches(live.properties["content"], object_content.hashed(data)):
        return seed
    return seed | dict.fromkeys(object_content.FIELDS)


def _content(attributes: Values) -> Values:
    return {"content": UNKNOWN} if attributes.get("source") else {}


_OBJECT = TerraformType(
    S3Object, same("bucket", "key"), adjust=_cleaned, wanted=frozenset({"content"}), seed=_object, declares=_content
)

TYPES = {
    **dict.fromkeys(("aws_s3_object", "aws_s3_bucket_object"), _OBJECT),
    **{
        f"aws_backup_vault_{name}": setting(BackupVault, {"name": "backup_vault_name"}, name)
        for name in ("policy", "notifications")
    },
    "aws_backup_vault_lock_configuration": setting(
        BackupVault,
        {"name": "backup_vault_name"},
        "lock_configuration",
        lingers=lambda vault: vault.properties["lock_configuration"] is None,
        exists=lambda attributes, vault: vault.properties["lock_configuration"] is not None,
    ),
}
