"""The edges that types imply, from what one object `needs` to the objects that provide it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from gitstate.config.expressions.deferred import masked
from gitstate.config.limits import Budget
from gitstate.config.tree import Declaration
from gitstate.diagnostics import Location
from gitstate.graphs import reachable
from gitstate.sdk import ResourceType

_Edges = dict[str, dict[str, Location]]


def add_implied(declarations: dict[str, Declaration], edges: _Edges, budget: Budget) -> None:
    """What config says outranks them, so one that would close a cycle is left out."""
    links = {
        address: each.type.links(masked(each.key), masked(each.properties))
        for address, each in declarations.items()
        if each.type.links.__code__ is not ResourceType.links.__code__
    }
    providing: dict[tuple[str, str], list[str]] = defaultdict(list)
    for address, found in links.items():
        for name in found.provides:
            providing[declarations[address].provider.provider.name, name].append(address)
    for address, found in links.items():
        declaration = declarations[address]
        for name in found.needs:
            others = providing.get((declaration.provider.provider.name, name), [])
            # Another name of the provider may lead to the same place, which only a run can tell.
            others = [other for other in others if declarations[other].provider is declaration.provider] or others
            budget.link(len(others))
            for other in others:
                if other not in edges[address] and address not in reachable([other], lambda a: edges.get(a, ())):
                    edges[address][other] = declaration.location
        declarations[address] = replace(declaration, depends_on=frozenset(edges[address]))
