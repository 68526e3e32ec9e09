"""Short ways to declare fields and their schemas, and the normalizers that many types share."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterable
from typing import Any

from gitstate.sdk import Field, Permissions, Values

TEXT: Values = {"type": "string"}
BOOLEAN: Values = {"type": "boolean"}
TEXTS: Values = {"type": "array", "items": TEXT}

# What a service that encrypts under the caller's KMS key needs of the caller.
KEY_ACTIONS = tuple(
    f"kms:{name}"
    for name in (
        "CreateGrant",
        "Decrypt",
        "DescribeKey",
        "GenerateDataKeyWithoutPlaintext",
        "ReEncryptFrom",
        "ReEncryptTo",
    )
)


def matching(pattern: str) -> Values:
    return {"type": "string", "pattern": pattern}


def number(least: int, most: int | None = None) -> Values:
    return {"type": "integer", "minimum": least} | ({} if most is None else {"maximum": most})


def one_of(*values: str) -> Values:
    return {"type": "string", "enum": list(values)}


def list_of(item: Values) -> Values:
    return {"type": "array", "items": item}


def record(*required: str, **members: Values) -> Values:
    schema = {"type": "object", "properties": members, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def text(doc: str, pattern: str | None = None, **options: Any) -> Field:
    return Field(matching(pattern) if pattern else TEXT, doc, **options)


def flag(doc: str, **options: Any) -> Field:
    return Field(BOOLEAN, doc, **options)


def integer(doc: str, least: int, most: int | None = None, **options: Any) -> Field:
    return Field(number(least, most), doc, **options)


def allow(
    service: str, *, read: str = "", write: str = "", scan: str = "", also: Permissions | None = None
) -> Permissions:
    """IAM actions, from names separated by spaces."""
    also = also or Permissions()
    return Permissions(
        read=(*(f"{service}:{name}" for name in read.split()), *also.read),
        write=(*(f"{service}:{name}" for name in write.split()), *also.write),
        scan=(*(f"{service}:{name}" for name in scan.split()), *also.scan),
    )


def unordered(values: Iterable[str]) -> list[str]:
    return sorted(set(values))


def present(values: Values) -> dict[str, Any]:
    """Without the entries that say nothing."""
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


def key_id(value: str) -> str:
    """A KMS key's id, from its id or ARN. An alias would read back as another value, and can be pointed elsewhere."""
    if "alias/" in value:
        raise ValueError("expected a key's ARN or id, not an alias")
    return value.rpartition("/")[2]


def ipv4_range(value: str) -> str:
    """AWS clears the host bits, so `10.0.0.7/16` comes back as `10.0.0.0/16`."""
    return _range(value, ipaddress.IPv4Network, "an IPv4 range such as 10.0.0.0/16")


def ipv6_range(value: str) -> str:
    return _range(value, ipaddress.IPv6Network, "an IPv6 range such as 2001:db8::/64")


def _range(value: str, family: type[ipaddress.IPv4Network | ipaddress.IPv6Network], expected: str) -> str:
    try:
        if value.partition("/")[2].isdigit():
            return str(family(value, strict=False))
    except ValueError:
        pass
    raise ValueError(f"expected {expected}")
