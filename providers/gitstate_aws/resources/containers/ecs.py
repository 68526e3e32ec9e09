"""What ECS's types share: tags in lower case, reads that list their failures, and capacity provider strategies."""

from __future__ import annotations

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from gitstate.sdk import Field, ProviderError, Values
from gitstate_aws.client import Client, Reply
from gitstate_aws.declared.tagging import TagCalls, Tagged
from gitstate_aws.fields import TEXT, list_of, number, record
from gitstate_aws.tags import Tags

NAME = r"^[a-zA-Z0-9_-]{1,255}$"
TAG_CALLS = TagCalls("TagResource", "UntagResource", resourceArn="{arn}")


class EcsResource(Tagged):
    service = "ecs"
    tag_calls = TAG_CALLS


def describe(api: Client, operation: str, member: str, **parameters: Any) -> list[Reply]:
    """With their tags. The call succeeds even if it can't read some, and only one reason means absent."""
    reply = api.get(operation, include=["TAGS", *parameters.pop("include", ())], **parameters)
    for failure in reply.get("failures", ()):
        if failure.get("reason") != "MISSING":
            raise ProviderError(f"ecs:{operation} failed for {failure.get('arn')}: {failure.get('reason')}")
    return list(reply.get(member, ()))


def to_pairs(tags: Tags) -> list[Values]:
    return [{"key": name, "value": value} for name, value in tags.items()]


def tags_in(item: Reply) -> dict[str, str]:
    return {pair["key"]: pair.get("value", "") for pair in item.get("tags", ())}


def last_part(arn: str) -> str:
    """The name in an ARN, or the name itself."""
    return arn.rpartition("/")[2]


def strategy_field(doc: str, **options: Any) -> Field:
    share = record("capacity_provider", capacity_provider=TEXT, weight=number(0, 1000), base=number(0, 100000))
    return Field(list_of(share), doc, normalize=strategy, **options)


def strategy(shares: Iterable[Values]) -> list[Values]:
    return sorted(({"weight": 0, "base": 0, **share} for share in shares), key=itemgetter("capacity_provider"))
