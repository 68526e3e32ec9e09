"""What the EKS types share: their tags, and changes that run by themselves and may fail."""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, ProviderError, State, Unfinished, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, DeclaredType, Sighting, TagCalls, keyed, member
from gitstate_aws.declared.members import members_of
from gitstate_aws.fields import flag

Step = tuple[str, Values]  # an operation, and its parameters beyond the key

CLUSTER = keyed("clusterName", "The cluster's name.", parent="aws.eks_cluster", holds="aws.eks_cluster")
PRINCIPAL = keyed("principalArn", "The ARN of an IAM role or user.", pattern="^arn:")
VERSION = member(
    "version",
    "The least Kubernetes version, such as `1.33`. Without it, EKS picks one.",
    pattern=r"^\d+\.\d+$",
    open_ended=True,
    satisfies=lambda live, declared: numbers(live) >= numbers(declared),
)
FORCE = flag("Whether a new version goes ahead where EKS would hold it back.", create_only=True, procedural=True)
NO_ENTRIES = ("InvalidRequestException:authentication mode",)  # a cluster that has only the aws-auth ConfigMap


def numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def tag_calls(arn: str = "{arn}") -> TagCalls:
    return TagCalls("TagResource", "UntagResource", "ListTagsForResource", resourceArn=arn)


def entry_link(key: Values) -> list[str]:
    """What orders an access entry before its policies, where config writes their keys out."""
    parts = [key.get("cluster_name"), key.get("principal_arn")]
    return [f"access entry {parts}"] if all(isinstance(part, str) for part in parts) else []


class Updating(DeclaredType):
    """EKS takes one kind of change at a time. After one has failed the object reads as ACTIVE, so each is followed."""

    service = "eks"
    tag_calls = tag_calls()
    absent = ("ResourceNotFoundException",)

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._taken = defaultdict[str, list[Step]](list)
        self._awaited: dict[str, str] = {}  # by the object's id, the update's

    @abstractmethod
    def steps(self, live: Live, wanted: Values, changes: Values) -> Iterable[Step]:
        """The calls that `changes` need. `wanted` has all the properties. Both are in their one spelling."""

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        wanted = self.canonical({**desired.properties, **changes})
        steps = self.steps(live, wanted, {name: wanted[name] for name in changes})
        due = [step for step in steps if step not in self._taken[live.id]]
        if due:
            update = self.send(due[0][0], self.facts(live), due[0][1]).get("update", {})
            self._taken[live.id].append(due[0])
            if update.get("status") == "InProgress":
                self._awaited[live.id] = update["id"]
        if due[1:]:
            raise Unfinished(f"{live.id} to take its next change")
        del self._taken[live.id]

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        if live is None or live.id not in self._awaited:
            return live
        facts = self.facts(live)
        call = Call("DescribeUpdate", name=facts.get("cluster_name", live.id), updateId=self._awaited[live.id])
        update = self.api.read(call.operation, **self.request(call, facts))["update"]
        if update["status"] != "InProgress":
            self._awaited.pop(live.id, None)
        if update["status"] not in ("InProgress", "Successful"):
            self._taken.pop(live.id, None)
            message = f"EKS's {update.get('type', 'update')} of {live.id} ended as {update['status']}"
            raise ProviderError(": ".join([message, *_reasons(update)]), "Remove the cause, and run again.")
        # Also once it has ended, since the object was read before that.
        return replace(live, state=State.BUSY, failed=False, progress=update.get("type", ""))

    @classmethod
    def in_api(cls, values: Values, *names: str) -> dict[str, Any]:
        """Those of these properties that have a value, as a request has them."""
        specs = members_of(cls.properties)
        return {specs[name].path: specs[name].to_api(values[name]) for name in names if values.get(name) is not None}


def _reasons(update: Reply) -> Sequence[str]:
    return [f"{each.get('errorCode')}: {each.get('errorMessage')}" for each in update.get("errors", ())]
