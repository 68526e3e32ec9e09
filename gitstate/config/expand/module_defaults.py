"""`provider` and `depends_on` on a module's call, which hold for everything in the module."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from gitstate.config.expand import options
from gitstate.config.expand.includes import Body
from gitstate.config.expand.providers import Providers
from gitstate.config.expressions.cells import Cell
from gitstate.config.expressions.evaluator import Evaluator, Names, static_data
from gitstate.config.problems import Problem
from gitstate.config.schemas import grammar
from gitstate.config.yaml.document import Node
from gitstate.diagnostics import Location


class ModuleDefaults:
    """Of one instance. `names` are the caller's, and `outer` the defaults of the module that holds the call."""

    def __init__(
        self,
        address: str,
        call: Node,
        body: Body,
        names: Names,
        outer: ModuleDefaults | None,
        providers: Providers,
        evaluator: Evaluator,
    ) -> None:
        self.edges: dict[str, Location] = {}
        self._address, self._call, self._body, self._names, self._outer = address, call, body, names, outer
        self._providers, self._evaluator = providers, evaluator
        self._chosen = Cell(f"{address}.provider", call["provider"], self._read_providers)

    def provider_for(self, kind: str) -> str:
        """The name of the provider that stands for one such as `aws`. Any other name stands for itself."""
        if "provider" in self._call.value and (name := self._evaluator.cells.peek(self._chosen).get(kind)):
            return str(name)
        return self._outer.provider_for(kind) if self._outer else kind

    def expand_depends_on(self, find: Callable[[str], Iterable[str]]) -> None:
        """The outer module's must be done. `find` gives the resources that one address stands for, to the caller."""
        if self._outer:
            self._evaluator.budget.link(len(self._outer.edges))
            self.edges = dict(self._outer.edges)
        if "depends_on" not in self._call.value:
            return
        node, evaluator = self._call["depends_on"], self._evaluator
        cell = Cell(f"{self._address}.depends_on", node, self._read_depends_on)
        for position, written in enumerate(evaluator.cells.peek(cell).get("depends_on", ())):
            with evaluator.problems.noting(place := node[position].location, self._address):
                for address in find(written):
                    if address.startswith(f"{self._address}."):
                        raise Problem("cycle", f"`depends_on` makes `{written}` depend on itself.", "Remove it.")
                    self.edges.setdefault(address, place)
        for address, _ in sorted(cell.uses):
            self.edges.setdefault(address, node.location)

    def _read_depends_on(self) -> dict[str, Any]:
        return options.static_fields(self._call, ["depends_on"], self._evaluator, self._names)

    def _read_providers(self) -> Mapping[str, str]:
        node, evaluator = self._call["provider"], self._evaluator
        given = static_data(evaluator.value(node, self._names), "`provider`")
        chosen: dict[str, str] = {}
        for name in grammar.checked("provider", given, node, evaluator.problems, schema=grammar.TEXTS) or ():
            if (kind := self._providers.type_of(name)) in chosen:
                message = f"`{chosen[kind]}` and `{name}` are both `{kind}` providers, and a module takes one."
                raise Problem("wrong_provider", message, "Pass the other as an input, for a resource's own `provider`.")
            chosen[kind] = name
        if chosen and (used := self._body.provider_types) and used.isdisjoint(chosen):
            message = f"The provider `{min(chosen.values())}` can't manage anything in this module."
            raise Problem("wrong_provider", message, f"Name a provider that has `type: {min(used)}`.")
        return chosen

    def check(self) -> None:
        """Also where every resource names its own provider."""
        if "provider" in self._call.value:
            self._evaluator.cells.peek(self._chosen)
