from __future__ import annotations

from gitstate_aws import tags
from gitstate_aws.declared import Call, Create, DeclaredType, Nested, Nothing, Read, Scalar, arn, member
from gitstate_aws.fields import matching
from gitstate_aws.resources.storage.efs_file_system import STATUS, TAG_CALLS


class AccessPoint(DeclaredType):
    name = "aws.efs_access_point"
    doc = "A way into one folder of a file system, as one user."
    given = "aws.efs_file_system"
    example = """\
uploads:
  type: aws.efs_access_point
  key: {tags: {Name: shop-uploads}}
  properties:
    file_system_id: ${{ resources.files.id }}
    posix_user: {uid: 1000, gid: 1000}
    root_directory:
      path: /uploads
      creation_info: {owner_uid: 1000, owner_gid: 1000, permissions: "755"}
"""
    key = {"tags": tags.KEY}
    properties = {
        "file_system_id": member("FileSystemId", "The file system.", required=True, immutable=True, holds=True),
        "posix_user": member("PosixUser", "The user that clients act as.", default=None, immutable=True, exact=True),
        "root_directory": member(
            "RootDirectory",
            "The folder that clients see, and its owner and mode if EFS is to make it.",
            default={"path": "/"},
            immutable=True,
            exact=True,
        ),
    }
    nested = {
        "Path": Nested(default="/"),
        "SecondaryGids": Nested(default=[]),
        "Permissions": Nested(shape=Scalar(matching("^[0-7]{3,4}$"))),
    }
    outputs = {"arn": arn("elasticfilesystem:access-point/{id}")}
    plain = "root_directory"

    service = "efs"
    iam_prefix = "elasticfilesystem"
    id = "{AccessPointId}"
    target = {"AccessPointId": "{id}"}
    finds = Read("DescribeAccessPoints", "AccessPoints")
    managed_by = """mapping(Tags)."efs.csi.aws.com/cluster" && 'Kubernetes'"""
    status = STATUS
    creates = Create("CreateAccessPoint", "@")
    deletes = Call("DeleteAccessPoint")
    tag_calls = TAG_CALLS
    data = [Nothing("the file system keeps its files")]
    absent = ("AccessPointNotFound",)
    passing = {"IncorrectFileSystemLifeCycleState": 2, "FileSystemNotFound": 1}
