from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Permissions, Span, Values
from gitstate_aws.declared import Call, Create, DeclaredType, Filtered, InTerraform, Nothing, Status, keyed, member
from gitstate_aws.fields import KEY_ACTIONS
from gitstate_aws.resources.compute.ebs_volume import PART_OF_INSTANCE


class VolumeAttachment(DeclaredType):
    name = "aws.volume_attachment"
    doc = "Attaches an EBS volume to an instance in its zone."
    given = "aws.ebs_volume"
    example = """\
server:
  type: aws.instance
  key: {tags: {Name: shop-server}}
  properties: {ami: ami-12c6146b, instance_type: t3.micro, availability_zone: us-east-1a}
server_disk:
  type: aws.volume_attachment
  key: {volume_id: "${{ resources.disk.id }}", instance_id: "${{ resources.server.id }}"}
  properties: {device_name: /dev/sdf}
"""
    notes = """\
A volume that moves to another instance is detached first. A run waits while the old instance has it mounted, and never
forces it off, which could lose writes: unmount it, or stop that instance.
"""
    key = {
        "volume_id": keyed("VolumeId", "The volume.", parent="aws.ebs_volume", holds=True),
        "instance_id": keyed("InstanceId", "The instance.", parent="aws.instance"),
    }
    properties = {"device_name": member("Device", "Such as `/dev/sdf`.", required=True, immutable=True)}
    permissions = Permissions(write=KEY_ACTIONS)

    service = "ec2"
    finds = Filtered("DescribeVolumes", "Volumes[].Attachments[]", {"volume_id": "volume-id"})
    built_in = f"{PART_OF_INSTANCE} || !InstanceId"
    status = Status("State", gone="detached", going="detaching busy", busy="attaching")
    creates = Create("AttachVolume", "@")
    deletes = Call("DetachVolume", unless=["IncorrectState:available", "InvalidInstanceID.NotFound"])
    data = [Nothing("the volume keeps its files")]
    terraform = InTerraform(id="vai-{volume_id}-{instance_id}")  # its reads go by the attributes
    absent = ("InvalidAttachment.NotFound", "InvalidVolume.NotFound")
    passing = {"IncorrectState": 4, "VolumeInUse": 2, "InvalidInstanceID.NotFound": 1}

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        volume, instance, device = (values.get(name) for name in ("volume_id", "instance_id", "device_name"))
        if isinstance(volume, str):
            yield Span(f"attachment of {volume}")
        if isinstance(instance, str) and isinstance(device, str):
            yield Span(f"device {device} of {instance}")
