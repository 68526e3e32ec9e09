from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Live, Permissions, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Always,
    Call,
    Create,
    DeclaredType,
    Filtered,
    Patch,
    Read,
    Sighting,
    Status,
    arn,
    described,
    ec2_tags,
    member,
)
from gitstate_aws.fields import KEY_ACTIONS, key_id
from gitstate_aws.resource import Problems

PART_OF_INSTANCE = "DeleteOnTermination || contains(['/dev/xvda', '/dev/sda1'], Device)"  # of an attachment

_GP3 = {"iops": 3000, "throughput": 125}
_TAKEN_BY = {"iops": ("gp3", "io"), "throughput": ("gp3",)}  # the starts of types' names


class Volume(DeclaredType):
    name = "aws.ebs_volume"
    doc = "A disk that outlives the instances that it is attached to."
    example = """\
disk:
  type: aws.ebs_volume
  key: {tags: {Name: shop-data}}
  properties: {availability_zone: us-east-1a, size: 20, type: gp3, encrypted: true}
"""
    notes = """\
A volume grows in place, after which its file system still has to be grown. A commit that makes it smaller is refused.
AWS takes one change at a time and four a day, and a change can go on for hours after the run, while the volume works.
"""
    key = {"tags": tags.KEY}
    properties = {
        "availability_zone": member("AvailabilityZone", "The zone.", required=True, immutable=True),
        "size": member(
            "Size",
            "The least size in GiB. Without it, the snapshot's.",
            open_ended=True,
            satisfies=lambda live, declared: live >= declared,
        ),
        "type": member("VolumeType", "The kind of disk.", default="gp2"),
        "iops": member("Iops", "Operations a second, for `gp3`, `io1` and `io2`."),
        "throughput": member("Throughput", "MiB a second, for `gp3`."),
        "encrypted": member(
            "Encrypted",
            "Whether it must be encrypted. The account's settings or the snapshot may encrypt it anyway.",
            immutable=True,
            open_ended=True,
            satisfies=lambda live, declared: not declared,
        ),
        "kms_key_id": member(
            "KmsKeyId", "The key. Without it, the account's.", immutable=True, open_ended=True, normalize=key_id
        ),
        "snapshot_id": member("SnapshotId", "A snapshot to start from.", immutable=True, open_ended=True),
        "multi_attach_enabled": member("MultiAttachEnabled", "Whether instances can share it.", default=False),
    }
    outputs = {"arn": arn("ec2:volume/{id}")}
    permissions = Permissions(write=KEY_ACTIONS)

    service = "ec2"
    id = "{VolumeId}"
    target = {"VolumeId": "{id}"}
    finds = Filtered("DescribeVolumes", "Volumes", {"id": "volume-id"})
    details = [
        Read(
            "DescribeVolumesModifications",
            "VolumesModifications",
            into="Modifications",
            Filters=[{"Name": "volume-id", "Values": ["{id}"]}],
        )
    ]
    built_in = f"Operator.Managed || Attachments[?{PART_OF_INSTANCE}]"
    managed_by = """mapping(Tags)."kubernetes.io/created-for/pv/name" && 'Kubernetes'"""
    status = Status(
        "State",
        gone="deleted",
        going="deleting",
        failed="error failed",
        busy="creating modifying",
        reason="StatusMessage",
    )
    creates = Create("CreateVolume", "@")
    updates = [Patch("ModifyVolume", "size type iops throughput multi_attach_enabled")]
    deletes = Call("DeleteVolume")
    tag_calls = ec2_tags("volume")
    data = [Always("the files on it")]
    absent = ("InvalidVolume.NotFound",)
    passing = {"VolumeInUse": 4, "IncorrectState": 1}

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._earlier_change: dict[str, Any] = {}  # for each volume that this run changes, when its last change began

    def tidied(self, document: Reply) -> Reply:
        """A change that failed leaves the volume as it was, so only this run's counts."""
        last, id = _last_change(document), document.get("VolumeId", "")
        state, began = last.get("ModificationState"), last.get("StartTime")
        if state == "modifying" or (state == "failed" and self._earlier_change.get(id, began) != began):
            return document | {"State": state, "StatusMessage": last.get("StatusMessage")}
        return document

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live | None:
        live = super().parse(sighting, wanted)
        return replace(live, defaults=_GP3) if live and live.properties["type"] == "gp3" else live

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self._earlier_change[live.id] = _last_change(described(live).document).get("StartTime")
        kind = changes.get("type", live.properties["type"])
        if "type" in changes:  # or EC2 would pick the rates
            changes = {**changes, **{name: desired.properties[name] for name in _GP3 if name in desired.properties}}
        super().change(live, desired, {n: v for n, v in changes.items() if kind.startswith(_TAKEN_BY.get(n, ""))})

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        attached = (each for each in described(live).document.get("Attachments", ()) if each.get("State") == "attached")
        return [("aws.volume_attachment", f"{live.id}/{each.get('InstanceId')}") for each in attached]

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        """EC2 also gives the rates that a type implies."""
        kind = properties["type"]
        return {n: value for n, value in properties.items() if kind.startswith(_TAKEN_BY.get(n, ""))}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if not properties.keys() & {"size", "snapshot_id"}:
            yield "size", "give it, or a `snapshot_id`"
        if "kms_key_id" in properties and not properties.get("encrypted"):
            yield "kms_key_id", "it needs `encrypted: true`"
        if isinstance(kind := properties.get("type", "gp2"), str):
            for name, kinds in _TAKEN_BY.items():
                if name in properties and not kind.startswith(kinds):
                    yield name, f"a volume of the type `{kind}` takes none"
            if kind.startswith("io") and "iops" not in properties:
                yield "type", f"`{kind}` needs `iops`"


def _last_change(document: Values) -> Values:
    return max(document.get("Modifications", ()), key=lambda each: str(each.get("StartTime")), default={})
