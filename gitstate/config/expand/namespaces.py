"""The project and each instance of a module: the names that expressions see there, with loops expanded."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gitstate.config import limits
from gitstate.config.expand import options
from gitstate.config.expand.includes import Body
from gitstate.config.expand.loops import each_view, items_of
from gitstate.config.expand.module_defaults import ModuleDefaults
from gitstate.config.expand.providers import Providers
from gitstate.config.expand.resources import ResourceInstance, Unavailable
from gitstate.config.expressions.cells import Cell, CellsOf
from gitstate.config.expressions.deferred import Ref
from gitstate.config.expressions.evaluator import Evaluator, Names, NotStatic
from gitstate.config.problems import Problem, Reported, unknown
from gitstate.config.schemas import grammar
from gitstate.config.schemas.module_inputs import conform_input
from gitstate.config.values import View
from gitstate.config.yaml.document import Node

_SEGMENT = re.compile(r"([^.\[\]]+)(?:\[([^\[\]]+)\])?(?:\.(?=.)|\Z)")
_STEPS_PER_INSTANCE = 100


@dataclass
class LoadContext:
    """What all the scopes of one load have in common."""

    evaluator: Evaluator
    providers: Providers
    names: Names
    past: bool
    unavailable: set[str] = field(default_factory=set)  # addresses
    instances: int = 0
    modules: int = 0
    definitions: int = 0

    def lose(self, ref: Ref) -> None:
        (self.unavailable if ref.kind == "resource" else self.providers.missing).add(ref.name)

    def lacks(self, refs: frozenset[Ref]) -> bool:
        """Whether any of them needs a provider that is not installed."""
        missing = {"resource": self.unavailable, "provider": self.providers.missing}
        return any(ref.name in missing.get(ref.kind, ()) for ref in refs)


@dataclass(frozen=True)
class _Expansion:
    items: Mapping[str | None, Any]  # `None` alone when there is no loop
    members: Mapping[str | None, Namespace | ResourceInstance | Unavailable]  # those that `when` keeps
    seen: Any  # what expressions get


class Namespace:
    def __init__(
        self,
        shared: LoadContext,
        body: Body,
        address: str = "",
        call: tuple[Node, Names] | None = None,
        defaults: ModuleDefaults | None = None,
    ) -> None:
        self.defaults = defaults
        self._shared = shared
        self._body = body
        self._evaluator = shared.evaluator
        self._prefix = f"{address}." if address else ""
        shared.modules += bool(call)
        if shared.modules > limits.MODULE_INSTANCES:
            raise limits.exceeded("The number of instances of modules", limits.MODULE_INSTANCES, "Split the project.")
        shared.definitions += sum(map(len, body.sections.values()))
        if shared.definitions > limits.DEFINITIONS:
            raise limits.exceeded("The number of names in the project and its modules' instances", limits.DEFINITIONS)
        self.variables = self._cells("variables", "vars.", self._value)
        self.outputs = self._cells("outputs", "outputs.", self._value)
        self.inputs = self._cells("inputs", "inputs.", self._input)
        self._resources = self._cells("resources", "", partial(self._expand, self._resource))
        self._modules = self._cells("modules", "", partial(self._expand, self._module))
        self._loops: dict[str, Cell] = {}
        self._call = call
        self.view = self._view(f"modules.{address}", "output", self.outputs)
        self.names = {
            **shared.names,
            "vars": self._view("vars", "variable", self.variables),
            "resources": self._view("resources", "resource", self._resources),
            "modules": self._view("modules", "module", self._modules),
            **({"inputs": self._view("inputs", "input", self.inputs)} if call else {}),
            **({"providers": shared.providers.view_through(defaults.provider_for)} if defaults else {}),
        }

    def walk(
        self, without: Container[str] = ()
    ) -> Iterator[tuple[Namespace, Namespace | ResourceInstance | Unavailable]]:
        """Every module instance and resource below this scope, each with the scope that holds it."""
        resources = [self._resources[name] for name in self._resources if name not in without]
        for cell in (*resources, *self._modules.values()):
            self._evaluator.budget.spend(1)
            try:
                members = self._evaluator.cells.peek(cell).members
            except Reported:
                continue
            for member in members.values():
                yield self, member
                if isinstance(member, Namespace):
                    yield from member.walk()

    def find(self, address: str) -> list[str]:
        """The resources that one of `depends_on` stands for."""
        match = _SEGMENT.match(address)
        name, item, rest = (match[1], match[2], address[match.end() :]) if match else (address, None, "")
        if (cell := self._resources.get(name) or self._modules.get(name)) is None:
            message = f"`depends_on` names `{self._prefix}{name}`, which is not a resource or a module."
            if name in ("resources", "modules") and rest:
                raise Problem("unknown_resource", message, f"Write the address alone: `{rest}`.")
            raise unknown("unknown_resource", message, name, [*self._resources, *self._modules])
        expansion: _Expansion = self._evaluator.cells.peek(cell)
        if item is not None and item not in expansion.items:
            known = [other for other in expansion.items if other]
            raise unknown("unknown_resource", f"`{self._prefix}{name}` has no instance `{item}`.", item, known)
        if rest and name in self._resources:
            raise Problem("unknown_resource", "`depends_on` takes addresses, not attributes.", f"Remove `.{rest}`.")
        found = []
        for key in expansion.members if item is None else [item]:
            if isinstance(member := expansion.members.get(key), Namespace):
                found += (
                    member.find(rest) if rest else [m.address for _, m in member.walk() if not isinstance(m, Namespace)]
                )
            elif member:
                found.append(member.address)
        self._evaluator.budget.link(len(found) + len(expansion.members if item is None else ()) // 2)
        return found

    def _cells(self, section: str, label: str, compute: Callable[[str, Node], Any]) -> Mapping[str, Cell]:
        return CellsOf(self._body[section], self._prefix + label, compute)

    def _view(self, label: str, noun: str, cells: Mapping[str, Cell]) -> View:
        def part(name: str) -> Any:
            if name not in cells:
                problem = unknown(f"unknown_{noun}", f"There is no {noun} `{name}`.", name, cells)
                problem.remedy = problem.remedy or f"Define it under `{noun}s`."
                raise problem
            if noun in ("resource", "module"):
                return self._evaluator.cells.peek(cells[name]).seen
            return self._evaluator.cells.read(cells[name])

        return View(label, part)

    def _value(self, _: str, node: Node) -> Any:
        return self._evaluator.value(node, self.names)

    def _input(self, name: str, schema: Node) -> Any:
        assert self._call
        call, names = self._call
        node = call["inputs"][name]
        if (value := self._evaluator.value(node, names)) is None:
            if "default" not in (schema.value or ()):
                remedy = f"Add it under `inputs`, or give it a `default` at {schema.location}."
                raise Problem("missing_input", f"This module needs the input `{name}`.", remedy, node.location)
            if (value := self._evaluator.value(node := schema["default"], self.names)) is None:
                return None
        return conform_input(name, schema.value, value, node, self._evaluator.problems, self._evaluator.budget)

    def _resource(self, name: str, node: Node) -> Callable[[str, Names], ResourceInstance | Unavailable]:
        shared = self._shared
        grammar.check_fields(node, "A resource", grammar.RESOURCE_FIELDS, self._evaluator.problems, self._prefix + name)
        kind = shared.providers.resource_type(node["type"])

        def make(address: str, names: Names) -> ResourceInstance | Unavailable:
            if kind is None:
                shared.unavailable.add(address)
                return Unavailable(address, node)
            if self.defaults and node["provider"].value == (prefix := kind.name.partition(".")[0]):
                default = self.defaults.provider_for  # which it has declined, and so have its expressions
                view = shared.providers.view_through(lambda name: name if name == prefix else default(name))
                names = {**names, "providers": view}
            return ResourceInstance(address, node, kind, self._evaluator, names, shared.past, self.defaults)

        return make

    def _module(self, name: str, node: Node) -> Callable[[str, Names], Namespace]:
        body = self._body.called[name]
        for given, child in grammar.entries(node["inputs"], "`inputs`").items():
            if given not in body["inputs"]:
                problem = unknown("unknown_input", f"This module has no input `{given}`.", given, body["inputs"])
                self._evaluator.problems.add(problem, child.location)

        def make(address: str, names: Names) -> Namespace:
            shared = self._shared
            defaults = ModuleDefaults(address, node, body, names, self.defaults, shared.providers, self._evaluator)
            return Namespace(shared, body, address, (node, names), defaults)

        return make

    def _expand(self, maker: Callable[[str, Node], Callable[[str, Names], Any]], name: str, node: Node) -> _Expansion:
        make, address = maker(name, node), self._prefix + name
        loop = None
        items: Mapping[str | None, Any] = {None: None}
        if "for_each" in (node.value or ()):
            fresh = Cell(f"{address}.for_each", node["for_each"], partial(self._items, node["for_each"]))
            loop = self._loops.setdefault(name, fresh)  # a cell may be started more than once
            items = self._evaluator.cells.peek(loop)
        if self._shared.instances + len(items) > limits.INSTANCES:
            raise limits.exceeded("The number of resources and modules", limits.INSTANCES, "Split the project.")
        members = {}
        for item in items:
            self._evaluator.budget.earn(_STEPS_PER_INSTANCE)
            names = {**self.names, "each": each_view(self._evaluator.cells, loop, item)} if loop else self.names
            if self._is_on(node, names):
                members[item] = make(address if item is None else f"{address}[{item}]", names)
        self._shared.instances += len(items)
        views = {item: member.view for item, member in members.items()}
        return _Expansion(items, members, views if loop else views.get(None))

    def _is_on(self, node: Node, names: Names) -> bool:
        if "when" not in (node.value or ()):
            return True
        chosen = options.static_fields(node, ["when"], self._evaluator, names)
        if not chosen:
            remedy = "Give it a value, or add `| default(false)`."
            raise Problem("invalid_value", "`when` must be true or false, not null.", remedy, node["when"].location)
        return bool(chosen["when"])

    def _items(self, node: Node) -> dict[str, Any]:
        try:
            return items_of(self._evaluator.value(node, self.names))
        except NotStatic as problem:
            if self._shared.lacks(problem.refs):
                return {}
            raise
