"""What config writes for Terraform's resources and data sources, where the table says too little."""

from __future__ import annotations

_PROPERTIES = {
    ("acm_certificate", "validation_zone_id"): "acm_certificate_validation",
    ("apigatewayv2_api", "stages"): "apigatewayv2_deployment",
    ("backup_vault", "lock_configuration"): "backup_vault_lock_configuration",
    ("backup_vault", "notifications"): "backup_vault_notifications",
    ("backup_vault", "policy"): "backup_vault_policy",
    ("dynamodb_table", "global_secondary_index"): "dynamodb_global_secondary_index",
    ("dynamodb_table", "tags"): "dynamodb_tag",
    ("ecr_repository", "lifecycle_policy"): "ecr_lifecycle_policy_document",
    ("ecs_task_definition", "container_definitions"): "ecs_container_definition",
    ("iam_role", "inline_policies"): "iam_role_policies iam_role_policies_exclusive",
    ("iam_role", "managed_policy_arns"): "iam_role_policy_attachments iam_role_policy_attachments_exclusive",
    ("instance", "vpc_security_group_ids"): "network_interface_sg_attachment",
    ("route53_zone", "vpc"): "route53_zone_association",
    ("secretsmanager_secret", "generate"): "secretsmanager_random_password",
    ("secretsmanager_secret", "secret_string"): "secretsmanager_secret_versions",
    ("secretsmanager_secret", "tags"): "secretsmanager_tag",
    ("vpc", "assign_generated_ipv6_cidr_block"): "vpc_ipv6_cidr_block_association",
}
_ATTRIBUTES = {
    "caller_identity": "account_id",
    "region": "region",
    "partition": "partition",
    "availability_zones": "availability_zones",
}
LEFT_OUT = {
    "aws_iam_access_key": "IAM shows its secret only once, so without a state no later run could pass it on. Have the"
    " program assume a role through an `aws.iam_openid_connect_provider`, or make the key with `aws iam"
    " create-access-key`.",
    "aws_iam_policy_attachment": "Its name exists only in a state, and it takes the policy off every role, user and"
    " group that it doesn't list, whoever attached it. Write an `aws.iam_role_policy_attachment`,"
    " `aws.iam_user_policy_attachment` or `aws.iam_group_policy_attachment` for each.",
}
"""What can't be managed safely without a state, and why."""

_GENERATED = "Here it is the property `generate` of `aws.secretsmanager_secret` or `aws.ssm_parameter`."
_OTHERS = {
    **{
        name: f"Here it is the property `{part}` of `aws.{whole}`."
        for (whole, part), names in _PROPERTIES.items()
        for name in names.split()
    },
    **{name: f"Here it is `${{{{ providers.aws.{attribute} }}}}`." for name, attribute in _ATTRIBUTES.items()},
    **{
        f"default_{name}": f"Declare an `aws.{name}` with `adopt: true`, or with `lookup: true`."
        for name in ("vpc", "subnet")
    },
    **dict.fromkeys(("ec2_tag", "ecs_tag"), "Here it is the property `tags` of the resource that has the tag."),
    **dict.fromkeys(("vpc_security_group_rule", "vpc_security_group_rules"), "Here it is `aws.security_group_rule`."),
    "vpc_security_group_rules_exclusive": "Here it is the properties `ingress` and `egress` of `aws.security_group`.",
    "route53_records_exclusive": "Declare each as an `aws.route53_record`.",
    "ssm_parameters_by_path": "Look up each `aws.ssm_parameter` by its name.",
    "default_tags": "Here it is the setting `default_tags` of the provider.",
    "iam_policy_document": "Write it as a mapping where it is used, such as the property `policy` of `aws.iam_policy`.",
    "ses_domain_identity_verification": "Here it is an `aws.sesv2_email_identity`, with its DKIM records.",
    "ses_configuration_set": "Here it is `aws.sesv2_configuration_set`.",
    "ses_event_destination": "Here it is `aws.sesv2_configuration_set_event_destination`.",
    "ami_ids": "Here it is a lookup of `aws.ami`.",
    # These look like one of ours.
    "service": "Write a service's principal or endpoint out as text. An ECS service is `aws.ecs_service`.",
    "elb": "Classic load balancers have no type here. `aws.lb` is an application or a network one.",
}

INSTEAD = {f"aws_{name}": hint for name, hint in _OTHERS.items()} | {
    **LEFT_OUT,
    "random_password": _GENERATED,
    "archive_file": "Here it is the function `archive()`, as in the property `code` of `aws.lambda_function`.",
}
