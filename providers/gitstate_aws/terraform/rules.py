"""Security groups, and both styles of rule."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace

from gitstate.sdk import Live, TerraformType, Values
from gitstate_aws.resources.network import group_rules
from gitstate_aws.resources.network.security_group import SecurityGroup
from gitstate_aws.resources.network.security_group_rule import SecurityGroupRule
from gitstate_aws.terraform.declared import types_of
from gitstate_aws.terraform.entries import same

_DIRECTIONS = ("ingress", "egress")
_RANGES = ("cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids")
_TRAFFIC = ("protocol", "from_port", "to_port", *_RANGES, "self")
_SINGLE = same("security_group_id", "from_port", "to_port", "prefix_list_id") | {
    "protocol": "ip_protocol",
    "cidr_block": "cidr_ipv4",
    "ipv6_cidr_block": "cidr_ipv6",
    "source_security_group_id": "referenced_security_group_id",
}


def _single(direction: str) -> TerraformType:
    return TerraformType(
        SecurityGroupRule,
        _SINGLE,
        adjust=lambda key, attributes: {**key, "type": direction},
        seed=lambda attributes, rule: {"id": rule.id, "security_group_rule_id": rule.id},
        inlined_as=(direction,),
        parent=("security_group_id", SecurityGroup),
        becomes=direction,
    )


def _source(attributes: Values) -> str:
    """The other end, if that is a group."""
    return str(attributes.get("security_group_id" if attributes.get("self") else "source_security_group_id", ""))


def _as_listed(attributes: Values) -> Values:
    source = _source(attributes)
    is_self = source == attributes["security_group_id"]
    peers = {"self": is_self, "security_groups": [source] if source and not is_self else []}
    return {name: attributes.get(name) for name in _TRAFFIC} | peers


def _grants(attributes: Values) -> Collection[group_rules.Grant]:
    return group_rules.grants([_as_listed(attributes)])


def _allows(attributes: Values, group: Live) -> bool:
    """All of it or nothing, as the provider judges."""
    return set(_grants(attributes)) <= group_rules.grants(group.properties[attributes["type"]]).keys()


def _remainder(attributes: Values, others: Sequence[Values], group: Live) -> Values | None:
    kept = {grant for other in others if other["type"] == attributes["type"] for grant in _grants(other)}
    left = [grant for grant in _grants(attributes) if grant not in kept]
    rest: dict[str, object] = {kind: [grant.peer for grant in left if grant.kind == kind] for kind in _RANGES}
    if all(grant.kind in _RANGES for grant in left):
        rest |= {"self": False, "source_security_group_id": None}
    if group_rules.protocol_name(attributes["protocol"]) == "all":  # as Terraform reads them, even if written -1
        rest |= {"from_port": 0, "to_port": 0}
    return rest if left else None


def _hashed(attributes: Values, group: Live) -> Values:
    protocol = group_rules.protocol_name(attributes["protocol"])
    ports = [] if protocol == "all" else [attributes["from_port"], attributes["to_port"]]
    words = [group.id, *(port for port in ports if port > 0), protocol.replace("all", "-1"), attributes["type"]]
    words += [peer for kind in _RANGES for peer in sorted(attributes.get(kind, ()))]
    words += [source.rpartition("/")[2], ""] if (source := _source(attributes)) else []
    return {"id": f"sgrule-{zlib.crc32(''.join(f'{word}-' for word in words).encode())}"}


def _is_still_open(written: Collection[str], group: Live) -> bool:
    """AWS lets a new group send anywhere, and Terraform takes that away in later calls."""
    grants = group_rules.grants(group.properties["egress"])
    is_built_in = (each.protocol == "all" and each.peer in ("0.0.0.0/0", "::/0") for each in grants)
    return "egress" not in written and bool(group.owner and grants) and all(is_built_in)


TYPES = {
    "aws_security_group": replace(types_of(SecurityGroup)["aws_security_group"], is_unfinished=_is_still_open),
    "aws_security_group_rule": TerraformType(
        SecurityGroup,
        by_id="security_group_id",
        part="rule",
        also=("type", *_TRAFFIC, "source_security_group_id"),
        exists=_allows,
        seed=_hashed,
        remainder=_remainder,
        declares=lambda attributes: {attributes["type"]: [_as_listed(attributes)]},
        inlined_as=_DIRECTIONS,
        becomes="ingress",
    ),
    **{f"aws_vpc_security_group_{direction}_rule": _single(direction) for direction in _DIRECTIONS},
}
