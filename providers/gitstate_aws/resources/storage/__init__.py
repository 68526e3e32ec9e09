"""Buckets."""

from gitstate_aws.resources.storage.s3_bucket import Bucket

TYPES = (Bucket,)
