from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, arn, keyed, member
from gitstate_aws.resources.edge import dns


class QueryLog(DeclaredType):
    name = "aws.route53_query_log"
    doc = "Has Route 53 log the queries that it answers for a public zone."
    given = "aws.route53_zone"
    example = """\
queries:
  type: aws.cloudwatch_log_group
  key: {name: /aws/route53/shop.example}
query_log:
  type: aws.route53_query_log
  key: {zone_id: "${{ resources.dns.id }}"}
  properties: {cloudwatch_log_group_arn: "${{ resources.queries.arn }}"}
"""
    notes = """\
The log group must be in us-east-1, where an `aws.cloudwatch_log_resource_policy` must let `route53.amazonaws.com` write
to it. Name that policy in `depends_on`.
"""
    key = {"zone_id": keyed("HostedZoneId", "The zone.", parent="aws.route53_zone", spell=dns.zone_id)}
    properties = {
        "cloudwatch_log_group_arn": member(
            "CloudWatchLogsLogGroupArn",
            "The log group.",
            pattern="^arn:",
            spell=lambda arn: f"{arn.removesuffix(':*')}:*",
            required=True,
            immutable=True,
        )
    }
    outputs = {"arn": arn("arn:{partition}:route53:::queryloggingconfig/{Id}")}
    permissions = Permissions(write=("logs:DescribeLogGroups", "logs:DescribeResourcePolicies"))

    service = "route53"
    is_global = True
    id = "{Id}"
    finds = Read("ListQueryLoggingConfigs", "QueryLoggingConfigs", HostedZoneId=None)  # one listing for all zones
    creates = Create("CreateQueryLoggingConfig", "QueryLoggingConfig", taken="QueryLoggingConfigAlreadyExists")
    deletes = Call("DeleteQueryLoggingConfig", Id="{id}")
    data = [Nothing("the logs stay in their group")]
    absent = ("NoSuchHostedZone", "NoSuchQueryLoggingConfig")
    passing = {
        "ConcurrentModification": 2,
        "InsufficientCloudWatchLogsResourcePolicy": 2,
        "NoSuchCloudWatchLogsLogGroup": 1,
    }
