"""What EC2's types share beyond their declarations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import Desired, Values
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply, batches
from gitstate_aws.declared.filters import MOST_VALUES, filters_for


def tag_specifications(noun: str, desired: Desired) -> list[Values]:
    """For a create call that is written by hand."""
    return [{"ResourceType": noun, "Tags": tags.to_pairs(tags.at_creation(desired))}]


def owned(items: Iterable[Reply], account: str) -> list[Reply]:
    """EC2 also lists what other accounts share with this one."""
    return [item for item in items if item.get("OwnerId", account) == account]


def having(
    api: Client, listing: tuple[str, str], filter_name: str, ids: Iterable[str], unless: Sequence[str] = ()
) -> list[Reply]:
    """The items that have any of these ids. An id that doesn't exist is no error in a filter."""

    def read(batch: Sequence[str]) -> list[Reply]:
        return api.items(*listing, unless=unless, Filters=filters_for([filter_name], [[id] for id in batch]))

    return [item for items in api.runtime.map(read, batches(sorted(set(ids)), MOST_VALUES)) for item in items]


def ipv6_association(item: Reply) -> Reply:
    """The IPv6 range of a VPC or subnet. Those it once had stay in the list."""
    for association in item.get("Ipv6CidrBlockAssociationSet", ()):
        if association["Ipv6CidrBlockState"]["State"] not in ("disassociating", "disassociated", "failing", "failed"):
            return dict(association)
    return {}


def is_pending(item: Reply) -> bool:
    states = {each["Ipv6CidrBlockState"]["State"] for each in item.get("Ipv6CidrBlockAssociationSet", ())}
    return item.get("State") == "pending" or bool(states & {"associating", "disassociating"})
