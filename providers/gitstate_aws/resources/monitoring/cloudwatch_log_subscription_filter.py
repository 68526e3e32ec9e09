from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nothing, Put, Read, keyed, member


class SubscriptionFilter(DeclaredType):
    name = "aws.cloudwatch_log_subscription_filter"
    doc = "Sends a log group's matching events to a function, a stream or another account."
    given = "aws.cloudwatch_log_group aws.lambda_function"
    example = """\
logs_may_call:
  type: aws.lambda_permission
  key: {function_name: "${{ resources.thumbnails.name }}", statement_id: logs}
  properties:
    action: lambda:InvokeFunction
    principal: logs.amazonaws.com
    source_arn: "${{ resources.logs.arn }}:*"
failures:
  type: aws.cloudwatch_log_subscription_filter
  key: {log_group_name: "${{ resources.logs.name }}", name: failures}
  properties: {filter_pattern: ERROR, destination_arn: "${{ resources.thumbnails.arn }}"}
  depends_on: [logs_may_call]
"""
    notes = """\
AWS tries the destination at each write, so have the filter depend on whatever admits it there.

Neither emulator has `apply_on_transformed_logs` or `emit_system_fields`, so a test checks the request.
"""
    key = {
        "log_group_name": keyed("logGroupName", "The log group.", parent="aws.cloudwatch_log_group"),
        "name": keyed("filterName", "The filter's name."),
    }
    properties = {
        "destination_arn": member("destinationArn", "Where the events go.", required=True),
        "filter_pattern": member("filterPattern", "Which events are sent. Empty text matches all.", default=""),
        "role_arn": member("roleArn", "The role that writes to a Kinesis or Firehose stream.", default=None),
        "distribution": member("distribution", "How events are spread over a stream's shards.", default="ByLogStream"),
        "apply_on_transformed_logs": member(
            "applyOnTransformedLogs", "Whether it sees events as the group's transformer leaves them.", default=False
        ),
        "emit_system_fields": member("emitSystemFields", "Fields to add, such as `@aws.account`.", default=[]),
    }
    permissions = Permissions(write=("iam:PassRole",))
    plain = "filter_pattern emit_system_fields"

    service = "logs"
    id = "{log_group_name}:subscription:{name}"
    finds = Read("DescribeSubscriptionFilters", "subscriptionFilters")
    creates = Create("PutSubscriptionFilter")
    updates = [Put("PutSubscriptionFilter")]
    deletes = Call("DeleteSubscriptionFilter")
    data = [Nothing()]
    terraform = InTerraform(id="{name}")
    absent = ("ResourceNotFoundException",)
    passing = {
        "OperationAbortedException": 1,
        # A role or a permission that is too new for the service to see.
        "InvalidParameterException:Could not deliver test message": 4,
        "InvalidParameterException:Could not execute the lambda function": 4,
    }
