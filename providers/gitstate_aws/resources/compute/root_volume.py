"""An instance's root volume, which EC2 describes and changes apart from the instance."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import Field, ProviderError, Values
from gitstate_aws.casing import to_api
from gitstate_aws.client import Client, Reply
from gitstate_aws.fields import BOOLEAN, matching, number, one_of, present, record

_MODIFIABLE = {"volume_size": "Size", "volume_type": "VolumeType", "iops": "Iops", "throughput": "Throughput"}
_FIXED = {"encrypted": "Encrypted", "kms_key_id": "KmsKeyId"}


def _needs_new_volume(before: Values | None, after: Values | None) -> bool:
    if not before:  # EC2 lists the volume only some time after the instance
        return False
    after = after or {}
    shrinks = after.get("volume_size", float("inf")) < before.get("volume_size", 0)
    return shrinks or any(name in after and after[name] != before.get(name) for name in _FIXED)


FIELD = Field(
    record(
        volume_size=number(1),
        volume_type=one_of("gp2", "gp3", "io1", "io2", "standard"),
        iops=number(100),
        throughput=number(125),
        encrypted=BOOLEAN,
        kms_key_id=matching("^arn:.+:key/"),
        delete_on_termination=BOOLEAN,
    ),
    "The root volume; `volume_size` is in GiB and `kms_key_id` is a key's ARN. What is left out comes from the image."
    " A smaller size or other encryption needs a new instance.",
    entries=True,
    immutable=_needs_new_volume,
)


def mappings(api: Client, image: str, wanted: Values) -> list[Values]:
    images = [each for each in api.read("DescribeImages", ImageIds=[image])["Images"] if each["ImageId"] == image]
    if not images:
        raise ProviderError(f"ec2:DescribeImages does not list {image}", "Check `ami`: each region has its own ids.")
    return [{"DeviceName": images[0]["RootDeviceName"], "Ebs": to_api(wanted)}]


def read(api: Client, instance: Reply) -> dict[str, Any] | None:
    attachment = _attachment(instance)
    if not attachment:
        return None
    filters = [{"Name": "volume-id", "Values": [attachment["VolumeId"]]}]
    for volume in api.items("DescribeVolumes", "Volumes", Filters=filters):
        found = present({name: volume.get(member) for name, member in (_MODIFIABLE | _FIXED).items()})
        return found | {"delete_on_termination": attachment["DeleteOnTermination"]}
    return None


def change(api: Client, instance: Reply, current: Values, wanted: Values, declared: Values) -> None:
    """`wanted` also has what config leaves out, as it is now."""
    attachment = _attachment(instance)
    if not attachment:
        raise ProviderError(f"{instance['InstanceId']} has no EBS root volume", "Remove `root_block_device`.")
    differing = {name: value for name, value in wanted.items() if value != current.get(name)}
    if "delete_on_termination" in differing:
        ebs = {"DeleteOnTermination": differing["delete_on_termination"]}
        devices = [{"DeviceName": instance["RootDeviceName"], "Ebs": ebs}]
        api.write("ModifyInstanceAttribute", InstanceId=instance["InstanceId"], BlockDeviceMappings=devices)
    request = {member: differing[name] for name, member in _MODIFIABLE.items() if name in differing}
    if request.get("VolumeType") in ("gp3", "io1", "io2"):  # a change of type resets the rate to 3,000
        request["Iops"] = (declared if request["VolumeType"] == "gp3" else wanted).get("iops")
    if request:
        api.write("ModifyVolume", VolumeId=attachment["VolumeId"], **request)


def _attachment(instance: Reply) -> Reply:
    devices = {each["DeviceName"]: each.get("Ebs", {}) for each in instance.get("BlockDeviceMappings", ())}
    return dict(devices.get(instance.get("RootDeviceName"), {}))
