"""What WAF's web ACLs, rule groups and sets share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar

from gitstate.sdk import Desired, Live, ProviderError, Query, Values, is_known
from gitstate_aws.client import Reply
from gitstate_aws.declared import DeclaredType, Read, Sighting, TagCalls, arn, keyed, member
from gitstate_aws.fields import matching

_CLOUDFRONT_REGION = "us-east-1"

DESCRIPTION = member(
    "Description",
    "A description: 3 to 256 letters, digits, inner spaces and `_+=:#@/-,.`.",
    schema=matching(r"^([\w+=:#@/,.-][\w+=:#@/,.\s-]{1,254}[\w+=:#@/,.-])?$"),
    default="",
)


class WafType(DeclaredType):
    noun: ClassVar[str]

    key = {
        "name": keyed("Name", "The name.", pattern=r"^[\w-]+$"),
        "scope": keyed("Scope", f"What it is for. `CLOUDFRONT` needs a provider whose region is {_CLOUDFRONT_REGION}."),
    }
    outputs = {"arn": arn("ARN")}

    service = "wafv2"
    id = "{Id}"
    target = {"Id": "{id}", "LockToken": "{LockToken}"}
    tag_calls = TagCalls(
        "TagResource",
        "UntagResource",
        Read("ListTagsForResource", "TagInfoForResource", ResourceARN="{arn}"),
        ResourceARN="{arn}",
    )
    absent = ("WAFNonexistentItemException",)
    passing = {
        "WAFOptimisticLockException": 1,
        "WAFUnavailableEntityException": 10,  # what it refers to is new, and takes minutes to spread
        "WAFAssociatedItemException": 10,  # so does letting go of it
    }

    def tidied(self, document: Reply) -> Reply:
        summary = {name: value for name, value in document.items() if name not in (self.noun, "Description")}
        return summary | dict(document.get(self.noun, {}))

    def _is_here(self, key: Values) -> bool:
        is_elsewhere = self.connection.partition == "aws" and self.connection.region != _CLOUDFRONT_REGION
        return not (key.get("scope") == "CLOUDFRONT" and is_elsewhere)

    def sightings(self, queries: Sequence[Query]) -> Iterable[Sighting]:
        return super().sightings([query for query in queries if self._is_here(query.key)])

    def places_to_scan(self, read: Read) -> Iterable[Values]:
        return filter(self._is_here, super().places_to_scan(read))

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        if not self._is_here(desired.key):
            cause = f"WAF keeps what is for CloudFront in {_CLOUDFRONT_REGION}, not in {self.connection.region}."
            raise ProviderError(cause, f"Give the resource a `provider` whose region is {_CLOUDFRONT_REGION}.")


def undeclared(live: Live, name: str, label: Callable[[Any], Any]) -> list[str]:
    """The labels of a list's items that no declaration has. A label that only a run knows may be any one."""
    others, unknown = {label(item) for item in live.properties.get(name) or ()}, 0
    for items in (each.get(name, []) for each in live.declared):
        if not isinstance(items, list):
            unknown = unknown if is_known(items) else len(others)
            continue
        labels = [label(item) if is_known(item) or isinstance(item, dict) else item for item in items]
        others -= {each for each in labels if isinstance(each, str)}
        unknown = max(unknown, sum(not is_known(each) for each in labels))
    return sorted(others) if len(others) > unknown else []


def member_of(name: str) -> Callable[[Any], Any]:
    return lambda item: item.get(name) if isinstance(item, dict) else None
