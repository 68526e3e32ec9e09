"""What Cloud Map's types share."""

from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import ProviderError, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, DeclaredType, TagCalls, arn


class CloudMap(DeclaredType):
    outputs = {"arn": arn("Arn")}
    plain = "description"

    service = "servicediscovery"
    id = "{Id}"
    target = {"Id": "{id}", "ServiceId": "{id}"}
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", ResourceARN="{arn}")
    passing = {"ResourceInUse": 4, "DuplicateRequest": 4}

    def send(self, call: Call | str, facts: Values, body: Values | None = None, taken: Sequence[str] = ()) -> Reply:
        """Most writes only start an operation, and nothing else shows how far it is or why it failed."""
        reply, name = super().send(call, facts, body, taken), Call.of(call).operation
        if "OperationId" not in reply:
            return reply
        for _ in self.connection.runtime.attempts(self.timeout):
            found = self.api.read("GetOperation", unless=["OperationNotFound"], OperationId=reply["OperationId"])
            operation = found.get("Operation", {})
            if operation.get("Status") == "SUCCESS":
                return reply
            if operation.get("Status") == "FAIL":
                raise ProviderError(f"{name} failed: {operation.get('ErrorMessage') or operation.get('ErrorCode')}")
        raise ProviderError(f"{name} is still under way", "Wait, then run again.")
