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
    "apigatewayv2_api": "name cors_configuration routes authorizers stages.*.access_log_settings",
    "db_instance": """
        engine engine_version instance_class kms_key_id db_name username master_user_secret_kms_key_id
        db_subnet_group_name vpc_security_group_ids parameter_group_name license_model ca_cert_identifier backup_window
        maintenance_window enabled_cloudwatch_logs_exports monitoring_role_arn final_snapshot_identifier""",
    "dynamodb_table": "hash_key range_key global_secondary_index local_secondary_index ttl server_side_encryption",
    "ecs_service": """
        task_definition capacity_provider_strategy platform_version service_registries load_balancer
        network_configuration""",
    "ecs_task_definition": "cpu memory execution_role_arn task_role_arn runtime_platform volume "
    + " ".join(f"container_definitions.{member}" for member in _CONTAINER.split()),
    "iam_instance_profile": "role path",
    "iam_policy": "policy path",
    "iam_role": "assume_role_policy managed_policy_arns inline_policies path permissions_boundary",
    "kms_key": "policy key_usage customer_master_key_spec",
    "lambda_event_source_mapping": "stream_arn destination_config filter_criteria",
    "lambda_function": """
        s3_bucket s3_key s3_object_version image_uri role runtime handler layers kms_key_arn dead_letter_config
        vpc_config logging_config image_config.working_directory""",
    "lb": "subnets security_groups access_logs",
    "lb_listener": "certificate_arn ssl_policy default_action",
    "lb_listener_rule": """
        action condition.host_header condition.path_pattern condition.http_request_method condition.source_ip
        condition.http_header.http_header_name condition.query_string.key""",
    "lb_target_group": "vpc_id health_check stickiness",
    "route": "*_id core_network_arn",
    "route53_record": "records alias *_routing_policy health_check_id",
    "route53_zone": "vpc",
    "route_table_association": "route_table_id",
    "s3_bucket": "region server_side_encryption_configuration lifecycle_rule cors_rule website logging policy",
    "s3_bucket_policy": "policy",
    "secretsmanager_secret": "kms_key_id policy",
    "ssm_parameter": "key_id allowed_pattern",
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
