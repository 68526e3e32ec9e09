"""The values that `discover` may write unasked. What isn't listed here may be a secret."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from gitstate.sdk import ResourceType, Values
from gitstate_aws.resource import AwsResource

_EVERYWHERE = "tags description comment"
_CONTAINER = """
    name image hostname user workingDirectory versionConsistency links dnsServers dnsSearchDomains dockerSecurityOptions
    repositoryCredentials restartPolicy linuxParameters environmentFiles volumesFrom dependsOn extraHosts ulimits
    systemControls resourceRequirements portMappings secrets mountPoints firelensConfiguration.type
    logConfiguration.logDriver logConfiguration.secretOptions logConfiguration.options.awslogs-*
    logConfiguration.options.mode logConfiguration.options.max-buffer-size
"""
_PLAIN = {
    "acm_certificate": "domain_name subject_alternative_names validation_zone_id",
    "apigatewayv2_api": "name cors_configuration routes authorizers stages.*.access_log_settings",
    "cloudfront_distribution": """
        origin origin_group default_cache_behavior ordered_cache_behavior aliases viewer_certificate
        default_root_object custom_error_response restrictions logging_config web_acl_id""",
    "cloudwatch_event_rule": "schedule_expression event_pattern role_arn",
    "cloudwatch_event_target": "arn role_arn input_path sqs_target ecs_target dead_letter_config",
    "cloudwatch_metric_alarm": """
        threshold_metric_id namespace metric_name dimensions extended_statistic unit metric_query alarm_description
        alarm_actions ok_actions insufficient_data_actions""",
    "db_instance": """
        engine engine_version instance_class kms_key_id db_name username master_user_secret_kms_key_id
        db_subnet_group_name vpc_security_group_ids parameter_group_name license_model ca_cert_identifier backup_window
        maintenance_window enabled_cloudwatch_logs_exports monitoring_role_arn final_snapshot_identifier""",
    "dynamodb_table": "hash_key range_key global_secondary_index local_secondary_index ttl server_side_encryption",
    "ecr_repository": "image_tag_mutability_exclusion_filter encryption_configuration policy lifecycle_policy",
    "ecs_cluster": "capacity_providers default_capacity_provider_strategy",
    "ecs_service": """
        task_definition capacity_provider_strategy platform_version service_registries load_balancer
        network_configuration""",
    "ecs_task_definition": "cpu memory execution_role_arn task_role_arn runtime_platform volume "
    + " ".join(f"container_definitions.{member}" for member in _CONTAINER.split()),
    "eip": "instance public_ipv4_pool network_border_group",
    "iam_instance_profile": "role path",
    "iam_policy": "policy path",
    "iam_role": "assume_role_policy managed_policy_arns inline_policies path permissions_boundary",
    "instance": """
        ami instance_type subnet_id vpc_security_group_ids availability_zone private_ip key_name iam_instance_profile
        root_block_device""",
    "internet_gateway": "vpc_id",
    "kms_alias": "target_key_id",
    "kms_key": "policy key_usage customer_master_key_spec",
    "lambda_event_source_mapping": "stream_arn destination_config filter_criteria",
    "lambda_function": """
        s3_bucket s3_key s3_object_version image_uri role runtime handler layers kms_key_arn dead_letter_config
        vpc_config logging_config image_config.working_directory""",
    "lambda_permission": "action principal source_arn source_account principal_org_id",
    "lb": "subnets security_groups access_logs",
    "lb_listener": "certificate_arn ssl_policy default_action",
    "lb_listener_rule": """
        action condition.host_header condition.path_pattern condition.http_request_method condition.source_ip
        condition.http_header.http_header_name condition.query_string.key""",
    "lb_target_group": "vpc_id health_check stickiness",
    "nat_gateway": "subnet_id allocation_id private_ip",
    "route": "*_id core_network_arn",
    "route53_record": "records alias *_routing_policy health_check_id",
    "route53_zone": "vpc",
    "route_table": "vpc_id",
    "route_table_association": "route_table_id",
    "s3_bucket": "region server_side_encryption_configuration lifecycle_rule cors_rule website logging policy",
    "s3_bucket_policy": "policy",
    "secretsmanager_secret": "kms_key_id policy",
    "security_group": "ingress egress",
    "sns_topic": "display_name policy delivery_policy kms_master_key_id",
    "sns_topic_subscription": "filter_policy redrive_policy subscription_role_arn",
    "sqs_queue": "policy redrive_policy redrive_allow_policy kms_master_key_id",
    "ssm_parameter": "key_id allowed_pattern",
    "vpc": "cidr_block",
}
# Conditions that whoever knows their value can meet.
_PASSWORD_CONDITIONS = ("aws:referer", "aws:useragent", "sts:externalid")


def is_plain(kind: type[ResourceType], key: Values, path: Sequence[str]) -> bool:
    if path[0] == "endpoint" and key.get("protocol") in ("http", "https"):  # a webhook's URL is often its password
        return not "".join(urlsplit(key["endpoint"])[2:]).strip("/")
    if path[0] in key:
        return True
    if path[-1].lower() in _PASSWORD_CONDITIONS:
        return False
    assert issubclass(kind, AwsResource)
    patterns = f"{_EVERYWHERE} {kind.plain} {_PLAIN.get(kind.name.removeprefix('aws.'), '')}".split()
    return kind.is_plain(path) or any(_starts_with(path, pattern.split(".")) for pattern in patterns)


def _starts_with(path: Sequence[str], pattern: list[str]) -> bool:
    return len(path) >= len(pattern) and all(map(fnmatchcase, path, pattern))
