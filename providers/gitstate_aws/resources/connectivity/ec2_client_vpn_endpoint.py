from __future__ import annotations

from typing import Any

from gitstate.sdk import Permissions, Values
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import (
    Always,
    Call,
    Create,
    DeclaredType,
    Items,
    Nested,
    Patch,
    Read,
    Record,
    Scalar,
    Slot,
    Status,
    arn,
    ec2_tags,
    member,
    output,
)
from gitstate_aws.fields import TEXT, ipv4_range, one_of
from gitstate_aws.resource import Problems

_WAY_IN = Record(
    {
        "type": Slot(
            "Type",
            Scalar(
                one_of("certificate-authentication", "directory-service-authentication", "federated-authentication")
            ),
            required=True,
        ),
        "root_certificate_chain_arn": Slot(
            "MutualAuthentication.ClientRootCertificateChainArn",
            Scalar(TEXT),
            read="MutualAuthentication.ClientRootCertificateChain",
        ),
        "active_directory_id": Slot("ActiveDirectory.DirectoryId", Scalar(TEXT)),
        "saml_provider_arn": Slot(
            "FederatedAuthentication.SAMLProviderArn", Scalar(TEXT), read="FederatedAuthentication.SamlProviderArn"
        ),
        "self_service_saml_provider_arn": Slot(
            "FederatedAuthentication.SelfServiceSAMLProviderArn",
            Scalar(TEXT),
            read="FederatedAuthentication.SelfServiceSamlProviderArn",
        ),
    }
)
_OFF = {"enabled": False}


def _meaning(options: Values) -> Values:
    """AWS keeps the other members of what is switched off, and a request should have none."""
    return {name: value for name, value in options.items() if value} if options.get("enabled") else _OFF


_SWITCHED: dict[str, Any] = {"default": _OFF, "normalize": _meaning, "spell": _meaning}


def _logs_alike(live: Values, declared: Values) -> bool:
    """AWS names a stream if config doesn't."""
    return {**live, "cloudwatch_log_stream": None} == {"cloudwatch_log_stream": None, **declared}


class ClientVpnEndpoint(DeclaredType):
    name = "aws.ec2_client_vpn_endpoint"
    doc = "An OpenVPN server through which people reach a VPC."
    example = """\
vpn:
  type: aws.ec2_client_vpn_endpoint
  key:
    tags: {Name: shop}
  properties:
    client_cidr_block: 10.100.0.0/22
    server_certificate_arn: arn:aws:acm:us-east-1:123456789012:certificate/server
    authentication_options:
      - type: certificate-authentication
        root_certificate_chain_arn: arn:aws:acm:us-east-1:123456789012:certificate/clients
    split_tunnel: true
"""
    notes = """\
It takes connections once it has an `aws.ec2_client_vpn_network_association`, and passes traffic once it has an
`aws.ec2_client_vpn_authorization_rule`.
"""
    key = {"tags": tags.KEY}
    properties = {
        "client_cidr_block": member(
            "ClientCidrBlock",
            "The range that clients get their addresses from.",
            required=True,
            immutable=True,
            spell=ipv4_range,
        ),
        "server_certificate_arn": member("ServerCertificateArn", "Its certificate.", required=True, holds=True),
        "authentication_options": member(
            "AuthenticationOptions",
            "How clients prove who they are.",
            shape=Items(_WAY_IN),
            required=True,
            immutable=True,
            exact=True,
            holds=True,
        ),
        "connection_log_options": member(
            "ConnectionLogOptions",
            "Where connections are logged.",
            picks={
                "enabled": "Enabled",
                "cloudwatch_log_group": "CloudwatchLogGroup",
                "cloudwatch_log_stream": "CloudwatchLogStream",
            },
            satisfies=_logs_alike,
            fills_in=True,
            **_SWITCHED,
        ),
        "description": member("Description", "What it is for.", default=""),
        "split_tunnel": member(
            "SplitTunnel", "Whether clients send only its routes' traffic through it.", default=False
        ),
        "dns_servers": member("DnsServers", "Up to two for clients to use.", default=[], ordered=True),
        "transport_protocol": member("TransportProtocol", "What carries the tunnel.", default="udp", immutable=True),
        "vpn_port": member("VpnPort", "443 or 1194.", default=443),
        "vpc_id": member("VpcId", "The VPC of its groups. Without it, that of its first subnet.", open_ended=True),
        "security_group_ids": member(
            "SecurityGroupIds",
            "The groups of its interfaces. Without them, it gets the VPC's default group.",
            holds=True,
        ),
        "self_service_portal": member(
            "SelfServicePortal",
            "Whether users can fetch their configuration from a web page.",
            read="SelfServicePortalUrl && 'enabled' || 'disabled'",
            default="disabled",
            always=True,
        ),
        "session_timeout_hours": member("SessionTimeoutHours", "8, 10, 12 or 24.", default=24),
        "disconnect_on_session_timeout": member(
            "DisconnectOnSessionTimeout", "Whether users must then connect again themselves.", default=True
        ),
        "client_login_banner_options": member(
            "ClientLoginBannerOptions", "Text that users see as they connect.", **_SWITCHED
        ),
        "client_connect_options": member(
            "ClientConnectOptions", "A function that may refuse each connection.", **_SWITCHED
        ),
    }
    nested = {"Enabled": Nested(required=True)}
    outputs = {
        "arn": arn("ec2:client-vpn-endpoint/{id}"),
        "dns_name": output("DnsName", "The name that clients connect to, with `*` for any first label."),
        "self_service_portal_url": output(
            "SelfServicePortalUrl", "The page's address.", changes_with=("self_service_portal",)
        ),
    }
    plain = "dns_servers connection_log_options"
    permissions = Permissions(write=("iam:CreateServiceLinkedRole",))

    service = "ec2"
    id = "{ClientVpnEndpointId}"
    target = {"ClientVpnEndpointId": "{id}"}
    finds = Read("DescribeClientVpnEndpoints", "ClientVpnEndpoints")
    status = Status("Status.Code", gone="deleted", going="deleting", busy="pending")
    creates = Create("CreateClientVpnEndpoint", "{ClientVpnEndpointId: ClientVpnEndpointId}")
    updates = [Patch("ModifyClientVpnEndpoint")]
    deletes = Call("DeleteClientVpnEndpoint")
    tag_calls = ec2_tags("client-vpn-endpoint")
    data = [Always("the address in its users' configuration files, its routes and its list of revoked certificates")]
    absent = ("InvalidClientVpnEndpointId.NotFound",)
    passing = {"ConcurrentMutationLimitExceeded": 3}

    def adjusted(self, operation: str, request: Reply, facts: Values) -> Reply:
        if operation != "ModifyClientVpnEndpoint":
            return request
        if (servers := request.get("DnsServers")) is not None:
            request["DnsServers"] = {"Enabled": True, "CustomDnsServers": servers} if servers else {"Enabled": False}
        if request.keys() & {"SecurityGroupIds", "VpcId"}:  # AWS takes them only together
            request |= {"SecurityGroupIds": facts.get("security_group_ids") or None, "VpcId": facts.get("vpc_id")}
        return request

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        if properties.get("security_group_ids") and "vpc_id" not in properties:
            yield "security_group_ids", "`security_group_ids` needs `vpc_id`"

    @classmethod
    def declarable(cls, key: Values, properties: Values) -> Values:
        return {name: value for name, value in properties.items() if value != []}
