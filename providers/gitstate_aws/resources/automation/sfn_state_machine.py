from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import (
    JSON,
    Call,
    Converted,
    Create,
    DeclaredType,
    InTerraform,
    Nested,
    Patch,
    Read,
    Sometimes,
    Status,
    TagCalls,
    arn,
    keyed,
    member,
    paths,
)
from gitstate_aws.fields import matching

# The API wants `:*` at the end of a log group's ARN.
_LOG_GROUP = Converted(
    matching("^arn:"),
    lambda group: [{"cloudWatchLogsLogGroup": {"logGroupArn": f"{group.removesuffix(':*')}:*"}}],
    lambda found: (paths.get(found, "[0].cloudWatchLogsLogGroup.logGroupArn") or "").removesuffix(":*") or None,
)


class StateMachine(DeclaredType):
    name = "aws.sfn_state_machine"
    doc = "A workflow of Step Functions."
    example = """\
checkout_role:
  type: aws.iam_role
  key: {name: shop-checkout}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement: [{Effect: Allow, Principal: {Service: states.amazonaws.com}, Action: "sts:AssumeRole"}]
checkout:
  type: aws.sfn_state_machine
  key: {name: shop-checkout}
  properties:
    role_arn: ${{ resources.checkout_role.arn }}
    definition:
      StartAt: Done
      States:
        Done: {Type: Succeed}
"""
    notes = "Running executions keep the definition that they started with. gitstate publishes no versions."
    key = {"name": keyed("name", "The state machine's name.")}
    properties = {
        "definition": member(
            "definition", "Its states, as a mapping or JSON text.", shape=JSON, required=True, guarded=True
        ),
        "role_arn": member("roleArn", "The role that it runs under.", required=True),
        "type": member(
            "type", "`EXPRESS` is for short runs, and keeps no history.", default="STANDARD", immutable=True
        ),
        "logging_configuration": member(
            "loggingConfiguration",
            "What is logged. `log_destination` is a log group's ARN.",
            default={"level": "OFF", "include_execution_data": False},
        ),
        "tracing_configuration": member("tracingConfiguration", "Whether X-Ray traces it.", default={"enabled": False}),
        "encryption_configuration": member(
            "encryptionConfiguration", "The key for its definition and history.", default={"type": "AWS_OWNED_KEY"}
        ),
    }
    nested = {
        "destinations": Nested(name="log_destination", shape=_LOG_GROUP),
        "level": Nested(default="OFF"),
        "includeExecutionData": Nested(default=False),
        "enabled": Nested(default=False),
    }
    outputs = {"arn": arn("states:stateMachine:{name}")}
    permissions = Permissions(read=("kms:Decrypt",), write=("iam:PassRole", "kms:DescribeKey", "kms:GenerateDataKey"))
    plain = "logging_configuration"

    service, iam_prefix = "stepfunctions", "states"
    target = {"stateMachineArn": "{arn}"}
    finds = Read("DescribeStateMachine")
    scans = Read("ListStateMachines", "stateMachines")
    status = Status("status", going="DELETING")
    creates = Create("CreateStateMachine", taken="StateMachineAlreadyExists")
    create_overwrites = True  # it succeeds on another's that has the same definition
    updates = [Patch("UpdateStateMachine", also="role_arn")]  # it wants that or the definition
    deletes = Call("DeleteStateMachine")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", resourceArn="{arn}")
    data = [
        Sometimes(
            "executions, running or past",
            Read("ListExecutions", "executions", maxResults=1, unless=["StateMachineTypeNotSupported"]),
        ),
        Sometimes("published versions", Read("ListStateMachineVersions", "stateMachineVersions", maxResults=1)),
    ]
    terraform = InTerraform(id="{arn}")
    absent = ("StateMachineDoesNotExist", "ResourceNotFound")
    passing = {
        "StateMachineDeleting": 4,
        "ConflictException": 1,
        # A role, or its policy, that is too new for the service to see.
        "AccessDeniedException:IAM Role is not authorized": 4,
        "AccessDeniedException:authorized to assume": 4,
        "AccessDeniedException:to create managed-rule": 4,
    }
