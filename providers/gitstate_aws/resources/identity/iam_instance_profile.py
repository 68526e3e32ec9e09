from __future__ import annotations

from gitstate.sdk import Live, Permissions
from gitstate_aws import additions, tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    Data,
    DeclaredType,
    Each,
    Read,
    Scalar,
    TagCalls,
    arn,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import matching
from gitstate_aws.resources.identity.iam import NAME, PATH, PATH_DOC, IamResource

_CLOSED_REGION = "UnauthorizedOperation:service control policy"
_REMOVE_ROLE = Call("RemoveRoleFromInstanceProfile", unless=IamResource.absent, RoleName="{item}")


class InstanceProfile(IamResource, DeclaredType):
    name = "aws.iam_instance_profile"
    doc = "Gives a role to EC2 instances. Its `id` is its name."
    example = """\
server_role:
  type: aws.iam_role
  key: {name: shop-server}
  properties:
    assume_role_policy:
      Version: 2012-10-17
      Statement:
        - Effect: Allow
          Principal: {Service: ec2.amazonaws.com}
          Action: sts:AssumeRole
server_profile:
  type: aws.iam_instance_profile
  key: {name: shop-server}
  properties:
    role: ${{ resources.server_role.name }}
"""
    notes = """\
Profiles belong to the account, not to a region. EC2 sees a new one only after some seconds, which `aws.instance` waits
out. A profile holds one role, so a change takes the old one out first, and running instances may keep the old role's
credentials for up to an hour. A profile that others' instances use, or that has a role which no commit gave it, is
deleted or replaced only with `deletion: force`. Every region is searched, save those that the organization's service
control policies close.
"""
    key = {
        "name": keyed(
            "InstanceProfileName",
            "The profile's name. IAM ignores its case.",
            schema=matching(NAME),
            normalize=str.lower,
        )
    }
    properties = {
        "role": member(
            "RoleName",
            "The role's name.",
            shape=Scalar(matching(NAME)),
            read="Roles[0].RoleName",
            default=None,
            normalize=str.lower,
            holds="aws.iam_role",
        ),
        "path": member("Path", PATH_DOC, schema=matching(PATH), default="/", immutable=True),
    }
    outputs = {
        "arn": arn("Arn", "The profile's ARN."),
        "unique_id": output("InstanceProfileId", "An id that a later profile of this name won't have."),
    }
    permissions = Permissions(read=("ec2:DescribeInstances", "ec2:DescribeRegions"), write=("iam:PassRole",))

    finds = Read("GetInstanceProfile", "InstanceProfile")
    scans = Read("ListInstanceProfiles", "InstanceProfiles", MaxItems=1000)
    creates = Create("CreateInstanceProfile", "InstanceProfile", taken="EntityAlreadyExists")
    updates = [Each("role", Call("AddRoleToInstanceProfile", RoleName="{item}"), _REMOVE_ROLE, removes_first=True)]
    deletes = Call("DeleteInstanceProfile")
    tag_calls = TagCalls("TagInstanceProfile", "UntagInstanceProfile")
    data = [Data("a role that no commit gave it")]
    plain = "role path"
    passing = {**IamResource.passing, "LimitExceeded:InstanceSessionsPerInstanceProfile": 1}

    def parts(self, live: Live) -> dict[str, str]:
        role = live.properties["role"]
        is_ours = not role or role.lower() in map(str.lower, additions.declared(live, "role"))
        return {} if is_ours else {role: f"the role {role}"}

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        """IAM would delete it all the same, and they would lose their credentials. Ours go by config."""
        if force:
            return []
        everywhere = self.connection.runtime.map(self._instances_in, self.connection.regions())
        return [
            ("aws.instance", each["InstanceId"])
            for instances in everywhere
            for each in instances
            if each.get("IamInstanceProfile", {}).get("Arn") == live.outputs["arn"]
            if tags.from_pairs(each.get("Tags")).get(tags.OWNER) != live.owner
        ]

    def _instances_in(self, region: str) -> list[Reply]:
        filters = [{"Name": "instance-state-name", "Values": ["pending", "running", "stopping", "stopped"]}]
        closed = [] if region == self.connection.region else [_CLOSED_REGION]
        ec2 = self.connection.client("ec2", region)
        reservations = ec2.items("DescribeInstances", "Reservations", unless=closed, Filters=filters)
        return [each for reservation in reservations for each in reservation["Instances"]]

    def remove(self, live: Live, force: bool) -> None:
        if role := live.properties["role"]:
            self.send(_REMOVE_ROLE, self.facts(live, item=role))
        super().remove(live, force)
