"""Rules that are objects of their own, and how their group tells them from those in its lists."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from gitstate.sdk import Values
from gitstate_aws import tags
from gitstate_aws.client import Client, Reply
from gitstate_aws.ec2 import having
from gitstate_aws.fields import present
from gitstate_aws.resources.network import group_rules
from gitstate_aws.resources.network.group_rules import Grant

LISTING = ("DescribeSecurityGroupRules", "SecurityGroupRules")

# A kind of peer in a key -> the same in a group's list.
PEERS = {
    "cidr_block": "cidr_blocks",
    "ipv6_cidr_block": "ipv6_cidr_blocks",
    "prefix_list_id": "prefix_list_ids",
    "source_security_group_id": "security_groups",
}


def grant_of(key: Values) -> Grant:
    rule = {name: key.get(name) for name in ("protocol", "from_port", "to_port")}
    rule |= {kind: [key[name]] for name, kind in PEERS.items() if key.get(name)}
    if rule.get("security_groups") == [key["security_group_id"]]:
        rule |= {"security_groups": [], "self": True}
    (grant,) = group_rules.grants([rule])
    return grant


def key_of(item: Reply, account: str) -> Values:
    group = item.get("ReferencedGroupInfo") or {}
    foreign = group.get("UserId", account) != account
    place = {"security_group_id": item["GroupId"], "type": "egress" if item["IsEgress"] else "ingress"}
    peer = {
        "cidr_block": item.get("CidrIpv4"),
        "ipv6_cidr_block": item.get("CidrIpv6"),
        "prefix_list_id": item.get("PrefixListId"),
        "source_security_group_id": f"{group['UserId']}/{group['GroupId']}" if foreign else group.get("GroupId"),
    }
    traffic = {"protocol": item["IpProtocol"], "from_port": item.get("FromPort"), "to_port": item.get("ToPort")}
    protocol, ports, *_ = grant_of(place | traffic | peer)
    return present(place | {"protocol": protocol} | dict(zip(("from_port", "to_port"), ports, strict=False)) | peer)


def is_marked(item: Reply) -> bool:
    return tags.OWNER in tags.from_pairs(item.get("Tags"))


def marked_in(
    api: Client, groups: Iterable[str], account: str, unless: Sequence[str] = ()
) -> defaultdict[tuple[str, str], set[Grant]]:
    """By group and direction. After a refusal that fits `unless`, every rule is a list's."""
    found = defaultdict(set)
    for item in filter(is_marked, having(api, LISTING, "group-id", groups, unless)):
        key = key_of(item, account)
        found[key["security_group_id"], key["type"]].add(grant_of(key))
    return found


def names_other_groups(grants: Iterable[Grant]) -> bool:
    """`discover` writes such a list as standalone rules, since two groups' lists can't refer to each other."""
    return any(grant.kind == "security_groups" for grant in grants)
