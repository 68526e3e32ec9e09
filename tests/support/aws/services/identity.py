"""IAM's managed policies and instance profiles."""

from botocore.exceptions import ClientError

from tests.support.aws.conduct import Answer, Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every, tags_of

_KINDS = ("PolicyRoles", "PolicyUsers", "PolicyGroups")


def _capped(view, arn):
    iam = view.client("iam")
    roles = (iam.get_role(RoleName=name)["Role"] for name in every(iam, "list_roles", "Roles[].RoleName"))
    capped = (role for role in roles if role.get("PermissionsBoundary", {}).get("PermissionsBoundaryArn") == arn)
    return [{"RoleName": role["RoleName"]} for role in capped]


@lister("iam")
def policies_and_profiles(client):
    iam = client("iam")
    for item in every(iam, "list_policies", "Policies", Scope="Local"):
        yield "aws.iam_policy", item["PolicyName"], tags_of(iam.list_policy_tags(PolicyArn=item["Arn"])["Tags"])
    for name in every(iam, "list_instance_profiles", "InstanceProfiles[].InstanceProfileName"):
        profile = iam.get_instance_profile(InstanceProfileName=name)["InstanceProfile"]
        yield "aws.iam_instance_profile", name, tags_of(profile.get("Tags"))


@stand_in("iam:CreatePolicy")
def a_name_is_taken_at_every_path(params, view):
    names = every(view.client("iam"), "list_policies", "Policies[].PolicyName", Scope="Local")
    if params["PolicyName"].lower() in map(str.lower, names):
        raise Answer("EntityAlreadyExists", f"A policy called {params['PolicyName']} already exists.", 409)


@edit("iam:CreatePolicy")
def the_reply_has_no_description(params, reply, view):
    reply["Policy"].pop("Description", None)


@edit("iam:ListEntitiesForPolicy")
def boundaries_are_listed_apart(params, reply, view):
    if params.get("PolicyUsageFilter") == "PermissionsBoundary":
        reply |= {kind: [] for kind in _KINDS} | {"PolicyRoles": _capped(view, params["PolicyArn"])}


@rule("iam:DeletePolicy")
def policy_must_be_bare(params, view):
    iam, arn = view.client("iam"), params["PolicyArn"]
    try:
        versions = iam.list_policy_versions(PolicyArn=arn)["Versions"]
    except ClientError:
        return
    if len(versions) > 1:
        raise Refused("DeleteConflict", "This policy has more than one version.", 409)
    if any(map(iam.list_entities_for_policy(PolicyArn=arn).get, _KINDS)) or _capped(view, arn):
        raise Refused("DeleteConflict", "Cannot delete a policy attached to entities.", 409)


@edit("iam:AddRoleToInstanceProfile")
def ec2_learns_of_it_later(params, reply, view):
    view.memory["new profile", params["InstanceProfileName"]] = True


@stand_in("ec2:RunInstances", "ec2:AssociateIamInstanceProfile")
def a_new_profile_is_refused_once(params, view):
    name = params.get("IamInstanceProfile", {}).get("Name")
    if view.memory.pop(("new profile", name), False):
        message = f"Value ({name}) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name"
        raise Answer("InvalidParameterValue", message)
