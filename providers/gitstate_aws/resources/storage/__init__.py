"""Buckets."""

from gitstate_aws.resources.storage.s3_bucket import Bucket
from gitstate_aws.resources.storage.s3_bucket_policy import BucketPolicy

TYPES = (Bucket, BucketPolicy)
