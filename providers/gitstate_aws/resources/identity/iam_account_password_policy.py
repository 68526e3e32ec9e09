from __future__ import annotations

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nothing, Put, Read, member
from gitstate_aws.fields import number
from gitstate_aws.resources.identity.iam import IamResource


class PasswordPolicy(IamResource, DeclaredType):
    name = "aws.iam_account_password_policy"
    doc = "The rules for the passwords of the account's users. An account has one, so it has no key."
    example = """\
passwords:
  type: aws.iam_account_password_policy
  properties: {minimum_password_length: 14, password_reuse_prevention: 24}
"""
    notes = (
        "It has no mark, so only the record of runs shows that it is ours, and one that is already set needs `adopt`."
    )
    key = {}
    properties = {
        "minimum_password_length": member("MinimumPasswordLength", "The fewest characters.", default=6),
        "require_lowercase_characters": member("RequireLowercaseCharacters", "Needs one of `a-z`.", default=False),
        "require_uppercase_characters": member("RequireUppercaseCharacters", "Needs one of `A-Z`.", default=False),
        "require_numbers": member("RequireNumbers", "Needs a digit.", default=False),
        "require_symbols": member("RequireSymbols", "Needs a punctuation mark.", default=False),
        "allow_users_to_change_password": member(
            "AllowUsersToChangePassword", "Whether every user may change their own.", default=True, always=True
        ),
        "max_password_age": member(
            "MaxPasswordAge", "The days until a password expires; 0 is never.", schema=number(0, 1095), default=0
        ),
        "password_reuse_prevention": member(
            "PasswordReusePrevention", "How many earlier passwords are refused.", schema=number(0, 24), default=0
        ),
        "hard_expiry": member("HardExpiry", "Whether only an administrator can reset an expired one.", default=False),
    }

    finds = Read("GetAccountPasswordPolicy", "PasswordPolicy")
    creates = Create("UpdateAccountPasswordPolicy")
    updates = [Put("UpdateAccountPasswordPolicy")]
    deletes = Call("DeleteAccountPasswordPolicy")
    data = [Nothing("passwords stay, and AWS's default rules apply to new ones")]
    terraform = InTerraform(id="iam-account-password-policy")

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        """IAM takes no zero, and means the same without it."""
        return {name: value for name, value in request.items() if value or value is False}
