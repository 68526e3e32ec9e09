"""An ACL, as what it grants to others than the owner."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import ProviderError, Values
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXT, list_of, one_of, record

_EVERYONE = "http://acs.amazonaws.com/groups/global/AllUsers"
_LOG_DELIVERY = "http://acs.amazonaws.com/groups/s3/LogDelivery"
CANNED: dict[str, set[tuple[str, str, str]]] = {
    "private": set(),
    "public-read": {("uri", _EVERYONE, "READ")},
    "public-read-write": {("uri", _EVERYONE, "READ"), ("uri", _EVERYONE, "WRITE")},
    "authenticated-read": {("uri", "http://acs.amazonaws.com/groups/global/AuthenticatedUsers", "READ")},
    "log-delivery-write": {("uri", _LOG_DELIVERY, "WRITE"), ("uri", _LOG_DELIVERY, "READ_ACP")},
}
_HEADERS = {"READ": "Read", "READ_ACP": "ReadACP", "WRITE_ACP": "WriteACP", "FULL_CONTROL": "FullControl"}
_GRANT = record("permission", id=TEXT, uri=TEXT, permission=one_of(*_HEADERS, "WRITE"))
SCHEMA = {"anyOf": [one_of(*CANNED), list_of(_GRANT)]}


def normalize(value: Any) -> Any:
    """The canned ACL's name, where one grants just that."""
    grants = _grants(value)
    listed = [{kind: who, "permission": permission} for kind, who, permission in sorted(grants)]
    return next((name for name, each in CANNED.items() if each == grants), listed)


def _grants(value: Any) -> set[tuple[str, str, str]]:
    if isinstance(value, str):
        if value not in CANNED:
            raise ValueError(f"expected one of `{'`, `'.join(CANNED)}`")
        return CANNED[value]
    if any(("id" in grant) == ("uri" in grant) for grant in value):
        raise ValueError("a grant needs either an account's canonical `id` or a group's `uri`")
    return {(kind, grant[kind], grant["permission"]) for grant in value for kind in ("id", "uri") if kind in grant}


def parse(reply: Reply) -> Any:
    owner = reply.get("Owner", {}).get("ID")
    pairs = ((each.get("Grantee", {}), each.get("Permission", "")) for each in reply.get("Grants", ()))
    return normalize(
        [
            ({"uri": who["URI"]} if who.get("URI") else {"id": who.get("ID", "")}) | {"permission": permission}
            for who, permission in pairs
            if who.get("URI") or who.get("ID") != owner
        ]
    )


def render(value: Any) -> list[Reply]:
    kinds = {"id": "CanonicalUser", "uri": "Group"}
    return [
        {"Grantee": {"Type": kinds[kind], kind.upper(): who}, "Permission": permission}
        for kind, who, permission in sorted(_grants(value))
    ]


def carry_owner(current: Reply, request: Reply) -> None:
    owner, policy = current["Owner"]["ID"], request["AccessControlPolicy"]
    if any(grant["Grantee"].get("ID") == owner for grant in policy["Grants"]):
        raise ProviderError("`acl` lists the bucket's owner, who always has full control", "Remove that grant.")
    policy["Owner"] = {"ID": owner}
    policy["Grants"].insert(0, *render([{"id": owner, "permission": "FULL_CONTROL"}]))


def for_upload(value: Any) -> Values:
    """The parameters that give a new object this ACL. A bucket with ACLs turned off refuses any."""
    if isinstance(value, str):
        return {} if value == "private" else {"ACL": value}
    grants = sorted(_grants(value))
    named = {name: [f'{kind}="{who}"' for kind, who, has in grants if has == each] for each, name in _HEADERS.items()}
    return {f"Grant{name}": ", ".join(grantees) for name, grantees in named.items() if grantees}
