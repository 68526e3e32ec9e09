from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, Patch, Read, Sometimes, keyed, member
from gitstate_aws.resources.sign_in.cognito import POOL, Cognito


class UserGroup(Cognito):
    name = "aws.cognito_user_group"
    doc = "A group of a pool's users, which their tokens name."
    given = "aws.cognito_user_pool"
    example = """\
admins:
  type: aws.cognito_user_group
  key: {user_pool_id: "${{ resources.users.id }}", name: admins}
  properties: {precedence: 1}
"""
    key = {"user_pool_id": POOL, "name": keyed("GroupName", "The group's name.")}
    properties = {
        "description": member("Description", "What it is for.", default=""),
        "precedence": member("Precedence", "Among a user's groups, the lowest gives the role."),
        "role_arn": member("RoleArn", "The role that an identity pool gives its members."),
    }
    plain = "description"
    permissions = Permissions(write=("iam:PassRole",))

    finds = Read("GetGroup", "Group")
    scans = Read("ListGroups", "Groups")
    built_in = "starts_with(GroupName || '', join('', [UserPoolId || '', '_']))"  # an identity provider's users
    creates = Create("CreateGroup", "Group", taken="GroupExistsException")
    updates = [Patch("UpdateGroup", also="description precedence role_arn")]
    deletes = Call("DeleteGroup")
    data = [Sometimes("members", Read("ListUsersInGroup", "Users", Limit=1))]
