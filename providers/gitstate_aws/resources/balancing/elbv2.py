"""What Elastic Load Balancing's types share: an ARN for an id, tags read twenty at a time, and attributes."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from gitstate.sdk import Desired, Live, Permissions, Query, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply, batches
from gitstate_aws.errors import Absent
from gitstate_aws.fields import allow
from gitstate_aws.resource import AwsResource
from gitstate_aws.tags import Tags

NAME = "[a-zA-Z0-9]([a-zA-Z0-9-]{0,30}[a-zA-Z0-9])?$"
PROTOCOLS = ("HTTP", "HTTPS", "TCP", "TLS", "UDP", "TCP_UDP", "QUIC", "TCP_QUIC")

_MOST_TAGGED = 20  # in one DescribeTags


def permitting(*, read: str, write: str, scan: str = "", also: Permissions | None = None) -> Permissions:
    read, write = f"{read} DescribeTags", f"{write} AddTags RemoveTags"
    return allow("elasticloadbalancing", read=read, write=write, scan=scan, also=also)


class Elbv2Resource(AwsResource):
    service = "elbv2"

    noun: ClassVar[str]
    """As in the names of the type's calls and their members."""

    parent: ClassVar[tuple[str, str] | None] = None
    """The key attribute that objects are listed by, and its parameter. Without it, each is asked for by name."""

    child: ClassVar[str | None] = None
    """The noun of the objects that a delete takes along."""

    @abstractmethod
    def parse(self, item: Reply, tagged: Tags, wanted: frozenset[str]) -> Live:
        """The object that a describe or create call returned, with more reads only for what is wanted."""

    def fits(self, item: Reply, query: Query) -> bool:
        """Whether one of the parent's objects may be the one asked for, as far as can be told without its tags."""
        return True

    def listed(self, noun: str, **parameters: Any) -> list[Reply]:
        with suppress(Absent):
            return self.api.items(f"Describe{noun}s", f"{noun}s", **parameters)
        return []

    def find(self, queries: Sequence[Query]) -> Sequence[Sequence[Live]]:
        return self.steadily(self._find, queries)

    def _find(self, queries: Sequence[Query]) -> list[list[Live]]:
        runtime, arn = self.connection.runtime, f"{self.noun}Arn"
        by = self.parent[0] if self.parent else "name"
        places = sorted({query.key[by] for query in queries})
        listings = dict(zip(places, runtime.map(self.under, places), strict=True))
        candidates = [[item for item in listings[query.key[by]] if self.fits(item, query)] for query in queries]
        tagged = self.tags_of({item[arn] for items in candidates for item in items})

        def matches(query: Query, items: list[Reply]) -> list[Live]:
            keyed = {} if query.id else query.key.get("tags", {})
            chosen = (item for item in items if keyed.items() <= tagged[item[arn]].items())
            return [self.parse(item, tagged[item[arn]], query.wanted) for item in chosen]

        return runtime.map(lambda pair: matches(*pair), zip(queries, candidates, strict=True))

    def under(self, place: str) -> list[Reply]:
        # One name to a call, since a single missing one fails it for all.
        if not self.parent:
            named = self.listed(self.noun, Names=[place])
            return [item for item in named if item[f"{self.noun}Name"].lower() == place.lower()]
        member = self.parent[1]  # which a rule doesn't repeat
        return [item for item in self.listed(self.noun, **{member: place}) if item.get(member, place) == place]

    def tags_of(self, arns: Iterable[str]) -> dict[str, Tags]:
        replies = self.connection.runtime.map(
            lambda batch: self.api.read("DescribeTags", ResourceArns=batch), batches(sorted(arns), _MOST_TAGGED)
        )
        return {
            each["ResourceArn"]: tags.from_pairs(each.get("Tags")) for r in replies for each in r["TagDescriptions"]
        }

    def scanned(self, items: list[Reply], is_gateways: Callable[[Reply], bool]) -> list[Reply]:
        """Config can't describe a Gateway Load Balancer's objects, but `gitstate tf` may have marked some."""
        arn = f"{self.noun}Arn"
        tagged = self.tags_of(item[arn] for item in items if is_gateways(item))
        return [item for item in items if not is_gateways(item) or tags.OWNER in tagged.get(item[arn], {})]

    def make(self, desired: Desired, *taken: str, **request: Any) -> Live:
        tagged = tags.at_creation(desired)
        reply = self.api.write(f"Create{self.noun}", taken=taken, Tags=tags.to_pairs(tagged), **request)
        return self.parse(reply[f"{self.noun}s"][0], tagged, frozenset())

    def send(self, operation: str, live: Live, **request: Any) -> None:
        self.api.write(operation, **self._naming(live.id), **request)

    def item(self, live: Live) -> Reply:
        """A fresh description, for an update that needs more than `Live` holds."""
        reply = self.api.read(f"Describe{self.noun}s", **self._naming([live.id], "s"))
        for item in reply[f"{self.noun}s"]:
            if item[f"{self.noun}Arn"] == live.id:
                return dict(item)
        raise Absent(f"elbv2:Describe{self.noun}s does not list {live.id}")

    def attributes(self, arn: str) -> dict[str, str]:
        return tags.from_pairs(self.api.read(f"Describe{self.noun}Attributes", **self._naming(arn))["Attributes"])

    def set_attributes(self, live: Live, attributes: Values) -> None:
        if attributes:
            texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in attributes.items()}
            self.send(f"Modify{self.noun}Attributes", live, Attributes=tags.to_pairs(texts))

    def contents(self, live: Live) -> str | None:
        """Projects often share a balancer, each with listeners or rules of its own."""

        def count(noun: str) -> int:
            items = [item for item in self.listed(noun, **self._naming(live.id)) if not item.get("IsDefault")]
            tagged = self.tags_of(item[f"{noun}Arn"] for item in items)
            return sum(each.get(tags.OWNER) != live.owner for each in tagged.values())

        if not (self.child and (others := self.steadily(count, self.child))):
            return None
        return f"{others} {self.child.lower()}{'s' * (others > 1)} without our mark"

    def remove(self, live: Live, force: bool) -> None:
        self.send(f"Delete{self.noun}", live)

    def add_tags(self, live: Live, added: Tags) -> None:
        self.api.write("AddTags", ResourceArns=[live.id], Tags=tags.to_pairs(added))

    def remove_tags(self, live: Live, names: list[str]) -> None:
        self.api.write("RemoveTags", ResourceArns=[live.id], TagKeys=names)

    def _naming(self, value: object, plural: str = "") -> Values:
        return {f"{self.noun}Arn{plural}": value}
