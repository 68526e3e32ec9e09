from __future__ import annotations

from gitstate_aws.declared import Call, Create, Nothing, Patch, Read, Status, member
from gitstate_aws.resources.serverless.function_parts import FUNCTION, FunctionPart, joined_in_terraform, qualifier


class ProvisionedConcurrency(FunctionPart):
    name = "aws.lambda_provisioned_concurrency_config"
    doc = "Copies of a function that Lambda keeps started, and charges for by the hour."
    example = """\
warm:
  type: aws.lambda_provisioned_concurrency_config
  key: {function_name: "${{ resources.thumbnails.name }}", qualifier: "1"}
  properties: {provisioned_concurrent_executions: 2}
"""
    notes = """\
It needs a published version, or an alias of one. A run waits until the copies have started. Under Application Auto
Scaling, `ignore` the number.
"""
    key = {"function_name": FUNCTION, "qualifier": qualifier("An alias or a version.", "^[a-zA-Z0-9_-]+$")}
    properties = {
        "provisioned_concurrent_executions": member(
            "ProvisionedConcurrentExecutions",
            "How many copies.",
            read="RequestedProvisionedConcurrentExecutions",
            required=True,
        )
    }
    timeout = 900

    id = "{function_name}:{qualifier}/provisioned_concurrency"
    finds = Read("GetProvisionedConcurrencyConfig")
    scans = Read("ListProvisionedConcurrencyConfigs", "ProvisionedConcurrencyConfigs")
    status = Status("Status", busy="IN_PROGRESS", failed="FAILED", reason="StatusReason")
    creates = Create("PutProvisionedConcurrencyConfig", "@")
    updates = [Patch("PutProvisionedConcurrencyConfig")]
    deletes = Call("DeleteProvisionedConcurrencyConfig")
    data = [Nothing()]
    terraform = joined_in_terraform(",")
    absent = ("ResourceNotFoundException", "ProvisionedConcurrencyConfigNotFoundException")
