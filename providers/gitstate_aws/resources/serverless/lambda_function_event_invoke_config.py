from __future__ import annotations

from typing import Any

from gitstate.sdk import Values
from gitstate_aws.declared import Call, Create, Nothing, Put, Read, member
from gitstate_aws.resources.serverless.function_parts import FUNCTION, FunctionPart, joined_in_terraform, qualifier
from gitstate_aws.resources.serverless.lambda_calls import PASSING


def _in_use(destinations: Values) -> Any:
    """Lambda gives an empty record for each outcome that has no destination."""
    return {outcome: each for outcome, each in destinations.items() if each} or None


class EventInvokeConfig(FunctionPart):
    name = "aws.lambda_function_event_invoke_config"
    doc = "How Lambda retries a function's asynchronous calls, and where their results go."
    example = """\
no_retries:
  type: aws.lambda_function_event_invoke_config
  key: {function_name: "${{ resources.thumbnails.name }}"}
  properties: {maximum_retry_attempts: 0}
"""
    key = {
        "function_name": FUNCTION,
        "qualifier": qualifier("An alias or a version.", r"^(\$LATEST|[a-zA-Z0-9_-]+)$", default="$LATEST"),
    }
    properties = {
        "maximum_retry_attempts": member(
            "MaximumRetryAttempts", "How often a failed call is repeated.", default=2, always=True
        ),
        "maximum_event_age_in_seconds": member(
            "MaximumEventAgeInSeconds", "How long an event may wait.", default=21600
        ),
        "destination_config": member(
            "DestinationConfig",
            "Where a record of each success or failure goes. The function's role must be allowed to send it.",
            default=None,
            blank={"OnSuccess": {}, "OnFailure": {}},
            normalize=_in_use,
        ),
    }
    plain = "destination_config"

    id = "{function_name}:{qualifier}/event_invoke_config"
    finds = Read("GetFunctionEventInvokeConfig")
    scans = Read("ListFunctionEventInvokeConfigs", "FunctionEventInvokeConfigs")
    creates = Create("PutFunctionEventInvokeConfig")
    updates = [Put("PutFunctionEventInvokeConfig")]
    deletes = Call("DeleteFunctionEventInvokeConfig")
    data = [Nothing()]
    terraform = joined_in_terraform(":")
    passing = PASSING | {"InvalidParameterValueException:destination ARN": 2}  # one that is too new to be seen
