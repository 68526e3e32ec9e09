from __future__ import annotations

from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Permissions, ProviderError, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Converted,
    Create,
    DeclaredType,
    Entries,
    Items,
    Nested,
    Put,
    Read,
    Record,
    Scalar,
    Sighting,
    Slot,
    Sometimes,
    TagCalls,
    arn,
    described,
    keyed,
    member,
    paths,
)
from gitstate_aws.fields import TEXT, TEXTS, number, one_of, record
from gitstate_aws.resource import Problems

_TEXT = Scalar(TEXT)
_ARTIFACT = Converted(
    {**record("name", name=TEXT, files=TEXTS), "type": ["string", "object"]},
    lambda artifact: artifact if isinstance(artifact, dict) else {"name": artifact},
    lambda artifact: artifact if artifact.get("files") else artifact["name"],
)
_VARIABLE = Record(
    {
        "name": Slot("name", _TEXT, required=True),
        "value": Slot("value", _TEXT, required=True),
        "type": Slot("type", Scalar(one_of("PLAINTEXT", "SECRETS_MANAGER")), default="PLAINTEXT"),
    }
)
_ACTION = Record(
    {
        "name": Slot("name", _TEXT, required=True),
        **{
            name: Slot(f"actionTypeId.{name}", _TEXT, required=True)
            for name in ("category", "owner", "provider", "version")
        },
        "configuration": Slot("configuration", Entries()),
        "input_artifacts": Slot("inputArtifacts", Items(_ARTIFACT, ordered=True)),
        "output_artifacts": Slot("outputArtifacts", Items(_ARTIFACT, ordered=True)),
        "run_order": Slot("runOrder", Scalar(number(1, 999)), default=1),
        "namespace": Slot("namespace", _TEXT),
        "region": Slot("region", _TEXT),
        "role_arn": Slot("roleArn", _TEXT),
        "timeout_in_minutes": Slot("timeoutInMinutes", Scalar(number(5, 86400))),
        "commands": Slot("commands", Items(_TEXT, ordered=True)),
        "output_variables": Slot("outputVariables", Items(_TEXT)),
        "environment_variables": Slot("environmentVariables", Items(_VARIABLE)),
    }
)
_KEY = Record({"id": Slot("id", _TEXT, required=True), "type": Slot("type", Scalar(one_of("KMS")), default="KMS")})
_STORE = Record(
    {
        "location": Slot("location", _TEXT, required=True),
        "type": Slot("type", Scalar(one_of("S3")), default="S3"),
        "encryption_key": Slot("encryptionKey", _KEY),
        "region": Slot("region", _TEXT),
    }
)


def _settings(stages: Any) -> Any:
    return paths.get(stages, "[].action[].[configuration, environment_variables[].value]")


def _has_only_implied_triggers(pipeline: Values) -> bool:
    """Those that AWS shows for a pipeline that has none: a push to the branch of each connection's source."""
    actions = paths.get(pipeline, "stages[].actions[] | [?actionTypeId.provider == 'CodeStarSourceConnection']") or ()
    pushes = {
        each["name"]: {"branches": {"includes": [paths.get(each, "configuration.BranchName")]}} for each in actions
    }
    implied = [{"sourceActionName": name, "push": [push]} for name, push in pushes.items()]
    return all(each in implied for each in paths.get(pipeline, "triggers[].gitConfiguration") or ())


class Pipeline(DeclaredType):
    name = "aws.codepipeline"
    doc = "Stages that take a change from its source to a deployment. Its `id` is its name."
    example = """\
releaser:
  type: aws.iam_role
  key: {name: shop-releaser}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: codepipeline.amazonaws.com}, Action: "sts:AssumeRole"}]
release:
  type: aws.codepipeline
  key: {name: shop-release}
  properties:
    role_arn: ${{ resources.releaser.arn }}
    artifact_store: [{location: shop-artifacts}]
    stage:
      - name: Source
        action:
          - {name: Zip, category: Source, owner: AWS, provider: S3, version: "1", output_artifacts: [code],
             configuration: {S3Bucket: shop-sources, S3ObjectKey: shop.zip}}
      - name: Build
        action:
          - {name: Build, category: Build, owner: AWS, provider: CodeBuild, version: "1", input_artifacts: [code],
             configuration: {ProjectName: shop-build}}
"""
    notes = """\
AWS runs a new pipeline at once, and a change stops the runs that are under way. In an action's `configuration`, a plan
hides each real value that no commit declared. The old GitHub action is refused, since AWS never shows its `OAuthToken`
again: use `CodeStarSourceConnection`.
"""
    key = {"name": keyed("name", "The pipeline's name.", pattern=r"^[A-Za-z0-9.@_-]+$")}
    properties = {
        "role_arn": member("roleArn", "The role that it runs under.", required=True),
        "artifact_store": member(
            "artifactStores",
            "The bucket for what actions pass on, or one for each `region` in which it has actions.",
            shape=Items(_STORE, bounds={"minItems": 1}),
            required=True,
            exact=True,
        ),
        "stage": member("stages", "The stages, in order.", required=True, ordered=True, guarded=_settings),
        "pipeline_type": member("pipelineType", "The features and the price.", default="V1", always=True),
        "execution_mode": member("executionMode", "What a run does while another is under way.", default="SUPERSEDED"),
        "trigger": member("triggers", "With `V2`: the pushes and pull requests that start it.", default=None),
        "variable": member("variables", "With `V2`: values that a run can be given.", default=[]),
    }
    nested = {
        "actions": Nested(name="action", shape=Items(_ACTION, ordered=True)),
        "blockers": Nested(omit=True),
        "conditions": Nested(name="condition", single=True),
        "inputArtifacts": Nested(shape=Items(_ARTIFACT, ordered=True)),
        "commands": Nested(ordered=True),
    }
    outputs = {"arn": arn("codepipeline:{name}")}
    permissions = Permissions(write=("iam:PassRole", "codestar-connections:PassConnection", "codepipeline:TagResource"))
    plain = """
        artifact_store trigger stage.action.category stage.action.owner stage.action.provider stage.action.version
        stage.action.*_artifacts stage.action.namespace stage.action.region stage.action.output_variables
        stage.action.configuration.*Name stage.action.configuration.*Arn stage.action.configuration.FullRepositoryId
        stage.action.configuration.S3* stage.action.configuration.OutputArtifactFormat
        stage.action.configuration.PollForSourceChanges stage.action.configuration.DetectChanges"""

    service = "codepipeline"
    finds = Read("GetPipeline", "pipeline")
    scans = Read("ListPipelines", "pipelines")
    creates = Create(
        "CreatePipeline",
        "pipeline",
        within="pipeline",
        taken="PipelineNameInUseException, InvalidStructureException:already exists",
    )
    updates = [Put(Call("UpdatePipeline", within="pipeline"))]
    deletes = Call("DeletePipeline")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", resourceArn="{arn}")
    data = [
        Sometimes(
            "the history of its runs",
            Read("ListPipelineExecutions", "pipelineExecutionSummaries", pipelineName="{name}", maxResults=1),
        )
    ]
    absent = ("PipelineNotFoundException", "ResourceNotFoundException")
    passing = {"InvalidStructureException:not authorized": 4, "ConcurrentModificationException": 1}

    def tidied(self, document: Reply) -> Reply:
        stores = [store | {"region": region} for region, store in document.get("artifactStores", {}).items()]
        stores += [document["artifactStore"]] if "artifactStore" in document else []
        return paths.overlaid(document, {"artifactStore": None, "artifactStores": stores})

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        if live and _has_only_implied_triggers(described(live).document):
            return replace(live, defaults={"trigger": live.properties["trigger"]})
        return live

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if "pipeline" not in request:
            return request
        for action in paths.get(request, "pipeline.stages[].actions[]") or ():
            if masked := [name for name, value in action.get("configuration", {}).items() if value == "****"]:
                cause = (
                    f"a change would overwrite `{masked[0]}` of the action {action['name']}, which AWS doesn't show."
                )
                remedy = "Declare it in `stage`. For GitHub, use a `CodeStarSourceConnection` action instead."
                raise ProviderError(cause, remedy)
        stores = {each.get("region"): paths.put(each, "region", None) for each in request["pipeline"]["artifactStores"]}
        request = paths.put(request, "pipeline.artifactStore", stores.pop(None, None))
        return paths.put(request, "pipeline.artifactStores", stores or None)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """An implied trigger is not sent back, or it would go on following the branch that the source had."""
        if "trigger" not in desired.properties and _has_only_implied_triggers(described(live).document):
            changes = {**changes, "trigger": None}
        super().change(live, desired, changes)

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        stores = properties.get("artifact_store")
        if isinstance(stores, list) and len(stores) > 1 and all(isinstance(each, dict) for each in stores):
            regions = [each.get("region") for each in stores]
            named = [region for region in regions if isinstance(region, str)]
            if None in regions or len(set(named)) < len(named):
                yield "artifact_store", "each of several stores needs a `region` of its own"
        if paths.get(properties, "stage[].action[].configuration.OAuthToken"):
            yield "stage", "AWS never shows an `OAuthToken` again: use a `CodeStarSourceConnection` action"
        for name in ("trigger", "variable"):
            if properties.get(name) and properties.get("pipeline_type", "V1") == "V1":
                yield name, f"`{name}` needs `pipeline_type: V2`"
