"""What lists and lookups by id have to do with the objects that config itself declares."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from typing import Any, Literal

from gitstate.config.expressions.deferred import Ref, masked
from gitstate.config.limits import Budget
from gitstate.config.lookup_types import filters, is_list, is_partial, named_type
from gitstate.config.tree import Declaration
from gitstate.config.values import Deferred
from gitstate.diagnostics import Location
from gitstate.graphs import reachable
from gitstate.sdk import UNKNOWN, Field, ResourceType, is_known

_Edges = dict[str, dict[str, Location]]


def is_listed(lookup: Declaration, other: Declaration) -> Literal["yes", "maybe"] | None:
    """Whether a `lookup: all` would find the object of a managed declaration, going by what both write."""
    kind = named_type(lookup.type)
    if other.lookup or other.type is not kind or not may_share_scope(lookup, other):
        return None
    pairs: list[tuple[Any, Any, Field | None]] = []
    for name, wanted in masked(dict(lookup.key)).items():
        spec, written = filters(kind)[name], masked(written_attribute(other, name))
        if spec.entries and isinstance(wanted, dict) and isinstance(written, dict):
            if not (wanted.keys() <= written.keys() or has_open_entries(other, name)):
                return None
            pairs += [(value, written.get(entry, UNKNOWN), None) for entry, value in wanted.items()]
        else:
            pairs.append((wanted, written, spec))
    if not is_partial(kind, lookup.key) and other.key.keys() - lookup.key.keys():
        pairs.append((UNKNOWN, UNKNOWN, None))  # what the list leaves out has its default, which only the type knows
    known = [(ours, theirs, spec) for ours, theirs, spec in pairs if is_known([ours, theirs])]
    if any(_canonical(spec, ours) != _canonical(spec, theirs) for ours, theirs, spec in known):
        return None
    return "yes" if len(known) == len(pairs) else "maybe"


def has_open_entries(declaration: Declaration, name: str) -> bool:
    """Whether only a run knows which tags it has."""
    return any(isinstance(values.get(name), Deferred) for values in (declaration.key, declaration.properties))


def _canonical(spec: Field | None, value: Any) -> Any:
    try:
        return spec.canonical(value) if spec else value
    except (ValueError, TypeError, KeyError, AttributeError):  # an old commit's, or one whose problem is noted
        return value


def written_attribute(declaration: Declaration, name: str) -> Any:
    """An attribute of its key. Where that is some of its tags, all of them."""
    value = declaration.key.get(name)
    if declaration.lookup or not filters(declaration.type)[name].entries:
        return value
    config = declaration.provider
    layers = config.provider.implied(config.settings, declaration.type), declaration.properties, declaration.key
    return {k: v for layer in layers if isinstance(layer.get(name), dict) for k, v in layer[name].items()}


def may_share_scope(one: Declaration, other: Declaration) -> bool:
    """What only one of them pins is taken to be the same for both."""
    provider, both = one.provider.provider, {**other.provider.settings, **one.provider.settings}
    assumed = {name: both.get(name, "?") for name in provider.attributes if name in provider.settings}
    first, second = (provider.pinned_scope({**assumed, **each.provider.settings}, one.type) for each in (one, other))
    return first is None or second is None or first == second


def add_listed(declarations: dict[str, Declaration], edges: _Edges, budget: Budget) -> None:
    """A list comes after its items. One that needs the list is in a cycle, unless it is only in doubt."""
    lists = [each for each in declarations.values() if is_list(each.type)]
    by_type: dict[type[ResourceType], list[Declaration]] = defaultdict(list)
    for declaration in declarations.values() if lists else ():
        by_type[declaration.type].append(declaration)
    for lookup in lists:
        budget.link(len(others := by_type[named_type(lookup.type)]))
        for other in others:
            if (answer := is_listed(lookup, other)) == "maybe" or (answer and other.provider != lookup.provider):
                answer = None if lookup.address in reachable([other.address], lambda a: edges.get(a, ())) else answer
            if answer:
                edges[lookup.address].setdefault(other.address, lookup.location)
        declarations[lookup.address] = replace(lookup, depends_on=frozenset(edges[lookup.address]))


def declared_object(kind: type[ResourceType], id: Any) -> str | None:
    """The address that a lookup by id is only another name for, as when a module is given the id of our own VPC."""
    is_id = isinstance(id, Ref) and (id.kind, id.attribute, id.resource_type) == ("resource", "id", kind)
    return str(id.name) if is_id else None


def without_aliases(declarations: dict[str, Declaration], edges: _Edges) -> None:
    """Expressions already refer to the objects themselves. What has an alias in `depends_on` gets all that it needs."""
    aliases = {
        address
        for address, each in declarations.items()
        if (kind := named_type(each.type)) is not each.type and declared_object(kind, each.key.get("id"))
    }
    for address, needed in edges.items() if aliases else ():
        if address not in aliases and (named := aliases.intersection(needed)):
            behind = reachable(named, lambda other: edges[other] if other in aliases else ()) - aliases
            inherited = dict.fromkeys(sorted(behind), needed[min(named)])
            edges[address] = inherited | {other: place for other, place in needed.items() if other not in aliases}
            declarations[address] = replace(declarations[address], depends_on=frozenset(edges[address]))
    for address in aliases:
        del declarations[address], edges[address]
