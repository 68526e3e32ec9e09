"""A queue's or a topic's name decides whether it keeps order."""

from __future__ import annotations

from typing import Any

from gitstate.sdk import UNKNOWN, Values
from gitstate_aws.resource import Problems


def fifo_conflicts(name: Any, properties: Values, switch: str, *fifo_only: str) -> Problems:
    if name is None or name is UNKNOWN:
        return
    fifo = name.endswith(".fifo")
    if properties.get(switch) is (not fifo):
        yield switch, f"`{switch}` must be true exactly when the name ends in .fifo"
    for each in fifo_only:
        if not fifo and properties.get(each) not in (None, False, UNKNOWN):
            yield each, f"`{each}` needs a name that ends in .fifo"
