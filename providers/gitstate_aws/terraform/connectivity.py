"""Endpoints, ACLs, peering and a VPC's built-in parts, where a declaration doesn't give the entry."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from typing import Any

from gitstate.sdk import Live, ResourceType, TerraformType, Values
from gitstate_aws.client import Reply
from gitstate_aws.declared import Filtered
from gitstate_aws.resources.connectivity import acl_rules
from gitstate_aws.resources.connectivity.default_network_acl import DefaultAcl
from gitstate_aws.resources.connectivity.default_route_table import DefaultRouteTable
from gitstate_aws.resources.connectivity.default_security_group import DefaultGroup
from gitstate_aws.resources.connectivity.network_acl import NetworkAcl
from gitstate_aws.resources.connectivity.vpc_endpoint import VpcEndpoint
from gitstate_aws.resources.connectivity.vpc_peering_connection_accepter import Accepter
from gitstate_aws.terraform.entries import outputs, same, setting


class AnyAcl(NetworkAcl):
    """A rule may be the default ACL's."""

    finds = Filtered(*acl_rules.ACLS, {"id": "network-acl-id"})


class AnyAccepter(Accepter):
    """Terraform also accepts this way within one account and region."""

    def is_our_side(self, document: Reply) -> bool:
        return self.is_here(document, "Accepter")


def _built_in(native: type[ResourceType], **options: Any) -> TerraformType:
    """Terraform's delete leaves it as it is."""
    return TerraformType(native, seed=outputs("arn"), lingers=lambda live: True, **options)


def _hash(text: str) -> int:
    return zlib.crc32(text.encode())


def _joined(attribute: str, among: str) -> TerraformType:
    """One item of an endpoint's list."""
    return TerraformType(
        VpcEndpoint,
        by_id="vpc_endpoint_id",
        part=among,
        also=(attribute,),
        exists=lambda attributes, endpoint: attributes.get(attribute) in endpoint.properties[among],
        seed=lambda attributes, endpoint: {"id": f"a-{endpoint.id}{_hash(attributes[attribute])}"},
        declares=lambda attributes: {among: [attributes.get(attribute)]},
        inlined_as=(among,),
        becomes=among,
    )


def _slot(attributes: Values) -> tuple[str, Any]:
    return "egress" if attributes.get("egress") else "ingress", attributes.get("rule_number")


def _has_rule(attributes: Values, acl: Live) -> bool:
    direction, number = _slot(attributes)
    return any(rule["rule_no"] == number for rule in acl.properties[direction])


def _remainder(attributes: Values, others: Sequence[Values], acl: Live) -> Values | None:
    """Spelled as the provider reads it, or the rule would seem to have been edited."""
    if _slot(attributes) in map(_slot, others):
        return None
    protocol, action = (str(attributes.get(name)).lower() for name in ("protocol", "rule_action"))
    return {"protocol": acl_rules.PROTOCOL_NUMBERS.get(protocol, protocol), "rule_action": action}


def _as_listed(attributes: Values) -> Values:
    direction, number = _slot(attributes)
    return acl_rules.from_terraform(
        {direction: [{**attributes, "rule_no": number, "action": attributes.get("rule_action")}]}
    )


def _rule(attributes: Values, acl: Live) -> Values:
    is_egress = bool(attributes.get("egress"))
    words = f"{acl.id}-{attributes['rule_number']}-{str(is_egress).lower()}-{attributes['protocol']}-"
    return {"id": f"nacl-{_hash(words)}", "egress": is_egress}


TYPES = {
    "aws_default_network_acl": _built_in(DefaultAcl, by_id="default_network_acl_id"),
    "aws_default_route_table": _built_in(DefaultRouteTable, by_id="default_route_table_id"),
    "aws_default_security_group": _built_in(DefaultGroup, key=same("vpc_id")),
    "aws_network_acl_rule": TerraformType(
        AnyAcl,
        by_id="network_acl_id",
        part="rule",
        also=("egress", "rule_number", "protocol", "rule_action"),
        exists=_has_rule,
        seed=_rule,
        remainder=_remainder,
        declares=_as_listed,
        inlined_as=acl_rules.DIRECTIONS,
        becomes="ingress",
    ),
    "aws_vpc_endpoint_policy": setting(VpcEndpoint, {}, "policy", by_id="vpc_endpoint_id", inlined_as=("policy",)),
    "aws_vpc_endpoint_route_table_association": _joined("route_table_id", "route_table_ids"),
    "aws_vpc_peering_connection_accepter": TerraformType(
        AnyAccepter, same("vpc_peering_connection_id"), lingers=lambda live: True
    ),
}
