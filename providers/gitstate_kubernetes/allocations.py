"""The node ports and addresses that only one Service can have at a time."""

from __future__ import annotations

from collections.abc import Iterator

from gitstate.sdk import Span, Values
from gitstate_kubernetes.names import each_at


def allocations(service: Values) -> Iterator[Span]:
    for path in ("spec.ports.nodePort", "spec.healthCheckNodePort"):
        yield from (Span("node ports", port, port) for port in each_at(service, path) if port and isinstance(port, int))
    for path in ("spec.clusterIP", "spec.clusterIPs", "spec.loadBalancerIP"):
        addresses = (each for each in each_at(service, path) if isinstance(each, str) and each not in ("", "None"))
        yield from (Span(f"address {address.lower()}") for address in addresses)
