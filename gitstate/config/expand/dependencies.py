"""What holds across declarations: an order with no cycle, and one declaration for each object."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from gitstate.config.expressions.cells import BROKEN
from gitstate.config.expressions.deferred import leaves
from gitstate.config.problems import Problem, Problems, cycle
from gitstate.config.tree import Declaration
from gitstate.config.values import Deferred, fingerprint
from gitstate.diagnostics import Location


def ordered(edges: Mapping[str, Mapping[str, Location]], problems: Problems) -> list[str]:
    """The addresses as written, except that each comes after all that it depends on. Every cycle is noted.

    graphlib would sort them by depth and stop at the first cycle, and networkx is too slow to import for each load.
    """
    order: dict[str, None] = {}
    in_cycle: set[str] = set()
    for start, needs in edges.items():
        if needs.keys() <= order.keys():
            order[start] = None
            continue
        path = {} if start in order else {start: iter(edges[start])}
        stack = list(path)
        while stack:
            needed = next((a for a in path[stack[-1]] if a in edges and a not in order), None)
            if needed is None:
                del path[stack[-1]]
                order[stack.pop()] = None
            elif needed not in path:
                path[needed] = iter(edges[needed])
                stack.append(needed)
            elif in_cycle.isdisjoint((needed, stack[-1])):
                in_cycle.update(ring := stack[stack.index(needed) :])
                steps = [(a, edges[a][b]) for a, b in zip(ring, [*ring[1:], needed], strict=True)]
                problems.add(cycle(steps), address=needed)
    return list(order)


def check_identities(declarations: Iterable[Declaration], problems: Problems, keys: dict[str, Hashable]) -> None:
    """Lookups of one object may repeat, as they do in each instance of a module, since none of them writes.

    `keys` has the canonical keys that are already known, by address, and gets the others.
    """
    first_with: dict[Hashable, Declaration] = {}
    scopes: dict[str, Hashable] = {}
    for declaration in declarations:
        if declaration.address not in keys:
            if any(leaf is BROKEN for leaf in leaves(dict(declaration.key))):
                continue
            key = {name: value for name in declaration.key if (value := _canonical(declaration, name)) is not None}
            keys[declaration.address] = fingerprint(key)
        if declaration.provider.name not in scopes:
            scopes[declaration.provider.name] = fingerprint(
                {**declaration.provider.settings, **declaration.provider.deferred}
            )
        identity = (scopes[declaration.provider.name], declaration.type, keys[declaration.address])
        first = first_with.setdefault(identity, declaration)
        if first is not declaration and not (first.lookup and declaration.lookup):
            looped = first.location == declaration.location
            message = (
                f"More than one instance of this {first.type.name} has the key of `{first.address}`."
                if looped
                else f"`{first.address}` ({first.location}) and `{declaration.address}` ({declaration.location}) "
                f"declare the same {first.type.name}."
            )
            remedy = "Make the key depend on `each.key` or an input." if looped else "Remove one, or change its key."
            problems.add(Problem("duplicate_identity", message, remedy), declaration.location, declaration.address)


def _canonical(declaration: Declaration, name: str) -> Any:
    value = declaration.key[name]
    deferred = any(isinstance(leaf, Deferred) for leaf in leaves(value))
    return value if deferred else declaration.type.key[name].canonical(value)
