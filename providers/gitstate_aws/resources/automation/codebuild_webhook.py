from __future__ import annotations

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Batch,
    Call,
    Create,
    DeclaredType,
    Items,
    Patch,
    Read,
    Record,
    Scalar,
    Slot,
    Sometimes,
    Status,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import BOOLEAN, TEXT, matching
from gitstate_aws.resource import Problems

_FILTER = Record(
    {
        "type": Slot("type", Scalar(matching("^[A-Z_]+$")), required=True),
        "pattern": Slot("pattern", Scalar(TEXT), required=True),
        "exclude_matched_pattern": Slot("excludeMatchedPattern", Scalar(BOOLEAN), default=False),
    }
)
_GROUPS = Items(Record({"filter": Slot("filter", Items(_FILTER), required=True)}))


class Webhook(DeclaredType):
    name = "aws.codebuild_webhook"
    doc = "Starts a project's builds when its repository changes."
    given = "aws.codebuild_project"
    example = """\
on_push:
  type: aws.codebuild_webhook
  key: {project_name: "${{ resources.build.name }}"}
  properties:
    filter_group:
      - filter: [{type: EVENT, pattern: PUSH}, {type: HEAD_REF, pattern: ^refs/heads/main$}]
"""
    notes = """\
CodeBuild registers it with the git host, for which the account or the project needs credentials. There is no
`manual_creation`, since gitstate never shows the secret that you would have to enter there.
"""
    key = {"project_name": keyed("projectName", "The project.", parent="aws.codebuild_project")}
    properties = {
        "filter_group": member(
            "filterGroups", "A build starts if all filters of any group match.", shape=_GROUPS, default=[], exact=True
        ),
        "branch_filter": member("branchFilter", "In place of groups: a pattern for the branch.", default=None),
        "build_type": member("buildType", "What it starts.", default="BUILD"),
        "pull_request_build_policy": member("pullRequestBuildPolicy", "Which pull requests wait for an approval."),
        "scope_configuration": member(
            "scopeConfiguration", "An organization or group, in place of one repository.", default=None, immutable=True
        ),
    }
    outputs = {"url": output("url", "The webhook at the git host.")}
    plain = "filter_group branch_filter scope_configuration"

    service = "codebuild"
    finds = Read(
        "BatchGetProjects",
        "projects[?webhook].merge(webhook, {projectName: name, host: source.type})",
        names=Batch("{project_name}", 100),
    )
    status = Status(
        "status", going="DELETING", failed="CREATE_FAILED", busy="CREATING", reason="statusMessage", quick=True
    )
    creates = Create("CreateWebhook", "webhook", taken="ResourceAlreadyExistsException")
    updates = [Patch("UpdateWebhook", also="filter_group branch_filter build_type pull_request_build_policy")]
    deletes = Call("DeleteWebhook")
    data = [
        Sometimes("a secret that was entered by hand at the git host", "manualCreation || host == 'GITHUB_ENTERPRISE'")
    ]
    absent = ("ResourceNotFoundException",)

    def tidied(self, document: Reply) -> Reply:
        return document | {"filterGroups": [{"filter": group} for group in document.get("filterGroups", ())]}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if "filterGroups" in request:
            return request | {"filterGroups": [group["filter"] for group in request["filterGroups"]]}
        return request

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.get("filter_group") and properties.get("branch_filter"):
            yield "branch_filter", "it can't go with `filter_group`, where a `HEAD_REF` filter does the same"
