from __future__ import annotations

import base64
from typing import Any

from gitstate.sdk import Desired, Live, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Converted,
    Create,
    DeclaredType,
    Entries,
    Nested,
    Nothing,
    Put,
    Read,
    Scalar,
    TagCalls,
    arn,
    ec2_tags,
    keyed,
    member,
    output,
)
from gitstate_aws.declared.members import Member
from gitstate_aws.fields import BOOLEAN, TEXTS, allow
from gitstate_aws.resource import Problems

_PROMOTE = "update_default_version"
_TAGS = ec2_tags("launch-template")


class _Stated(Scalar):
    """A switch that the image or the subnet decides when it is left out, so `false` says more than nothing."""

    def covers(self, live: Any, declared: Any) -> bool:
        return bool(live == declared)


def _data(path: str, doc: str, **options: Any) -> Member:
    return member(f"LaunchTemplateData.{path}", doc, **{"default": None, **options})


def _texts(name: str) -> Converted:
    """A list of text, for which the API has records of one member."""
    return Converted(
        TEXTS, lambda texts: [{name: text} for text in texts], lambda found: [each.get(name) for each in found]
    )


def _encoded(text: str) -> str:
    try:
        return base64.b64encode(base64.b64decode("".join(text.split()), validate=True)).decode()
    except ValueError:
        raise ValueError("expected base64, as from `${{ file('boot.sh') | base64 }}`") from None


_VERSIONED = {
    "description": member("VersionDescription", "What the newest version is for.", default=None),
    "image_id": _data("ImageId", "The image."),
    "instance_type": _data("InstanceType", "The size, such as `t3.micro`."),
    "instance_requirements": _data("InstanceRequirements", "What any size must have, in place of `instance_type`."),
    "key_name": _data("KeyName", "The key pair for SSH."),
    "user_data": _data("UserData", "A script or cloud-init config, in base64.", spell=_encoded, guarded=True),
    "iam_instance_profile": _data("IamInstanceProfile", "An instance profile's `arn` or `name`."),
    "vpc_security_group_ids": _data("SecurityGroupIds", "Security groups, without `network_interfaces`.", default=[]),
    "network_interfaces": _data("NetworkInterfaces", "The network interfaces.", default=[]),
    "block_device_mappings": _data("BlockDeviceMappings", "Disks, and changes to the image's.", default=[]),
    "ebs_optimized": _data("EbsOptimized", "Whether an instance has dedicated bandwidth to its volumes."),
    "metadata_options": _data("MetadataOptions", "The metadata service."),
    "monitoring": _data("Monitoring", "Whether CloudWatch gets metrics every minute."),
    "placement": _data("Placement", "The zone, the placement group and the tenancy."),
    "private_dns_name_options": _data("PrivateDnsNameOptions", "How instances are named in the VPC."),
    "instance_market_options": _data("InstanceMarketOptions", "For Spot instances and capacity blocks."),
    "capacity_reservation_specification": _data("CapacityReservationSpecification", "The reserved capacity to use."),
    "credit_specification": _data("CreditSpecification", "How a burstable size pays for its CPU."),
    "cpu_options": _data("CpuOptions", "Cores and threads."),
    "enclave_options": _data("EnclaveOptions", "Whether Nitro Enclaves are on."),
    "hibernation_options": _data("HibernationOptions", "Whether an instance can hibernate."),
    "maintenance_options": _data("MaintenanceOptions", "Whether EC2 recovers an impaired instance."),
    "license_specification": _data("LicenseSpecifications", "License Manager's configurations.", default=[]),
    "disable_api_termination": _data("DisableApiTermination", "Whether AWS refuses to terminate an instance."),
    "disable_api_stop": _data("DisableApiStop", "Whether AWS refuses to stop an instance."),
    "instance_initiated_shutdown_behavior": _data("InstanceInitiatedShutdownBehavior", "What a shutdown does."),
    "tag_specifications": _data(
        "TagSpecifications", "Tags for the instances, and for what they come with.", default=[]
    ),
}


class LaunchTemplate(DeclaredType):
    name = "aws.launch_template"
    doc = "The settings that an Auto Scaling group or a node group launches instances with."
    example = """\
template:
  type: aws.launch_template
  key: {name: shop-web}
  properties:
    image_id: ami-12c6146b
    instance_type: t3.micro
    metadata_options: {http_tokens: required}
    block_device_mappings: [{device_name: /dev/xvda, ebs: {volume_size: 20, volume_type: gp3}}]
"""
    notes = """\
The properties describe the newest version, and a change to any of them makes another. Give a group the template's
`latest_version`, and the same run moves it on. Earlier versions stay until the template is deleted.
"""
    key = {"name": keyed("LaunchTemplateName", "The template's name.", pattern=r"^[\w().\-/]{3,128}$")}
    properties = {
        **_VERSIONED,
        _PROMOTE: member(
            "IsLatestDefault",
            "Whether the newest version is made the default one.",
            shape=Scalar(BOOLEAN),
            open_ended=True,
            satisfies=lambda live, declared: not declared,
        ),
    }
    nested = {
        **dict.fromkeys(("DeleteOnTermination", "AssociatePublicIpAddress"), Nested(shape=_Stated(BOOLEAN))),
        "Tags": Nested(shape=Entries()),
        "Groups": Nested(name="security_groups"),
        "DeviceIndex": Nested(default=0),
        "Ipv6Addresses": Nested(shape=_texts("Ipv6Address")),
        "Ipv4Prefixes": Nested(shape=_texts("Ipv4Prefix")),
        "Ipv6Prefixes": Nested(shape=_texts("Ipv6Prefix")),
        "PrivateIpAddresses": Nested(name="ipv4_addresses", shape=_texts("PrivateIpAddress")),
        "SecondaryPrivateIpAddressCount": Nested(name="ipv4_address_count"),
    }
    outputs = {
        "arn": arn("ec2:launch-template/{id}"),
        "latest_version": output("LatestVersionNumber", "The newest version.", changes_with=tuple(_VERSIONED)),
        "default_version": output("DefaultVersionNumber", "The default version.", changes_with=tuple(properties)),
    }
    plain = "network_interfaces block_device_mappings placement credit_specification instance_* tag_specifications"
    permissions = allow("ec2", write="ModifyLaunchTemplate")

    service = "ec2"
    id = "{LaunchTemplateId}"
    finds = Read("DescribeLaunchTemplates", "LaunchTemplates", LaunchTemplateNames=["{name}"])
    details = [
        Read(
            "DescribeLaunchTemplateVersions",
            "LaunchTemplateVersions[].{LaunchTemplateData: LaunchTemplateData, VersionDescription: VersionDescription}",
            Versions=lambda facts: [str(facts.get("LatestVersionNumber", "$Latest"))],
        )
    ]
    built_in = "Operator.Managed"
    creates = Create("CreateLaunchTemplate", "LaunchTemplate", taken="InvalidLaunchTemplateName.AlreadyExistsException")
    updates = [Put("CreateLaunchTemplateVersion")]
    deletes = Call("DeleteLaunchTemplate", LaunchTemplateName=None, LaunchTemplateId="{id}")
    tag_calls = TagCalls(
        _TAGS.add,
        _TAGS.remove,
        Read("DescribeTags", Filters=[{"Name": "resource-id", "Values": ["{id}"]}]),  # emulators' listings go stale
        at_create=_TAGS.at_create,
    )
    managed_by = """mapping(Tags)."eks:nodegroup-name" && 'EKS'"""
    data = [Nothing()]
    absent = (
        "InvalidLaunchTemplateName.NotFoundException",
        "InvalidLaunchTemplateId.NotFound",
        "InvalidLaunchTemplateId.NotFoundException",
        "InvalidLaunchTemplateId.VersionNotFound",
    )

    def tidied(self, document: Reply) -> Reply:
        data = dict(document.get("LaunchTemplateData") or {})
        # moto lists the template's own tags here too, with the owner mark.
        tagging = [each for each in data.pop("TagSpecifications", ()) if each.get("ResourceType") != "launch-template"]
        return document | {
            "LaunchTemplateData": data | ({"TagSpecifications": tagging} if tagging else {}),
            "IsLatestDefault": document.get("DefaultVersionNumber") == document.get("LatestVersionNumber"),
        }

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation.startswith("CreateLaunchTemplate"):
            request.setdefault("LaunchTemplateData", {})
        return request

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """Groups are about to be given the versions, so reads must show them."""

        def version(name: str) -> int:
            return max((each[name] for each in self.items(self.finds, self.facts(live))), default=0)

        seen = [live.outputs["latest_version"]]

        def is_newer() -> bool:
            seen.append(version("LatestVersionNumber"))  # EC2 skips the number of a version that was deleted
            return bool(seen[-1] > seen[0])

        if versioned := {name: value for name, value in changes.items() if name != _PROMOTE}:
            super().change(live, desired, versioned)
            self.until_read(is_newer)
        if desired.properties.get(_PROMOTE):
            self.api.write("ModifyLaunchTemplate", LaunchTemplateId=live.id, DefaultVersion=str(seen[-1]))
            self.until_read(lambda: version("DefaultVersionNumber") == seen[-1])

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return super().declarable(key, {**properties, _PROMOTE: None})

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if not properties.keys() - {"description", "tags", _PROMOTE}:
            yield "name", "EC2 refuses a template that sets nothing"
        if properties.get("vpc_security_group_ids") and properties.get("network_interfaces"):
            yield "vpc_security_group_ids", "with `network_interfaces`, they go in each one's `security_groups`"
        if "instance_type" in properties and "instance_requirements" in properties:
            yield "instance_type", "give it or `instance_requirements`, not both"
