"""Roles and policies."""

from gitstate_aws.resources.identity.iam_instance_profile import InstanceProfile
from gitstate_aws.resources.identity.iam_policy import Policy
from gitstate_aws.resources.identity.iam_role import Role

TYPES = (Role, Policy, InstanceProfile)
