"""Finds KMS keys by their tags, which KMS tells one key at a time, and only as each key's own policy allows."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitstate.sdk import ProviderError, Query
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply, batches
from gitstate_aws.resource import AwsResource
from gitstate_aws.tags import Tags

AWS = "alias/aws/"
DELETED = ("PendingDeletion", "PendingReplicaDeletion")

_DENIED = "AccessDeniedException"
_MOST_ARNS = 100


class Match(NamedTuple):
    item: Reply
    tagged: Tags


def search(kind: AwsResource, queries: Sequence[Query]) -> list[list[Match]]:
    """For each query its keys, those that await deletion too."""
    api, runtime = kind.api, kind.connection.runtime
    named = {query.id.rpartition("/")[2] for query in queries if query.id}
    searches = [query.key["tags"].items() for query in queries if not query.id]
    arns = _listed(api) if searches else {}
    ids = sorted(arns.keys() | named)
    read = dict(zip(ids, runtime.map(lambda id: _tags(api, id, may_deny=id not in named), ids), strict=True))
    for arn, tagged in _indexed(kind, [arns[id] for id in ids if read[id] is None]).items():
        if any(wanted <= tagged.items() for wanted in searches):
            raise ProviderError(
                f"the key {arn} has the declared tags, but kms:ListResourceTags is denied for it",
                "Allow the call in the key's policy and for the credentials, or declare other tags.",
            )

    def fitting(query: Query) -> list[str]:
        if query.id:
            return [query.id.rpartition("/")[2]]
        return [id for id in ids if query.key["tags"].items() <= (read[id] or {}).items()]

    answers = [fitting(query) for query in queries]
    chosen = sorted({id for answer in answers for id in answer})
    items = dict(zip(chosen, runtime.map(lambda id: api.get("DescribeKey", KeyId=id), chosen), strict=True))
    return [[Match(items[id]["KeyMetadata"], read[id] or {}) for id in answer if items[id]] for answer in answers]


def customer_keys(api: Client) -> list[str]:
    """Without those that AWS makes for its services, each of which has an alias under `aws/`."""
    built_in = {id for name, id in aliases(api).items() if name.startswith(AWS)}
    return sorted(_listed(api).keys() - built_in)


def aliases(api: Client) -> dict[str, str]:
    """Each one's key. Those of AWS's services have none until their first use."""
    listed = api.items("ListAliases", "Aliases", Limit=100)
    return {alias["AliasName"]: alias["TargetKeyId"] for alias in listed if "TargetKeyId" in alias}


def deletion_time(key: Match) -> float:
    """A primary key has none until its replicas are gone."""
    return float(key.item["DeletionDate"].timestamp() if "DeletionDate" in key.item else "inf")


def _listed(api: Client) -> dict[str, str]:
    return {key["KeyId"]: key["KeyArn"] for key in api.items("ListKeys", "Keys", Limit=1000)}


def _tags(api: Client, id: str, may_deny: bool) -> Tags | None:
    """`None` if they can't be read."""
    unless = [*api.absent, _DENIED] if may_deny else api.absent
    pages = list(api.pages("ListResourceTags", unless=unless, KeyId=id))
    pairs = (pair for page in pages for pair in page.get("Tags", ()))
    return {pair["TagKey"]: pair["TagValue"] for pair in pairs} if all(pages) or not may_deny else None


def _indexed(kind: AwsResource, arns: Collection[str]) -> dict[str, Tags]:
    """The tags of these keys in the Tagging API, which asks no key's policy."""
    return {
        item["ResourceARN"]: tags.from_pairs(item.get("Tags"))
        for batch in batches(list(arns), _MOST_ARNS)
        for item in kind.connection.client("resourcegroupstaggingapi").items(
            "GetResources", "ResourceTagMappingList", ResourceARNList=batch
        )
    }
