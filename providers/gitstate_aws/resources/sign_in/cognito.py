"""What the types of a user pool share."""

from __future__ import annotations

from gitstate_aws.declared import DeclaredType, keyed

POOL = keyed("UserPoolId", "The pool's id.", parent="aws.cognito_user_pool")


class Cognito(DeclaredType):
    service = "cognito-idp"
    absent = ("ResourceNotFoundException",)
    # A new role, or its policy, takes a moment to reach Cognito.
    passing = {
        "ConcurrentModificationException": 1,
        "InvalidSmsRoleAccessPolicyException": 2,
        "InvalidSmsRoleTrustRelationshipException": 2,
        "InvalidEmailRoleAccessPolicyException": 2,
    }
