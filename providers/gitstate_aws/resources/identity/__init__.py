"""Roles and policies."""

from gitstate_aws.resources.identity.iam_role import Role

TYPES = (Role,)
