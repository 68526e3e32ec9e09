"""The id templates of an account's or an organization's own settings, which have no parent to speak for them."""

from __future__ import annotations

from functools import partial

from gitstate.sdk import TerraformTemplate, Values

_ACCOUNT = "{provider.account_id}"
_SMS = (
    "default_sender_id",
    "default_sms_type",
    "delivery_status_iam_role_arn",
    "delivery_status_success_sampling_rate",
    "usage_report_s3_bucket",
)

_setting = partial(TerraformTemplate, holds_data=False)
_everywhere = partial(TerraformTemplate, holds_data=False, is_global=True)


def _account(values: Values, name: str = "account_id") -> str:
    return str(values.get(name) or values["provider"]["account_id"])


def _contact(values: Values) -> Values:
    return {"id": "/".join(filter(None, [values.get("account_id"), values["alternate_contact_type"]]))}


def _inspected(values: Values) -> str:
    return ":".join(sorted(values["account_ids"]))


def _scans(values: Values) -> Values:
    return {"id": f"{_inspected(values)}-{':'.join(sorted(values.get('resource_types', ())))}"}


# Those that keep the default `holds_data` take findings, policies or dashboards with them.
TEMPLATES = {
    "aws_account_alternate_contact": _everywhere(
        lambda values: f"{_account(values)}/{values['alternate_contact_type']}",
        key=("alternate_contact_type",),
        also=("account_id",),
        seed=_contact,
        made_up_id=True,  # with no account, it may start with a slash
    ),
    "aws_api_gateway_account": _setting(_ACCOUNT, made_up_id=True, blank={"cloudwatch_role_arn": ""}),
    "aws_backup_global_settings": _everywhere(
        _ACCOUNT, blank={"global_settings.isCrossAccountBackupEnabled": "false"}, stays=True
    ),
    "aws_ce_cost_allocation_tag": _everywhere("{tag_key}", blank={"status": "Inactive"}),
    "aws_cloudwatch_log_account_policy": _setting(
        "{policy_type}:{policy_name}", seed=lambda values: {"id": values["policy_name"]}
    ),
    "aws_config_configuration_recorder": _setting("{name}"),
    "aws_config_configuration_recorder_status": _setting("{name}", blank={"is_enabled": False}),
    "aws_config_delivery_channel": _setting("{name}"),
    "aws_ecr_registry_policy": _setting(_ACCOUNT),
    "aws_ecr_replication_configuration": _setting(_ACCOUNT),
    "aws_fms_admin_account": TerraformTemplate(_ACCOUNT, made_up_id=True, is_global=True),
    "aws_guardduty_organization_admin_account": TerraformTemplate("{admin_account_id}"),
    "aws_iam_organizations_features": _everywhere(_ACCOUNT, made_up_id=True),
    "aws_inspector2_delegated_admin_account": TerraformTemplate("{account_id}"),
    "aws_inspector2_enabler": TerraformTemplate(
        _inspected, key=("account_ids",), seed=_scans, blank={"resource_types": []}
    ),
    "aws_inspector2_member_association": _setting("{account_id}"),
    "aws_inspector2_organization_configuration": _setting(
        _ACCOUNT, blank={f"auto_enable.0.{scan}": False for scan in ("ec2", "ecr", "lambda", "lambda_code")}
    ),
    "aws_organizations_delegated_administrator": TerraformTemplate("{account_id}/{service_principal}", is_global=True),
    "aws_quicksight_account_subscription": TerraformTemplate(
        partial(_account, name="aws_account_id"), also=("aws_account_id",), is_global=True
    ),
    "aws_ram_sharing_with_organization": TerraformTemplate(_ACCOUNT, is_global=True),
    "aws_securityhub_account": TerraformTemplate(_ACCOUNT),
    "aws_securityhub_organization_admin_account": TerraformTemplate("{admin_account_id}"),
    "aws_securityhub_organization_configuration": _setting(
        _ACCOUNT, blank={"auto_enable": False, "organization_configuration.0.configuration_type": "LOCAL"}
    ),
    "aws_securityhub_standards_control": _setting(
        "{standards_control_arn}", blank={"control_status": "ENABLED"}, stays=True
    ),
    "aws_sesv2_account_suppression_attributes": _setting(
        _ACCOUNT, blank={"suppressed_reasons": ["BOUNCE", "COMPLAINT"]}, stays=True
    ),
    "aws_shield_drt_access_log_bucket_association": _everywhere("{log_bucket}"),
    "aws_shield_drt_access_role_arn_association": _everywhere(_ACCOUNT, blank={"role_arn": ""}),
    "aws_shield_proactive_engagement": _everywhere(_ACCOUNT),
    "aws_sns_sms_preferences": _setting("aws_sns_sms_id", blank=dict.fromkeys(_SMS)),
    "aws_ssm_service_setting": _setting(
        lambda values: values["setting_id"].rpartition(":servicesetting")[2],
        key=("setting_id",),
        seed=lambda values: {"id": values["setting_id"]},
        made_up_id=True,  # always the ARN, though the read takes the path too
        blank={"status": "Default"},
    ),
    "aws_vpc_block_public_access_options": _setting("{provider.region}", blank={"internet_gateway_block_mode": "off"}),
    "aws_vpc_ipam_organization_admin_account": TerraformTemplate("{delegated_admin_account_id}", is_global=True),
}
