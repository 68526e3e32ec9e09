"""Streams of records, and queries over what they leave in S3."""
