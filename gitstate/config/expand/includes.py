"""Reads the config files of one commit, following `include` and `source`, and checks their structure."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

from gitstate.config import limits
from gitstate.config.expressions.file_functions import beside, reading
from gitstate.config.problems import Problem, Problems, Reported
from gitstate.config.schemas import grammar
from gitstate.config.schemas.module_inputs import check_input_schema
from gitstate.config.tree import CONFIG_NAME
from gitstate.config.yaml import document
from gitstate.config.yaml.document import Node
from gitstate.diagnostics import Location
from gitstate.history.files import Files

_STEPS_PER_GLOB = 100
_SECTIONS = ("projects", "providers", "parameters", "inputs", "variables", "modules", "resources", "outputs", "removed")


@dataclass
class Body:
    """The named definitions of the project, with its includes merged, or of one module."""

    sections: dict[str, dict[str, Node]] = field(default_factory=lambda: defaultdict(dict))
    called: dict[str, Body] = field(default_factory=dict)  # the body of each of `modules`
    height: int = 0  # of the modules below it

    def __getitem__(self, section: str) -> dict[str, Node]:
        return self.sections[section]

    @cached_property
    def provider_types(self) -> frozenset[str]:
        """The prefixes of the types that it and its modules write, even those that are switched off."""
        written = (node.value.get("type") for node in self["resources"].values() if isinstance(node.value, dict))
        own = frozenset(str(name).partition(".")[0] for name in written)
        return own.union(*(body.provider_types for body in self.called.values()))


class Sources:
    def __init__(self, files: Files, problems: Problems, budget: limits.Budget) -> None:
        self.complete = True  # otherwise names are missing, and every use of one would be a further problem
        self._files = files
        self._problems = problems
        self._budget = budget
        self._count = 0
        self._values = 0
        self._modules: dict[str, Body] = {}

    def root(self, folder: str) -> Node:
        path = posixpath.join(folder, CONFIG_NAME)
        with self._problems.noting(Location(path, None, self._files.commit)):
            with reading():
                found = self._files.exists(path)
            if not found:
                where = "in this commit" if self._files.commit else "here, or git ignores it"
                remedy = "Name its folder with -C, or write one with `gitstate init` and commit it."
                raise Problem("no_config", f"There is no {path} {where}.", remedy)
            node = self._document(path)
        self._problems.raise_any()
        return node

    def project(self, root: Node) -> Body:
        body, pending, seen = Body(), [root], {root.file}
        for node in pending:
            self._define(body, node, grammar.ROOT_FIELDS if node is root else grammar.INCLUDED_FIELDS)
            for path, place in self._included(node["include"]):
                if path not in seen:
                    seen.add(path)
                    try:
                        pending.append(self._document(path))
                    except Problem as problem:
                        self._lost(problem, place)
        return body

    def read_modules(self, body: Body, callers: tuple[str, ...] = ()) -> None:
        for name, call in body["modules"].items():
            try:
                called = body.called[name] = self._module(call, callers)
                body.height = max(body.height, called.height + 1)
            except Problem as problem:
                self._lost(problem, call["source"])
            except Reported:
                self.complete = False

    def _module(self, call: Node, callers: tuple[str, ...]) -> Body:
        grammar.check_fields(call, "A module", grammar.CALL_FIELDS, self._problems)
        source = grammar.checked("source", call["source"].value, call["source"], self._problems) or ""
        if source.partition("/")[0] not in (".", "..") or "${{" in source:
            message = "A module needs a `source`: a folder of this repository, written without expressions."
            raise Problem("invalid_source", message, "Start it with ./ or ../, as in `source: ./modules/network`.")
        path = beside(call.file, f"{source}/{grammar.MODULE_NAME}")
        if path in callers:
            chain = " -> ".join([*callers[callers.index(path) :], path])
            raise Problem("cycle", f"This module uses itself: {chain}.", "Remove one of the links.")
        if path not in self._modules and len(callers) < limits.MODULE_NESTING:
            body = self._modules[path] = Body()
            self._define(body, self._document(path), grammar.MODULE_FIELDS)
            for name, schema in body["inputs"].items():
                if not check_input_schema(name, schema, self._problems):
                    self.complete = False
            self.read_modules(body, (*callers, path))
        if path not in self._modules or len(callers) + self._modules[path].height >= limits.MODULE_NESTING:
            raise limits.exceeded("The nesting of modules", limits.MODULE_NESTING)
        return self._modules[path]

    def _document(self, path: str) -> Node:
        if (count := self._count + 1) > limits.FILES:
            raise limits.exceeded("The number of config files", limits.FILES, "Split the project.")
        self._count = count
        with reading():
            data = self._files.read(path, limits.FILE_BYTES)
        node, values = document.parse(data, path, self._files.commit)
        self._budget.spend(0, 4 * len(data))
        self._values += values
        if self._values > limits.VALUES:
            raise limits.exceeded("The number of values in all config files", limits.VALUES, "Split the project.")
        grammar.entries(node, "A config file")
        return node

    def _included(self, node: Node) -> list[tuple[str, Node]]:
        found: list[tuple[str, Node]] = []
        try:
            for position, pattern in enumerate(grammar.checked("include", node.value, node, self._problems) or ()):
                self._budget.spend(_STEPS_PER_GLOB)
                with reading():
                    paths = self._files.glob(posixpath.dirname(node.file), pattern)
                self._budget.spend(5 * len(paths))
                if not paths and not self._files.may_grow:
                    remedy = "Globs are relative to this file, and match only files that git does not ignore."
                    self._lost(Problem("empty_include", f"`{pattern}` matches no file.", remedy), node[position])
                found += [(path, node[position]) for path in paths]
        except Problem as problem:
            self._lost(problem, node)
        except Reported:
            self.complete = False
        return found

    def _define(self, body: Body, node: Node, known: Collection[str]) -> None:
        what = "A module's file" if known is grammar.MODULE_FIELDS else "The top level"
        grammar.check_fields(node, what, known, self._problems)
        for section in _SECTIONS:
            try:
                if section in known:
                    self._add(body, section, self._section(node[section], section))
            except Problem as problem:
                self._lost(problem, node[section])
            except Reported:
                self.complete = False

    def _section(self, node: Node, section: str) -> list[tuple[str, Node]]:
        if section in ("parameters", "removed"):
            value = grammar.checked(section, node.value, node, self._problems)
            if section == "parameters":
                return [(name, node[position]) for position, name in enumerate(value or ())]
        return list(grammar.entries(node, f"`{section}`").items())

    def _add(self, body: Body, section: str, nodes: list[tuple[str, Node]]) -> None:
        sharing_names = ("resources", "modules") if section in ("resources", "modules") else (section,)
        own, rivals = body[section], [(rival, body[rival]) for rival in sharing_names]
        for name, node in nodes:
            if section not in ("projects", "removed"):
                grammar.check_identifier(name, node, self._problems)
            for rival, defined in rivals:
                if name in defined:
                    first = defined[name].location
                    message = f"`{name}` is defined twice: in `{rival}` at {first}, and at {node.location}."
                    self._problems.add(Problem("duplicate_name", message, "Rename or remove one."), node.location)
            own.setdefault(name, node)

    def _lost(self, problem: Problem, node: Node) -> None:
        self.complete = False
        self._problems.add(problem, node.location)
