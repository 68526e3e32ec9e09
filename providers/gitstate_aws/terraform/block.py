"""A `provider "aws"` block, as our own settings."""

from __future__ import annotations

import os

from gitstate.sdk import ProviderError, ResourceType, Values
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


def check(block: Values) -> None:
    if sum(bool(role.get("role_arn")) for role in block.get("assume_role", ())) > 1:
        raise ProviderError("gitstate can't follow a chain of `assume_role` blocks", "Put the chain in a profile.")


def settings(block: Values) -> Values:
    ours = os.environ.get("AWS_ENDPOINT_URL", "").rstrip("/")
    endpoints = {url.rstrip("/") for each in block.get("endpoints", ()) for url in each.values() if url}
    if endpoints - {ours}:
        raise ProviderError(
            "its `endpoints` are not where gitstate's look-ups would go",
            "Set AWS_ENDPOINT_URL to the same address. Terraform reads it too, so the block can then go.",
        )
    roles = [role for role in block.get("assume_role", ()) if role.get("role_arn")]
    role = present({name: roles[0].get(name) for name in _ROLE}) if roles else None
    return present({name: block.get(name) for name in ("profile", *PROBES)} | {"assume_role": role})


def default_mark(block: Values) -> str | None:
    return next(((each.get("tags") or {}).get(tags.OWNER) for each in block.get("default_tags", ())), None)


def located(attributes: Values, native: type[ResourceType]) -> Values:
    """Before version 6 of the provider only the ARN tells. Where a type has none, `arn` is another object's."""
    arn = attributes.get("arn", "") if "arn" in native.outputs else ""
    region, account = [*arn.split(":"), "", "", "", ""][3:5]
    return present({"region": attributes.get("region") or region, "account_id": account})
