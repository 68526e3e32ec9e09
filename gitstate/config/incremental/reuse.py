"""Carries the declarations of one old commit over to the next one that is loaded, where they must come out the same.

That is so when a resource's text is the same, and so is all that it mentions. This only ever saves work: whatever is in
doubt, and every load that has a problem, is done again in full.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

from gitstate.config import limits
from gitstate.config.expand.includes import Body
from gitstate.config.expand.namespaces import LoadContext, Namespace
from gitstate.config.expand.providers import Providers
from gitstate.config.expressions.cells import Cell
from gitstate.config.expressions.deferred import Computed, LoopItem, Ref, leaves
from gitstate.config.expressions.evaluator import Evaluator
from gitstate.config.incremental.names_read import Mention, mentions
from gitstate.config.tree import Declaration, ProviderConfig
from gitstate.config.values import Deferred, View, Written
from gitstate.config.yaml.document import Node
from gitstate.diagnostics import Location
from gitstate.graphs import reachable

_Edges = dict[str, Location]

_Cost = tuple[int, ...]  # no less than a full load would count: steps, text, edges, instances and unearned steps


class InDoubt(Exception):
    """A full load might give another result."""


@dataclass
class _Definition:
    """One of the top level's `resources`, as it was last worked out."""

    node: Node
    declared: list[tuple[Declaration, _Edges]] = field(default_factory=list)

    @cached_property
    def mentions(self) -> set[Mention]:
        return mentions(self.node.value)

    @cached_property
    def movable(self) -> bool:
        """A computed value holds places of its own, which may be anywhere."""
        values = [part for declaration, _ in self.declared for part in (declaration.key, declaration.properties)]
        return not any(isinstance(leaf, Computed) for leaf in leaves(values))


@dataclass(frozen=True)
class Remembered:
    definitions: Mapping[str, _Definition]
    variables: Mapping[str, Hashable]
    setting: Hashable  # what any resource may depend on without mentioning it
    keys: Mapping[str, Hashable]
    cost: _Cost
    count: int  # of declarations


class Reuse:
    """For one load. `remembered` is good for the next only if this one has no problem."""

    def __init__(self, earlier: Remembered | None) -> None:
        self.kept: dict[str, _Definition] = {}
        self.keys: dict[str, Hashable] = {}  # by address, as `check_identities` compares them
        self.remembered = self._earlier = earlier
        self._definitions: dict[str, _Definition] = {}

    def choose(self, body: Body, top: Namespace, evaluator: Evaluator) -> None:
        if (earlier := self._earlier) is None:
            return
        written = body["resources"]
        same = {n: old for n, old in earlier.definitions.items() if n in written and written[n].value is old.node.value}

        def is_same(section: str, name: str) -> bool:
            if section == "vars" and name in top.variables:
                evaluator.cells.peek(top.variables[name])
                return _outcome(top.variables[name]) == earlier.variables.get(name)
            return name in same if section == "resources" else section == "providers" and name in body["providers"]

        mentioned = dict.fromkeys(chain.from_iterable(definition.mentions for definition in same.values()))
        changed = [mention for mention in mentioned if not is_same(*mention)]
        users: dict[Mention, list[Mention]] = defaultdict(list)
        for name, definition in same.items() if changed else ():
            for mention in definition.mentions:
                users[mention].append(("resources", name))
        stale = reachable(changed, lambda mention: users.get(mention, ()))
        kept = {name: old for name, old in same.items() if ("resources", name) not in stale and old.movable}
        if 2 * sum(len(definition.declared) for definition in kept.values()) >= earlier.count:  # else not worth a doubt
            self.kept = kept

    def merged(
        self, body: Body, providers: Providers, declarations: dict[str, Declaration], edges: dict[str, _Edges]
    ) -> tuple[dict[str, Declaration], dict[str, _Edges]]:
        """The kept declarations among those that were worked out, in the order of a full load."""
        kept, written = self.kept, body["resources"]
        self._definitions = {name: kept.get(name) or _Definition(node) for name, node in written.items()}
        for address, declaration in declarations.items():
            if definition := self._definitions.get(address.partition("[")[0]):
                definition.declared.append((declaration, dict(edges[address])))
        if not kept or not self._earlier:
            return declarations, edges
        all_declarations, all_edges, configs = {}, {}, dict[str, ProviderConfig | None]()
        for name, definition in self._definitions.items():
            for declaration, needed in definition.declared:
                address = declaration.address
                if name in kept:
                    if (provider := declaration.provider.name) not in configs:
                        configs[provider] = providers.named(provider)
                    declaration = _moved(declaration, written[name], configs[provider])
                    self.keys[address] = self._earlier.keys[address]
                # The places of kept edges are stale, but only a problem would show them.
                all_declarations[address], all_edges[address] = declaration, dict(needed)
        return all_declarations | declarations, all_edges | edges

    def conclude(self, body: Body, top: Namespace, shared: LoadContext, defaults: dict[str, Any]) -> None:
        evaluator, earlier = shared.evaluator, self._earlier if self.kept else None
        steps, text, edges = evaluator.budget.spent
        # Which cell pays for an expression's first use depends on the order, and so no cell's earnings cover that.
        unearned = steps if earlier else evaluator.cells.unearned + evaluator.paid_once
        cost: _Cost = (steps, text, edges, shared.instances, unearned)
        if earlier:
            cost = tuple(map(sum, zip(cost, earlier.cost, strict=True)))
        loops, settings = shared.providers.listed_cells()
        providers = [(cell.label, _outcome(cell)) for cell in settings]
        providers += [(cell.label, (frozenset(cell.uses), cell.height)) for cell in loops]
        owner = shared.names["project"], shared.names["environment"]
        setting = (owner, _exact(defaults), tuple(body["parameters"]), tuple(providers))
        predictable = (
            _within_limits(cost)
            and not evaluator.cells.may_restart
            and not (shared.unavailable or shared.providers.missing)
        )
        if earlier and not (predictable and setting == earlier.setting):
            raise InDoubt
        variables = {name: _outcome(cell) for name, cell in top.variables.items()}
        remembered = Remembered(self._definitions, variables, setting, self.keys, cost, len(self.keys))
        self.remembered = remembered if predictable else None


def _within_limits(cost: _Cost) -> bool:
    # Half of the steps in hand covers those left out of the count: one for each definition, and the cells in progress.
    most = limits.STEPS, limits.TEXT, limits.EDGES, limits.INSTANCES, limits.STEPS_AT_ONCE // 2
    return all(spent <= limit for spent, limit in zip(cost, most, strict=True))


def _outcome(cell: Cell) -> Hashable:
    return _exact(cell.value), frozenset(cell.uses), cell.height


def _exact(value: Any) -> Hashable:
    """Equal only if no expression can tell two values apart: order, types and the spelling of numbers count."""
    match value:
        case dict():
            return dict, *((name, _exact(item)) for name, item in value.items())
        case list():
            return list, *map(_exact, value)
        case ProviderConfig():
            return value.provider, _exact(value.settings), _exact(value.deferred)
        case Computed():
            return value.operation, _exact(value.operands)
        case Ref() | LoopItem():
            return repr(value)
        case Deferred() | View():
            return object()
    return type(value).__name__, value.text if isinstance(value, Written) else repr(value)


def _moved(declaration: Declaration, node: Node, provider: ProviderConfig | None) -> Declaration:
    if provider is None:
        raise InDoubt
    lines = _MovedLines(declaration.lines, node, node.line - (declaration.location.line or 0))
    # `replace` would double the time of such a load, and a copied dictionary shares its keys.
    moved, fields = object.__new__(Declaration), vars(declaration).copy()
    fields["provider"], fields["location"], fields["lines"] = provider, node.location, lines
    object.__setattr__(moved, "__dict__", fields)
    return moved


@dataclass(slots=True, eq=False)
class _MovedLines(Mapping[str, Location]):
    before: Mapping[str, Location]
    node: Node
    shift: int

    def __getitem__(self, name: str) -> Location:
        return Location(self.node.file, (self.before[name].line or 0) + self.shift, self.node.commit)

    def __iter__(self) -> Iterator[str]:
        return iter(self.before)

    def __len__(self) -> int:
        return len(self.before)
