from __future__ import annotations

from typing import Any

from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nothing, Put, Read, member

_WHOLE = "PublicAccessBlockConfiguration"


def _block(path: str, doc: str) -> Any:
    return member(path, doc, default=True, always=True)


class AccountPublicAccessBlock(DeclaredType):
    name = "aws.s3_account_public_access_block"
    doc = "Which kinds of public access S3 refuses in the whole account, whatever a bucket's own settings say."
    example = """\
nothing_public:
  type: aws.s3_account_public_access_block
"""
    notes = """\
An account has one, so it has no key. One that exists is a conflict until this has `adopt: true`. As on a bucket, and
unlike in Terraform, a new one blocks all that config doesn't set to `false`. A delete lifts all four blocks.
"""
    key = {}
    properties = {
        "block_public_acls": _block("BlockPublicAcls", "Whether a new ACL that is public is refused."),
        "block_public_policy": _block("BlockPublicPolicy", "Whether a new policy that is public is refused."),
        "ignore_public_acls": _block("IgnorePublicAcls", "Whether the public ACLs that exist have no effect."),
        "restrict_public_buckets": _block(
            "RestrictPublicBuckets", "Whether a bucket with a public policy admits only this account and AWS."
        ),
    }

    service = "s3control"
    iam_prefix = "s3"
    is_global = True
    id = "{account}:public-access-block"
    target = {"AccountId": "{account}"}
    finds = Read("GetPublicAccessBlock", _WHOLE, needs="GetAccountPublicAccessBlock")
    creates = Create("PutPublicAccessBlock", within=_WHOLE, needs="PutAccountPublicAccessBlock")
    updates = [Put(creates)]
    deletes = Call("DeletePublicAccessBlock", needs="PutAccountPublicAccessBlock")
    data = [Nothing()]
    terraform = InTerraform(options={"seed": lambda _, live: {"id": live.id.partition(":")[0]}})
    absent = ("NoSuchPublicAccessBlockConfiguration",)

    def tidied(self, document: dict[str, Any]) -> dict[str, Any]:
        """One that S3 leaves out is off."""
        names = ("BlockPublicAcls", "BlockPublicPolicy", "IgnorePublicAcls", "RestrictPublicBuckets")
        return dict.fromkeys(names, False) | document
