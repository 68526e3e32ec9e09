from __future__ import annotations

from gitstate.sdk import Permissions, Values
from gitstate_aws.declared import (
    Batch,
    Call,
    Create,
    DeclaredType,
    Parts,
    Patch,
    Read,
    Sometimes,
    TagCalls,
    arn,
    keyed,
    member,
)
from gitstate_aws.resource import Problems

_DAYS = [0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]


def _filters(kind: str) -> Parts:
    listing = Read(f"Describe{kind.title()}Filters", f"{kind}Filters[].filterName")
    return Parts(f"{kind} filters", listing, f"the {kind} filter {{item}}", id=f"{{id}}:{kind}:{{item}}")


class LogGroup(DeclaredType):
    name = "aws.cloudwatch_log_group"
    doc = "A group of log streams. Its `id` is its name."
    example = """\
logs:
  type: aws.cloudwatch_log_group
  key: {name: /shop/api}
  properties: {retention_in_days: 30}
"""
    notes = """\
Lambda makes a function's group by itself at the first call: have the function depend on the group, or adopt it. An
account-wide retention policy overrides `retention_in_days`, so leave the property out under one.

gitstate never lifts `deletion_protection_enabled`, and refuses the plan: first apply it as `false`.

moto lacks the calls that change that and `kms_key_id`, and forgets `log_group_class`. The tests' layer stands in.
"""
    key = {"name": keyed("logGroupName", "The name.", pattern=r"^(?!aws/)[\w./#-]{1,512}$")}
    properties = {
        "retention_in_days": member(
            "retentionInDays",
            "How long events stay; 0 is for ever.",
            schema={"type": "integer", "enum": _DAYS},
            default=0,
        ),
        "kms_key_id": member(
            "kmsKeyId", "The ARN of a KMS key to encrypt new events with.", pattern="^arn:", default=None
        ),
        "log_group_class": member("logGroupClass", "The features and the price.", default="STANDARD", immutable=True),
        "deletion_protection_enabled": member(
            "deletionProtectionEnabled", "Whether AWS refuses to delete the group.", default=False
        ),
    }
    outputs = {"arn": arn("logs:log-group:{name}", "The group's ARN, without `:*` at its end.")}
    permissions = Permissions(write=("kms:DescribeKey",))

    service = "logs"
    finds = Read("DescribeLogGroups", "logGroups", logGroupIdentifiers=Batch("{name}", 50))
    built_in = "contains(logGroupName, '#')"
    creates = Create("CreateLogGroup", taken="ResourceAlreadyExistsException", later="deletion_protection_enabled")
    updates = [
        Patch("PutRetentionPolicy", "retention_in_days", clears="DeleteRetentionPolicy"),
        Patch("AssociateKmsKey", "kms_key_id", clears="DisassociateKmsKey"),
        Patch(Call("PutLogGroupDeletionProtection", logGroupIdentifier="{id}"), "deletion_protection_enabled"),
    ]
    deletes = Call("DeleteLogGroup")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", resourceArn="{arn}")
    fresh_tags = DeclaredType.read_tags
    # `storedBytes` trails by hours, so any stream counts.
    data = [
        Sometimes("log streams", Read("DescribeLogStreams", "logStreams", limit=1)),
        *map(_filters, ("subscription", "metric")),
    ]
    protection = "deletion_protection_enabled"
    absent = ("ResourceNotFoundException",)
    # A key's policy takes a moment to reach the service.
    passing = {"OperationAbortedException": 1, "AccessDeniedException:KMS key": 1}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if isinstance(key.get("name"), str) and "#" in key["name"]:
            yield "name", "AWS's tagging calls refuse a name with `#`, so the owner mark could not be read"
