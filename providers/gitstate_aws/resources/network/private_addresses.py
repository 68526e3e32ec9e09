"""A fixed address in a subnet, which objects of several types compete for."""

from __future__ import annotations

from gitstate.sdk import Span, Values


def claimed(values: Values) -> list[Span]:
    subnet, address = values.get("subnet_id"), values.get("private_ip")
    return [Span(f"address {address} in {subnet}")] if isinstance(subnet, str) and isinstance(address, str) else []
