"""Where moto differs from AWS in a way that stops plain OpenTofu itself."""

from __future__ import annotations

import json
from typing import Any

from tests.support.aws.conduct import Answer, View, edit, stand_in


@stand_in("s3:PutBucketReplication", "s3:PutBucketLogging")
def _keep(params: dict[str, Any], view: View) -> dict[str, Any]:
    """moto forgets most of a replication rule, and asks for grants on a log's bucket that S3 doesn't."""
    view.memory.setdefault(("settings", params["Bucket"]), {}).update(params)
    return {}


@stand_in("s3:DeleteBucketReplication")
def _forget(params: dict[str, Any], view: View) -> dict[str, Any]:
    _kept(params, view).pop("ReplicationConfiguration", None)
    return {}


@stand_in("s3:GetBucketReplication")
def _replication(params: dict[str, Any], view: View) -> dict[str, Any]:
    if not (kept := _kept(params, view).get("ReplicationConfiguration")):
        raise Answer("ReplicationConfigurationNotFoundError", "The replication configuration was not found", 404)
    return {"ReplicationConfiguration": kept}


@stand_in("s3:GetBucketLogging")
def _logging(params: dict[str, Any], view: View) -> dict[str, Any] | None:
    return _kept(params, view).get("BucketLoggingStatus") or None


@edit("s3:PutBucketVersioning")
def _note_versioning(params: dict[str, Any], reply: dict[str, Any], view: View) -> None:
    _keep(params, view)


@edit("s3:GetBucketVersioning")
def _versioning(params: dict[str, Any], reply: dict[str, Any], view: View) -> None:
    """moto forgets `MFADelete`."""
    reply.update(_kept(params, view).get("VersioningConfiguration", {}))


@edit("sqs:GetQueueAttributes")
def _compact(params: dict[str, Any], reply: dict[str, Any], view: View) -> None:
    """moto adds spaces, which the provider takes for a change."""
    if policy := reply.get("Attributes", {}).get("RedrivePolicy"):
        reply["Attributes"]["RedrivePolicy"] = json.dumps(json.loads(policy), separators=(",", ":"))


def _kept(params: dict[str, Any], view: View) -> dict[str, Any]:
    return view.memory.get(("settings", params["Bucket"]), {})
