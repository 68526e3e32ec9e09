"""`projects.NAME.OUTPUT`: another project's output, whose objects join this tree as lookups."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from gitstate.config.expand import options
from gitstate.config.expand.header import declares
from gitstate.config.expressions.cells import Cell
from gitstate.config.expressions.deferred import Ref, references, with_references
from gitstate.config.expressions.evaluator import Evaluator, Names
from gitstate.config.problems import Problem, unknown
from gitstate.config.schemas import grammar
from gitstate.config.terraform_outputs import part_of, whole_of, with_output
from gitstate.config.tree import DEFAULT_ENVIRONMENT, Declaration, Header, Producer, ProviderConfig, Tree
from gitstate.config.values import View
from gitstate.config.yaml.document import Node
from gitstate.graphs import reachable

PREFIX = "projects."  # of the addresses and the providers that come from other projects


class OtherProjects(Protocol):
    """Those of the same commit. Each method raises a `Problem` if there is no answer."""

    def header(self, name: str) -> Header: ...

    def headers(self) -> Mapping[str, Header | None]:
        """By folder, with None for one that can't be read."""

    def tree(self, name: str, environment: str) -> Tree: ...


class Projects:
    def __init__(
        self,
        listed: Mapping[str, Node],
        others: OtherProjects,
        environment: str,
        evaluator: Evaluator,
        names: Names,
        unavailable: Callable[[Ref], None],
    ) -> None:
        """`unavailable` is told of each reference that needs a provider which is not installed, in an old commit."""
        self.view = View("projects", self._project_view)
        self._listed, self._others, self._environment = listed, others, environment
        self._evaluator, self._names = evaluator, names
        self._unavailable = unavailable
        self._chosen = {
            name: Cell(PREFIX + name, node, partial(self._chosen_environment, name)) for name, node in listed.items()
        }
        self._read: dict[str, Tree] = {}  # by the project's name
        self._given: set[str] = set()  # a module that is named `projects` has addresses with the same prefix

    @property
    def owners(self) -> frozenset[str]:
        """Those whose outputs have been read."""
        return frozenset(tree.owner for tree in self._read.values())

    def check_listed(self) -> None:
        for cell in self._chosen.values():
            with self._evaluator.problems.noting():
                self._evaluator.cells.peek(cell)

    def lookups(self, used: Iterable[str]) -> tuple[list[Declaration], dict[str, ProviderConfig]]:
        """For those of some addresses and providers' names that are other projects', with all that finds them."""
        wanted = [each for each in used if each in self._given or whole_of(each) in self._given] if self._read else []
        declarations, providers = list[Declaration](), dict[str, ProviderConfig]()
        by_project: dict[str, list[str]] = {}
        for each in wanted:
            name, _, rest = each.removeprefix(PREFIX).partition(".")
            by_project.setdefault(name, []).append(rest)
        for name, tree in self._read.items():
            borrowed = _Borrowed(tree, by_project.get(name, ()))
            declarations += borrowed.lookups
            providers |= {config.name: config for config in borrowed.providers.values()}
        self._evaluator.budget.link(len(declarations))
        return declarations, providers

    def _chosen_environment(self, name: str) -> str | None:
        node, problems = self._listed[name], self._evaluator.problems
        grammar.check_fields(node, f"`projects.{name}`", grammar.PROJECT_FIELDS, problems)
        header = self._others.header(name)
        chosen = options.static_fields(node, ["environment"], self._evaluator, self._names).get("environment")
        if chosen is not None and not declares(header, chosen):
            message, known = f"The project {name} has no environment `{chosen}`.", _environments(header)
            raise unknown("unknown_environment", message, chosen, known, node["environment"].location)
        return chosen

    def _environment_of(self, name: str) -> str:
        header, cell = self._others.header(name), self._chosen.get(name)
        if chosen := (cell and self._evaluator.cells.peek(cell)) or matching_environment(header, self._environment):
            return str(chosen)
        message = f"The project {name} has no environment `{self._environment}`, and no `{DEFAULT_ENVIRONMENT}`."
        known = _environments(header)
        remedy = f"Choose one of {', '.join(known)}:\nprojects:\n  {name}: {{environment: {known[0]}}}"
        raise Problem("unknown_environment", message, remedy)

    def _project_view(self, name: str) -> View:
        if name not in self._read:
            self._read[name] = self._others.tree(name, self._environment_of(name))
        return View(PREFIX + name, partial(self._output, name))

    def _output(self, project: str, name: str) -> Any:
        if (tree := self._read[project]).terraform and name not in tree.outputs:
            tree = self._read[project] = with_output(tree, name)
        if name not in tree.output_uses:
            problem = unknown("unknown_output", f"{tree.owner} has no output `{name}`.", name, tree.output_uses)
            problem.remedy = problem.remedy or "Define it under that project's `outputs`."
            raise problem
        value = tree.outputs.get(name, tree.lost_outputs.get(name))
        if parameters := sorted(ref.name for ref in references(value) if ref.kind == "parameter"):
            message = f"The output `{name}` of {tree.owner} is its parameter {parameters[0]}, which only its runs get."
            raise Problem("not_static", message, "Output the attribute of an object that holds the value.")
        self._evaluator.budget.measure(value)
        for address in tree.output_uses[name] & tree.resources.keys():
            self._evaluator.cells.use(_prefix(tree) + address, "id")
            self._given.add(_prefix(tree) + address)
        for ref in (ref for ref in references(value) if ref.kind in ("resource", "provider")):
            self._given.add(_prefix(tree) + ref.name)
            if whole_of(ref.name) not in (tree.resources if ref.kind == "resource" else tree.providers):
                self._unavailable(replace(ref, name=_prefix(tree) + ref.name))
        return _seen_from_outside(value, tree)


def matching_environment(header: Header, environment: str) -> str | None:
    """The one of another project's that an environment reads, unless config chooses."""
    return next((name for name in (environment, DEFAULT_ENVIRONMENT) if declares(header, name)), None)


class _Borrowed:
    """Some of a project's resources and providers, under the names that a reader of its outputs has for them."""

    def __init__(self, tree: Tree, names: Collection[str]) -> None:
        self._tree, self._prefix = tree, _prefix(tree)
        self.providers: dict[str, ProviderConfig] = {}
        parts = {name: whole_of(name) for name in names if name not in tree.resources}
        parts = {name: whole for name, whole in parts.items() if whole in tree.resources}
        starts = [*(name for name in names if name in tree.resources), *parts.values()]
        for name in tree.providers.keys() & names:
            self._provider(name)
            starts += tree.providers[name].parents
        needed = reachable(starts, lambda address: _needs(tree[address]))
        self.lookups = [self._lookup(tree[address]) for address in sorted(needed)]
        self.lookups += [part_of(self._lookup(tree[parts[name]]), self._prefix + name) for name in sorted(parts)]

    def _provider(self, name: str) -> ProviderConfig:
        if name not in self.providers:
            config = self._tree.providers[name]
            deferred = _seen_from_outside(dict(config.deferred), self._tree)
            self.providers[name] = replace(config, name=self._prefix + name, deferred=deferred)
        return self.providers[name]

    def _lookup(self, theirs: Declaration) -> Declaration:
        for ref in references(theirs.key):
            if ref.kind == "provider":
                self._provider(ref.name)
        provider = self._provider(theirs.provider.name)
        parents = frozenset(self._prefix + address for address in theirs.parents)
        return Declaration(
            address=self._prefix + theirs.address,
            type=theirs.type,
            provider=provider,
            key=_seen_from_outside(dict(theirs.key), self._tree),
            properties={},
            depends_on=frozenset(self._prefix + address for address in _needs(theirs)),
            parents=parents,
            location=theirs.location,
            deletion="keep",
            lookup=theirs.lookup or True,
            producer=theirs.producer if theirs.lookup else Producer(self._tree, theirs.address),
            is_borrowed=True,
        )


def _needs(theirs: Declaration) -> frozenset[str]:
    """To find its object. That of a lookup may appear only once the project has made what the lookup waits for."""
    return theirs.depends_on if theirs.lookup is True else theirs.parents | theirs.provider.parents


def _prefix(tree: Tree) -> str:
    return f"{PREFIX}{tree.header.project}."


def _seen_from_outside(value: Any, tree: Tree) -> Any:
    def renamed(ref: Ref) -> Ref:
        return replace(ref, name=_prefix(tree) + ref.name) if ref.kind in ("resource", "provider") else ref

    return with_references(value, renamed)


def _environments(header: Header) -> tuple[str, ...]:
    return header.environments or (DEFAULT_ENVIRONMENT,)
