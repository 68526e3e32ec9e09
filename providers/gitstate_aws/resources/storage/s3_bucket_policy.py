from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from gitstate.sdk import Desired, Live, Marking, ProviderError, Query, Values, holds_nothing
from gitstate_aws import policy
from gitstate_aws.errors import Absent
from gitstate_aws.fields import allow
from gitstate_aws.resource import NamedResource
from gitstate_aws.resources.storage.s3_bucket import Bucket


class BucketPolicy(NamedResource):
    name = "aws.s3_bucket_policy"
    doc = "A bucket's policy, declared apart so that it can name what depends on the bucket. Its `id` is the bucket's."
    example = """\
reports:
  type: aws.s3_bucket
  key: {name: shop-reports}
reports_policy:
  type: aws.s3_bucket_policy
  key:
    bucket: ${{ resources.reports.id }}
  properties:
    policy:
      Version: 2012-10-17
      Statement:
        - Effect: Deny
          Principal: "*"
          Action: s3:*
          Resource: ${{ resources.reports.arn }}/*
          Condition: {Bool: {aws:SecureTransport: false}}
"""
    notes = """\
A bucket has one policy, so a project that declares both this and the bucket's own `policy` is refused. One commit can
move a policy from either place to the other, and the bucket is never without it. `discover` always writes this type.

A policy [has no mark](../safety.md#what-may-be-deleted), and its parent is the bucket. S3 rewrites a `CanonicalUser`
principal, such as an origin access identity, as an ARN: write the ARN, or every run sees a change.
"""
    key = {"bucket": replace(Bucket.key["name"], doc="The bucket's name.", within=True)}
    properties = {"policy": policy.field("Who may use the bucket.", required=True)}
    permissions = allow(
        "s3",
        read="ListBucket GetBucketTagging GetBucketPolicy ListAllMyBuckets",
        write="PutBucketPolicy DeleteBucketPolicy",
    )
    marking = Marking.NEVER
    parent_fields = {"bucket": "aws.s3_bucket"}
    create_overwrites = True
    part_of = (Bucket.name, "policy")
    contents = holds_nothing

    service = "s3"
    is_global = True

    def predict(self, key: Values) -> Values:
        return {"id": key["bucket"]}

    def read(self, query: Query) -> Live | None:
        bucket = self._bucket(query.key["bucket"], "policy")
        if bucket is None or bucket.properties["policy"] is None:
            return None
        return Live(bucket.id, None, {"policy": bucket.properties["policy"]}, managed_by=bucket.managed_by)

    def scan(self) -> Iterable[Query]:
        return [Query({"bucket": query.key["name"]}) for query in Bucket(self.connection).scan()]

    def create(self, desired: Desired) -> Live:
        self._put(desired.key["bucket"], desired.properties["policy"])
        return Live(desired.key["bucket"], None, desired.properties)

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self._put(live.id, changes["policy"])

    def remove(self, live: Live, force: bool) -> None:
        self._put(live.id, None)

    def _put(self, name: str, document: object) -> None:
        if (bucket := self._bucket(name)) is None:
            raise Absent(f"there is no bucket named {name}", "Correct `bucket`, or refer to the bucket's `id`.")
        Bucket(self.connection).change(bucket, Desired({}, {}, ""), {"policy": document})

    def _bucket(self, name: str, *wanted: str) -> Live | None:
        bucket = Bucket(self.connection).read(Query({"name": name}, frozenset(wanted)))
        if bucket and "region" not in bucket.properties:
            raise ProviderError(f"the bucket {name} belongs to {bucket.owner}", "Use a provider for that account.")
        return bucket
