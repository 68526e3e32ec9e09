"""The AWS provider of gitstate."""

from gitstate_aws.provider import AwsProvider

__all__ = ["AwsProvider"]
