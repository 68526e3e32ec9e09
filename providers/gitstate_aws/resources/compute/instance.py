from __future__ import annotations

import base64
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from gitstate.sdk import Desired, Field, Live, Permissions, ProviderError, Query, Span, State, Unfinished, Values
from gitstate_aws import emulator, tags
from gitstate_aws.casing import from_api, pascal, to_api
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    Data,
    DeclaredType,
    Filtered,
    Sighting,
    Status,
    arn,
    described,
    ec2_tags,
    output,
)
from gitstate_aws.ec2 import tag_specifications
from gitstate_aws.errors import Absent
from gitstate_aws.fields import KEY_ACTIONS, TEXT, TEXTS, allow, flag, number, one_of, present, record, text, unordered
from gitstate_aws.resources.compute import root_volume
from gitstate_aws.resources.network import private_addresses
from gitstate_aws.unshown import unless_shown

_RESTART_TAG = "gitstate:restart"
_WHILE_STOPPED = ("instance_type", "user_data", "ebs_optimized")
_PROTECTIONS = {"disable_api_termination": "DisableApiTermination", "disable_api_stop": "DisableApiStop"}
_METADATA = record(
    http_endpoint=one_of("enabled", "disabled"),
    http_tokens=one_of("required", "optional"),
    http_put_response_hop_limit=number(1, 64),
    instance_metadata_tags=one_of("enabled", "disabled"),
)


class Instance(DeclaredType):
    name = "aws.instance"
    doc = "An EC2 virtual machine."
    example = """\
server:
  type: aws.instance
  key:
    tags: {Name: shop-server}
  properties:
    ami: ami-12c6146b
    instance_type: t3.micro
    root_block_device: {volume_size: 20, volume_type: gp3}
    metadata_options: {http_tokens: required}
"""
    notes = """\
A change to `instance_type`, `user_data` or `ebs_optimized` stops the instance and starts it again, which gives it a new
public address. Meanwhile it has the tag `gitstate:restart`, so that a run that is cut short is finished by the next.
An instance that was already stopped stays stopped. Most images run `user_data` only on their first boot.

A new `ami` replaces the instance, and is refused for its disks. Give an instance that keeps nothing on them
`deletion: force`. Or keep the disk, with `delete_on_termination: false` under `root_block_device` in an earlier
commit. A public address that AWS picked doesn't count: an `aws.eip` is one that lasts.

gitstate never lifts `disable_api_termination` or `disable_api_stop`, and either blocks a delete: set it to `false` in
an earlier commit. The second also blocks a change that needs a stop.

After a larger `volume_size`, the file system still has to be grown. AWS limits how often a volume can be changed.
The `kms:` permissions are needed only for a root volume under a key of your own.

moto can't change `monitoring` or swap one `iam_instance_profile` for another, so these are tested only with botocore's
Stubber.
"""
    key = {"tags": tags.KEY}
    properties = {
        "ami": text("The image's id.", "^ami-", required=True, immutable=True),
        "instance_type": text("The size, such as `t3.micro`."),
        "subnet_id": text("The subnet. Without it, one of the default VPC.", immutable=True, holds=True),
        "vpc_security_group_ids": Field(
            {**TEXTS, "minItems": 1},
            "Security groups. Without them, the VPC's default.",
            default=None,
            normalize=unordered,
            holds=True,
        ),
        "availability_zone": text("The zone, which a subnet already implies.", immutable=True, open_ended=True),
        "private_ip": text("The private IPv4 address. Without it, AWS picks one.", immutable=True, open_ended=True),
        "associate_public_ip_address": flag(
            "Whether it gets a public address at launch, whatever the subnet says.", create_only=True
        ),
        "key_name": text("The key pair for SSH.", immutable=True),
        "iam_instance_profile": text("The name of an instance profile.", r"^[\w+=,.@-]{1,128}$", default=None),
        "user_data": Field({**TEXT, "maxLength": 16384}, "A script or cloud-init config, as plain text.", default=""),
        "monitoring": flag("Whether CloudWatch gets metrics every minute.", default=False),
        "ebs_optimized": flag("Whether it has dedicated bandwidth to its volumes."),
        "source_dest_check": flag("Whether it drops traffic meant for others. Off for a router.", default=True),
        "disable_api_termination": flag("Whether AWS refuses to terminate it.", default=False),
        "disable_api_stop": flag("Whether AWS refuses to stop or terminate it.", default=False),
        "metadata_options": Field(
            _METADATA, "The metadata service. What is left out comes from the image and the account.", entries=True
        ),
        "root_block_device": root_volume.FIELD,
    }
    outputs = {
        "arn": arn("ec2:instance/{id}", "The instance's ARN."),
        "private_dns": output("PrivateDnsName", "Its name inside the VPC."),
        "public_ip": output("PublicIpAddress", "Its public IPv4 address, if it has one.", changes_with=_WHILE_STOPPED),
        "public_dns": output("PublicDnsName", "Its public name, if it has one.", changes_with=_WHILE_STOPPED),
        "instance_state": output("State.Name", "Such as `running` or `stopped`."),
    }
    for_endpoints = ("public_ip", "private_ip")
    permissions = allow(
        "ec2",
        read="DescribeInstanceAttribute DescribeVolumes",
        write="DescribeSecurityGroups StopInstances StartInstances ModifyInstanceAttribute ModifyVolume"
        " ModifyInstanceMetadataOptions MonitorInstances UnmonitorInstances DescribeImages"
        " DescribeIamInstanceProfileAssociations AssociateIamInstanceProfile DisassociateIamInstanceProfile"
        " ReplaceIamInstanceProfileAssociation ModifyNetworkInterfaceAttribute",
        also=Permissions(write=("iam:PassRole", *KEY_ACTIONS)),
    )
    plain = """
        ami instance_type subnet_id vpc_security_group_ids availability_zone private_ip key_name iam_instance_profile
        root_block_device"""
    timeout = 1200

    service = "ec2"
    id = "{InstanceId}"
    finds = Filtered("DescribeInstances", "Reservations[].Instances[]", {"id": "instance-id"})
    built_in = "Operator.Managed"
    status = Status("State.Name", gone="terminated", going="shutting-down", ready="running stopped")
    creates = Create("RunInstances")
    deletes = Call("TerminateInstances", InstanceIds=["{id}"])
    tag_calls = ec2_tags("instance")
    data = [Data("the disks that AWS deletes with it")]
    absent = ("InvalidInstanceID.NotFound",)
    passing = {
        "InvalidSubnetID.NotFound": 1,
        "InvalidGroup.NotFound": 1,
        "InvalidParameterValue:IAM Instance Profile": 2,
        "InvalidParameterValue:has no associated IAM Roles": 2,
        "InvalidParameterValue:LaunchPlan instance type does not match": 4,  # a start just after a change of type
        "InvalidIPAddress.InUse": 2,
        "IncorrectInstanceState": 2,
        "IncorrectState": 1,
    }

    def parse(self, sighting: Sighting, wanted: frozenset[str]) -> Live:
        item = present(sighting.document)
        id, tagged = item["InstanceId"], tags.from_pairs(item.get("Tags"))
        metadata = from_api(item.get("MetadataOptions", {}))
        properties = {
            "ami": item["ImageId"],
            "instance_type": item.get("InstanceType"),
            "subnet_id": item.get("SubnetId"),
            "vpc_security_group_ids": unordered(group["GroupId"] for group in item.get("SecurityGroups", ())),
            "availability_zone": item.get("Placement", {}).get("AvailabilityZone"),
            "private_ip": item.get("PrivateIpAddress"),
            "key_name": item.get("KeyName"),
            "iam_instance_profile": item.get("IamInstanceProfile", {}).get("Arn", "").rpartition("/")[2] or None,
            "monitoring": item.get("Monitoring", {}).get("State") in ("enabled", "pending"),
            "ebs_optimized": item.get("EbsOptimized", False),
            "source_dest_check": item.get("SourceDestCheck", True),
            "metadata_options": {name: value for name, value in metadata.items() if name in _METADATA["properties"]},
        }
        if "user_data" in wanted:
            properties["user_data"] = self._user_data(id)
        for name in wanted & _PROTECTIONS.keys():
            properties[name] = bool(self._attribute(id, _PROTECTIONS[name]))
        if "root_block_device" in wanted:
            properties["root_block_device"] = root_volume.read(self.api, item)
        live: Live = self.described(Sighting(item, {}), tagged, properties)
        live = unless_shown(live, "instance_type", "availability_zone")
        unfinished = frozenset(tagged.get(_RESTART_TAG, "").split()) & set(_WHILE_STOPPED)
        usual = [group["GroupId"] for group in item.get("SecurityGroups", ()) if group.get("GroupName") == "default"]
        return replace(live, unfinished=unfinished, defaults={"vpc_security_group_ids": usual or None})

    def item(self, id: str) -> Reply:
        """A new description, for an update that has already changed something."""
        for sighting in self.sightings([Query({}, id=id)]):
            if sighting.document["InstanceId"] == id:
                return sighting.document
        raise Absent(f"ec2:DescribeInstances does not list {id}")

    def _attribute(self, id: str, name: str) -> Any:
        reply = self.api.read("DescribeInstanceAttribute", InstanceId=id, Attribute=name[0].lower() + name[1:])
        return reply.get(name, {}).get("Value")

    def _user_data(self, id: str) -> str:
        encoded = self._attribute(id, "UserData")
        try:
            return base64.b64decode(encoded or "").decode(errors="replace")
        except ValueError:
            if emulator.garbles_cleared_user_data(self.api):
                return ""
            raise ProviderError(f"the user data of {id} came back as text that is not base64") from None

    def create(self, desired: Desired) -> Live:
        wanted = desired.properties
        volume = wanted.get("root_block_device")
        plain = (
            "instance_type",
            "key_name",
            "user_data",
            "ebs_optimized",
            *_PROTECTIONS,
            "metadata_options",
        )
        reply = self.api.write(
            "RunInstances",
            ImageId=wanted["ami"],
            MinCount=1,
            MaxCount=1,
            ClientToken=str(uuid.uuid4()),  # a token used before would return that instance, even if it is dead
            Placement=present({"AvailabilityZone": wanted.get("availability_zone")}) or None,
            IamInstanceProfile=present({"Name": wanted.get("iam_instance_profile")}) or None,
            Monitoring={"Enabled": True} if wanted.get("monitoring") else None,
            BlockDeviceMappings=root_volume.mappings(self.api, wanted["ami"], volume) if volume else None,
            TagSpecifications=tag_specifications("instance", desired),
            **to_api(present({name: wanted.get(name) for name in plain})),
            **_network(wanted),
        )
        item = reply["Instances"][0] | {"Tags": tags.to_pairs(tags.at_creation(desired))}  # not always repeated
        live = self.parse(Sighting(item, {}), frozenset())
        sent = ("user_data", *_PROTECTIONS, "root_block_device", "iam_instance_profile")
        return replace(live, properties={**live.properties, **{name: wanted[name] for name in sent if name in wanted}})

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        wanted = desired.properties
        if not live or live.outputs["instance_state"] == "stopped":
            return
        due = [name for name in _WHILE_STOPPED if name in wanted and wanted[name] != live.properties.get(name)]
        if due and wanted.get("disable_api_stop") and live.properties.get("disable_api_stop"):
            raise ProviderError(
                f"another `{due[0]}` needs a stop, and AWS protects the instance from that",
                "Give it `disable_api_stop: false` too, and turn that on again in a later commit.",
            )

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        protections = {name: changes[name] for name in _PROTECTIONS if name in changes}
        for name in (name for name, is_on in protections.items() if not is_on):
            self._modify(live, **_setting(name, False))
        self._change_while_stopped(live, changes)
        for name in (name for name, is_on in protections.items() if is_on):
            self._modify(live, **_setting(name, True))
        if "source_dest_check" in changes:
            self._modify_interface(live, **_setting("source_dest_check", changes["source_dest_check"]))
        if "vpc_security_group_ids" in changes:
            self._modify_interface(
                live, Groups=unordered(changes["vpc_security_group_ids"] or self._default_groups(live))
            )
        if "monitoring" in changes:
            self.api.write("MonitorInstances" if changes["monitoring"] else "UnmonitorInstances", InstanceIds=[live.id])
        if changes.get("metadata_options"):
            self.api.write("ModifyInstanceMetadataOptions", InstanceId=live.id, **to_api(changes["metadata_options"]))
        if "iam_instance_profile" in changes:
            self._change_profile(live, changes["iam_instance_profile"])
        if changes.get("root_block_device"):
            current = live.properties.get("root_block_device") or {}
            declared = desired.properties.get("root_block_device") or {}
            root_volume.change(self.api, self.item(live.id), current, changes["root_block_device"], declared)

    def _default_groups(self, live: Live) -> list[str]:
        terms = {"vpc-id": self.item(live.id)["VpcId"], "group-name": "default"}
        filters = [{"Name": name, "Values": [value]} for name, value in terms.items()]
        return [
            group["GroupId"] for group in self.api.items("DescribeSecurityGroups", "SecurityGroups", Filters=filters)
        ]

    def _change_while_stopped(self, live: Live, changes: Values) -> None:
        """One stage a call: tag and stop; modify and start; remove the tag."""
        due = [name for name in _WHILE_STOPPED if name in changes and changes[name] != live.properties.get(name)]
        running = live.outputs["instance_state"] != "stopped"
        if due and running:
            self.add_tags(live, {_RESTART_TAG: " ".join(due)})
            self.api.write("StopInstances", InstanceIds=[live.id])
            raise Unfinished("the instance to stop")
        for name in due:
            if name == "user_data" and changes[name]:  # AWS and moto agree on how only this form is encoded
                self._modify(live, Attribute="userData", Value=base64.b64encode(changes[name].encode()).decode())
            else:
                self._modify(live, **_setting(name, changes[name]))
        if live.unfinished and not running:
            self.api.write("StartInstances", InstanceIds=[live.id])
            raise Unfinished("the instance to start")
        if live.unfinished:
            self.remove_tags(live, [_RESTART_TAG])

    def _change_profile(self, live: Live, name: str | None) -> None:
        filters = [{"Name": "instance-id", "Values": [live.id]}]
        found = self.api.items(
            "DescribeIamInstanceProfileAssociations", "IamInstanceProfileAssociations", Filters=filters
        )
        current = next((each["AssociationId"] for each in found if each["State"].startswith("associat")), None)
        if current and name and live.outputs["instance_state"] == "running":
            self.api.write(
                "ReplaceIamInstanceProfileAssociation", AssociationId=current, IamInstanceProfile={"Name": name}
            )
            return
        if current:
            self.api.write("DisassociateIamInstanceProfile", AssociationId=current)
        if name:
            self.api.write("AssociateIamInstanceProfile", InstanceId=live.id, IamInstanceProfile={"Name": name})

    def _modify(self, live: Live, **change: Any) -> None:
        self.api.write("ModifyInstanceAttribute", InstanceId=live.id, **change)

    def _modify_interface(self, live: Live, **change: Any) -> None:
        """An instance stands for its primary network interface only while it has no other."""
        several = ["InvalidInstanceID:multiple interfaces"]
        if not self.api.write("ModifyInstanceAttribute", unless=several, InstanceId=live.id, **change):
            primary = min(self.item(live.id)["NetworkInterfaces"], key=_position)
            self.api.write(
                "ModifyNetworkInterfaceAttribute", NetworkInterfaceId=primary["NetworkInterfaceId"], **change
            )

    def contents(self, live: Live) -> str | None:
        """An address that AWS picked doesn't count: any stop gives it up."""
        if live.is_new or live.state is State.GOING:
            return None
        item = described(live).document
        volumes = {each["DeviceName"]: each["Ebs"] for each in item.get("BlockDeviceMappings", ()) if "Ebs" in each}
        disks = [f"the disk {each['VolumeId']}" for each in volumes.values() if each.get("DeleteOnTermination", True)]
        # A root disk that isn't listed is on the host, or too new to show.
        return ", ".join(disks if item.get("RootDeviceName") in volumes else ["its root disk", *disks]) or None

    def obstacle(self, live: Live) -> tuple[str, str] | None:
        if lifted := [f"`{name}: false`" for name in _PROTECTIONS if live.properties.get(name)]:
            return "AWS protects it from deletion", f"First apply a commit that gives it {' and '.join(lifted)}."
        return None

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        return private_addresses.claimed(values)

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        """The subnet implies the zone, and AWS doesn't say whether a person chose the address."""
        optimized = properties["ebs_optimized"] or None
        volume = properties.get("root_block_device")
        if volume and volume.get("volume_type") in ("gp2", "standard"):  # EC2 shows a rate, and takes none
            properties = {**properties, "root_block_device": {name: v for name, v in volume.items() if name != "iops"}}
        return {**properties, "availability_zone": None, "private_ip": None, "ebs_optimized": optimized}


def _setting(name: str, value: Any) -> dict[str, Any]:
    """A property as the Modify...Attribute calls take it."""
    return {pascal(name): {"Value": value}}


def _position(interface: Reply) -> tuple[int, int]:
    attachment = interface["Attachment"]
    return attachment.get("NetworkCardIndex", 0), attachment["DeviceIndex"]


def _network(wanted: Values) -> dict[str, Any]:
    """The public address can only be chosen on an interface, and then the rest must go there too."""
    place = present({"SubnetId": wanted.get("subnet_id"), "PrivateIpAddress": wanted.get("private_ip")})
    groups = unordered(wanted.get("vpc_security_group_ids", ()))
    public = wanted.get("associate_public_ip_address")
    if public is None:
        return place | present({"SecurityGroupIds": groups})
    return {
        "NetworkInterfaces": [place | present({"DeviceIndex": 0, "AssociatePublicIpAddress": public, "Groups": groups})]
    }
