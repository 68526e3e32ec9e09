from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.sdk import Live, Permissions, Span, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import Always, Call, Create, DeclaredType, Patch, Read, Status, TagCalls, arn, member, output
from gitstate_aws.fields import KEY_ACTIONS, key_id
from gitstate_aws.resource import Problems

_RATE = "provisioned_throughput_in_mibps"

STATUS = Status("LifeCycleState", gone="deleted", going="deleting", failed="error", ready="available")
TAG_CALLS = TagCalls("TagResource", "UntagResource", ResourceId="{id}")


class FileSystem(DeclaredType):
    name = "aws.efs_file_system"
    doc = "A shared NFS file system. Clients reach it through an `aws.efs_mount_target`."
    example = """\
files:
  type: aws.efs_file_system
  key: {tags: {Name: shop-files}}
  properties:
    encrypted: true
    lifecycle_policy: [{transition_to_ia: AFTER_30_DAYS}]
"""
    notes = """\
EFS measures a file system's size hours late, so even one that looks empty counts as holding files. After a change to
provisioned throughput, AWS refuses for a day to lower it or to leave that mode.
"""
    key = {"tags": tags.KEY}
    properties = {
        "creation_token": member(
            "CreationToken", "Text that no other has. Without it, random.", immutable=True, open_ended=True
        ),
        "encrypted": member("Encrypted", "Whether its files are encrypted.", default=False, immutable=True),
        "kms_key_id": member(
            "KmsKeyId", "The key. Without it, EFS's own.", immutable=True, open_ended=True, normalize=key_id
        ),
        "performance_mode": member(
            "PerformanceMode", "Latency against scale.", default="generalPurpose", immutable=True
        ),
        "availability_zone_name": member("AvailabilityZoneName", "Keeps it in one zone.", default=None, immutable=True),
        "throughput_mode": member("ThroughputMode", "What its throughput depends on.", default="bursting"),
        _RATE: member("ProvisionedThroughputInMibps", "MiB a second, for the mode `provisioned`.", default=None),
        "lifecycle_policy": member(
            "LifecyclePolicies", "When files move between classes of storage, one move an item.", default=[], exact=True
        ),
    }
    outputs = {
        "arn": arn("elasticfilesystem:file-system/{id}"),
        "dns_name": output("DnsName", "The name to mount.", recognizable=True),
    }
    for_endpoints = ("dns_name",)
    permissions = Permissions(
        read=("elasticfilesystem:DescribeMountTargets",), write=("iam:CreateServiceLinkedRole", *KEY_ACTIONS)
    )

    service = "efs"
    iam_prefix = "elasticfilesystem"
    id = "{FileSystemId}"
    target = {"FileSystemId": "{id}"}
    finds = Read("DescribeFileSystems", "FileSystems")
    details = [
        Read("DescribeLifecycleConfiguration", "LifecyclePolicies", into="LifecyclePolicies", only="lifecycle_policy")
    ]
    status = STATUS
    creates = Create("CreateFileSystem", "@", taken="FileSystemAlreadyExists")
    updates = [
        Patch("UpdateFileSystem", f"throughput_mode {_RATE}", also="throughput_mode"),
        Patch("PutLifecycleConfiguration", "lifecycle_policy"),
    ]
    deletes = Call("DeleteFileSystem")
    tag_calls = TAG_CALLS
    data = [Always("its files")]
    absent = ("FileSystemNotFound",)
    passing = {"FileSystemInUse": 4, "IncorrectFileSystemLifeCycleState": 2}

    def tidied(self, document: Reply) -> Reply:
        host = f"{document.get('FileSystemId')}.efs.{self.connection.region}.{self.connection.dns_suffix}"
        is_provisioned = document.get("ThroughputMode") == "provisioned"
        return document | {"DnsName": host} | ({} if is_provisioned else {"ProvisionedThroughputInMibps": None})

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if request.get("ThroughputMode") != "provisioned":
            request.pop("ProvisionedThroughputInMibps", None)
        return request

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        targets = Read("DescribeMountTargets", "MountTargets[?LifeCycleState != 'deleting'].MountTargetId")
        return [("aws.efs_mount_target", id) for id in self.items(targets, self.facts(live))]

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        token = values.get("creation_token")
        return [Span(f"EFS token {token}")] if isinstance(token, str) else []

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {**properties, "creation_token": None}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        mode, moves = properties.get("throughput_mode", ""), properties.get("lifecycle_policy")
        if isinstance(mode, str) and (mode == "provisioned") != (_RATE in properties):
            yield "throughput_mode", f"`provisioned` needs `{_RATE}`, and no other mode takes it"
        if "kms_key_id" in properties and not properties.get("encrypted"):
            yield "kms_key_id", "it needs `encrypted: true`"
        if isinstance(moves, list) and any(isinstance(each, dict) and len(each) != 1 for each in moves):
            yield "lifecycle_policy", "give each transition an item of its own"
