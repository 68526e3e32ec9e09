from __future__ import annotations

from itertools import count

from gitstate.sdk import Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Entries, InTerraform, Nested, Nothing, Put, Read, member
from gitstate_aws.resources.storage.bucket_parts import FINDING, BucketPart, WholeSetting

_WHOLE = "ReplicationConfiguration"
_WRITING = "PutReplicationConfiguration"


class BucketReplication(WholeSetting):
    name = "aws.s3_bucket_replication_configuration"
    doc = "Copies a bucket's new objects to other buckets."
    given = "aws.s3_bucket"
    example = """\
copies:
  type: aws.s3_bucket
  key: {name: shop-upload-copies}
  properties: {region: eu-west-1, versioning: true}
replication:
  type: aws.s3_bucket_replication_configuration
  key: {bucket: "${{ resources.uploads.id }}"}
  properties:
    role: arn:aws:iam::123456789012:role/shop-replication
    rule:
      - id: invoices
        status: Enabled
        filter: {prefix: invoices/}
        destination: {bucket: "${{ resources.copies.arn }}", storage_class: STANDARD_IA}
"""
    notes = """\
Both buckets need `versioning`. A bucket has one such setting, so one that it already has is a conflict until this has
`adopt: true`.

A rule with no `filter` copies everything, and one with no `priority` gets the lowest that is free. Delete markers are
copied only with `delete_marker_replication`. A rule in S3's older form, which copies them, reads as having that.
"""
    properties = {
        "role": member("Role", "The ARN of the role with which S3 reads and writes.", required=True),
        "rule": member("Rules", "What to copy, and where.", required=True),
    }
    nested = {
        "ReplicationRuleAndOperator.Tags": Nested(shape=Entries()),
        "ReplicationRule.Prefix": Nested(omit=True),
        "Not": Nested(omit=True),
        "UseSourceMultiRegionKey": Nested(omit=True),
    }
    plain = "rule"
    permissions = Permissions(read=FINDING, write=("iam:PassRole",))

    id = "{bucket}:replication"
    finds = Read(
        "GetBucketReplication",
        _WHOLE,
        unless=["ReplicationConfigurationNotFoundError"],
        needs="GetReplicationConfiguration",
    )
    creates = Create("PutBucketReplication", within=_WHOLE, needs=_WRITING)
    updates = [Put(Call("PutBucketReplication", within=_WHOLE, needs=_WRITING))]
    deletes = Call("DeleteBucketReplication", needs=_WRITING)
    data = [Nothing("the copies stay")]
    terraform = InTerraform(id="{bucket}")
    passing = {**BucketPart.passing, "InvalidRequest:Versioning must be": 2, "InvalidRequest:versioning enabled": 2}

    def tidied(self, document: Reply) -> Reply:
        return document | {"Rules": [_in_newer_form(rule) for rule in document.get("Rules", ())]}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """The newer form needs all three, and no two rules may have one priority."""
        if _WHOLE not in request:
            return request
        rules = request[_WHOLE]["Rules"]
        taken = {rule.get("Priority") for rule in rules}
        free = (number for number in count() if number not in taken)
        needed = {"Filter": {}, "DeleteMarkerReplication": {"Status": "Disabled"}}
        whole = [needed | (rule if "Priority" in rule else rule | {"Priority": next(free)}) for rule in rules]
        return request | {_WHOLE: request[_WHOLE] | {"Rules": whole}}


def _in_newer_form(rule: Reply) -> Reply:
    if "Prefix" not in rule or "Filter" in rule:
        return {"Filter": {}} | rule
    rest = {name: value for name, value in rule.items() if name != "Prefix"}
    return {"Filter": {"Prefix": rule["Prefix"]}, "DeleteMarkerReplication": {"Status": "Enabled"}} | rest
