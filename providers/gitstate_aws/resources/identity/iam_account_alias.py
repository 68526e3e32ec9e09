from __future__ import annotations

from gitstate_aws.declared import Always, Call, Create, DeclaredType, InTerraform, Patch, Read, member
from gitstate_aws.resources.identity.iam import IamResource


class AccountAlias(IamResource, DeclaredType):
    name = "aws.iam_account_alias"
    doc = "The name in the account's sign-in URL. An account has one, so it has no key."
    example = """\
alias:
  type: aws.iam_account_alias
  properties: {account_alias: shop-production}
"""
    notes = """\
It has no mark, so only the record of runs shows that it is ours, and one that is already set needs `adopt`. A change
ends the old URL at once.
"""
    key = {}
    properties = {
        "account_alias": member(
            "AccountAlias",
            "A name that no other account has.",
            pattern=r"^(?!\d{12}$)(?!.*--)[a-z0-9][a-z0-9-]*[a-z0-9]$",
            required=True,
        )
    }
    plain = "account_alias"

    finds = Read("ListAccountAliases", "AccountAliases[].{AccountAlias: @}")
    creates = Create("CreateAccountAlias")  # it takes the place of any other
    updates = [Patch("CreateAccountAlias")]
    deletes = Call("DeleteAccountAlias", AccountAlias="{AccountAlias}")
    data = [Always("a sign-in URL, which another account could then take")]
    terraform = InTerraform(id="{AccountAlias}")
