from __future__ import annotations

from collections.abc import Sequence

from gitstate.sdk import Live, Permissions
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Status, TagCalls, arn, keyed, member

_DELIVERY = """CreateLogDelivery GetLogDelivery UpdateLogDelivery DeleteLogDelivery ListLogDeliveries PutResourcePolicy
    DescribeResourcePolicies DescribeLogGroups"""


class QueryLogConfig(DeclaredType):
    name = "aws.route53_resolver_query_log_config"
    doc = "Where the DNS queries of some VPCs are logged."
    given = "aws.cloudwatch_log_group"
    example = """\
queries:
  type: aws.route53_resolver_query_log_config
  key: {name: shop}
  properties: {destination_arn: "${{ resources.logs.arn }}"}
"""
    notes = """\
gitstate refuses a name that finds several. One that another account shares with this one is not found: give its id to
the association. For a bucket, the credentials also need to read and write its policy.
"""
    key = {"name": keyed("Name", "The name.")}
    properties = {
        "destination_arn": member(
            "DestinationArn",
            "A log group, a bucket or a Firehose stream.",
            required=True,
            immutable=True,
            normalize=lambda value: value.removesuffix(":*"),
        )
    }
    outputs = {"arn": arn("Arn")}
    permissions = Permissions(
        read=("route53resolver:ListResolverQueryLogConfigAssociations",),
        write=("iam:CreateServiceLinkedRole", *(f"logs:{name}" for name in _DELIVERY.split())),
    )
    unique = False

    service = "route53resolver"
    id = "{Id}"
    finds = Read("ListResolverQueryLogConfigs", "ResolverQueryLogConfigs[?ShareStatus != 'SHARED_WITH_ME']")
    status = Status("Status", going="deleting", failed="failed", busy="creating")
    creates = Create("CreateResolverQueryLogConfig", "ResolverQueryLogConfig", CreatorRequestId="{token}")
    deletes = Call("DeleteResolverQueryLogConfig", ResolverQueryLogConfigId="{id}")
    tag_calls = TagCalls("TagResource", "UntagResource", "ListTagsForResource", ResourceArn="{arn}")
    data = [Nothing("the logs stay where they are")]
    absent = ("ResourceNotFoundException",)

    def holders(self, live: Live, force: bool) -> Sequence[tuple[str, str]]:
        found = self.api.items("ListResolverQueryLogConfigAssociations", "ResolverQueryLogConfigAssociations")
        ids = (each["Id"] for each in found if each.get("ResolverQueryLogConfigId") == live.id)
        return [("aws.route53_resolver_query_log_config_association", id) for id in ids]
