from __future__ import annotations

from gitstate_aws.declared import Call, Create, Nothing, Put, Read, Scalar, keyed, member
from gitstate_aws.fields import allow, matching
from gitstate_aws.resources.edge.commented import COMMENT, NOTES, Commented


class OriginAccessControl(Commented):
    name = "aws.cloudfront_origin_access_control"
    doc = "Lets a distribution sign its requests to a private origin. Its `id` goes in `origin_access_control_id`."
    example = """\
signer:
  type: aws.cloudfront_origin_access_control
  key: {name: shop-assets}
"""
    notes = NOTES.format("description")
    key = {"name": keyed("Name", "The name.", shape=Scalar(matching(r"^.{1,64}$")))}
    properties = {
        "description": member("Description", "A description.", shape=COMMENT, default=""),
        "origin_access_control_origin_type": member(
            "OriginAccessControlOriginType", "The kind of origin.", default="s3"
        ),
        "signing_behavior": member("SigningBehavior", "Which requests are signed.", default="always"),
        "signing_protocol": member("SigningProtocol", "How they are signed.", default="sigv4"),
    }
    permissions = allow("cloudfront", write="GetOriginAccessControl")

    noun = "OriginAccessControl"
    comment_path = "Description"
    longest_comment = None
    finds = Read("ListOriginAccessControls", "OriginAccessControlList.Items")
    creates = Create(
        "CreateOriginAccessControl",
        "OriginAccessControl",
        within="OriginAccessControlConfig",
        taken="OriginAccessControlAlreadyExists",
    )
    updates = [Put(Call("UpdateOriginAccessControl", within="OriginAccessControlConfig"))]
    deletes = Call("DeleteOriginAccessControl")
    data = [Nothing()]
    absent = ("NoSuchOriginAccessControl",)
    passing = {"PreconditionFailed": 1, "OriginAccessControlInUse": 4}
