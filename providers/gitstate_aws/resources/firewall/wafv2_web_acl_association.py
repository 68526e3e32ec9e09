from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Permissions, Query
from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nothing, Patch, Read, keyed, member
from gitstate_aws.resources.firewall.waf import WafType

_KINDS = "APPLICATION_LOAD_BALANCER API_GATEWAY APPSYNC COGNITO_USER_POOL APP_RUNNER_SERVICE VERIFIED_ACCESS_INSTANCE"


class WebAclAssociation(DeclaredType):
    name = "aws.wafv2_web_acl_association"
    doc = "Puts a web ACL in front of a load balancer, an API stage or a user pool."
    given = "aws.lb aws.wafv2_web_acl"
    example = """\
guarded:
  type: aws.wafv2_web_acl_association
  key: {resource_arn: "${{ resources.front.arn }}"}
  properties: {web_acl_arn: "${{ resources.firewall.arn }}"}
"""
    notes = """\
A resource has one web ACL, and a change of `web_acl_arn` leaves no gap. One that is already there is a conflict, unless
that web ACL is ours. A distribution names its web ACL itself, in `web_acl_id`.

The permissions cover load balancers, API Gateway and Cognito. AppSync, App Runner and others ask for actions of theirs.
"""
    key = {"resource_arn": keyed("ResourceArn", "What it protects.", pattern="^arn:[^:]+:(?!cloudfront:)", within=True)}
    properties = {
        "web_acl_arn": member(
            "WebACLArn",
            "A `REGIONAL` web ACL.",
            read="ARN",
            pattern="^arn:",
            required=True,
            holds=True,
            parent="aws.wafv2_web_acl.arn",
        )
    }
    permissions = Permissions(
        read=("wafv2:GetWebACL", "elasticloadbalancing:GetLoadBalancerWebACL", "cognito-idp:GetWebACLForResource"),
        write=(
            *(f"elasticloadbalancing:{a}" for a in ("SetWebAcl", "CreateWebACLAssociation", "DeleteWebACLAssociation")),
            *("apigateway:SetWebACL", "cognito-idp:AssociateWebACL", "cognito-idp:DisassociateWebACL"),
        ),
        scan=(
            *("wafv2:ListWebACLs", "wafv2:ListResourcesForWebACL"),
            *("elasticloadbalancing:DescribeWebACLAssociation", "cognito-idp:ListResourcesForWebACL"),
        ),
    )

    service = "wafv2"
    id = "{resource_arn}/wafv2_web_acl_association"
    finds = Read("GetWebACLForResource", "WebACL")
    managed_by = "ManagedByFirewallManager && 'Firewall Manager'"
    creates = Create("AssociateWebACL")
    updates = [Patch("AssociateWebACL")]
    deletes = Call("DisassociateWebACL")
    data = [Nothing()]
    terraform = InTerraform(id="{ARN},{resource_arn}")
    absent = WafType.absent
    passing = WafType.passing

    def scan(self) -> Iterable[Query]:
        # A kind may be missing from the region, or ask for an action of its own service.
        unless = [*self.absent, "WAFInvalidParameterException"]
        for acl in self.api.items("ListWebACLs", "WebACLs", Scope="REGIONAL"):
            for kind in _KINDS.split():
                denied = ["AccessDeniedException"] if kind in _KINDS.split()[-2:] else []
                found = self.api.read(
                    "ListResourcesForWebACL", unless=unless + denied, WebACLArn=acl["ARN"], ResourceType=kind
                )
                yield from (Query({"resource_arn": arn}) for arn in found.get("ResourceArns", ()))
