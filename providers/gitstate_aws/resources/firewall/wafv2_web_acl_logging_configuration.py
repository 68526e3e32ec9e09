from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Items,
    Nothing,
    Put,
    Read,
    Record,
    Scalar,
    Slot,
    keyed,
    member,
)
from gitstate_aws.fields import matching
from gitstate_aws.resources.edge.exactly import EXACTLY
from gitstate_aws.resources.firewall.waf import WafType
from gitstate_aws.resources.firewall.waf_rules import LOWER_CASE

_DESTINATION = Scalar(matching("^arn:.*[:/]aws-waf-logs-"), spell=lambda arn: arn.removesuffix(":*"))
_FIELD = Record(
    {
        "single_header": Slot("SingleHeader", Record({"name": Slot("Name", LOWER_CASE, required=True)})),
        "method": Slot("Method", Record({})),
        "query_string": Slot("QueryString", Record({})),
        "uri_path": Slot("UriPath", Record({})),
    }
)


class LoggingConfiguration(DeclaredType):
    name = "aws.wafv2_web_acl_logging_configuration"
    doc = "Sends a web ACL's logs to a log group, a bucket or a Firehose stream."
    given = "aws.wafv2_web_acl"
    example = """\
requests:
  type: aws.cloudwatch_log_group
  key: {name: aws-waf-logs-shop}
logging:
  type: aws.wafv2_web_acl_logging_configuration
  key: {resource_arn: "${{ resources.firewall.arn }}"}
  properties:
    log_destination_configs: ["${{ resources.requests.arn }}"]
    redacted_fields: [{single_header: {name: authorization}}]
"""
    notes = "WAF adds what it needs to the bucket's policy, or to a resource policy of CloudWatch Logs."
    key = {"resource_arn": keyed("ResourceArn", "The web ACL.", parent="aws.wafv2_web_acl.arn")}
    properties = {
        "log_destination_configs": member(
            "LogDestinationConfigs",
            "The ARN of one destination, whose name starts with `aws-waf-logs-`.",
            shape=Items(_DESTINATION, bounds={"minItems": 1}),
            required=True,
        ),
        "redacted_fields": member(
            "RedactedFields",
            "Parts of a request to keep out of the logs, one to an item.",
            shape=Items(_FIELD),
            default=[],
            **EXACTLY,
        ),
        "logging_filter": member("LoggingFilter", "Which requests are logged.", default=None, **EXACTLY),
    }
    plain = "log_destination_configs redacted_fields logging_filter"
    permissions = Permissions(
        write=(
            *(
                "iam:CreateServiceLinkedRole",
                "firehose:ListDeliveryStreams",
                "s3:GetBucketPolicy",
                "s3:PutBucketPolicy",
            ),
            *("logs:CreateLogDelivery", "logs:DeleteLogDelivery", "logs:DescribeLogGroups"),
            *("logs:DescribeResourcePolicies", "logs:PutResourcePolicy"),
        )
    )

    service = "wafv2"
    finds = Read("GetLoggingConfiguration", "LoggingConfiguration")
    managed_by = "ManagedByFirewallManager && 'Firewall Manager'"
    creates = Create("PutLoggingConfiguration", "LoggingConfiguration", within="LoggingConfiguration")
    updates = [Put(Call("PutLoggingConfiguration", within="LoggingConfiguration"))]
    deletes = Call("DeleteLoggingConfiguration")
    data = [Nothing("the logs stay where they are")]
    terraform = InTerraform(id="{resource_arn}")
    absent = WafType.absent
    passing = {"WAFOptimisticLockException": 1, "WAFServiceLinkedRoleErrorException": 2}
