"""What a network ACL and a VPC's default one share: numbered rules, and the subnets that they govern."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from gitstate.sdk import UNKNOWN, Desired, Field, Live, NotYet, ProviderError, Values, is_known
from gitstate_aws import tags
from gitstate_aws.client import Reply
from gitstate_aws.declared import Converted, Items, Record, Scalar, Slot, arn, ec2_tags, member
from gitstate_aws.ec2 import having
from gitstate_aws.fields import (
    TEXT,
    allow,
    ipv4_range,
    ipv6_range,
    list_of,
    number,
    one_of,
    present,
    record,
)
from gitstate_aws.resources.connectivity.by_id import AskedById
from gitstate_aws.resources.network import group_rules

ACLS = ("DescribeNetworkAcls", "NetworkAcls")
DIRECTIONS = ("ingress", "egress")
NOTES = """\
A declared `ingress` or `egress` is the whole list, apart from AWS's last rule, which denies the rest. AWS changes one
rule at a time. Those that deny are added first and removed last, unless the quota of rules leaves no room for that.

For `tcp` and `udp`, `to_port` defaults to `from_port`. For `icmp` and `icmpv6`, `icmp_type` and `icmp_code` default to
-1, which is any. Other protocols have neither. A subnet that another owner's ACL governs is refused, unless that
is the VPC's default one.
"""

_LAST_NUMBER = 32766  # those above are AWS's
PROTOCOL_NUMBERS = {"all": "-1", "icmp": "1", "tcp": "6", "udp": "17", "icmpv6": "58"}
_SCHEMA = list_of(
    record(
        "rule_no",
        "action",
        "protocol",
        rule_no=number(1, _LAST_NUMBER),
        action=one_of("allow", "deny"),
        protocol=group_rules.PROTOCOL,
        cidr_block=TEXT,
        ipv6_cidr_block=TEXT,
        from_port=number(0, 65535),
        to_port=number(0, 65535),
        icmp_type=number(-1, 255),
        icmp_code=number(-1, 255),
    )
)


def normalize(rules: Iterable[Values]) -> list[dict[str, Any]]:
    numbered: dict[int, dict[str, Any]] = {}
    for rule in map(_rule, rules):
        if numbered.setdefault(rule["rule_no"], rule) != rule:
            raise ValueError("two rules have the same `rule_no`")
    return [numbered[each] for each in sorted(numbered)]


def _rule(given: Values) -> dict[str, Any]:
    given, protocol = present(given), group_rules.protocol_name(given["protocol"])
    rule = {"rule_no": given["rule_no"], "action": given["action"], "protocol": protocol}
    ranges = {
        n: spell(given[n]) for n, spell in (("cidr_block", ipv4_range), ("ipv6_cidr_block", ipv6_range)) if n in given
    }
    if len(ranges) != 1:
        raise ValueError("a rule needs either `cidr_block` or `ipv6_cidr_block`")
    if protocol in ("icmp", "icmpv6"):
        return rule | ranges | {name: given.get(name, -1) for name in ("icmp_type", "icmp_code")}
    if protocol not in ("tcp", "udp"):
        return rule | ranges
    if "from_port" not in given:
        raise ValueError("a tcp or udp rule needs `from_port`")
    ports = {"from_port": given["from_port"], "to_port": given.get("to_port", given["from_port"])}
    if ports["to_port"] < ports["from_port"]:
        raise ValueError("`to_port` is below `from_port`")
    return rule | ranges | ports


_PLACES = {
    "rule_no": "RuleNumber",
    "action": "RuleAction",
    "protocol": "Protocol",
    "cidr_block": "CidrBlock",
    "ipv6_cidr_block": "Ipv6CidrBlock",
    "from_port": "PortRange.From",
    "to_port": "PortRange.To",
    "icmp_type": "IcmpTypeCode.Type",
    "icmp_code": "IcmpTypeCode.Code",
}
_ENTRY = Record({name: Slot(path, Scalar({})) for name, path in _PLACES.items()})


def _listed(entries: Iterable[Reply]) -> list[dict[str, Any]]:
    """AWS shows no ports for a rule that has them all."""
    return normalize(
        ({} if "PortRange" in each else {"from_port": 0, "to_port": 65535}) | _ENTRY.read(each) for each in entries
    )


def rules(direction: str, doc: str, **options: Any) -> Field:
    shape = Converted(_SCHEMA, normalize, _listed)
    read = f"Entries[?{'' if direction == 'egress' else '!'}Egress && RuleNumber <= `{_LAST_NUMBER}`] || `[]`"
    return member(direction, doc, read=read, shape=shape, normalize=normalize, **options)


def subnets(doc: str, **options: Any) -> Field:
    read = "Associations[].SubnetId || `[]`"
    return member("subnet_ids", doc, read=read, shape=Items(Scalar(TEXT)), **options)


def from_terraform(attributes: Values) -> Values:
    """It spells an action in any case, and has 0 for what a block leaves out."""

    def rule(given: Any) -> Any:
        if not (isinstance(given, dict) and is_known(given)):
            return given
        return {"icmp_type": 0, "icmp_code": 0, **present(given), "action": str(given.get("action")).lower()}

    return {name: list(map(rule, attributes[name])) for name in DIRECTIONS if isinstance(attributes.get(name), list)}


def is_declared(live: Live, direction: str, rule: Values) -> bool:
    """What only a run can know may have been anything."""
    for listed in (each[direction] for each in live.declared if direction in each):
        for other in listed if isinstance(listed, list) else [listed]:
            with suppress(ValueError, TypeError, KeyError, AttributeError):  # an old commit's may fit no schema
                if other is UNKNOWN or (
                    _rule(other) == rule if is_known(other) else other["rule_no"] in (rule["rule_no"], UNKNOWN)
                ):
                    return True
    return False


class Acl(AskedById):
    outputs = {"arn": arn("ec2:network-acl/{id}")}
    permissions = allow(
        "ec2", write="CreateNetworkAclEntry ReplaceNetworkAclEntry DeleteNetworkAclEntry ReplaceNetworkAclAssociation"
    )
    plain = "ingress egress"

    service = "ec2"
    id = "{NetworkAclId}"
    ids_parameter = "NetworkAclIds"
    tag_calls = ec2_tags("network-acl")
    absent = ("InvalidNetworkAclID.NotFound", "InvalidRouteTableID.NotFound")  # the second is moto's word for it
    passing = {
        "InvalidVpcID.NotFound": 1,
        "InvalidAssociationID.NotFound": 1,
        "InvalidNetworkAclEntry.NotFound": 1,
        "NetworkAclEntryAlreadyExists": 1,
        "DependencyViolation": 1,
    }

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> None:
        """AWS would move a subnet without a word. Every subnet starts in the default ACL, whoever manages that."""
        wanted = desired.properties.get("subnet_ids")
        ids = {each for each in wanted if isinstance(each, str)} if isinstance(wanted, list) else set()
        ids -= set(live.properties["subnet_ids"] if live else ())
        for subnet, (acl, _) in self._governing(ids).items():
            owner = tags.from_pairs(acl.get("Tags")).get(tags.OWNER)
            if owner != desired.owner and not acl.get("IsDefault"):
                message = f"{subnet} is governed by {acl['NetworkAclId']}, which belongs to {owner or 'somebody else'}"
                raise ProviderError(message, "Take the subnet out of that ACL first.")

    def _governing(self, subnets: Iterable[str]) -> dict[str, tuple[Reply, str]]:
        """Each subnet's ACL, and the id of their association."""
        ids = set(subnets)
        return {
            each["SubnetId"]: (acl, each["NetworkAclAssociationId"])
            for acl in having(self.api, ACLS, "association.subnet-id", ids)
            for each in acl.get("Associations", ())
            if each.get("SubnetId") in ids
        }

    def change(self, live: Live, desired: Desired, changes: Values) -> None:
        """A subnet comes once the rules are in place."""
        for direction in (each for each in DIRECTIONS if each in changes):
            self._change_rules(live, direction, normalize(changes[direction] or ()))
        if "subnet_ids" in changes:
            before, after = set(live.properties["subnet_ids"]), set(changes["subnet_ids"] or ())
            governing = self._governing(after - before)
            for subnet in sorted(after - before):
                if subnet not in governing:
                    raise NotYet(f"{subnet} can't be found", "Check the subnet's id.")
                self.api.write("ReplaceNetworkAclAssociation", AssociationId=governing[subnet][1], NetworkAclId=live.id)
            self.give_back(live, before - after)

    def give_back(self, live: Live, subnets: Iterable[str]) -> None:
        """To the VPC's default ACL, unless another has taken them meanwhile."""
        ours = [
            (acl, id)
            for acl, id in self._governing(subnets).values()
            if acl["NetworkAclId"] == live.id and not acl.get("IsDefault")
        ]
        for default in having(self.api, ACLS, "vpc-id", {acl["VpcId"] for acl, _ in ours}):
            for _, id in ours if default.get("IsDefault") else ():
                self.api.write("ReplaceNetworkAclAssociation", AssociationId=id, NetworkAclId=default["NetworkAclId"])

    def _change_rules(self, live: Live, direction: str, wanted: list[dict[str, Any]]) -> None:
        place: Reply = {"NetworkAclId": live.id, "Egress": direction == "egress"}
        current, kept = (
            {rule["rule_no"]: rule for rule in live.properties[direction]},
            {rule["rule_no"] for rule in wanted},
        )

        @cache
        def drop() -> None:
            for rule in sorted(current.values(), key=_denies):
                if rule["rule_no"] not in kept:
                    self.api.write("DeleteNetworkAclEntry", RuleNumber=rule["rule_no"], **place)

        for rule in sorted(wanted, key=lambda rule: (not _denies(rule), rule["rule_no"] in current)):
            request = place | _ENTRY.write(
                rule | {"protocol": PROTOCOL_NUMBERS.get(rule["protocol"], rule["protocol"])}, None
            )
            if rule["rule_no"] not in current:
                self.api.write_within("NetworkAclEntryLimitExceeded", drop, "CreateNetworkAclEntry", **request)
            elif rule != current[rule["rule_no"]]:
                self.api.write("ReplaceNetworkAclEntry", **request)
        drop()


def _denies(rule: Values) -> bool:
    return bool(rule["action"] == "deny")
