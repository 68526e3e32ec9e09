"""One instance of a resource: what expressions see of it, and the declaration that it becomes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from gitstate.config.expand import options
from gitstate.config.expand.ignore_paths import unmatchable
from gitstate.config.expand.lookups import declared_object
from gitstate.config.expand.module_defaults import ModuleDefaults
from gitstate.config.expand.providers import Providers
from gitstate.config.expressions.attributes import may_be_in_key
from gitstate.config.expressions.cells import BROKEN, Cell
from gitstate.config.expressions.deferred import Computed, Ref, leaves, masked, references
from gitstate.config.expressions.evaluator import Evaluator, Names, NotStatic
from gitstate.config.expressions.lists import is_items
from gitstate.config.lookup_types import ITEMS, by_id, can_find_by_id, filters, is_partial, list_of
from gitstate.config.problems import Problem, Reported, unknown
from gitstate.config.schemas import grammar
from gitstate.config.schemas.fields import conform_fields
from gitstate.config.tree import Declaration, ProviderConfig
from gitstate.config.type_hints import attribute_hints
from gitstate.config.values import View, fingerprint
from gitstate.config.yaml.document import Node
from gitstate.diagnostics import Location
from gitstate.sdk import ResourceType

_STEPS_PER_CHECKED_VALUE = 15


class Unavailable:
    """A resource in an old commit whose provider is not installed."""

    def __init__(self, address: str, node: Node) -> None:
        self.address = address
        self.node = node
        self.view = View(f"resources.{address}", lambda attribute: Ref("resource", address, attribute))


class ResourceInstance:
    def __init__(
        self,
        address: str,
        node: Node,
        kind: type[ResourceType],
        evaluator: Evaluator,
        names: Names,
        past: bool,
        module: ModuleDefaults | None,
    ) -> None:
        self.address = address
        self.node = node
        self.kind = kind
        self.view: View | Ref = View(f"resources.{address}", self._attribute)
        if node["lookup"].value == "all":
            self.view = Ref("resource", address, ITEMS, resource_type=list_of(kind))
        self._evaluator = evaluator
        self._names = names
        self._past = past
        self._module = module
        self._hidden: set[str] | None = None
        self._written_edges: dict[str, Location] = {}
        self._options = Cell(address, node, self._read_options, address)
        self._key = Cell(f"{address}.key", node["key"], self._read_key, address)
        self._properties = Cell(f"{address}.properties", node["properties"], self._read_properties, address)

    def _read_options(self) -> dict[str, Any]:
        given = options.static_fields(self.node, grammar.OPTIONS, self._evaluator, self._names, self.address)
        return options.interpret(given, self.node, self.kind)

    def _read_key(self) -> dict[str, Any]:
        misplaced = dict.fromkeys(self.kind.properties, "Move it to `properties`.")
        value = self._evaluator.value(self.node["key"], self._names)
        if isinstance(value, dict) and "id" in value and "id" not in self.kind.key:
            if value["id"] is not None:
                return self._read_id({name: item for name, item in value.items() if item is not None})
            value = {name: item for name, item in value.items() if name != "id"}
        fields = filters(self.kind) if isinstance(self.view, Ref) else self.kind.key
        key = self._conform("key", value, fields, "key attribute", True, misplaced)
        if not key and self.kind.key:
            raise Problem("missing_key", f"{self.kind.name} needs a `key`.", f"Give it: {', '.join(fields)}.")
        if fields is not self.kind.key and isinstance(value, dict) and is_partial(self.kind, key):
            for name in sorted(value.keys() & fields.keys() - key.keys())[:1]:
                message = f"`{name}` is null, so this list would have the objects with any `{name}`."
                raise Problem("missing_key", message, "Give it a value, or remove it.", self.node["key"][name].location)
        return key

    def _read_id(self, key: dict[str, Any]) -> dict[str, Any]:
        kind, place, usual = self.kind, self.node["key"]["id"].location, ", ".join(self.kind.key)
        if not can_find_by_id(kind):
            message = f"{kind.name} can't be found by an id."
            raise Problem("unknown_key", message, f"Give it its key instead: {usual}.", place)
        if self._evaluator.cells.peek(self._options).get("lookup") is not True:
            remedy = f"Add that, or give it its key instead: {usual}."
            remedy += " To manage an object that has no such tags yet, add `adopt_id`." * ("tags" in kind.key)
            raise Problem(
                "unknown_key", "Only a resource with `lookup: true` can have an `id` for its key.", remedy, place
            )
        if others := [name for name in key if name != "id"]:
            raise Problem("unknown_key", "An `id` is the whole key of a lookup.", f"Remove `{others[0]}`.", place)
        return self._conform("key", key, by_id(kind).key, "key attribute", True, {})

    def _id(self) -> Any:
        """The key of a lookup by id, or else None."""
        written = self.node["key"].value
        may_have_one = isinstance(written, str) or (isinstance(written, dict) and "id" in written)
        if not may_have_one or self.node["lookup"].value is None or "id" in self.kind.key:
            return None
        return self._evaluator.cells.peek(self._key).get("id")

    def _read_properties(self) -> dict[str, Any]:
        # Whether it is a lookup decides only what is required, and old commits are spared that.
        strict = not self._past and not self._is_lookup()
        misplaced = dict.fromkeys(self.kind.key, "Move it to `key`.")
        value = self._evaluator.value(self.node["properties"], self._names)
        return self._conform("properties", value, self.kind.properties, "property", strict, misplaced)

    def _is_lookup(self) -> bool:
        try:
            return bool(self._evaluator.cells.peek(self._options).get("lookup"))
        except Reported:
            return self.node["lookup"].value is not None

    def _conform(
        self, section: str, value: Any, fields: Any, noun: str, strict: bool, misplaced: dict[str, str]
    ) -> dict[str, Any]:
        node, problems = self.node[section], self._evaluator.problems
        # Charged for old commits too, so that one which was too costly to check still counts as never loaded.
        self._evaluator.budget.spend(_STEPS_PER_CHECKED_VALUE * sum(1 for _ in leaves(value)))
        if isinstance(value, dict) and (strange := [name for name in value if name not in fields]):
            misplaced = attribute_hints(self.kind.name, strange) | misplaced
        facts: dict[str, Any] = {"owner": self.kind.name, "address": self.address, "misplaced": misplaced}
        return conform_fields(value, node, fields, problems, noun=noun, strict=strict, **facts)

    def _attribute(self, name: str) -> Any:
        kind, cells = self.kind, self._evaluator.cells
        id = self._id()
        address = declared_object(kind, id) or self.address
        if name in kind.key and id is None:
            cells.use(self.address, name)
            return cells.peek(self._key).get(name)
        if name == "id" or name in kind.outputs or name in kind.key:
            return Ref("resource", address, name, resource_type=kind)
        if (field := kind.properties.get(name)) is None or not self._may_have(name):
            known = ["id", *kind.outputs, *kind.key, *kind.properties]
            raise unknown("unknown_attribute", f"{kind.name} has no attribute `{name}`.", name, known)
        if field.sent_with or field.create_only:
            message = f"`{name}` of {kind.name} is only ever written, so nothing can refer to it."
            raise Problem("write_only", message, "Put its value in a variable, and use that in both places.")
        properties, ignored = cells.peek(self._properties), cells.peek(self._options)["ignore"]
        if self._hidden is None:
            self._hidden = set(kind.hidden(masked({**self._written_key(), **properties})))
        self._evaluator.budget.measure(properties.get(name))
        refs, hidden = references(properties.get(name)), name in self._hidden
        if (
            hidden
            or name not in properties
            or field.entries
            or any(path[0] == name for path in ignored)
            or any(ref.kind == "parameter" for ref in refs)
        ):
            return Ref("resource", address, name, hidden or any(ref.hidden for ref in refs), kind)
        cells.use(self.address, name)
        return properties[name]

    def _may_have(self, name: str) -> bool:
        """Where a type takes any name, one that nothing lists or declares is taken for a slip."""
        if name in list(self.kind.properties) or self._is_lookup():
            return True
        return name in self._evaluator.cells.peek(self._properties)

    def _written_key(self) -> dict[str, Any]:
        """Without its expressions, since working those out here could close a cycle."""
        written = self.node["key"].value
        return {n: v for n, v in written.items() if "${{" not in str(v)} if isinstance(written, dict) else {}

    def key_references(self) -> frozenset[Ref]:
        try:
            return references(self._evaluator.cells.peek(self._key))
        except Reported:
            return frozenset()

    def expand_depends_on(self, find: Callable[[str], Iterable[str]]) -> None:
        """`find` gives the resources that one address stands for."""
        if "depends_on" not in self.node.value:
            return
        for position, written in enumerate(self._evaluator.cells.peek(self._options).get("depends_on", ())):
            with self._evaluator.problems.noting(place := self.node["depends_on"][position].location, self.address):
                for address in find(written):
                    if address == self.address:
                        raise Problem("cycle", f"`depends_on` makes `{written}` depend on itself.", "Remove it.")
                    self._written_edges.setdefault(address, place)

    def declare(self, providers: Providers, defaults: dict[str, Any]) -> tuple[Declaration, dict[str, Location]]:
        """The declaration, and the line that causes each of its edges."""
        cells, problems = self._evaluator.cells, self._evaluator.problems
        for cell in (self._options, self._key, self._properties):
            with problems.noting():
                cells.peek(cell)
        chosen, key, properties = cells.peek(self._options), cells.peek(self._key), cells.peek(self._properties)

        edges: dict[str, Location] = {}
        self._add_edges(edges, self._key, key)
        parents = frozenset(edges)
        self._add_edges(edges, self._properties, properties)
        self._add_edges(edges, self._options, {})
        inherited = self._module.edges if self._module else {}
        self._evaluator.budget.link(len(inherited))
        for address, place in (*self._written_edges.items(), *inherited.items()):
            edges.setdefault(address, place)
        provider = self._provider(providers, chosen.get("provider"))
        for address in sorted(provider.parents) if provider.deferred else ():
            edges.setdefault(address, provider.location)

        lines = {name: self.node["properties"][name].location for name in properties}
        lines |= {name: self.node["key"][name].location for name in key if name not in lines}
        kind = list_of(self.kind) if isinstance(self.view, Ref) else self.kind
        kind = by_id(self.kind) if "id" in key and "id" not in kind.key else kind
        for name, problem in self._mistakes(kind, key, properties, chosen):
            problems.add(problem, lines.get(name, self.node.location), self.address)
        adopt, deletion, created_deletion = options.policies(chosen, defaults)
        declaration = Declaration(
            address=self.address,
            type=kind,
            provider=provider,
            key=key,
            properties=properties,
            depends_on=frozenset(edges),
            parents=parents,
            location=self.node.location,
            deletion=deletion,
            created_deletion=created_deletion,
            adopt=adopt,
            adopt_id=chosen.get("adopt_id"),
            ignore=chosen["ignore"],
            lookup=chosen.get("lookup", False),
            timeout=chosen.get("timeout"),
            lines=lines,
        )
        return declaration, edges

    def _provider(self, providers: Providers, name: str | None) -> ProviderConfig:
        prefix = self.kind.name.partition(".")[0]
        try:
            config = providers.named(name or (self._module.provider_for(prefix) if self._module else prefix))
            if config is None or config.provider.name != prefix:
                remedy = f"Name a provider that has `type: {prefix}`."
                raise Problem("wrong_provider", f"The provider `{name}` can't manage {self.kind.name}.", remedy)
        except Problem as problem:
            problem.location = self.node["provider"].location
            raise
        return config

    def _add_edges(self, edges: dict[str, Location], cell: Cell, values: dict[str, Any]) -> None:
        links = [
            (sorted((ref.name, ref.attribute) for ref in references(value) if ref.kind == "resource"), cell.node[name])
            for name, value in values.items()
        ]
        self._evaluator.budget.link(sum(len(uses) for uses, _ in links))
        for uses, node in [*links, (sorted(cell.uses), cell.node)]:
            place = node.location
            for address, attribute in uses:
                if address == self.address:
                    self._check_own_use(cell, attribute, place)
                else:
                    edges.setdefault(address, place)

    def _check_own_use(self, cell: Cell, attribute: str, place: Location) -> None:
        output = self.kind.outputs.get(attribute)
        if cell is self._key or not (attribute in self.kind.key or (output and output.from_key)):
            own = [*self.kind.key, *[name for name, output in self.kind.outputs.items() if output.from_key]]
            remedy = f"Outside its key, a resource may use these attributes of its own: {', '.join(own)}."
            problem = Problem("cycle", f"This resource refers to its own `{attribute}`.", remedy)
            self._evaluator.problems.add(problem, place, self.address)

    def _mistakes(
        self, kind: type[ResourceType], key: dict[str, Any], properties: dict[str, Any], chosen: dict[str, Any]
    ) -> Iterator[tuple[str, Problem]]:
        for name, value in key.items():
            for problem in _key_mistakes(value):
                problem.location = self.node["key"][name].location
                yield name, problem
            if kind.key[name].entries and isinstance(value, dict) and isinstance(properties.get(name), dict):
                for entry in value:
                    if fingerprint(properties[name].get(entry, value[entry])) != fingerprint(value[entry]):
                        message = f"`{name}.{entry}` has one value in the key and another in the properties."
                        yield name, Problem("key_conflict", message, "Remove it from the properties.")
        if chosen.get("lookup"):
            for name in list(properties)[:1]:
                remedy = "A lookup finds its object by the key alone. Remove the properties."
                yield (
                    name,
                    Problem("invalid_option", "A lookup is never written to, so it takes no properties.", remedy),
                )
        elif self.kind.lookup_only:
            message = f"{self.kind.name} can only be looked up: gitstate never makes or changes one."
            yield "", Problem("invalid_option", message, "Add `lookup: true`.")
        elif not self._past:
            for problem in unmatchable(self.kind, chosen["ignore"], properties):
                problem.location = self.node["ignore"].location
                yield "", problem
            sound = not any(leaf is BROKEN for leaf in leaves([key, properties]))
            for name in properties:
                partner = self.kind.properties[name].sent_with
                if partner and partner not in properties and "default" not in self.kind.properties[partner].schema:
                    sound = False
                    remedy = f"Add `{partner}: 1`, and raise it whenever `{name}` should be sent again."
                    yield name, Problem("missing_property", f"`{name}` is never read, so it needs `{partner}`.", remedy)
            if sound:
                for name, complaint in self.kind.check(masked(key), masked(properties)):
                    yield name, options.invalid_value(name, complaint)


def _key_mistakes(value: Any) -> Iterator[Problem]:
    if hidden := frozenset(ref for ref in references(value) if ref.kind in ("secret", "parameter")):
        yield NotStatic("A key", hidden)
        return
    if lists := frozenset(filter(is_items, references(value))):
        yield NotStatic("A key", lists)
        return
    for leaf in leaves(value):
        for part in leaf.operands if isinstance(leaf, Computed) and leaf.operation == "~" else [leaf]:
            for ref in sorted(references(part), key=str):
                if ref.resource_type.lookup_only or (ref.fact and ref.fact.varies):
                    message = f"A key can't use `{ref}`, which may change with no commit."
                    yield Problem("not_static", message, "Use it in a property, or write its value out.")
                    continue
                if ref.kind != "resource":
                    continue
                if not may_be_in_key(kind := ref.resource_type, ref.attribute, ref.hidden):
                    allowed = ", ".join(name for name in ("id", *kind.outputs) if may_be_in_key(kind, name))
                    remedy = f"Of what only a run knows about {kind.name}, a key takes: {allowed}."
                    yield Problem("not_static", f"A key can't use `{ref}`.", remedy)
                elif part != ref:
                    yield Problem("not_static", f"A key can't compute with `{ref}`.", "Use it whole, or in text.")
