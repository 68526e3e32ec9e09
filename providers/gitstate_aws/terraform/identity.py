"""Roles, keys, secrets and parameters."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from gitstate.sdk import Live, TerraformType, Values
from gitstate_aws import policy
from gitstate_aws.resources.identity.iam_group import Group
from gitstate_aws.resources.identity.iam_group_policy import GroupPolicy
from gitstate_aws.resources.identity.iam_role import Role
from gitstate_aws.resources.identity.iam_role_policy import RolePolicy
from gitstate_aws.resources.identity.iam_role_policy_attachment import RolePolicyAttachment
from gitstate_aws.resources.identity.iam_user import User
from gitstate_aws.resources.identity.iam_user_policy import UserPolicy
from gitstate_aws.resources.secrets.kms_alias import Alias
from gitstate_aws.resources.secrets.kms_key import Key
from gitstate_aws.resources.secrets.secretsmanager_secret import Secret
from gitstate_aws.resources.secrets.ssm_parameter import Parameter
from gitstate_aws.terraform.entries import NAME, id_from, named, outputs, same, setting, tagged, unless_same
from gitstate_aws.terraform.lookups import SecretWithVersion
from gitstate_aws.terraform.made_up import ALIAS, policy_of


def _needs_name(key: Values, attributes: Values) -> Values:
    if not attributes.get("name"):
        raise ValueError("it has no `name`, so Terraform makes one up")
    return key


def _has_inline(attributes: Values, role: Live) -> bool:
    return attributes["name"].lower() in map(str.lower, role.properties["inline_policies"])


def _inline_id(holder: str, attributes: Values, live: Live) -> Values:
    return {"id": f"{attributes[holder]}:{attributes['name']}"}


def _inline(policies: object) -> Values:
    known = [each for each in policies if isinstance(each, dict)] if isinstance(policies, list) else []
    return {"inline_policies": {each.get("name"): each.get("policy") for each in known}}


def _is_member(attributes: Values, user: Live) -> bool:
    return not set(map(str.lower, user.properties["groups"])).isdisjoint(map(str.lower, attributes.get("groups", ())))


def _groups_left(attributes: Values, others: Sequence[Values], user: Live) -> Values | None:
    kept = {name.lower() for other in others for name in other.get("groups", ())}
    left = [name for name in attributes.get("groups", ()) if name.lower() not in kept]
    return {"groups": left} if _is_member({"groups": left}, user) else None


def _only_delegates(key: Live) -> bool:
    """Terraform's delete leaves a policy that gives an account everything, as KMS's first one does."""
    statements = policy.normalize(key.properties["policy"])["Statement"]
    return [(each.get("Effect"), each.get("Action"), "Condition" in each) for each in statements] == [
        ("Allow", "kms:*", False)
    ] and statements[0].get("Principal") == {"AWS": key.outputs["arn"].split(":")[4]}


def _secret_name(key: Values, attributes: Values) -> Values:
    if "AWSCURRENT" not in attributes.get("version_stages", ["AWSCURRENT"]):
        raise ValueError("only a secret's current version can be found, and `version_stages` lacks AWSCURRENT")
    return {"name": re.sub(r"^arn:.*?:secret:(.+)-[a-zA-Z0-9]{6}$", r"\1", key["name"])}


def _unread(attributes: Values, name: str) -> Values:
    """Unless it is told that the value is write-only, the provider reads it into the state."""
    return {f"has_{name}_wo": True, name: None} if f"{name}_wo_version" in attributes else {}


def _given(attributes: Values, native: str, *names: str) -> Values:
    """Any of the attributes, as the native property."""
    return next(({native: attributes[name]} for name in names if name in attributes), {})


def _version(attributes: Values, secret: Live) -> Values:
    version = secret.properties["version_id"]
    return {"id": f"{attributes['secret_id']}|{version}", "version_id": version, **_unread(attributes, "secret_string")}


TYPES = {
    "aws_iam_role": named(Role, declares=lambda attributes: _inline(attributes.get("inline_policy"))),
    "aws_iam_role_policy": TerraformType(
        Role,
        {"name": "role"},
        adjust=_needs_name,
        part="inline policy",
        also=("name",),
        wanted=frozenset({"inline_policies"}),
        exists=_has_inline,
        remainder=unless_same(lambda attributes, role: attributes["name"].lower()),
        seed=lambda attributes, role: {"id": f"{attributes['role']}:{attributes['name']}"},
        inlined_as=("inline_policy",),
        declares=lambda attributes: _inline([attributes]),
        made_up=policy_of("Role", "name"),
        becomes="inline_policies",
        apart=TerraformType(RolePolicy, same("role", "name"), marked=False),
    ),
    **{
        f"aws_iam_{holder}_policy": TerraformType(
            kind,
            same(holder, "name"),
            seed=partial(_inline_id, holder),
            marked=False,
            parent=(holder, parent),
            made_up=policy_of(holder.title(), holder),
        )
        for holder, kind, parent in (("user", UserPolicy, User), ("group", GroupPolicy, Group))
    },
    "aws_iam_role_policy_attachment": TerraformType(
        Role,
        {"name": "role"},
        part="attachment",
        also=("policy_arn",),
        wanted=frozenset({"managed_policy_arns"}),
        exists=lambda attributes, role: attributes["policy_arn"] in role.properties["managed_policy_arns"],
        seed=lambda attributes, role: {"id": f"{role.id}/{attributes['policy_arn']}"},
        inlined_as=("managed_policy_arns",),
        declares=lambda attributes: {"managed_policy_arns": [attributes["policy_arn"]]},
        becomes="managed_policy_arns",
        apart=TerraformType(RolePolicyAttachment, same("role", "policy_arn"), marked=False),
    ),
    "aws_iam_user_group_membership": TerraformType(
        User,
        {"name": "user"},
        part="membership",
        also=("groups",),
        wanted=frozenset({"groups"}),
        exists=_is_member,
        remainder=_groups_left,
        declares=lambda attributes: _given(attributes, "groups", "groups"),
        becomes="groups",
    ),
    "aws_kms_alias": TerraformType(
        Alias, NAME, seed=outputs("arn", "target_key_arn"), marked=False, parent=("target_key_id", Key), made_up=ALIAS
    ),
    "aws_kms_key": tagged(Key, "key_id"),
    "aws_kms_replica_key": tagged(Key, "key_id", in_config=False),
    **dict.fromkeys(
        ("aws_kms_external_key", "aws_kms_replica_external_key"),
        tagged(Key, "key_id", in_config=False, write_only=("key_material_base64",)),
    ),
    "aws_kms_key_policy": setting(
        Key, {}, "policy", by_id="key_id", lingers=_only_delegates, seed=id_from("key_id"), inlined_as=("policy",)
    ),
    "aws_secretsmanager_secret": named(Secret),
    "aws_secretsmanager_secret_policy": setting(
        Secret, {"name": "secret_arn"}, "policy", adjust=_secret_name, inlined_as=("policy",)
    ),
    "aws_secretsmanager_secret_version": TerraformType(
        SecretWithVersion,
        {"name": "secret_id"},
        adjust=_secret_name,
        part="current version",
        also=("version_stages",),
        wanted=frozenset({"version_id"}),
        exists=lambda attributes, secret: secret.properties["version_id"] is not None,
        lingers=lambda secret: True,
        seed=_version,
        declares=lambda attributes: _given(attributes, "secret_string", "secret_string", "secret_string_wo"),
        becomes="secret_string",
    ),
    "aws_ssm_parameter": TerraformType(
        Parameter,
        NAME,
        seed=lambda attributes, live: {**outputs("arn")(attributes, live), **_unread(attributes, "value")},
        declares=lambda attributes: _given(attributes, "value", "insecure_value"),
    ),
}
