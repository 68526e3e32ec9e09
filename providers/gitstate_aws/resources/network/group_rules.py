"""A security group's rules. AWS regroups them freely, so they are compared one peer at a time."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from gitstate.sdk import UNKNOWN, Values, is_known
from gitstate_aws.fields import BOOLEAN, TEXTS, ipv4_range, ipv6_range, list_of, matching, number, present, record

PROTOCOL: Values = {"type": ["string", "integer"]}
DESCRIPTION = matching(r"^[a-zA-Z0-9 ._\-:/()#,@\[\]+=&;{}!$*]{0,255}$")
SCHEMA = list_of(
    record(
        "protocol",
        protocol=PROTOCOL,
        from_port=number(-1, 65535),
        to_port=number(-1, 65535),
        cidr_blocks=TEXTS,
        ipv6_cidr_blocks=TEXTS,
        prefix_list_ids=TEXTS,
        security_groups=TEXTS,
        self=BOOLEAN,
        description=DESCRIPTION,
    )
)

# A kind of peer -> its list in the API, and its member in that list.
_PEERS = {
    "cidr_blocks": ("IpRanges", "CidrIp"),
    "ipv6_cidr_blocks": ("Ipv6Ranges", "CidrIpv6"),
    "prefix_list_ids": ("PrefixListIds", "PrefixListId"),
    "security_groups": ("UserIdGroupPairs", "GroupId"),
}
_SPELLINGS = {"cidr_blocks": ipv4_range, "ipv6_cidr_blocks": ipv6_range}
_PROTOCOLS = {"-1": "all", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}


class Grant(NamedTuple):
    """What AWS counts as one rule."""

    protocol: str
    ports: tuple[int, ...]  # empty where the protocol has none
    kind: str
    peer: str

    def __str__(self) -> str:
        ports = "-".join(map(str, dict.fromkeys(self.ports)))
        return " ".join(filter(None, [self.protocol, ports, self.peer or self.kind]))


Grants = Mapping[Grant, str]  # each with its description


class Declared:
    """The grants that some lists of rules may have meant. What is `UNKNOWN` in them may have been anything."""

    def __init__(self, lists: Iterable[Any], group: str) -> None:
        self._group = group
        self._patterns: set[tuple[Any, ...]] = set()  # the protocol and ports, the kind and the peer
        for rules in lists:
            for rule in rules if isinstance(rules, list) else [rules]:
                with suppress(ValueError, TypeError, KeyError, AttributeError):  # an old commit's may fit no schema
                    self._add(dict.fromkeys(("protocol", *_PEERS), UNKNOWN) if rule is UNKNOWN else rule)

    def _add(self, rule: Values) -> None:
        traffic: Any = [rule["protocol"], rule.get("from_port"), rule.get("to_port")]
        if is_known(traffic):
            protocol = protocol_name(traffic[0])
            traffic = protocol, _ports(protocol, *traffic[1:])
        else:
            traffic = UNKNOWN
        for kind in _PEERS:
            for peer in [UNKNOWN] if rule.get(kind) is UNKNOWN else rule.get(kind) or ():
                self._patterns.add((traffic, kind, peer if peer is UNKNOWN else _SPELLINGS.get(kind, str)(peer)))
        if rule.get("self"):
            self._patterns.add((traffic, "security_groups", self._group))

    def __contains__(self, grant: Grant) -> bool:
        kind, named = ("security_groups", self._group) if grant.kind == "self" else (grant.kind, grant.peer)
        return any(
            (traffic, kind, peer) in self._patterns
            for traffic in ((grant.protocol, grant.ports), UNKNOWN)
            for peer in (named, UNKNOWN)
        )


def normalize(rules: Iterable[Values]) -> list[dict[str, Any]]:
    return _listed(grants(rules))


def _listed(chosen: Grants) -> list[dict[str, Any]]:
    grouped: dict[tuple[Any, ...], dict[str, Any]] = {}
    for (protocol, ports, kind, peer), description in sorted(chosen.items()):
        head = {"protocol": protocol, **dict(zip(("from_port", "to_port"), ports, strict=False))}
        rule = grouped.setdefault((protocol, ports, description), head | present({"description": description}))
        rule[kind] = True if kind == "self" else [*rule.get(kind, ()), peer]
    return list(grouped.values())


def grants(rules: Iterable[Values]) -> Grants:
    result: dict[Grant, str] = {}
    for rule in rules:
        if not rule.keys() & {*_PEERS, "self"}:
            raise ValueError(f"a rule needs one of `{'`, `'.join(_PEERS)}` or `self`")
        protocol = protocol_name(rule["protocol"])
        ports = _ports(protocol, rule.get("from_port"), rule.get("to_port"))
        peers = [(kind, _SPELLINGS.get(kind, str)(peer)) for kind in _PEERS for peer in rule.get(kind) or ()]
        description = rule.get("description") or ""
        for kind, peer in peers + [("self", "")] * bool(rule.get("self")):
            if result.setdefault(Grant(protocol, ports, kind, peer), description) != description:
                raise ValueError("two rules allow the same traffic with different descriptions")
    return result


def parse(permissions: Iterable[Values], group: str, account: str) -> list[dict[str, Any]]:
    rules = []
    for permission in permissions:
        head = {
            "protocol": permission["IpProtocol"],
            "from_port": permission.get("FromPort"),
            "to_port": permission.get("ToPort"),
        }
        for kind, (listing, member) in _PEERS.items():
            for entry in permission.get(listing, ()):
                peer = (
                    entry[member] if entry.get("UserId", account) == account else f"{entry['UserId']}/{entry[member]}"
                )
                peers = {"self": True} if peer == group else {kind: [peer]}
                rules.append(head | peers | {"description": entry.get("Description")})
    return normalize(rules)


def without(rules: Iterable[Values], others: Container[Grant]) -> list[dict[str, Any]]:
    return _listed({grant: text for grant, text in grants(rules).items() if grant not in others})


def render(chosen: Grants, group: str) -> list[Values]:
    permissions: list[Values] = []
    for (protocol, ports, kind, peer), description in chosen.items():
        listing, member = _PEERS["security_groups" if kind == "self" else kind]
        account, _, id = peer.rpartition("/") if kind == "security_groups" else ("", "", peer or group)
        permissions.append(
            {
                "IpProtocol": "-1" if protocol == "all" else protocol,
                **dict(zip(("FromPort", "ToPort"), ports, strict=False)),
                listing: [present({member: id, "UserId": account, "Description": description})],
            }
        )
    return permissions


def protocol_name(value: str | int) -> str:
    name = str(value).lower()
    if name in _PROTOCOLS or name in _PROTOCOLS.values():
        return _PROTOCOLS.get(name, name)
    if name.isdecimal() and int(name) <= 255:
        return str(int(name))
    raise ValueError("`protocol` must be tcp, udp, icmp, icmpv6, all, or a number from -1 to 255")


def _ports(protocol: str, first: int | None, last: int | None) -> tuple[int, ...]:
    if protocol in ("icmp", "icmpv6"):  # a type and a code
        return (-1 if first is None else first, -1 if last is None else last)
    if protocol not in ("tcp", "udp"):
        return ()
    if first is None:
        raise ValueError("a tcp or udp rule needs `from_port`")
    if last is not None and last < first:
        raise ValueError("`to_port` is below `from_port`")
    return (first, first if last is None else last)
