"""Some of EC2's calls take many objects, and succeed with a list of those that they refused."""

from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import NotYet, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, DeclaredType
from gitstate_aws.errors import Absent, Failure, Fault


class WithBulkCalls(DeclaredType):
    def send(self, call: Call | str, facts: Values, body: Values | None = None, taken: Sequence[str] = ()) -> Reply:
        reply = super().send(call, facts, body, taken)
        for error in (each.get("Error", {}) for each in reply.get("Unsuccessful", ())):
            failure = Failure(Fault.REFUSED, error.get("Code", ""), error.get("Message", ""))
            name = f"ec2:{Call.of(call).operation}"
            if failure.match(self.absent):
                raise Absent(failure.describe(name))
            if pattern := failure.match(self.passing):
                raise NotYet(failure.describe(name), failure.remedy, self.passing[pattern])
            raise failure.error(name)
        return reply
