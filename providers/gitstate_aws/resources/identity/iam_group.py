from __future__ import annotations

from gitstate.sdk import Links, Live, NotYet, Values
from gitstate_aws.declared import Call, Create, DeclaredType, Patch, Read, arn, keyed, member, output
from gitstate_aws.fields import allow
from gitstate_aws.resources.identity.iam import NAME, PATH, PATH_DOC, IamResource, link
from gitstate_aws.resources.identity.principal_policies import policies_of


class Group(IamResource, DeclaredType):
    name = "aws.iam_group"
    doc = "Gives several users the same policies. Its `id` is its name."
    example = """\
admins:
  type: aws.iam_group
  key: {name: shop-admins}
"""
    notes = """\
Groups belong to the account, not to a region. A user joins one with its own `groups`. A group has no tags, so only the
record of runs shows that it is ours. One with members that config doesn't declare is deleted only with
`deletion: force`.
"""
    key = {"name": keyed("GroupName", "The name. IAM ignores its case.", pattern=NAME, normalize=str.lower)}
    properties = {"path": member("Path", PATH_DOC, pattern=PATH, default="/")}
    outputs = {
        "arn": arn("Arn", changes_with=("path",)),
        "unique_id": output("GroupId", "An id that a later group of this name won't have."),
    }
    permissions = allow("iam", write="RemoveUserFromGroup")
    plain = "path"

    finds = Read("GetGroup", "Group", MaxItems=1000)
    scans = Read("ListGroups", "Groups", MaxItems=1000)
    creates = Create("CreateGroup", "Group", taken="EntityAlreadyExists")
    updates = [Patch("UpdateGroup", "path=NewPath")]
    deletes = Call("DeleteGroup")
    data = policies_of("Group")

    @classmethod
    def links(cls, key: Values, properties: Values) -> Links:
        return Links(provides=link("Group", key.get("name")))

    def holders(self, live: Live, force: bool) -> list[tuple[str, str]]:
        return [] if force else [("aws.iam_user", name) for name in self._members(live)]

    def remove(self, live: Live, force: bool) -> None:
        for name in self._members(live):
            if not force:
                raise NotYet(f"the user {name} is still in the group", "Take it out, or set `deletion: force`.")
            self.api.write("RemoveUserFromGroup", unless=self.absent, GroupName=live.id, UserName=name)
        super().remove(live, force)

    def _members(self, live: Live) -> list[str]:
        return list(self.items(Read("GetGroup", "Users[].UserName"), self.facts(live)))
