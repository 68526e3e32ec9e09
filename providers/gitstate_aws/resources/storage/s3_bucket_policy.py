from __future__ import annotations

from gitstate_aws.declared import POLICY, Call, Create, Nothing, Put, Read, member
from gitstate_aws.resources.storage.bucket_parts import BucketPart


class BucketPolicy(BucketPart):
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
    properties = {
        "policy": member("Policy", "Who may use the bucket. A mapping or JSON text.", shape=POLICY, required=True)
    }
    part_of = ("aws.s3_bucket", "policy")

    id = "{bucket}"
    finds = Read("GetBucketPolicy", unless=["NoSuchBucketPolicy"])
    creates = Create("PutBucketPolicy")
    updates = [Put("PutBucketPolicy")]
    deletes = Call("DeleteBucketPolicy")
    data = [Nothing()]
    plain = "policy"
