"""Terraform's types that have no tags and no native type, and whose ids follow from their attributes.

Each id is as the provider's create sets it, in versions 5 and 6. Where two spellings mean one object, or one id could
mean two, `id` says which object it is and the seed has Terraform's own.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from gitstate.sdk import TerraformTemplate, Values
from gitstate_aws.terraform import templates_of_accounts


def _child(id: str | Callable[[Values], str], parent: str | None, **options: Any) -> TerraformTemplate:
    """One that its code can make again in full."""
    return TerraformTemplate(id, parent=parent, holds_data=False, **options)


def _to_each(type: str, ids: Iterable[str], **properties: object) -> list[tuple[str, str, Values]]:
    return [(type, id, properties) for id in ids]


def _read_as(id: str) -> Callable[[Values], Values]:
    """A `name` that is no part of the key may not be known yet."""
    return lambda values: {"id": id.format_map({"name": "unknown", **values})}


def _assignment(values: Values) -> Values:
    names = "principal_id", "principal_type", "target_id", "target_type", "permission_set_arn", "instance_arn"
    return {"id": ",".join(values.get(name, "") for name in names)}


def _bucket_and_owner(values: Values) -> Values:
    return {"id": ",".join(filter(None, [values["bucket"], values.get("expected_bucket_owner")]))}


def _base_path(values: Values) -> str:
    parts = values["domain_name"], values.get("base_path", ""), *filter(None, [values.get("domain_name_id")])
    return "/".join(parts)


def _table(values: Values) -> str:
    catalog = values.get("catalog_id") or values["provider"]["account_id"]
    return f"{catalog}:{values['database_name']}:{values['name']}"


def _secret(values: Values) -> str:
    return re.sub(r"^arn:.*?:secret:(.+)-[a-zA-Z0-9]{6}$", r"\1", values["secret_id"])


def _notification(values: Values) -> str:
    return f"{values['identity'].rpartition(':identity/')[2]}|{values['notification_type']}"


def _zone_and_vpc(values: Values) -> Values:
    region = values.get("vpc_region") or values["provider"]["region"]
    return {"id": f"{values['zone_id']}:{values['vpc_id']}:{region}"}


def _stack_instance(values: Values) -> str:
    targets = values.get("deployment_targets") or [{}]
    units = "/".join(sorted(targets[0].get("organizational_unit_ids", ())))
    account = units or values.get("account_id") or values["provider"]["account_id"]
    region = values.get("stack_set_instance_region") or values["provider"]["region"]
    return f"{values['stack_set_name']},{account},{region}"


def _quicksight(separator: str, *names: str) -> dict[str, Any]:
    def id(values: Values) -> str:
        account = values.get("aws_account_id") or values["provider"]["account_id"]
        return separator.join([account, *(values[name] for name in names)])

    return {"id": id, "key": names, "also": ("aws_account_id",)}


_of_api = partial(_child, parent="rest_api_id")
_of_bucket = partial(_child, parent="bucket")
_of_detector = partial(_child, parent="detector_id", stays=True)
_of_permission_set = partial(_child, parent="permission_set_arn")
_of_transit_table = partial(_child, parent="transit_gateway_route_table_id")

_METHOD = "{rest_api_id}-{resource_id}-{http_method}"
_DOMAIN_POLICY = _child("esd-policy-{domain_name}", "domain_name", blank={"access_policies": ""})
_TRANSIT_ATTACHMENT = _of_transit_table("{transit_gateway_route_table_id}_{transit_gateway_attachment_id}")

TEMPLATES = {
    **templates_of_accounts.TEMPLATES,
    "aws_api_gateway_base_path_mapping": _child(
        _base_path, "domain_name", key=("domain_name",), also=("base_path", "domain_name_id")
    ),
    "aws_api_gateway_gateway_response": _of_api("aggr-{rest_api_id}-{response_type}"),
    "aws_api_gateway_integration": _of_api(f"agi-{_METHOD}"),
    "aws_api_gateway_integration_response": _of_api(f"agir-{_METHOD}-{{status_code}}"),
    "aws_api_gateway_method": _of_api(f"agm-{_METHOD}"),
    "aws_api_gateway_method_response": _of_api(f"agmr-{_METHOD}-{{status_code}}"),
    "aws_api_gateway_method_settings": _of_api("{rest_api_id}-{stage_name}-{method_path}"),
    "aws_appautoscaling_scheduled_action": _child(
        "{service_namespace} {resource_id} {scalable_dimension} {name}",
        None,
        seed=_read_as("{name}-{service_namespace}-{resource_id}"),
    ),
    "aws_backup_restore_testing_selection": _child("{name}:{restore_testing_plan_name}", "restore_testing_plan_name"),
    "aws_cloudformation_stack_set_instance": TerraformTemplate(
        _stack_instance,
        key=("stack_set_name",),
        also=("account_id", "deployment_targets", "stack_set_instance_region"),
        made_up_id=True,  # it has the units in the order of their hashes
        parent="stack_set_name",
    ),
    "aws_cloudwatch_event_bus_policy": _child("{event_bus_name}", "event_bus_name"),
    "aws_cloudwatch_log_destination_policy": _child("{destination_name}", "destination_name", stays=True),
    "aws_cognito_identity_provider": _child("{user_pool_id}:{provider_name}", "user_pool_id"),
    "aws_cognito_resource_server": _child("{user_pool_id}|{identifier}", "user_pool_id"),
    "aws_db_instance_role_association": _child("{db_instance_identifier},{role_arn}", "db_instance_identifier"),
    "aws_dynamodb_global_secondary_index": _child("{table_name},{index_name}", "table_name"),
    "aws_ec2_tag": _child("{resource_id},{key}", "resource_id"),
    "aws_ec2_transit_gateway_route": _of_transit_table("{transit_gateway_route_table_id}_{destination_cidr_block}"),
    "aws_ec2_transit_gateway_route_table_association": _TRANSIT_ATTACHMENT,
    "aws_ec2_transit_gateway_route_table_propagation": _TRANSIT_ATTACHMENT,
    "aws_efs_backup_policy": _child(
        "{file_system_id}", "file_system_id", blank={"backup_policy.0.status": "DISABLED"}, absent="PolicyNotFound"
    ),
    "aws_elasticsearch_domain_policy": _DOMAIN_POLICY,
    "aws_glue_catalog_table": TerraformTemplate(
        _table, key=("database_name", "name"), also=("catalog_id",), parent="database_name"
    ),
    "aws_glue_security_configuration": _child("{name}", None),
    "aws_grafana_role_association": _child("{workspace_id}/{role}", "workspace_id"),
    "aws_guardduty_detector_feature": _of_detector("{detector_id}/{name}", blank={"status": "DISABLED"}),
    "aws_guardduty_organization_configuration": _of_detector(
        "{detector_id}", blank={"auto_enable_organization_members": "NONE"}
    ),
    "aws_guardduty_organization_configuration_feature": _of_detector(
        "{detector_id}/{name}", blank={"auto_enable": "NONE"}
    ),
    # These two stand for all of a group's users and all of a policy's, whatever their `name`.
    "aws_iam_group_membership": _child(
        lambda values: values["group"].lower(),
        "group",
        key=("group",),
        seed=_read_as("{name}"),
        blank={"users": []},
        covers=("aws_iam_user_group_membership",),
        declares=lambda values: _to_each("aws.iam_user", values.get("users", ()), groups=[values["group"]]),
        is_global=True,
    ),
    "aws_iam_policy_attachment": _child(
        "{policy_arn}",
        "policy_arn",
        seed=_read_as("{name}"),
        covers=tuple(f"aws_iam_{kind}_policy_attachment" for kind in ("group", "role", "user")),
        declares=lambda values: _to_each(
            "aws.iam_role", values.get("roles", ()), managed_policy_arns=[values["policy_arn"]]
        ),
        is_global=True,
    ),
    "aws_iam_role_policies_exclusive": _child(
        "{role_name}", "role_name", blank={"policy_names": []}, stays=True, is_global=True
    ),
    "aws_networkfirewall_logging_configuration": _child("{firewall_arn}", "firewall_arn"),
    "aws_opensearch_domain_policy": _DOMAIN_POLICY,
    "aws_opensearch_domain_saml_options": _child(
        "{domain_name}", "domain_name", blank={"saml_options.0.enabled": False}
    ),
    "aws_organizations_policy_attachment": _child("{target_id}:{policy_id}", "policy_id", is_global=True),
    "aws_pinpoint_sms_channel": _child("{application_id}", "application_id"),
    "aws_quicksight_group": TerraformTemplate(**_quicksight("/", "namespace", "group_name"), is_global=True),
    "aws_quicksight_refresh_schedule": _child(**_quicksight(",", "data_set_id", "schedule_id"), parent="data_set_id"),
    "aws_ram_principal_association": _child("{resource_share_arn},{principal}", "resource_share_arn"),
    "aws_ram_resource_association": _child("{resource_share_arn},{resource_arn}", "resource_share_arn"),
    "aws_rds_cluster_activity_stream": TerraformTemplate("{resource_arn}", parent="resource_arn"),
    "aws_route53_resolver_firewall_rule": _child(
        "{firewall_rule_group_id}:{firewall_domain_list_id}", "firewall_rule_group_id"
    ),
    "aws_route53_zone_association": _child("{zone_id}:{vpc_id}", "zone_id", seed=_zone_and_vpc, is_global=True),
    "aws_s3_bucket_analytics_configuration": _of_bucket("{bucket}:{name}"),
    "aws_s3_bucket_intelligent_tiering_configuration": _of_bucket("{bucket}:{name}"),
    "aws_s3_bucket_metric": _of_bucket("{bucket}:{name}"),
    "aws_s3_bucket_object_lock_configuration": _of_bucket("{bucket}", seed=_bucket_and_owner, blank={"rule": []}),
    "aws_s3_bucket_request_payment_configuration": _of_bucket(
        "{bucket}", seed=_bucket_and_owner, blank={"payer": "BucketOwner"}
    ),
    "aws_s3tables_namespace": _child("{table_bucket_arn};{namespace}", "table_bucket_arn"),  # only an empty one goes
    "aws_s3tables_table_bucket_policy": _child("{table_bucket_arn}", "table_bucket_arn"),
    "aws_s3tables_table_policy": _child("{table_bucket_arn};{namespace};{name}", "table_bucket_arn"),
    "aws_s3vectors_vector_bucket_policy": _child("{vector_bucket_arn}", "vector_bucket_arn"),
    "aws_secretsmanager_secret_rotation": _child(
        _secret,
        "secret_id",
        key=("secret_id",),
        seed=_read_as("{secret_id}"),
        made_up_id=True,  # the secret's ARN, even if the code gives its name
        blank={"rotation_rules": []},
    ),
    "aws_ses_configuration_set": TerraformTemplate("{name}"),  # others may have added destinations
    "aws_ses_domain_identity_verification": _child("{domain}", None, blank={}),  # it only waits
    "aws_ses_event_destination": _child(
        "{configuration_set_name}/{name}", "configuration_set_name", seed=_read_as("{name}")
    ),
    "aws_ses_identity_notification_topic": _child(
        _notification,
        "identity",
        key=("identity", "notification_type"),
        seed=_read_as("{identity}|{notification_type}"),
        blank={"topic_arn": ""},
    ),
    "aws_sesv2_email_identity_mail_from_attributes": _child(
        "{email_identity}", "email_identity", blank={"mail_from_domain": ""}
    ),
    "aws_shield_application_layer_automatic_response": _child("{resource_arn}", "resource_arn", is_global=True),
    "aws_ssoadmin_account_assignment": _of_permission_set(
        "{principal_id},{principal_type},{target_id},{permission_set_arn},{instance_arn}", seed=_assignment
    ),
    "aws_ssoadmin_managed_policy_attachment": _of_permission_set(
        "{managed_policy_arn},{permission_set_arn},{instance_arn}"
    ),
    "aws_ssoadmin_permission_set_inline_policy": _of_permission_set("{permission_set_arn},{instance_arn}"),
    "aws_vpc_dhcp_options_association": _child("{dhcp_options_id}-{vpc_id}", "vpc_id"),
    "aws_vpc_endpoint_service_allowed_principal": _child(
        "{vpc_endpoint_service_id},{principal_arn}", "vpc_endpoint_service_id", made_up_id=True
    ),
    "aws_vpc_ipam_pool_cidr": _child("{cidr}_{ipam_pool_id}", "ipam_pool_id"),  # only an unused one goes
    "aws_vpc_peering_connection_options": _child(
        "{vpc_peering_connection_id}",
        "vpc_peering_connection_id",
        blank={f"{side}.0.allow_remote_vpc_dns_resolution": False for side in ("accepter", "requester")},
        stays=True,
    ),
    "aws_wafv2_web_acl_rule": _child("{web_acl_arn},{name}", "web_acl_arn"),
}
