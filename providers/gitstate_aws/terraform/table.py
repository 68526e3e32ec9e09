"""Terraform's types, each with the native type that finds its objects."""

from __future__ import annotations

from gitstate.sdk import Live, TerraformType, Values
from gitstate_aws.resources.identity.iam_role import Role
from gitstate_aws.resources.messaging.sns_topic import Topic
from gitstate_aws.resources.monitoring.cloudwatch_log_group import LogGroup
from gitstate_aws.resources.network.route import Route
from gitstate_aws.resources.network.route_table import RouteTable
from gitstate_aws.resources.network.security_group import SecurityGroup
from gitstate_aws.resources.network.subnet import Subnet
from gitstate_aws.resources.network.vpc import Vpc
from gitstate_aws.resources.secrets.ssm_parameter import Parameter
from gitstate_aws.resources.storage.s3_bucket import Bucket

_NAME = {"name": "name"}
_NAME_TAG = {"tags.Name": "tags.Name"}


def _id_and_arn(attributes: Values, live: Live) -> Values:
    return {"id": live.id, "arn": live.outputs["arn"]}


def _parameter(attributes: Values, live: Live) -> Values:
    """Unless it is told that the value is write-only, the provider reads it into the state."""
    write_only = {"has_value_wo": True, "value": None} if "value_wo_version" in attributes else {}
    return {**_id_and_arn(attributes, live), **write_only}


TYPES = {
    "aws_cloudwatch_log_group": TerraformType(LogGroup, _NAME),
    "aws_iam_role": TerraformType(Role, _NAME, seed=_id_and_arn),
    "aws_iam_role_policy_attachment": TerraformType(
        Role,
        {"name": "role"},
        part="attachment",
        also=("policy_arn",),
        wanted=frozenset({"managed_policy_arns"}),
        exists=lambda attributes, role: attributes["policy_arn"] in role.properties["managed_policy_arns"],
        seed=lambda attributes, role: {"id": f"{role.id}/{attributes['policy_arn']}"},
        inlined_as=("managed_policy_arns",),
    ),
    "aws_route": TerraformType(
        Route,
        {name: name for name in Route.key},
        marked=False,
        parent=("route_table_id", RouteTable),
        inlined_as=("route",),
    ),
    "aws_route_table": TerraformType(RouteTable, _NAME_TAG, seed=_id_and_arn),
    "aws_s3_bucket": TerraformType(Bucket, {"name": "bucket"}, seed=_id_and_arn, force="force_destroy"),
    "aws_s3_bucket_versioning": TerraformType(
        Bucket,
        {"name": "bucket"},
        part="versioning",
        wanted=frozenset({"versioning"}),
        lingers=lambda bucket: not bucket.properties["versioning"],
        inlined_as=("versioning",),
    ),
    "aws_security_group": TerraformType(SecurityGroup, {"name": "name", "vpc_id": "vpc_id"}, seed=_id_and_arn),
    "aws_sns_topic": TerraformType(Topic, _NAME, seed=_id_and_arn),
    "aws_ssm_parameter": TerraformType(Parameter, _NAME, seed=_parameter),
    "aws_subnet": TerraformType(Subnet, _NAME_TAG, seed=_id_and_arn),
    "aws_vpc": TerraformType(Vpc, _NAME_TAG, seed=_id_and_arn),
}
