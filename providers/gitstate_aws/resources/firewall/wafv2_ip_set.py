from __future__ import annotations

import ipaddress
from typing import Any

from gitstate.sdk import Live, Values
from gitstate_aws.declared import Call, Create, Data, Items, Put, Read, Scalar, member
from gitstate_aws.fields import TEXT
from gitstate_aws.resource import Problems
from gitstate_aws.resources.firewall.waf import DESCRIPTION, WafType, undeclared


def _range(value: str) -> str:
    """AWS writes IPv6 out in full."""
    try:
        if value.partition("/")[2].isdigit():
            return str(ipaddress.ip_network(value, strict=False))
    except ValueError:
        pass
    raise ValueError("expected ranges such as 192.0.2.7/32 or 2001:db8::/64")


def _label(value: Any) -> Any:
    try:
        return _range(str(value))
    except ValueError:
        return value


class IpSet(WafType):
    name = "aws.wafv2_ip_set"
    doc = "Address ranges that WAF rules can match. Its `arn` goes in an `ip_set_reference_statement`."
    example = """\
office:
  type: aws.wafv2_ip_set
  key: {name: office, scope: REGIONAL}
  properties:
    ip_address_version: IPV4
    addresses: [192.0.2.0/24]
"""
    notes = "For a set that a function or another tool fills, leave `addresses` out."
    properties = {
        "ip_address_version": member("IPAddressVersion", "The kind of addresses.", required=True, immutable=True),
        "addresses": member(
            "Addresses", "The ranges, each with its prefix length.", shape=Items(Scalar(TEXT, spell=_range)), default=[]
        ),
        "description": DESCRIPTION,
    }
    plain = "addresses"

    noun = "IPSet"
    finds = Read("ListIPSets", "IPSets")
    details = [Read("GetIPSet")]
    creates = Create("CreateIPSet", "Summary", taken="WAFDuplicateItemException")
    updates = [Put("UpdateIPSet")]
    deletes = Call("DeleteIPSet")
    data = [Data("addresses that no commit declared")]

    def contents(self, live: Live) -> str | None:
        count = len(undeclared(live, "addresses", _label))
        return f"{count} address range{'s' * (count > 1)} that no commit declared" if count else None

    @classmethod
    def conflicts(cls, key: Values, properties: Values) -> Problems:
        version, addresses = properties.get("ip_address_version"), properties.get("addresses")
        for address in addresses if isinstance(version, str) and isinstance(addresses, list) else ():
            if isinstance(address, str) and (":" in address) != (version == "IPV6"):
                yield "addresses", f"each must be an {version} range"
                return
            if isinstance(address, str) and address.endswith("/0"):
                yield "addresses", "WAF takes no /0: write its two halves, such as 0.0.0.0/1 and 128.0.0.0/1"
