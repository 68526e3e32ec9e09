"""A `provider "aws"` block, as our own settings."""

from __future__ import annotations

from collections.abc import Mapping

from gitstate.sdk import ResourceType, Values
from gitstate_aws import tags
from gitstate_aws.fields import present

ARGUMENTS = ("profile", "assume_role", "default_tags", "endpoints")
# `id` is the only name for the region that every version of the provider has.
PROBES = {"account_id": "aws_caller_identity.account_id", "region": "aws_region.id"}
# The provider works these out by itself, or they are facts about the account or the region.
STEADY = (
    *("aws_arn", "aws_caller_identity", "aws_canonical_user_id", "aws_default_tags", "aws_partition", "aws_region"),
    *("aws_iam_policy_document", "aws_cloudwatch_log_data_protection_policy_document"),
    *("aws_networkmanager_core_network_policy_document", "aws_service", "aws_service_principal"),
    *("aws_billing_service_account", "aws_cloudtrail_service_account", "aws_elb_service_account"),
    *("aws_redshift_service_account", "aws_cloudfront_log_delivery_canonical_user_id"),
    *("aws_elastic_beanstalk_hosted_zone", "aws_elb_hosted_zone_id", "aws_lb_hosted_zone_id"),
    "aws_sagemaker_prebuilt_ecr_image",
)

_ROLE = ("role_arn", "external_id", "session_name", "source_identity")


def settings(block: Values) -> Values:
    endpoints = {name: url for each in block.get("endpoints", ()) for name, url in each.items() if url}
    chain = (role for role in block.get("assume_role", ()) if role.get("role_arn"))
    roles = [present({name: role.get(name) or None for name in _ROLE}) for role in chain]
    ours: dict[str, object] = {"assume_role": roles[-1] if roles else None, "roles_before": roles[:-1]}
    ours["endpoints"] = endpoints
    ours |= {name: block.get(name) for name in ("profile", *PROBES)}
    return {name: value for name, value in ours.items() if value}


def for_version(version: str, written: Mapping[str, str]) -> str:
    """Only late releases of version 5 take the tags to ignore from the environment."""
    if int(version.partition(".")[0]) > 5:
        return ""
    own = written.get("ignore_tags", "[]")
    lines = (
        f'{name} = concat(["{ours}"], flatten([for each in {own} : try([for it in each.{name} : it], [])]))\n'
        for name, ours in (("keys", tags.CREATOR), ("key_prefixes", tags.ITEM))
    )
    return f"ignore_tags {{\n{''.join(lines)}}}"


def default_mark(block: Values) -> str | None:
    return next(((each.get("tags") or {}).get(tags.OWNER) for each in block.get("default_tags", ())), None)


def located(attributes: Values, native: type[ResourceType]) -> Values:
    """Before version 6 of the provider only the ARN tells. Where a type has none, `arn` is another object's."""
    arn = attributes.get("arn", "") if "arn" in native.outputs else ""
    region, account = [*arn.split(":"), "", "", "", ""][3:5]
    return present({"region": attributes.get("region") or region, "account_id": account})
