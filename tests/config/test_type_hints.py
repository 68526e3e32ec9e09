"""What an unknown type's error suggests."""

import re

import pytest

from gitstate.config import resource_types
from gitstate.config.type_hints import hint_for
from gitstate_aws import AwsProvider
from gitstate_aws.terraform.other_names import INSTEAD

HINTS = {
    "aws.s3_bucket_versioning": "the property `versioning` of `aws.s3_bucket`",
    "aws_s3_bucket_versioning": "the property `versioning` of `aws.s3_bucket`",
    "aws_iam_role_policy_attachment": "`aws.iam_role_policy_attachment`?",
    "aws.iam_user_group_membership": "the property `groups` of `aws.iam_user`",
    "aws.route53_zone_association": "the property `vpc` of `aws.route53_zone`",
    "aws_vpc_security_group_ingress_rule": "`aws.security_group_rule`. Or list it in `ingress` of `aws.security_group`",
    "aws_alb": "called `aws.lb`",
    "aws.alb_listener_rule": "called `aws.lb_listener_rule`",
    "aws_subnets": "`aws.subnet`? With `lookup: all`",
    "aws_caller_identity": "providers.aws.account_id",
    "aws_iam_access_key": "shows its secret only once",
    "aws_s3_bucket_accelerate_configuration": "a part of `aws.s3_bucket` that config can't declare",
    "random_password": "`generate`",
    "kubernetes_cron_job_v1": "`kubernetes.object`, with `api_version: batch/v1` and `kind: CronJob`",
    "kubernetes.deployment": "`api_version: apps/v1` and `kind: Deployment`",
    "kubernetes_config_map_v1_data": "the property `data` of `kubernetes.object`",
    "kubernetes_manifest": "`kubernetes.object`",
    "postgresql_role": "`postgres.role`?",
    "postgresql.default_privileges": "`postgres.default_privileges`?",
    "postgresql_grant_role": "the property `roles` of `postgres.role`",
    "aws.sqs_qeueu": "`aws.sqs_queue`?",
    "aws.securitygroup": "`aws.security_group`?",
    "aws.dynamo_table": "`aws.dynamodb_table`?",
    "aws.s3_bucket_versionning": "the property `versioning` of `aws.s3_bucket`",
    "aws.queue": "`aws.sqs_queue`?",
}
LACKING = """
aws_emr_cluster aws_vpn_gateway aws_dax_subnet_group aws_iot_policy aws_cloudwatch_event_bus aws_api_gateway_stage
aws_docdb_cluster aws_neptune_parameter_group postgresql_function
"""


def remedies(project, names):
    project.commit({f"r{number}": {"type": name, "key": {"name": "a"}} for number, name in enumerate(names)})
    return [each["remedy"] for each in project.run("validate", "--format", "json", status=1).document["diagnostics"]]


def test_terraforms_names_and_slips(project):
    given = dict(zip(HINTS, remedies(project, HINTS), strict=True))
    assert {name: remedy for name, remedy in given.items() if HINTS[name] not in remedy} == {}
    assert HINTS["aws_alb"] in project.run("types", "aws_alb", status=1).stderr


@pytest.mark.parametrize("separator", ["_", "."])
def test_a_type_that_we_lack_is_taken_for_no_other(project, separator):
    names = [name.replace("_", separator, 1) for name in LACKING.split()]
    assert [each for each in remedies(project, names) if re.search(r"`(aws|postgres)\.", each)] == []


def test_every_type_and_property_that_a_hint_names_exists():
    kinds = resource_types()
    for name in [*INSTEAD, *AwsProvider.terraform().types]:
        hint = hint_for(name)
        assert hint and set(re.findall(r"`(aws\.\w+)`", hint)) <= kinds.keys(), name
        for part, whole in re.findall(r"`(\w+)` of `(aws\.\w+)`", hint):
            assert part in kinds[whole].properties, name
