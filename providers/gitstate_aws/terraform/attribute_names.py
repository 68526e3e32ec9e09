"""What config writes for those attributes of Terraform's resources that have no namesake here."""

from __future__ import annotations

_OWN_NAME = {
    "cloudwatch_dashboard": "dashboard_name",
    "cloudwatch_log_resource_policy": "policy_name",
    "cloudwatch_metric_alarm": "alarm_name",
    "cognito_user_pool_domain": "domain",
    "db_instance": "identifier",
    "elasticache_replication_group": "replication_group_id",
    "key_pair": "key_name",
    "lambda_function": "function_name",
    "opensearch_domain": "domain_name",
    "rds_cluster": "cluster_identifier",
    "rds_cluster_instance": "identifier",
    "s3_bucket": "bucket",
    "ses_receipt_rule_set": "rule_set_name",
    "sesv2_configuration_set": "configuration_set_name",
    "sesv2_configuration_set_event_destination": "event_destination_name",
    "sesv2_email_identity": "email_identity",
}
_ADOPT = "Remove it. To take over one that exists, give the resource `adopt: true`."
_FORCE = "Remove it. To delete an object with its contents, give the resource `deletion: force`."
_PREFIX = "Give the key a whole name: the object is found by it, so no part can be random."
_COMPARED = "Remove it: the content itself is compared."
_BY_TYPE = {
    **{f"{kind}.{name}": "Here it is `name`, in the `key`." for kind, name in _OWN_NAME.items()},
    **{
        f"security_group_rule.{name}s": f"A rule has one `{name}`, in its `key`. For several, add `for_each`."
        for name in ("cidr_block", "ipv6_cidr_block", "prefix_list_id")
    },
    "cloudfront_distribution.wait_for_deployment": "Remove it: a run always waits.",
    "default_network_acl.default_network_acl_id": "Give the key `vpc_id` instead.",
    "default_route_table.default_route_table_id": "Give the key `vpc_id` instead.",
    "dynamodb_table.attribute": "Here it is `attributes`, which maps each name to its type.",
    "ecs_service.force_new_deployment": "Remove it. Tasks are replaced when `task_definition` has a new revision.",
    "eip.vpc": "Remove it: every address is for a VPC.",
    "guardduty_malware_protection_plan.protected_resource": "Use the key's `bucket_name`, and `object_prefixes`.",
    "iam_role.inline_policy": "Here it is `inline_policies`, which maps each name to its policy.",
    "lambda_function.filename": "Here it is `code`, from `archive('FOLDER')` or `file_base64('FILE.zip')`.",
    "lambda_function.package_type": "Remove it: it follows from `image_uri` or `code`.",
    "route53_record.allow_overwrite": _ADOPT,
    "route_table.route": "Declare each as an `aws.route`.",
    "s3_object.etag": _COMPARED,
    "s3_object.source": "Here it is `content` from `file('FILE')`, or `content_base64` from `file_base64('FILE')`.",
    "s3_object.source_hash": _COMPARED,
    "secretsmanager_secret.recovery_window_in_days": "Remove it: it is 30 days, in which a commit can restore it.",
    "sns_topic_subscription.endpoint_auto_confirms": "Remove it: a run never waits for a confirmation.",
    "ssm_parameter.overwrite": _ADOPT,
}
_OF_ANY_TYPE = {
    "force_destroy": _FORCE,
    "force_delete": _FORCE,
    "name_prefix": _PREFIX,
    "bucket_prefix": _PREFIX,
    "identifier_prefix": _PREFIX,
}


def instead_of_attribute(kind: str, name: str) -> str | None:
    if not kind.startswith("aws_"):
        return None
    return _BY_TYPE.get(f"{kind.removeprefix('aws_')}.{name}") or _OF_ANY_TYPE.get(name)
