from __future__ import annotations

from gitstate.sdk import Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Call, Create, DeclaredType, InTerraform, Nothing, Read, Status, keyed, member
from gitstate_aws.fields import ipv4_range, ipv6_range
from gitstate_aws.resource import Problems


class AuthorizationRule(DeclaredType):
    name = "aws.ec2_client_vpn_authorization_rule"
    doc = "Lets a Client VPN endpoint's users, or a group of them, reach a range."
    given = "aws.ec2_client_vpn_endpoint"
    example = """\
everyone:
  type: aws.ec2_client_vpn_authorization_rule
  key:
    client_vpn_endpoint_id: ${{ resources.vpn.id }}
    target_network_cidr: 10.0.0.0/16
  properties: {authorize_all_groups: true}
"""
    notes = "It has either `access_group_id` or `authorize_all_groups: true`, so that no slip lets everybody in."
    key = {
        "client_vpn_endpoint_id": keyed("ClientVpnEndpointId", "The endpoint.", parent="aws.ec2_client_vpn_endpoint"),
        "target_network_cidr": keyed(
            "TargetNetworkCidr",
            "The range.",
            read="DestinationCidr",
            spell=lambda value: (ipv6_range if ":" in value else ipv4_range)(value),
        ),
        "access_group_id": keyed(
            "AccessGroupId", "A group of the directory or identity provider.", read="GroupId", default=""
        ),
    }
    properties = {
        "authorize_all_groups": member(
            "AuthorizeAllGroups", "Whether it is for every user.", read="AccessAll", default=False, immutable=True
        ),
        "description": member("Description", "What it is for.", default="", immutable=True),
    }
    plain = "target_network_cidr"
    timeout = 900

    service = "ec2"
    id = "{client_vpn_endpoint_id},{target_network_cidr},{access_group_id}"
    finds = Read("DescribeClientVpnAuthorizationRules", "AuthorizationRules")
    status = Status("Status.Code", going="revoking", failed="failed", busy="authorizing", reason="Status.Message")
    creates = Create("AuthorizeClientVpnIngress", taken="InvalidClientVpnDuplicateAuthorizationRule")
    deletes = Call("RevokeClientVpnIngress", RevokeAllGroups=lambda facts: not facts.get("access_group_id"))
    data = [Nothing()]
    terraform = InTerraform(options={"seed": lambda attributes, rule: {"id": rule.id.removesuffix(",")}})
    absent = ("InvalidClientVpnEndpointId.NotFound", "InvalidClientVpnEndpointAuthorizationRuleNotFound")
    passing = {"ConcurrentMutationLimitExceeded": 3}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        return {name: value for name, value in request.items() if value not in ("", False)}

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if bool(key.get("access_group_id")) == bool(properties.get("authorize_all_groups")):
            yield (
                "authorize_all_groups",
                "a rule has either `access_group_id` in its key or `authorize_all_groups: true`",
            )
