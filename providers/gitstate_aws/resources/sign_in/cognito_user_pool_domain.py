from __future__ import annotations

from collections.abc import Iterable

from gitstate.sdk import Permissions, Span, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Call,
    Create,
    InTerraform,
    Put,
    Read,
    Sometimes,
    Status,
    composed,
    keyed,
    member,
    output,
)
from gitstate_aws.fields import present
from gitstate_aws.resource import Problems
from gitstate_aws.resources.sign_in.cognito import POOL, Cognito


class UserPoolDomain(Cognito):
    name = "aws.cognito_user_pool_domain"
    doc = "The address of a pool's sign-in pages and OAuth endpoints."
    given = "aws.cognito_user_pool"
    example = """\
sign_in:
  type: aws.cognito_user_pool_domain
  key: {user_pool_id: "${{ resources.users.id }}", name: shop-sign-in}
"""
    notes = """\
A pool can have one prefix and one domain of your own. For the latter, point an alias record at
`cloudfront_distribution`. Cognito wants the domain above it to have an A record already.
"""
    key = {
        "user_pool_id": POOL,
        "name": keyed("Domain", "A prefix that is free in the region, or a whole domain.", pattern=r"^[a-z0-9.-]+$"),
    }
    properties = {
        "certificate_arn": member(
            "CustomDomainConfig.CertificateArn", "For a whole domain: its certificate, in us-east-1.", holds=True
        ),
        "managed_login_version": member(
            "ManagedLoginVersion", "1 for the classic pages, or 2 for managed login.", default=1
        ),
    }
    outputs = {
        "cloudfront_distribution": output("CloudFrontDistribution", "The host that serves it."),
        "cloudfront_distribution_zone_id": composed("Z2FDTNDATAQYW2", "That host's zone, for an alias record."),
    }
    permissions = Permissions(write=("cloudfront:UpdateDistribution",))
    timeout = 3600

    id = "{user_pool_id}:{name}"
    finds = Read("DescribeUserPoolDomain", "DomainDescription.UserPoolId && DomainDescription")  # or it is empty
    scans = Read("DescribeUserPool", "UserPool.[Domain, CustomDomain] | [?@].{Domain: @}")
    status = Status("Status", going="deleting", failed="failed", busy="creating updating")
    creates = Create("CreateUserPoolDomain")
    updates = [Put("UpdateUserPoolDomain")]
    deletes = Call("DeleteUserPoolDomain")
    data = [Sometimes("a prefix, which another account could then take", "!CustomDomainConfig")]
    terraform = InTerraform(id="{name}", key={"name": "domain"})

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if isinstance(name := key.get("name"), str) and ("." in name) != ("certificate_arn" in properties):
            yield "name", "a whole domain needs `certificate_arn`, and a prefix takes none"

    @classmethod
    def occupies(cls, values: Values) -> Iterable[Span]:
        if isinstance(name := values.get("name"), str):
            yield Span(f"sign-in domain {name}")
            if isinstance(pool := values.get("user_pool_id"), str):
                yield Span(f"{'domain' if '.' in name else 'prefix'} of {pool}")

    def tidied(self, document: Reply) -> Reply:
        """A prefix has an empty `CustomDomainConfig`, which an update can't repeat."""
        return present(document)
