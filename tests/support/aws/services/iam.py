"""The calls that moto lacks for IAM's users and identity providers."""

from tests.support.aws.conduct import edit, stand_in


@stand_in("iam:ListServiceSpecificCredentials")
def a_user_has_no_service_credentials(params, view):
    return {"ServiceSpecificCredentials": []}


@stand_in("iam:PutUserPermissionsBoundary", "iam:DeleteUserPermissionsBoundary")
def set_boundary(params, view):
    view.memory["boundary", params["UserName"]] = params.get("PermissionsBoundary")
    return {}


@edit("iam:CreateUser")
def keep_boundary(params, reply, view):
    set_boundary(params, view)


@edit("iam:GetUser")
def show_boundary(params, reply, view):
    if arn := view.memory.get(("boundary", reply["User"]["UserName"])):
        reply["User"]["PermissionsBoundary"] = {"PermissionsBoundaryArn": arn}


@stand_in("iam:UpdateUser")
def a_user_keeps_its_tags_at_a_new_path(params, view):
    iam, it = view.client("iam"), {"UserName": params["UserName"]}
    tags = iam.list_user_tags(**it)["Tags"]
    iam.untag_user(**it, TagKeys=[tag["Key"] for tag in tags])
    iam.update_user(**params)
    iam.tag_user(**it, Tags=tags)
    return {}


@stand_in("iam:UpdateGroup")
def a_group_moves_without_a_new_name(params, view):
    iam, name = view.client("iam"), params["GroupName"]
    iam.update_group(GroupName=name, NewGroupName=f"{name}-moving", NewPath=params["NewPath"])
    iam.update_group(GroupName=f"{name}-moving", NewGroupName=name)
    return {}


@stand_in("iam:AddClientIDToOpenIDConnectProvider")
def add_audience(params, view):
    return _with_audiences(params, view, lambda ids: [*ids, params["ClientID"]])


@stand_in("iam:RemoveClientIDFromOpenIDConnectProvider")
def remove_audience(params, view):
    return _with_audiences(params, view, lambda ids: [each for each in ids if each != params["ClientID"]])


def _with_audiences(params, view, edited):
    iam, it = view.client("iam"), {"OpenIDConnectProviderArn": params["OpenIDConnectProviderArn"]}
    old = iam.get_open_id_connect_provider(**it)
    iam.delete_open_id_connect_provider(**it)
    kept = {name: old.get(name, []) for name in ("ThumbprintList", "Tags")}
    iam.create_open_id_connect_provider(Url=f"https://{old['Url']}", ClientIDList=edited(old["ClientIDList"]), **kept)
    return {}


@edit("iam:CreateSAMLProvider")
def keep_saml_tags(params, reply, view):
    view.memory["tags", reply["SAMLProviderArn"]] = {each["Key"]: each["Value"] for each in params.get("Tags", ())}


@stand_in("iam:TagSAMLProvider", "iam:UntagSAMLProvider")
def retag_saml(params, view):
    tags = view.memory.setdefault(("tags", params["SAMLProviderArn"]), {})
    tags |= {each["Key"]: each["Value"] for each in params.get("Tags", ())}
    for name in params.get("TagKeys", ()):
        tags.pop(name, None)
    return {}


@edit("iam:GetSAMLProvider")
def show_saml_tags(params, reply, view):
    tags = view.memory.get(("tags", params["SAMLProviderArn"]), {})
    reply["Tags"] = [{"Key": name, "Value": value} for name, value in tags.items()]
