from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Desired, Live, Output, Permissions, Query, Values
from gitstate_aws import additions, tags
from gitstate_aws.client import Reply
from gitstate_aws.fields import allow, text
from gitstate_aws.resource import NamedResource
from gitstate_aws.resources.identity.iam import IamResource
from gitstate_aws.resources.identity.iam_role import NAME, PATH
from gitstate_aws.tags import Tagging

_CLOSED_REGION = "UnauthorizedOperation:service control policy"


class InstanceProfile(IamResource, NamedResource):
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
    key = {"name": text("The profile's name. IAM ignores its case.", NAME, required=True, normalize=str.lower)}
    properties = {
        "role": text("The role's name.", NAME, default=None, normalize=str.lower, holds="aws.iam_role"),
        "path": PATH,
        "tags": tags.PROPERTY,
    }
    outputs = {
        "arn": Output("The profile's ARN.", identifies=True),
        "unique_id": Output("An id that a later profile of this name won't have."),
    }
    permissions = allow(
        "iam",
        read="GetInstanceProfile",
        write="CreateInstanceProfile DeleteInstanceProfile AddRoleToInstanceProfile RemoveRoleFromInstanceProfile"
        " PassRole TagInstanceProfile UntagInstanceProfile",
        scan="ListInstanceProfiles",
        also=Permissions(read=("ec2:DescribeInstances", "ec2:DescribeRegions")),
    )

    tagging = Tagging("TagInstanceProfile", "UntagInstanceProfile", "InstanceProfileName")
    passing = {"ConcurrentModification": 1, "DeleteConflict": 1, "LimitExceeded:InstanceSessionsPerInstanceProfile": 1}

    def predict(self, key: Values) -> Values:
        return {"id": key["name"]}

    def read(self, query: Query) -> Live | None:
        reply = self.api.get("GetInstanceProfile", InstanceProfileName=query.key["name"])
        return self._parse(reply["InstanceProfile"]) if reply else None

    def scan(self) -> Iterable[Query]:
        items = self.api.items("ListInstanceProfiles", "InstanceProfiles", MaxItems=1000)
        return [Query({"name": item["InstanceProfileName"]}) for item in items]

    def _parse(self, item: Reply) -> Live:
        properties = {"role": next((role["RoleName"] for role in item["Roles"]), None), "path": item["Path"]}
        outputs = {"arn": item["Arn"], "unique_id": item["InstanceProfileId"]}
        return self.live(item["InstanceProfileName"], tags.from_pairs(item.get("Tags")), properties, outputs)

    def create(self, desired: Desired) -> Live:
        pairs = tags.to_pairs(tags.at_creation(desired))
        reply = self.api.write(
            "CreateInstanceProfile",
            taken=["EntityAlreadyExists"],
            InstanceProfileName=desired.key["name"],
            Path=desired.properties.get("path"),
            Tags=pairs,
        )
        return self._parse(reply["InstanceProfile"] | {"Tags": pairs})

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        self._empty(live)
        if changes["role"]:
            self.api.write("AddRoleToInstanceProfile", InstanceProfileName=live.id, RoleName=changes["role"])

    def _empty(self, live: Live) -> None:
        if role := live.properties["role"]:
            self.api.write(
                "RemoveRoleFromInstanceProfile", unless=self.absent, InstanceProfileName=live.id, RoleName=role
            )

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
        self._empty(live)
        self.api.write("DeleteInstanceProfile", InstanceProfileName=live.id)
