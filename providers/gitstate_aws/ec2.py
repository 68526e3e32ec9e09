"""What EC2's types share: filtered reads of many objects at once, and one way to tag."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

from gitstate.sdk import Desired, Live, Query, Values
from gitstate_aws import tags
from gitstate_aws.casing import pascal
from gitstate_aws.client import Client, Reply, batches
from gitstate_aws.errors import Absent
from gitstate_aws.resource import AwsResource
from gitstate_aws.tags import Tags

_MOST_FILTER_VALUES = 200  # in one request
_LONGEST_FILTER_VALUE = 255

Terms = dict[str, str]  # filter name -> the exact value


class Ec2Resource(AwsResource):
    service = "ec2"

    noun: ClassVar[str]
    """As in the type's ARNs and tag specifications."""

    listing: ClassVar[tuple[str, str]]
    """The describe call, and the list in its reply."""

    identifier: ClassVar[tuple[str, str]]
    """The id's name in an item, and its filter."""

    @abstractmethod
    def parse(self, item: Reply, wanted: frozenset[str]) -> Live:
        """The object that a describe or create call returned, with more reads only for what is wanted."""

    def terms(self, keys: Sequence[Values]) -> Sequence[Terms | None]:
        """The filters that each key stands for; `None` if nothing can have it."""
        return [{f"tag:{name}": value for name, value in key["tags"].items()} for key in keys]

    def facts(self, item: Reply) -> Terms:
        """An item's value for each filter that `terms` may use."""
        name, filter_name = self.identifier
        return {filter_name: item[name]} | {f"tag:{k}": v for k, v in tags.from_pairs(item.get("Tags")).items()}

    def describe(self, filters: list[Values]) -> Iterable[Reply]:
        # With MaxResults, EC2 pages through the whole account and then filters each page.
        return self.api.items(*self.listing, Filters=filters)

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.steadily(self._find, queries)

    def _find(self, queries: Sequence[Query]) -> list[list[Live]]:
        by_key = iter(self.terms([query.key for query in queries if not query.id]))
        searches = [{self.identifier[1]: query.id} if query.id else next(by_key) for query in queries]
        matches = self._search(searches)
        work = [(item, query.wanted) for query, items in zip(queries, matches, strict=True) for item in items]
        parsed = iter(self.connection.runtime.map(lambda each: self.parse(*each), work))
        return [[next(parsed) for _ in items] for items in matches]

    def _search(self, searches: Sequence[Terms | None]) -> list[list[Reply]]:
        rows: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
        for terms in filter(None, searches):
            names, row = _split(terms)
            rows[names].add(row)
        requests = [
            (names, batch)
            for names, values in rows.items()
            for batch in batches(sorted(values), _MOST_FILTER_VALUES // len(names))
        ]
        replies = self.connection.runtime.map(lambda request: list(self.describe(_filters(*request))), requests)
        # Filters match more than was asked: wildcards, and one key's first value with another's second.
        found: dict[tuple[Any, Any], dict[str, Reply]] = defaultdict(dict)
        for (names, _), items in zip(requests, replies, strict=True):
            for item in items:
                facts = self.facts(item)
                found[names, tuple(map(facts.get, names))][item[self.identifier[0]]] = item
        return [list(found[_split(terms)].values()) if terms else [] for terms in searches]

    def is_built_in(self, item: Reply) -> bool:
        """Whether AWS made it by itself, as it does a region's default VPC."""
        return False

    def key_of(self, item: Reply) -> Values:
        return {"tags": {}}

    def scan(self) -> Iterable[Query]:
        items = (item for item in owned(self.describe([]), self.connection.account_id) if not self.is_built_in(item))
        return [Query(self.key_of(item), id=item[self.identifier[0]]) for item in items]

    def item(self, id: str) -> Reply:
        """A fresh description, for an update that needs more than `Live` holds."""
        for item in self.describe([{"Name": self.identifier[1], "Values": [id]}]):
            if item[self.identifier[0]] == id:
                return item
        raise Absent(f"ec2:{self.listing[0]} does not list {id}")

    def add_tags(self, live: Live, added: Tags) -> None:
        self.api.write("CreateTags", Resources=[live.id], Tags=tags.to_pairs(added))

    def remove_tags(self, live: Live, names: list[str]) -> None:
        self.api.write("DeleteTags", Resources=[live.id], Tags=[{"Key": name} for name in names])

    def tag_specifications(self, desired: Desired) -> list[Values]:
        return [{"ResourceType": self.noun, "Tags": tags.to_pairs(tags.at_creation(desired))}]

    def created(self, item: Reply, desired: Desired) -> Live:
        """The reply to a create call does not always repeat the tags."""
        return self.parse(item | {"Tags": tags.to_pairs(tags.at_creation(desired))}, frozenset())

    def arn(self, id: str) -> str:
        return self.connection.arn("ec2", f"{self.noun}/{id}")


def owned(items: Iterable[Reply], account: str) -> list[Reply]:
    """EC2 also lists what other accounts share with this one."""
    return [item for item in items if item.get("OwnerId", account) == account]


def having(
    api: Client, listing: tuple[str, str], filter_name: str, ids: Iterable[str], unless: Sequence[str] = ()
) -> list[Reply]:
    """The items that have any of these ids. An id that doesn't exist is no error in a filter."""

    def read(batch: Sequence[str]) -> list[Reply]:
        return api.items(*listing, unless=unless, Filters=_filters([filter_name], [[id] for id in batch]))

    return [item for items in api.runtime.map(read, batches(sorted(set(ids)), _MOST_FILTER_VALUES)) for item in items]


def attribute(name: str, value: Any) -> dict[str, Any]:
    """A property as the Modify...Attribute calls take it."""
    return {pascal(name): {"Value": value}}


def ipv6_association(item: Reply) -> Reply:
    """The IPv6 range of a VPC or subnet. Those it once had stay in the list."""
    for association in item.get("Ipv6CidrBlockAssociationSet", ()):
        if association["Ipv6CidrBlockState"]["State"] not in ("disassociating", "disassociated", "failing", "failed"):
            return dict(association)
    return {}


def is_pending(item: Reply) -> bool:
    states = {each["Ipv6CidrBlockState"]["State"] for each in item.get("Ipv6CidrBlockAssociationSet", ())}
    return item.get("State") == "pending" or bool(states & {"associating", "disassociating"})


def _split(terms: Terms) -> tuple[tuple[str, ...], tuple[str, ...]]:
    names = tuple(sorted(terms))
    return names, tuple(terms[name] for name in names)


def _filters(names: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Values]:
    columns = zip(*rows, strict=True)
    return [{"Name": name, "Values": sorted(set(map(_pattern, c)))} for name, c in zip(names, columns, strict=True)]


def _pattern(value: str) -> str:
    """Each character with a meaning in filters becomes "any one character", which needs no escape."""
    pattern = re.sub(r"[*?\\\[\]]", "?", value)
    return pattern if len(pattern) <= _LONGEST_FILTER_VALUE else pattern[: _LONGEST_FILTER_VALUE - 1] + "*"
