from __future__ import annotations

from gitstate.sdk import Permissions
from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Status, keyed


class QueryLogConfigAssociation(DeclaredType):
    name = "aws.route53_resolver_query_log_config_association"
    doc = "Has a VPC's DNS queries logged."
    given = "aws.vpc aws.route53_resolver_query_log_config"
    example = """\
network_queries:
  type: aws.route53_resolver_query_log_config_association
  key:
    resolver_query_log_config_id: ${{ resources.queries.id }}
    resource_id: ${{ resources.network.id }}
"""
    key = {
        "resolver_query_log_config_id": keyed(
            "ResolverQueryLogConfigId", "Where to log them.", parent="aws.route53_resolver_query_log_config"
        ),
        "resource_id": keyed("ResourceId", "The VPC's id.", parent="aws.vpc"),
    }
    permissions = Permissions(write=("ec2:DescribeVpcs",))

    service = "route53resolver"
    id = "{Id}"
    finds = Read("ListResolverQueryLogConfigAssociations", "ResolverQueryLogConfigAssociations")
    status = Status("Status", going="deleting", failed="failed action_needed", busy="creating", reason="ErrorMessage")
    creates = Create(
        "AssociateResolverQueryLogConfig", "ResolverQueryLogConfigAssociation", taken="ResourceExistsException"
    )
    deletes = Call("DisassociateResolverQueryLogConfig")
    data = [Nothing()]
    absent = ("ResourceNotFoundException",)
