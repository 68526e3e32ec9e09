"""From the files of one commit to the Tree of one environment."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from gitstate.config import limits
from gitstate.config.expand import dependencies, options
from gitstate.config.expand.header import declares, environment_node, header_of
from gitstate.config.expand.implied_edges import add_implied
from gitstate.config.expand.includes import Body, Sources
from gitstate.config.expand.lookups import add_listed, without_aliases
from gitstate.config.expand.module_defaults import ModuleDefaults
from gitstate.config.expand.namespaces import LoadContext, Namespace
from gitstate.config.expand.projects import OtherProjects, Projects
from gitstate.config.expand.provider_files import ProviderFiles
from gitstate.config.expand.providers import Providers
from gitstate.config.expand.resources import ResourceInstance
from gitstate.config.expand.terraform_section import is_terraform, with_root_module
from gitstate.config.expressions.cells import Cell
from gitstate.config.expressions.deferred import Ref, references
from gitstate.config.expressions.evaluator import Evaluator
from gitstate.config.expressions.file_functions import FileFunctions
from gitstate.config.incremental.reuse import Reuse
from gitstate.config.problems import Problem, Problems
from gitstate.config.rendered.freshness import requiring_fresh_targets
from gitstate.config.schemas import grammar
from gitstate.config.schemas.coercion import coerce
from gitstate.config.tree import Declaration, Header, Tree
from gitstate.config.values import View, settled
from gitstate.config.yaml.document import Node
from gitstate.diagnostics import Failure, Location, warning
from gitstate.history.files import Files

_PART = r"[A-Za-z_*][A-Za-z0-9_*]*+(?:\[[^\[\]]+\]\**){0,2}"  # two for a looped provider's files
_REMOVED = re.compile(rf"{_PART}(?:\.{_PART})*")


def read_header(files: Files, folder: str) -> Header:
    problems = Problems()
    header = header_of(Sources(files, problems, limits.Budget()).root(folder), problems)
    problems.raise_any()
    return header


def is_root_module(files: Files, folder: str) -> bool:
    """Whether a project whose header can be read is Terraform's, without loading the rest."""
    return is_terraform(files, folder, Sources(files, Problems(), limits.Budget()).root(folder))


def load_among(others: OtherProjects, files: Files, folder: str, environment: str, past: bool, reuse: Reuse) -> Tree:
    if not past:
        with requiring_fresh_targets(files, folder):
            return attempt_load(others, files, folder, environment, past, reuse)
    try:
        return attempt_load(others, files, folder, environment, past, reuse)
    except Failure:
        if not (files.linked and files.globs_enter_links):
            raise
    # An old commit stays loadable if it was valid while `**` passed over linked folders.
    files.globs_enter_links = False
    return attempt_load(others, files, folder, environment, past, Reuse(None))


def attempt_load(others: OtherProjects, files: Files, folder: str, environment: str, past: bool, reuse: Reuse) -> Tree:
    problems, budget = Problems(), limits.Budget()
    sources = Sources(files, problems, budget)
    root = sources.root(folder)
    with problems.noting(root.location), _without_collection():
        try:
            evaluator = Evaluator(FileFunctions(files, budget, past), problems, budget)
            tree = _load(others, files, sources, root, evaluator, folder, environment, past, reuse)
        except RecursionError:
            remedy = "Flatten the most deeply nested values and expressions."
            raise Problem("limit", "This config is nested too deeply to work out.", remedy) from None
    problems.raise_any()
    return replace(tree, files=files.paths, sources=files.sources)


@contextmanager
def _without_collection() -> Iterator[None]:
    """A load keeps nearly all that it allocates, and searching that for garbage would take half of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _load(
    others: OtherProjects,
    files: Files,
    sources: Sources,
    root: Node,
    evaluator: Evaluator,
    folder: str,
    environment: str,
    past: bool,
    reuse: Reuse,
) -> Tree:
    problems = evaluator.problems
    header = header_of(root, problems)
    body = sources.project(root)
    for name in header.environments:
        with problems.noting():
            _check_environment(root["environments"][name], problems)
    chosen = environment_node(root, header, environment)
    if not isinstance(chosen.value, dict | None):
        problems.raise_any()

    names: dict[str, Any] = {"project": header.project, "environment": environment}
    takes_over: list[str] = []
    for node in (root, chosen):
        with problems.noting():
            takes_over += options.static_fields(node, ["takes_over"], evaluator, names).get("takes_over", ())
    terraform = is_terraform(files, folder, root)
    for pattern, node in body["removed"].items():
        if not _REMOVED.fullmatch(pattern.replace("-", "_") if terraform else pattern):
            remedy = "Write it like `orders`, `network.subnet[a]` or `queue[*]`."
            problems.add(Problem("invalid_name", f"`{pattern}` is not an address.", remedy), node.location)
    tree = Tree(
        header,
        environment,
        root.commit,
        folder,
        declared=declares(header, environment),
        removed={pattern: node.value for pattern, node in body["removed"].items() if node.value is not None},
        takes_over=tuple(dict.fromkeys(takes_over)),
        names=frozenset([*body["resources"], *body["modules"]]),
    )
    if not tree.declared:
        return tree
    if terraform:

        def expand(outputs: dict[str, Node], projects: dict[str, Node]) -> Tree:
            body["variables"].update(grammar.entries(chosen["variables"], "`variables`"))
            body.sections |= {"outputs": outputs, "resources": {}, "modules": {}}
            body.sections["projects"] = projects | body["projects"]
            return _expand(others, files, tree, body, [root, chosen], evaluator, names, past, Reuse(None))

        return with_root_module(others, files, tree, [root, chosen], evaluator, names, past, expand)
    sources.read_modules(body)
    if not sources.complete:
        problems.raise_any()
    body["variables"].update(grammar.entries(chosen["variables"], "`variables`"))
    return _expand(others, files, tree, body, [root, chosen], evaluator, names, past, reuse)


def _check_environment(node: Node, problems: Problems) -> None:
    grammar.check_fields(node, "An environment", grammar.ENVIRONMENT_FIELDS, problems)
    for name, variable in grammar.entries(node["variables"], "`variables`").items():
        grammar.check_identifier(name, variable, problems)


def _expand(
    others: OtherProjects,
    files: Files,
    tree: Tree,
    body: Body,
    layers: list[Node],
    evaluator: Evaluator,
    names: dict[str, Any],
    past: bool,
    reuse: Reuse,
) -> Tree:
    problems, cells = evaluator.problems, evaluator.cells
    top_names: dict[str, Any] = {}  # filled in below: the providers and the top scope each need the other
    providers = Providers(body["providers"], layers[0], evaluator, top_names, past)
    projects = Projects(body["projects"], others, tree.environment, evaluator, top_names, lambda ref: shared.lose(ref))
    names = names | {
        "projects": projects.view,
        "providers": providers.view,
        "secrets": View("secrets", _secret),
        "parameters": View("parameters", lambda name: _parameter(name, body["parameters"])),
    }
    shared = LoadContext(evaluator, providers, names, past)
    top = Namespace(shared, body)
    top_names |= top.names

    reuse.choose(body, top, evaluator)
    members = list(top.walk(reuse.kept))  # first, so that too many instances are refused before any is worked out
    defaults: dict[str, Any] = {}
    for layer in layers:
        with problems.noting():
            read = partial(options.static_fields, layer, ["adopt", "deletion"], evaluator, top.names)
            defaults |= cells.peek(Cell("defaults", layer, read))

    contributed = ProviderFiles(files, evaluator, past)
    for config in providers.configs().values():
        contributed.read(config, tree.names)
    find = contributed.finding(top.find)

    for namespace, member in members:  # likewise for too many dependencies
        waiting = member.defaults if isinstance(member, Namespace) else member
        if isinstance(waiting, ResourceInstance | ModuleDefaults):
            with problems.noting():
                waiting.expand_depends_on(find if namespace is top else namespace.find)

    declarations: dict[str, Declaration] = {}
    edges: dict[str, dict[str, Location]] = {}
    for _, member in members:
        if isinstance(member, ResourceInstance) and not (past and shared.lacks(member.key_references())):
            with problems.noting(member.node.location, member.address):
                declarations[member.address], edges[member.address] = member.declare(providers, defaults)
        elif not isinstance(member, Namespace):
            shared.unavailable.add(member.address)
    declarations, edges = reuse.merged(body, providers, declarations, edges)
    for declaration, needed in contributed.declarations(defaults, find):
        declarations[declaration.address], edges[declaration.address] = declaration, needed
    add_implied(declarations, edges, evaluator.budget)
    add_listed(declarations, edges, evaluator.budget)
    outputs, output_uses = _outputs(top, evaluator)
    configs = providers.configs()

    used = {address for needs in (*edges.values(), *output_uses.values()) for address in needs}
    values = [outputs, *(config.deferred for config in configs.values())]
    values += [part for each in declarations.values() for part in (each.key, each.properties) if projects.owners]
    lookups, their_providers = projects.lookups([*used, *(ref.name for ref in references(values))])
    for lookup in lookups:
        if own := declarations.get(lookup.address):
            message = f"`{own.address}` is also the address of an object that another project's output needs."
            problems.add(Problem("duplicate_name", message, "Give the module `projects` another name."), own.location)
        declarations[lookup.address], edges[lookup.address] = lookup, dict.fromkeys(lookup.depends_on, lookup.location)
    dependencies.check_identities(declarations.values(), problems, reuse.keys)
    without_aliases(declarations, edges)
    resources = {address: declarations[address] for address in dependencies.ordered(edges, problems)}

    _check_unused([top, *[member for _, member in members if isinstance(member, Namespace)]], evaluator, providers)
    projects.check_listed()
    reuse.conclude(body, top, shared, defaults)
    tree = replace(
        tree,
        providers=providers.configs() | their_providers,
        resources=resources,
        outputs=outputs,
        output_uses=output_uses,
        parameters=tuple(body["parameters"]),
        reads=projects.owners,
    )
    if shared.unavailable or providers.missing:
        return _without_unavailable(
            tree, shared, {m.address: m.node for _, m in members if not isinstance(m, Namespace)}
        )
    return tree


def _outputs(top: Namespace, evaluator: Evaluator) -> tuple[dict[str, Any], dict[str, frozenset[str]]]:
    values, uses = {}, {}
    for name, cell in top.outputs.items():
        with evaluator.problems.noting(cell.node.location):
            if (value := coerce(settled(evaluator.cells.peek(cell)), {})) is not None:
                values[name] = value
            uses[name] = frozenset(address for address, _ in cell.uses)
    return values, uses


def _check_unused(namespaces: list[Namespace], evaluator: Evaluator, providers: Providers) -> None:
    def check(cells: Iterable[Cell]) -> None:
        for cell in cells:
            with evaluator.problems.noting():
                evaluator.cells.peek(cell)

    check(cell for namespace in namespaces for cell in (*namespace.inputs.values(), *namespace.outputs.values()))
    for defaults in filter(None, (namespace.defaults for namespace in namespaces)):
        with evaluator.problems.noting():
            defaults.check()
    providers.configs()
    # A variable that nothing reads may only hold an anchor for a loop, or serve another environment.
    evaluator.problems.forgiven = ("no_each", "switched_off")
    check(cell for namespace in namespaces for cell in namespace.variables.values())


def _without_unavailable(tree: Tree, shared: LoadContext, nodes: Mapping[str, Node]) -> Tree:
    """Drop each resource whose key needs a provider that is not installed, and each value that does."""

    def available(values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if not shared.lacks(references(value))}

    resources = {}
    for address, declaration in tree.resources.items():
        if shared.lacks(references(declaration.key)):
            shared.unavailable.add(address)
            continue
        resources[address] = replace(
            declaration,
            properties=available(declaration.properties),
            depends_on=declaration.depends_on - shared.unavailable,
            parents=declaration.parents - shared.unavailable,
        )
    warnings = tuple(
        warning(
            "provider_not_installed",
            f"`{address}` needs a provider that is not installed, so its object is left alone.",
            "Install the provider if the object may still exist.",
            nodes[address].location,
            address,
        )
        for address in sorted(shared.unavailable & nodes.keys())
    )
    outputs = available(tree.outputs)
    lost = {name: value for name, value in tree.outputs.items() if name not in outputs}
    return replace(tree, resources=resources, outputs=outputs, lost_outputs=lost, warnings=warnings)


def _secret(name: str) -> Ref:
    if not grammar.IDENTIFIER.fullmatch(name):
        raise Problem("invalid_name", f"`{name}` can't name a secret.", "Use letters, digits and underscores.")
    return Ref("secret", name, hidden=True)


def _parameter(name: str, declared: Mapping[str, Node]) -> Ref:
    if name not in declared:
        remedy = "List it under `parameters`."
        raise Problem("unknown_parameter", f"There is no parameter `{name}`.", remedy, near=(name, declared))
    return Ref("parameter", name)
