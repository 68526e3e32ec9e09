"""Where each type lives. Its module is imported when config first names it: most projects use a few of them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

from gitstate.sdk import ResourceType

_FAMILIES = {
    # First, since `init` shows an example that costs nothing.
    "messaging": "sns_topic sns_topic_subscription sqs_queue cloudwatch_event_rule cloudwatch_event_target",
    "balancing": "lb lb_target_group lb_listener lb_listener_rule",
    "compute": "instance ami",
    "containers": "ecr_repository ecs_cluster ecs_task_definition ecs_service",
    "databases": "dynamodb_table db_subnet_group db_instance",
    "edge": "acm_certificate cloudfront_distribution cloudfront_origin_access_control route53_record route53_zone",
    "identity": "iam_role iam_policy iam_instance_profile",
    "monitoring": "cloudwatch_log_group cloudwatch_metric_alarm",
    "network": "vpc subnet security_group security_group_rule internet_gateway eip nat_gateway route_table route"
    " route_table_association",
    "secrets": "ssm_parameter secretsmanager_secret kms_key kms_alias",
    "serverless": "lambda_function lambda_permission lambda_event_source_mapping apigatewayv2_api",
    "storage": "s3_bucket s3_bucket_policy",
}
_MODULES = {
    f"aws.{name}": f"gitstate_aws.resources.{family}.{name}"
    for family, names in _FAMILIES.items()
    for name in names.split()
}


def type_named(name: str) -> type[ResourceType] | None:
    return _load(name) if name in _MODULES else None


@cache
def _load(name: str) -> type[ResourceType]:
    classes = (each for each in vars(import_module(_MODULES[name])).values() if isinstance(each, type))
    return next(each for each in classes if issubclass(each, ResourceType) and vars(each).get("name") == name)


@cache
def _all() -> tuple[type[ResourceType], ...]:
    return tuple(map(_load, _MODULES))


class AllTypes(Sequence[type[ResourceType]]):
    def __getitem__(self, index: Any) -> Any:
        return _all()[index]

    def __len__(self) -> int:
        return len(_MODULES)
