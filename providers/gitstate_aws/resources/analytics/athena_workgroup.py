from __future__ import annotations

from typing import Any

from gitstate.sdk import Live, Permissions, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Nested,
    Parts,
    Patch,
    Read,
    Sometimes,
    TagCalls,
    arn,
    keyed,
    member,
)

_RESULT = ("OutputLocation", "EncryptionConfiguration", "ExpectedBucketOwner", "AclConfiguration")
_CUTOFF = "BytesScannedCutoffPerQuery"


def _configuration() -> Any:
    picks = {
        "enforce_workgroup_configuration": "EnforceWorkGroupConfiguration",
        "publish_cloudwatch_metrics_enabled": "PublishCloudWatchMetricsEnabled",
        "requester_pays_enabled": "RequesterPaysEnabled",
        "bytes_scanned_cutoff_per_query": _CUTOFF,
        "engine_version": "EngineVersion",
        "result_configuration": "ResultConfiguration",
    }
    doc = (
        "Where results go, and the limits on queries. Unless it says otherwise, it overrides what clients ask for,"
        " metrics are published, and Athena picks the engine."
    )
    return member("Configuration", doc, picks=picks, exact=True, default={}, always=True)


class Workgroup(DeclaredType):
    name = "aws.athena_workgroup"
    doc = "Settings and limits for a group of Athena's queries. Its `id` is its name."
    example = """\
analysts:
  type: aws.athena_workgroup
  key: {name: shop-analysts}
  properties:
    configuration:
      bytes_scanned_cutoff_per_query: 10000000000
      result_configuration: {output_location: "s3://shop-results/athena/"}
"""
    notes = """\
AWS never deletes the workgroup `primary`: adopt it with `deletion: keep`. A delete leaves results in S3.

moto can't change a workgroup, so the tests' layer stands in.
"""
    key = {"name": keyed("Name", "The name.", pattern=r"^[\w.-]{1,128}$")}
    properties = {
        "description": member("Description", "What it is for.", default=""),
        "state": member("State", "Whether it runs queries.", default="ENABLED"),
        "configuration": _configuration(),
    }
    nested = {
        "EnforceWorkGroupConfiguration": Nested(default=True),
        "PublishCloudWatchMetricsEnabled": Nested(default=True),
        "RequesterPaysEnabled": Nested(default=False),
        "EngineVersion": Nested(default={"selected_engine_version": "AUTO"}),
        "SelectedEngineVersion": Nested(default="AUTO"),
        "EffectiveEngineVersion": Nested(omit=True),
        "KmsKey": Nested(name="kms_key_arn"),
    }
    outputs = {"arn": arn("athena:workgroup/{name}")}
    plain = "configuration"
    permissions = Permissions(write=("s3:GetBucketLocation", "kms:Decrypt", "kms:GenerateDataKey"))

    service = "athena"
    target = {"WorkGroup": "{name}"}
    finds = Read("GetWorkGroup", "WorkGroup")
    scans = Read("ListWorkGroups", "WorkGroups")
    built_in = "Name == 'primary'"
    creates = Create("CreateWorkGroup", taken="InvalidRequestException:already")
    updates = [Patch("UpdateWorkGroup", "description state configuration=ConfigurationUpdates")]
    deletes = Call("DeleteWorkGroup", RecursiveDeleteOption="{force}")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", ResourceARN="{arn}")
    data = [
        Parts("saved queries", Read("ListNamedQueries", "NamedQueryIds"), "the saved query {item}", id="{item}"),
        Sometimes("prepared statements", Read("ListPreparedStatements", "PreparedStatements")),
        Sometimes("the history of its queries", Read("ListQueryExecutions", "QueryExecutionIds")),
    ]
    terraform = InTerraform(options={"force": "force_destroy"})
    absent = ("InvalidRequestException:not found",)

    def tidied(self, document: Reply) -> Reply:
        settings = {name: value for name, value in (document.get("Configuration") or {}).items() if value != {}}
        return document | {"Configuration": settings}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """An update keeps what it isn't told to remove."""
        if (updates := request.get("ConfigurationUpdates")) is None:
            return request
        before = facts.get("Configuration", {})
        result, had = updates.pop("ResultConfiguration", {}), before.get("ResultConfiguration", {})
        result |= {f"Remove{name}": True for name in _RESULT if name in had and name not in result}
        updates |= {"ResultConfigurationUpdates": result} if result else {}
        updates |= {f"Remove{_CUTOFF}": True} if _CUTOFF in before and _CUTOFF not in updates else {}
        return request

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if live.id == "primary":
            return "AWS never deletes the workgroup `primary`", "Give it `deletion: keep`."
        return None
