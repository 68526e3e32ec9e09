"""The providers of one load: those that config lists, and those that it only uses."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from gitstate.config import limits
from gitstate.config.expand.loops import each_view, items_of
from gitstate.config.expressions.attributes import may_be_endpoint
from gitstate.config.expressions.cells import BROKEN, Cell
from gitstate.config.expressions.deferred import Ref, references
from gitstate.config.expressions.evaluator import Evaluator, Names, static
from gitstate.config.problems import Problem, Reported, unknown
from gitstate.config.registry import provider_named, provider_names
from gitstate.config.schemas import grammar
from gitstate.config.schemas.fields import conform_fields
from gitstate.config.tree import ProviderConfig
from gitstate.config.type_hints import hint_for
from gitstate.config.values import View
from gitstate.config.yaml.document import Node
from gitstate.sdk import Provider, ResourceType

_SPELL_IT = "Write it out as PROVIDER.TYPE. `gitstate types` lists them."
_INSTANCE = re.compile(r"([^\[\]]+)\[([^\[\]]*)\]")


def _not_installed(name: str, node: Node) -> Problem:
    remedy = f"Install the package that provides it. Installed: {', '.join(provider_names()) or 'none'}."
    message = f"No provider called `{name}` is installed."
    return Problem("unknown_provider", message, remedy, node.location, (name, provider_names()))


class Providers:
    def __init__(self, listed: Mapping[str, Node], root: Node, evaluator: Evaluator, names: Names, past: bool) -> None:
        self.view = self.view_through(lambda name: name)
        self.missing: set[str] = set()  # names in an old commit whose provider is not installed now
        self._root = root
        self._evaluator = evaluator
        self._names = names
        self._past = past
        self._listed = listed
        self._cells: dict[str, Cell] = {}  # by name, which for an instance of a loop is NAME[ITEM]
        self._loops: dict[str, Cell] = {}
        self._instances: dict[str, dict[str, View]] = {}  # what expressions see of each loop
        for name, node in listed.items():
            if isinstance(node.value, dict) and "for_each" in node.value:
                loop = node["for_each"]
                self._loops[name] = Cell(f"providers.{name}.for_each", loop, partial(self._expand, name, node))
            else:
                self._add(name, node, names)

    def view_through(self, meant: Callable[[str], str]) -> View:
        """`providers`, where one name may stand for another."""
        return View("providers", lambda name: self._provider_view(meant(name)))

    def configs(self) -> dict[str, ProviderConfig]:
        for loop in self._loops.values():
            with self._evaluator.problems.noting():
                self._evaluator.cells.peek(loop)
        found = {}
        place = {name: position for position, name in enumerate(self._listed)}
        for name in sorted(self._cells, key=lambda name: place.get(name.partition("[")[0], len(place))):
            with self._evaluator.problems.noting():
                if config := self.named(name):
                    found[name] = config
        return found

    def named(self, name: str) -> ProviderConfig | None:
        if name not in self._cells:
            self._find(name)
        config: ProviderConfig | None = self._evaluator.cells.peek(self._cells[name])
        return config

    def type_of(self, name: str) -> str:
        """Such as `aws`, without working out the settings, which may come from the asker's own resources."""
        if name not in self._cells:
            self._find(name)
        return str(self._cells[name].node["type"].value or name.partition("[")[0])

    def listed_cells(self) -> tuple[list[Cell], list[Cell]]:
        """Those that give the loops' items, and those that give the settings."""
        names = sorted(name for name in self._cells if name.partition("[")[0] in self._listed)
        return list(self._loops.values()), [self._cells[name] for name in names]

    def _find(self, name: str) -> None:
        """Make the cell of a loop's instance, or of a provider that needs no entry."""
        base, item = match.groups() if (match := _INSTANCE.fullmatch(name)) else (name, None)
        if base in self._loops:
            items = self._evaluator.cells.peek(self._loops[base])
            if item is None:
                remedy = f"Choose one, as in `provider: {base}[{next(iter(items), 'ITEM')}]`."
                raise Problem("unknown_provider", f"`providers.{base}` is a loop of providers.", remedy)
            if item not in items:
                raise unknown("unknown_provider", f"`providers.{base}` has no instance `{item}`.", item, items)
        elif base in self._listed:
            raise Problem("unknown_provider", f"`providers.{base}` has no `for_each`.", f"Write `{base}` alone.")
        elif name in provider_names() or (self._past and "[" not in name):
            self._add(name, Node(None, self._root.file, self._root["providers"].line, self._root.commit), self._names)
        else:
            raise unknown("unknown_provider", f"`providers` has no `{base}`.", base, {*self._listed, *provider_names()})

    def resource_type(self, node: Node) -> type[ResourceType] | None:
        """None in an old commit, if the provider is not installed."""
        name = grammar.checked("type", node.value, node, self._evaluator.problems) or ""
        prefix, dot, _ = name.partition(".")
        if not name:
            raise Problem("missing_field", "A resource needs a `type`.", _SPELL_IT, node.location)
        if not dot or "${{" in name:
            raise Problem("unknown_type", f"There is no type `{name}`.", hint_for(name) or _SPELL_IT, node.location)
        if (provider := provider_named(prefix)) is None:
            if self._past:
                return None
            hint = hint_for(name)
            if not hint:
                raise _not_installed(prefix, node)
            raise Problem("unknown_provider", f"No provider called `{prefix}` is installed.", hint, node.location)
        if (kind := provider.type_named(name)) is None:
            remedy = hint_for(name) or "`gitstate types` lists them."
            raise Problem("unknown_type", f"There is no type `{name}`.", remedy, node.location)
        return kind

    def _add(self, name: str, node: Node, names: Names) -> None:
        self._cells[name] = Cell(f"providers.{name}", node, partial(self._configure, name, node, names))

    def _expand(self, name: str, node: Node) -> dict[str, Any]:
        items = items_of(self._evaluator.value(node["for_each"], self._names))
        if len(self._cells) + len(items) > limits.PROVIDERS:
            raise limits.exceeded("The number of providers", limits.PROVIDERS, "Split the project.")
        for item in items:
            each = each_view(self._evaluator.cells, self._loops[name], item)
            self._add(f"{name}[{item}]", node, {**self._names, "each": each})
        self._instances[name] = {item: self._view_of(f"{name}[{item}]") for item in items}
        return items

    def _configure(self, name: str, node: Node, names: Names) -> ProviderConfig | None:
        problems, base = self._evaluator.problems, name.partition("[")[0]
        written = grammar.entries(node, "A provider's settings")
        kind = grammar.checked("type", node["type"].value, node["type"], problems) or base
        if kind != base and base in provider_names():
            raise Problem("invalid_name", f"`{base}` is the name of another provider.", "Choose a different name.")
        if (provider := provider_named(kind)) is None:
            if self._past:
                self.missing.add(name)
                return None
            problem = _not_installed(kind, node["type"])
            if "type" not in written:
                problem.remedy = f"To give a provider another name, add its `type`. {problem.remedy}"
            raise problem
        if base in self._loops:
            values = {field: self._evaluator.value(node[field], names) for field in written if field != "for_each"}
        else:
            values = self._evaluator.value(node, names) or {}
        if values is BROKEN:  # type: ignore[comparison-overlap]
            raise Reported
        values = {setting: value for setting, value in values.items() if setting != "type"}
        settings = conform_fields(
            values, node, provider.settings, problems, owner=f"`{kind}`", noun="setting", strict=not self._past
        )
        known, deferred = {}, {}
        for setting, value in settings.items():
            with problems.noting(node[setting].location):
                if (refs := references(value)) and all(_may_use(provider, setting, ref) for ref in refs):
                    deferred[setting] = value
                else:
                    known[setting] = static(value, "A provider's settings")
        if len(known) + len(deferred) < len(settings):
            raise Reported
        return ProviderConfig(name, provider, known, node.location, deferred)

    def _provider_view(self, name: str) -> View | dict[str, View]:
        if name in self._loops:
            self._evaluator.cells.peek(self._loops[name])
            return self._instances[name]
        self.named(name)
        return self._view_of(name)

    def _view_of(self, name: str) -> View:
        def attribute(wanted: str) -> Any:
            config = self.named(name)
            if config and wanted not in (known := [*config.provider.attributes, *config.provider.facts]):
                message = f"`providers.{name}` has no attribute `{wanted}`."
                raise unknown("unknown_attribute", message, wanted, known)
            if config and config.hosts and wanted not in config.settings:
                message = f"`providers.{name}.{wanted}` is not known until {min(config.hosts)} exists."
                raise Problem("not_static", message, "Use that resource's own attributes.")
            if config and wanted in config.settings:
                return config.settings[wanted]
            return Ref("provider", name, wanted, fact=config.provider.facts.get(wanted) if config else None)

        return View(f"providers.{name}", attribute)


def _may_use(provider: type[Provider], setting: str, ref: Ref) -> bool:
    """An endpoint decides the scope, so it takes only what says where an object is."""
    if provider.settings[setting].sensitive:
        return ref.kind in ("secret", "resource")
    return (
        setting in provider.endpoints and ref.kind == "resource" and may_be_endpoint(ref.resource_type, ref.attribute)
    )
