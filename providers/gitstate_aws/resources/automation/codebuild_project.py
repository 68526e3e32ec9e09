from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gitstate.sdk import Live, Permissions, Values
from gitstate_aws import additions
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Batch,
    Call,
    Create,
    Data,
    DeclaredType,
    InTerraform,
    Nested,
    Parts,
    Patch,
    Read,
    TagCalls,
    arn,
    keyed,
    member,
    output,
    paths,
)
from gitstate_aws.errors import Absent

_NO_S3_LOGS = {"status": "DISABLED", "encryption_disabled": False}


def _plain_values(environment: Any) -> dict[str, Any]:
    """By name. The other variables only say where their value is kept."""
    variables = (environment or {}).get("environment_variable", ())
    return {each.get("name"): each.get("value") for each in variables if each.get("type", "PLAINTEXT") == "PLAINTEXT"}


class Project(DeclaredType):
    name = "aws.codebuild_project"
    doc = "How CodeBuild runs a build. Its `id` is its name."
    example = """\
builder:
  type: aws.iam_role
  key: {name: shop-builder}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: codebuild.amazonaws.com}, Action: "sts:AssumeRole"}]
build:
  type: aws.codebuild_project
  key: {name: shop-build}
  properties:
    service_role: ${{ resources.builder.arn }}
    source: {type: GITHUB, location: "https://github.com/example/shop.git"}
    artifacts: {type: NO_ARTIFACTS}
    environment:
      type: LINUX_CONTAINER
      compute_type: BUILD_GENERAL1_SMALL
      image: aws/codebuild/standard:7.0
      environment_variable: [{name: TOKEN, type: PARAMETER_STORE, value: /shop/token}]
"""
    notes = """\
In `environment`, a plan hides each value that comes from a secret, and each real one that no commit declared. Anyone
who may read the project sees a `PLAINTEXT` value, so keep secrets in Parameter Store or Secrets Manager. Past builds
outlive the project.
"""
    key = {"name": keyed("name", "The project's name.", pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]+$")}
    properties = {
        "service_role": member("serviceRole", "The ARN of the role that builds have.", pattern="^arn:", required=True),
        "source": member("source", "Where the code and the `buildspec` come from.", required=True),
        "artifacts": member("artifacts", "Where the output goes.", required=True),
        "environment": member(
            "environment",
            "The machine, the image and all of the variables.",
            required=True,
            guarded=lambda environment: list(_plain_values(environment).values()),
        ),
        "description": member("description", "What it is for.", default=""),
        "source_version": member("sourceVersion", "The branch, tag or commit to build.", default=None),
        "secondary_sources": member("secondarySources", "Further sources.", default=[]),
        "secondary_source_version": member("secondarySourceVersions", "Their versions.", default=[]),
        "secondary_artifacts": member("secondaryArtifacts", "Further outputs.", default=[]),
        "build_timeout": member("timeoutInMinutes", "Minutes that a build may take.", default=60),
        "queued_timeout": member("queuedTimeoutInMinutes", "Minutes that a build may wait.", default=480),
        "concurrent_build_limit": member("concurrentBuildLimit", "How many run at once.", default=None, blank=-1),
        "auto_retry_limit": member("autoRetryLimit", "How often a failed build is repeated.", default=0),
        "cache": member("cache", "What is kept between builds.", default={"type": "NO_CACHE"}),
        "logs_config": member(
            "logsConfig",
            "Where the logs go.",
            default={"cloudwatch_logs": {"status": "ENABLED"}, "s3_logs": _NO_S3_LOGS},
            exact=True,
        ),
        "vpc_config": member("vpcConfig", "The network that builds run in.", default=None, blank={}),
        "file_system_locations": member("fileSystemLocations", "EFS file systems to mount.", default=[]),
        "build_batch_config": member("buildBatchConfig", "How batches run.", default=None, blank={}),
        "encryption_key": member("encryptionKey", "The ARN of a KMS key or alias for the output.", pattern="^arn:"),
        "badge_enabled": member("badgeEnabled", "Whether it has a badge.", read="badge.badgeEnabled", default=False),
    }
    nested = {
        "environmentVariables": Nested(default=[]),
        "EnvironmentVariable.type": Nested(default="PLAINTEXT"),
        "privilegedMode": Nested(default=False),
        "DockerServer.status": Nested(omit=True),
        "ProjectCache.type": Nested(default="NO_CACHE"),
        "cloudWatchLogs": Nested(default={"status": "ENABLED"}),
        "s3Logs": Nested(default=_NO_S3_LOGS),
        "CloudWatchLogsConfig.status": Nested(default="ENABLED"),
        "S3LogsConfig.status": Nested(default="DISABLED"),
        "S3LogsConfig.encryptionDisabled": Nested(default=False),
    }
    outputs = {
        "arn": arn("codebuild:project/{name}"),
        "badge_url": output("badge.badgeRequestUrl", "Its badge's URL, if any.", changes_with=("badge_enabled",)),
    }
    permissions = Permissions(
        write=("iam:PassRole", "ec2:DescribeSecurityGroups", "ec2:DescribeSubnets", "ec2:DescribeVpcs")
    )
    plain = """
        *source*.location *source*.auth *source*.build_status_config *source_version *artifacts
        environment.image environment.certificate environment.registry_credential cache logs_config vpc_config
        file_system_locations build_batch_config encryption_key"""

    service = "codebuild"
    finds = Read("BatchGetProjects", "projects", names=Batch("{name}", 100))
    scans = Read("ListProjects", "projects[].{name: @}")
    creates = Create("CreateProject", "project", taken="ResourceAlreadyExistsException")
    updates = [Patch("UpdateProject")]
    deletes = Call("DeleteProject")
    tag_calls = TagCalls("UpdateProject", "UpdateProject")
    data = [
        Data("values of environment variables that no commit declared"),
        Parts("its webhook", "webhook", "a webhook", id="{name}/codebuild_webhook"),
    ]
    terraform = InTerraform(id="{arn}")
    absent = ("ResourceNotFoundException",)
    passing = {"InvalidInputException:not authorized to perform": 4}  # a role that is too new to be seen

    def retag(self, live: Live, edits: Mapping[str, str | None]) -> None:
        self.send("UpdateProject", self.facts(live, tag_edits=edits))

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """Every update replaces all the tags, the mark among them, so they are read just before it."""
        if operation != "UpdateProject":
            return request
        project = next(self.items(self.finds, facts), None)
        if project is None:
            raise Absent(f"the project {facts['name']} has gone")
        tagged = paths.overlaid(paths.mapping(project.get("tags")), facts.get("tag_edits", {}))
        return request | {"tags": {name: value for name, value in tagged.items() if not name.startswith("aws:")}}

    def contents(self, live: Live) -> str | None:
        variables = _plain_values(live.properties.get("environment"))
        names = additions.undeclared(live, filter(None, variables), "environment", "environment_variable", "name")
        return ", ".join(f"the variable {name}" for name in names) or None
