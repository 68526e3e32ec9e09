"""The providers of one load: those that config lists, and those that it only uses."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from functools import partial
from typing import Any

from gitstate.config.expressions.attributes import may_be_endpoint
from gitstate.config.expressions.cells import Cell
from gitstate.config.expressions.deferred import Ref, references
from gitstate.config.expressions.evaluator import Evaluator, Names, static
from gitstate.config.problems import Problem, Reported, unknown
from gitstate.config.registry import provider_named, provider_names, types_of
from gitstate.config.schemas import grammar
from gitstate.config.schemas.fields import conform_fields
from gitstate.config.tree import ProviderConfig
from gitstate.config.values import View
from gitstate.config.yaml.document import Node
from gitstate.sdk import Provider, ResourceType


def _not_installed(name: str, node: Node) -> Problem:
    remedy = f"Install the package that provides it. Installed: {', '.join(provider_names()) or 'none'}."
    message = f"No provider called `{name}` is installed."
    return Problem("unknown_provider", message, remedy, node.location, (name, provider_names()))


class Providers:
    def __init__(self, listed: Mapping[str, Node], root: Node, evaluator: Evaluator, names: Names, past: bool) -> None:
        self.view = View("providers", self._provider_view)
        self.missing: set[str] = set()  # names in an old commit whose provider is not installed now
        self._root = root
        self._evaluator = evaluator
        self._names = names
        self._past = past
        self._cells: dict[str, Cell] = {}
        for name, node in listed.items():
            self._add(name, node)

    def configs(self) -> dict[str, ProviderConfig]:
        found = {}
        for name in list(self._cells):
            with self._evaluator.problems.noting():
                if config := self.named(name):
                    found[name] = config
        return found

    def named(self, name: str) -> ProviderConfig | None:
        if name not in self._cells:
            if name not in provider_names() and not self._past:
                raise unknown(
                    "unknown_provider", f"`providers` has no `{name}`.", name, {*self._cells, *provider_names()}
                )
            self._add(name, Node(None, self._root.file, self._root["providers"].line, self._root.commit))
        config: ProviderConfig | None = self._evaluator.cells.peek(self._cells[name])
        return config

    def cell(self, name: str) -> Cell:
        return self._cells[name]

    def resource_type(self, node: Node) -> type[ResourceType] | None:
        """None in an old commit, if the provider is not installed."""
        name = grammar.checked("type", node.value, node, self._evaluator.problems) or ""
        prefix, dot, _ = name.partition(".")
        if not dot or "${{" in name:
            remedy = "Write it out as PROVIDER.TYPE. `gitstate types` lists them."
            if not name:
                raise Problem("missing_field", "A resource needs a `type`.", remedy, node.location)
            raise Problem(
                "unknown_type", f"There is no type `{name}`.", remedy, node.location, (name, _types_near(name))
            )
        if (provider := provider_named(prefix)) is None:
            if self._past:
                return None
            raise _not_installed(prefix, node)
        if (kind := provider.type_named(name)) is None:
            remedy = "`gitstate types` lists them."
            # Without the prefix that they all share, which would make any two look alike.
            near = difflib.get_close_matches(
                name[len(prefix) + 1 :][:200], [known.partition(".")[2] for known in types_of(provider)], n=1
            )
            hint = f"Did you mean `{prefix}.{near[0]}`?" if near else remedy
            raise Problem("unknown_type", f"There is no type `{name}`.", hint, node.location)
        return kind

    def _add(self, name: str, node: Node) -> None:
        self._cells[name] = Cell(f"providers.{name}", node, partial(self._configure, name, node))

    def _configure(self, name: str, node: Node) -> ProviderConfig | None:
        problems = self._evaluator.problems
        written = grammar.entries(node, "A provider's settings")
        kind = grammar.checked("type", node["type"].value, node["type"], problems) or name
        if kind != name and name in provider_names():
            raise Problem("invalid_name", f"`{name}` is the name of another provider.", "Choose a different name.")
        if (provider := provider_named(kind)) is None:
            if self._past:
                self.missing.add(name)
                return None
            problem = _not_installed(kind, node["type"])
            if "type" not in written:
                problem.remedy = f"To give a provider another name, add its `type`. {problem.remedy}"
            raise problem
        values = self._evaluator.value(node, self._names) or {}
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

    def _provider_view(self, name: str) -> View:
        config = self.named(name)

        def attribute(wanted: str) -> Any:
            if config and wanted not in config.provider.attributes:
                message = f"`providers.{name}` has no attribute `{wanted}`."
                raise unknown("unknown_attribute", message, wanted, config.provider.attributes)
            if config and config.hosts and wanted not in config.settings:
                message = f"`providers.{name}.{wanted}` is not known until {min(config.hosts)} exists."
                raise Problem("not_static", message, "Use that resource's own attributes.")
            return config.settings[wanted] if config and wanted in config.settings else Ref("provider", name, wanted)

        return View(f"providers.{name}", attribute)


def _may_use(provider: type[Provider], setting: str, ref: Ref) -> bool:
    """An endpoint decides the scope, so it takes only what says where an object is."""
    if provider.settings[setting].sensitive:
        return ref.kind in ("secret", "resource")
    return (
        setting in provider.endpoints and ref.kind == "resource" and may_be_endpoint(ref.resource_type, ref.attribute)
    )


def _types_near(name: str) -> list[str]:
    """The types of the provider that a name such as PROVIDER_TYPE starts with."""
    provider = provider_named(name.partition("_")[0])
    return list(types_of(provider)) if provider else []
