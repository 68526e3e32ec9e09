from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Span, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Patch, Read, keyed, member, output
from gitstate_aws.fields import TEXTS, allow
from gitstate_aws.resources.network import private_addresses
from gitstate_aws.resources.storage.efs_file_system import STATUS


class MountTarget(DeclaredType):
    name = "aws.efs_mount_target"
    doc = "A file system's address in one availability zone."
    given = "aws.subnet aws.efs_file_system"
    example = """\
files_in_web:
  type: aws.efs_mount_target
  key: {file_system_id: "${{ resources.files.id }}", subnet_id: "${{ resources.web.id }}"}
"""
    notes = "A zone can have only one, so a run deletes a file system's old mount targets before it makes new ones."
    key = {
        "file_system_id": keyed("FileSystemId", "The file system.", parent="aws.efs_file_system", holds=True),
        "subnet_id": keyed("SubnetId", "The subnet.", holds=True),
    }
    properties = {
        "security_groups": member(
            "SecurityGroups",
            "Groups that let clients reach port 2049. Without them, the VPC's default.",
            schema={**TEXTS, "minItems": 1},
            holds=True,
        ),
        "ip_address": member(
            "IpAddress", "Its IPv4 address. Without it, AWS picks one.", immutable=True, open_ended=True
        ),
    }
    outputs = {
        "dns_name": output("DnsName", "The file system's name to mount."),
        "availability_zone_name": output("AvailabilityZoneName", "Its zone."),
        "network_interface_id": output("NetworkInterfaceId", "Its network interface."),
    }
    plain = "security_groups"
    permissions = allow(
        "ec2",
        read="DescribeNetworkInterfaceAttribute",
        write="DescribeSubnets DescribeNetworkInterfaces CreateNetworkInterface ModifyNetworkInterfaceAttribute"
        " DeleteNetworkInterface",
    )
    timeout = 1800

    service = "efs"
    iam_prefix = "elasticfilesystem"
    id = "{MountTargetId}"
    target = {"MountTargetId": "{id}"}
    finds = Read("DescribeMountTargets", "MountTargets", FileSystemId="{file_system_id}")
    details = [
        Read(
            "DescribeMountTargetSecurityGroups",
            "SecurityGroups",
            into="SecurityGroups",
            unless=["IncorrectMountTargetState"],
        )
    ]
    status = STATUS
    creates = Create("CreateMountTarget", "@", taken="MountTargetConflict")
    updates = [Patch("ModifyMountTargetSecurityGroups")]
    deletes = Call("DeleteMountTarget")
    data = [Nothing("the file system keeps its files")]
    absent = ("MountTargetNotFound", "FileSystemNotFound")
    passing = {
        "IncorrectFileSystemLifeCycleState": 2,
        "SubnetNotFound": 1,
        "SecurityGroupNotFound": 1,
        "IpAddressInUse": 2,
    }

    def tidied(self, document: Reply) -> Reply:
        host = f"{document.get('FileSystemId')}.efs.{self.connection.region}.{self.connection.dns_suffix}"
        return document | {"DnsName": host}

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        yield from private_addresses.claimed({**values, "private_ip": values.get("ip_address")})
        if isinstance(system := values.get("file_system_id"), str):  # a subnet's id doesn't tell its zone
            yield Span(f"mount targets of {system}")

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {**properties, "ip_address": None}
