from __future__ import annotations

from gitstate.sdk import Links, Live, Values
from gitstate_aws import additions
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Each,
    InTerraform,
    Items,
    Parts,
    Patch,
    Read,
    Scalar,
    TagCalls,
    arn,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import matching, unordered
from gitstate_aws.resources.identity.iam import NAME, PATH, PATH_DOC, POLICY_ARN, SHORT_NAME, IamResource, link
from gitstate_aws.resources.identity.principal_policies import policies_of

_LEAVE = Call("RemoveUserFromGroup", unless=IamResource.absent, GroupName="{item}")


def _credentials(noun: str, listing: str, items: str, id: str, removal: str) -> Parts:
    return Parts(
        f"{noun}s", Read(listing, f"{items}[].{id}"), f"the {noun} {{item}}", removes=Call(removal, **{id: "{item}"})
    )


class User(IamResource, DeclaredType):
    name = "aws.iam_user"
    doc = "An identity with long-lived credentials, for a person or a program. Its `id` is its name."
    example = """\
deployer:
  type: aws.iam_user
  key: {name: shop-deployer}
  properties: {path: /system/}
"""
    notes = """\
Users belong to the account, not to a region. Give one policies with `aws.iam_user_policy_attachment` and
`aws.iam_user_policy`. A declared `groups` is the whole set.

IAM shows an access key's secret only once, so no type makes one. Use `aws iam create-access-key`, or better, a role
that trusts an `aws.iam_openid_connect_provider`.
"""
    key = {"name": keyed("UserName", "The name. IAM ignores its case.", pattern=SHORT_NAME, normalize=str.lower)}
    properties = {
        "path": member("Path", PATH_DOC, pattern=PATH, default="/"),
        "permissions_boundary": member(
            "PermissionsBoundary",
            "The ARN of a policy that caps what the user can do.",
            pattern=POLICY_ARN,
            read="PermissionsBoundary.PermissionsBoundaryArn",
            default=None,
            holds=True,
        ),
        "groups": member(
            "GroupNames",
            "The names of the groups that it is in.",
            shape=Items(Scalar(matching(NAME))),
            default=[],
            normalize=lambda names: unordered(map(str.lower, names)),
            holds="aws.iam_group",
        ),
    }
    outputs = {
        "arn": arn("Arn", changes_with=("path",)),
        "unique_id": output("UserId", "An id that a later user of this name won't have."),
    }
    plain = "path groups"

    finds = Read("GetUser", "User")
    scans = Read("ListUsers", "Users", MaxItems=1000)
    details = [Read("ListGroupsForUser", "Groups[].GroupName", into="GroupNames")]
    creates = Create("CreateUser", "User", taken="EntityAlreadyExists")
    updates = [
        Patch("PutUserPermissionsBoundary", "permissions_boundary", clears="DeleteUserPermissionsBoundary"),
        Patch("UpdateUser", "path=NewPath"),
        Each("groups", Call("AddUserToGroup", GroupName="{item}"), _LEAVE),
    ]
    deletes = Call("DeleteUser")
    tag_calls = TagCalls("TagUser", "UntagUser")
    data = [
        Parts(
            "a password",
            Read("GetLoginProfile", "LoginProfile"),
            "a password",
            id="{id} password",
            removes=Call("DeleteLoginProfile"),
        ),
        _credentials("access key", "ListAccessKeys", "AccessKeyMetadata", "AccessKeyId", "DeleteAccessKey"),
        _credentials("MFA device", "ListMFADevices", "MFADevices", "SerialNumber", "DeactivateMFADevice"),
        _credentials("SSH key", "ListSSHPublicKeys", "SSHPublicKeys", "SSHPublicKeyId", "DeleteSSHPublicKey"),
        _credentials(
            "signing certificate",
            "ListSigningCertificates",
            "Certificates",
            "CertificateId",
            "DeleteSigningCertificate",
        ),
        _credentials(
            "service credential",
            "ListServiceSpecificCredentials",
            "ServiceSpecificCredentials",
            "ServiceSpecificCredentialId",
            "DeleteServiceSpecificCredential",
        ),
        *policies_of("User"),
        Parts(
            "its place in groups that no commit gave it",
            "GroupNames",
            "its place in the group {item}",
            id="{id} in {item}",
            declared_in="groups",
            removes=_LEAVE,
        ),
    ]
    terraform = InTerraform(options={"force": "force_destroy"})
    passing = {**IamResource.passing, "EntityTemporarilyUnmodifiable": 1}

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        groups = properties.get("groups")
        return Links(link("User", key.get("name")), link("Group", *groups) if isinstance(groups, list) else ())

    def parts(self, live: Live) -> dict[str, str]:
        """Config may spell a group's name in another case. Only Terraform code declares credentials."""
        ours = {f"{live.id} in {name}".lower() for name in additions.declared(live, "groups")}
        made = tuple(additions.declared(live, "credentials"))
        parts = super().parts(live).items()
        return {id: words for id, words in parts if id.lower() not in ours and not words.startswith(made)}
