"""Holds what EC2 lists to the filters that it was sent. A server that ignores one would list strangers' objects."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from gitstate.sdk import Values
from gitstate_aws.casing import pascal

_IN_LISTS = {"association.subnet-id": ("Associations", "SubnetId"), "attachment.vpc-id": ("Attachments", "VpcId")}


def only_matching(reply: dict[str, Any], filters: Sequence[Values]) -> dict[str, Any]:
    """A filter on something that the items don't show is left to the server."""
    patterns = [(each["Name"], _pattern(each["Values"])) for each in filters]

    def matches(item: Values) -> bool:
        shown = ((_shown(item, name), pattern) for name, pattern in patterns)
        return all(texts is None or any(map(pattern.fullmatch, texts)) for texts, pattern in shown)

    def kept(items: list[Any]) -> list[Any]:
        return [item for item in items if not isinstance(item, dict) or matches(item)]

    if "Reservations" in reply:
        return reply | {"Reservations": [e | {"Instances": kept(e["Instances"])} for e in reply["Reservations"]]}
    return {name: kept(value) if isinstance(value, list) else value for name, value in reply.items()}


def _shown(item: Values, name: str) -> list[str] | None:
    if name in _IN_LISTS:
        members, member = _IN_LISTS[name]
        return [each[member] for each in item.get(members, ()) if member in each]
    value = item.get(pascal(name.replace("-", "_")))
    return [str(value)] if isinstance(value, str | bool) else None


def _pattern(values: Sequence[str]) -> re.Pattern[str]:
    each = (re.escape(value).replace(r"\*", ".*").replace(r"\?", ".?") for value in values)
    return re.compile("|".join(each), re.DOTALL | re.IGNORECASE)
