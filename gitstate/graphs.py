"""The one walk for graphs that are discovered as they are walked.

A graph that is known in advance goes to graphlib, or to networkx where a command can afford its import.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(starts: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]) -> set[Node]:
    """The starts, and every node that they lead to. `neighbours` is called once for each."""
    found, pending = set[Node](), list(starts)
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += neighbours(node)
    return found
