"""KMS: what a key's state and policy forbid, and the rotation period that moto forgets."""

import json

from botocore.exceptions import ClientError

from tests.support.aws.conduct import ACTIONS, Answer, Refused, edit, lister, rule, stand_in
from tests.support.aws.inventory import every

ACTIONS["tagging:GetResources"] = "tag:GetResources"

_NEED_A_LIVE_KEY = ("EnableKey", "DisableKey", "UpdateKeyDescription", "TagResource", "UntagResource")
_ALIASING = ("kms:CreateAlias", "kms:UpdateAlias")


def _key(view, id):
    try:
        return view.client("kms").describe_key(KeyId=id)["KeyMetadata"]
    except ClientError:
        raise Refused("NotFoundException", f"Key '{id}' does not exist") from None


def _listed(value):
    return value if isinstance(value, list) else [value]


@lister("kms")
def keys_and_aliases(client):
    kms = client("kms")
    aliases = every(kms, "list_aliases", "Aliases")
    built_in = {alias.get("TargetKeyId") for alias in aliases if alias["AliasName"].startswith("alias/aws/")}
    for id in set(every(kms, "list_keys", "Keys[].KeyId")) - built_in:
        if kms.describe_key(KeyId=id)["KeyMetadata"]["KeyState"] != "PendingDeletion":
            tags = {pair["TagKey"]: pair["TagValue"] for pair in every(kms, "list_resource_tags", "Tags", KeyId=id)}
            yield "aws.kms_key", tags.get("Name"), tags
    for alias in aliases:
        if not alias["AliasName"].startswith("alias/aws/"):
            yield "aws.kms_alias", alias["AliasName"], {}


@rule("kms:ScheduleKeyDeletion", *_ALIASING, *(f"kms:{name}" for name in _NEED_A_LIVE_KEY))
def key_must_not_await_deletion(params, view):
    key = _key(view, params.get("KeyId") or params["TargetKeyId"])
    if key["KeyState"] == "PendingDeletion":
        raise Refused("KMSInvalidStateException", f"{key['Arn']} is pending deletion.")


@rule("kms:EnableKeyRotation", "kms:DisableKeyRotation")
def rotation_needs_an_enabled_key(params, view):
    key = _key(view, params["KeyId"])
    if not key["Enabled"]:
        raise Refused("DisabledException", f"{key['Arn']} is disabled.")


@rule("kms:UpdateAlias")
def alias_keeps_its_kind_of_key(params, view):
    if _key(view, params["AliasName"])["KeyUsage"] != _key(view, params["TargetKeyId"])["KeyUsage"]:
        raise Refused("ValidationException", "The current and new keys must have the same usage.")


@rule("kms:CreateKey", "kms:PutKeyPolicy")
def policy_must_not_lock_the_caller_out(params, view):
    if "Policy" in params and not params.get("BypassPolicyLockoutSafetyCheck"):
        allowed = [each for each in _listed(json.loads(params["Policy"])["Statement"]) if each["Effect"] == "Allow"]
        if not any({"kms:*", "kms:Put*", "kms:PutKeyPolicy"} & {*_listed(each["Action"])} for each in allowed):
            message = "The new key policy will not allow you to update the key policy in the future."
            raise Refused("MalformedPolicyDocumentException", message)


@stand_in("kms:ListResourceTags")
def a_key_may_shut_the_caller_out(params, view):
    if params["KeyId"] in view.memory.get("unreadable keys", ()):
        raise Answer("AccessDeniedException", "No resource-based policy allows the kms:ListResourceTags action")


@edit("kms:EnableKeyRotation")
def remember_the_period(params, reply, view):
    view.memory["rotation", params["KeyId"]] = params.get("RotationPeriodInDays", 365)


@edit("kms:GetKeyRotationStatus")
def tell_the_period(params, reply, view):
    if reply["KeyRotationEnabled"]:
        reply["RotationPeriodInDays"] = view.memory.get(("rotation", params["KeyId"]), 365)
