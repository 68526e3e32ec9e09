from __future__ import annotations

from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, Nothing, Put, Read, arn, composed, keyed, output
from gitstate_aws.fields import TEXT, allow
from gitstate_aws.resources.edge.commented import COMMENT, NOTES, Commented

_CONFIG = "CloudFrontOriginAccessIdentityConfig"


class OriginAccessIdentity(Commented):
    name = "aws.cloudfront_origin_access_identity"
    doc = "The older way for a distribution to read a private bucket: a user that the bucket's policy admits."
    example = """\
reader:
  type: aws.cloudfront_origin_access_identity
  key: {comment: shop-assets}
"""
    notes = f"""\
It has no name, so its comment is its key, and a new comment makes a new identity. In a bucket's policy, admit its
`iam_arn`: S3 rewrites a canonical user as that. No emulator has it, so the type has run only against a stand-in.

{NOTES.format("comment")}"""
    key = {"comment": keyed("Comment", "What tells it from others.", shape=COMMENT, schema={**TEXT, "minLength": 1})}
    outputs = {
        "arn": arn("arn:{partition}:cloudfront::{account}:origin-access-identity/{id}"),
        "cloudfront_access_identity_path": composed(
            "origin-access-identity/cloudfront/{id}", "For an origin's `origin_access_identity`.", identifies=True
        ),
        "iam_arn": arn(
            "arn:{partition}:iam::cloudfront:user/CloudFront Origin Access Identity {id}", "For a bucket's policy."
        ),
        "s3_canonical_user_id": output("S3CanonicalUserId", "For a bucket's ACL.", recognizable=True),
    }
    permissions = allow("cloudfront", write="GetCloudFrontOriginAccessIdentity")
    unique = False

    noun = "CloudFrontOriginAccessIdentity"
    finds = Read("ListCloudFrontOriginAccessIdentities", "CloudFrontOriginAccessIdentityList.Items")
    creates = Create(
        f"Create{noun}", noun, within=_CONFIG, CloudFrontOriginAccessIdentityConfig={"CallerReference": "{token}"}
    )
    updates = [Put(Call(f"Update{noun}", within=_CONFIG))]
    deletes = Call(f"Delete{noun}")
    data = [Nothing("CloudFront refuses it while a distribution uses the identity")]
    absent = (f"NoSuch{noun}",)
    passing = {"PreconditionFailed": 1, f"{noun}InUse": 4}

    def is_built_in(self, document: Reply) -> bool:
        """With no comment, no key can mean it."""
        return not document.get("Comment")
