"""What the settings that are declared apart from their bucket share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

from gitstate.sdk import Live, Permissions, Query, Values
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.declared import Call, DeclaredType, Read, Scalar, Sighting, keyed
from gitstate_aws.errors import Absent
from gitstate_aws.resources.storage.s3_bucket import Bucket, BucketCalls

BUCKET = keyed("Bucket", "The bucket's name.", shape=Scalar(Bucket.key["name"].schema), parent=Bucket.name)
FINDING = ("s3:ListBucket", "s3:GetBucketTagging", "s3:ListAllMyBuckets")


class BucketPart(DeclaredType):
    """Its calls go to the bucket's region, and S3 refuses them if another account has the bucket."""

    key = {"bucket": BUCKET}
    permissions = Permissions(read=FINDING)

    service = "s3"
    is_global = True
    target = {"ExpectedBucketOwner": "{account}"}
    absent = ("NoSuchBucket",)
    passing = Bucket.passing
    managed_by = "Manager"  # its bucket's

    _region: str | None = None

    @property
    def api(self) -> Client:
        return self.client(self._region)

    def _at(self, bucket: str) -> Self | None:
        there = copy(self)
        there._region = Bucket(self.connection).region_of(bucket)
        return there if there._region else None

    def send(self, call: Call | str, facts: Values, body: Values | None = None, taken: Sequence[str] = ()) -> Reply:
        if (there := self._at(name := facts["bucket"])) is None:
            raise Absent(f"there is no bucket named {name}", "Correct `bucket`, or refer to the bucket's `id`.")
        return DeclaredType.send(there, call, facts, body, taken)

    def items_for(self, read: Read, request: Values, unless: Sequence[str] | None = None) -> Iterator[Any]:
        if (there := self._at(request["Bucket"])) is None:
            return
        items = list(DeclaredType.items_for(there, read, request, unless))
        if items := list(filter(self.is_set, items)):
            manager = tags.manager(BucketCalls(there.api, request["Bucket"], self.connection.account_id).tags())
            yield from (item | {"Manager": manager} for item in items)

    def scan(self) -> Iterable[Query]:
        return super().scan() if "name" in self.key else [Query({"bucket": name}) for name in self.parents(BUCKET)]

    def is_set(self, document: Reply) -> bool:
        return bool(document)


class WholeSetting(BucketPart):
    """A bucket has one, so a write would take away what someone else has put there."""

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        return replace(live, accounted_for=False) if live and self.would_be_overwritten(live) else live

    def would_be_overwritten(self, live: Live) -> bool:
        return True
