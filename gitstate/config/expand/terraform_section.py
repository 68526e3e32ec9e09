"""The `terraform` section of gitstate.yaml, and the code beside it."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from gitstate.config.expand import options
from gitstate.config.expand.header import declares
from gitstate.config.expand.projects import OtherProjects
from gitstate.config.expand.remote_states import Links
from gitstate.config.expressions.deferred import Computed, LoopItem, Ref, references
from gitstate.config.expressions.evaluator import Evaluator
from gitstate.config.problems import Problem, Problems, unknown
from gitstate.config.schemas import grammar
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.root_module import KEY_PART, OWN_VARIABLES, RootModule
from gitstate.config.terraform.states import StateSettings
from gitstate.config.terraform_outputs import TerraformOutput
from gitstate.config.tree import Tree
from gitstate.config.yaml.document import LinedDict, Node
from gitstate.history.files import Files
from gitstate.history.stores import Overlaid

_NATIVE = ("resources", "modules", "include")


def is_terraform(files: Files, folder: str, root: Node) -> bool:
    written = root.value or ()
    if "terraform" in written or any(name in written for name in _NATIVE):
        return "terraform" in written
    return any(files.glob(folder, pattern) for pattern in ("*.tf", "*.tofu", "*.tf.json", "*.tofu.json"))


def with_root_module(
    others: OtherProjects,
    files: Files,
    tree: Tree,
    layers: list[Node],
    evaluator: Evaluator,
    names: dict[str, Any],
    past: bool,
    expand: Callable[[dict[str, Node], dict[str, Node]], Tree],
) -> Tree:
    """`layers` are the top level and the environment's settings.

    `expand` loads the project with some `outputs`, and with some entries of `projects` that config may overrule.
    """
    problems, root = evaluator.problems, layers[0]
    given: dict[str, Any] = {}
    for layer in layers:
        with problems.noting():
            given |= options.static_fields(_static(layer), ["terraform", "adopt", "deletion"], evaluator, names)
    written = grammar.entries(root["terraform"]["variables"], "`terraform.variables`")
    tree = expand(written, {}) if written else tree
    variables = tree.outputs
    section = given.get("terraform", {})
    _check(section, root, tree, problems)
    by_environment = section.get("var_files", {}).items()
    chosen = [paths for pattern, paths in by_environment if fnmatchcase(tree.environment, pattern)]
    var_files = tuple(path for paths in chosen for path in ([paths] if isinstance(paths, str) else paths))
    binary = section.get("binary")
    is_tofu = "terraform" not in posixpath.basename(binary or "")
    code = Code(files, tree.folder, var_files, is_tofu, given=_described(dict(variables), tree))
    for found in code.problems:
        problems.add(Problem(found.code, found.message, found.remedy), found.location)
    if not code.modules[0].files and not code.problems:
        remedy = "Put gitstate.yaml in the root module's folder. `gitstate tf destroy` deletes everything."
        problems.add(Problem("terraform_code", "There is no .tf file beside this one.", remedy), root.location)
    for name, node in () if code.problems else written.items():
        with problems.noting(node.location):
            _check_variable(name, variables.get(name), code)
    stated, fixed = section.get("remote_state", {}), fixed_values(tree, variables, section.get("workspaces", False))
    links = Links(files, tree, code, others, problems, past)
    if not code.problems:
        links.find(stated, root["terraform"]["remote_state"], fixed, tree.reads)
    states = StateSettings(
        section.get("backend", {}),
        section.get("publish_outputs", False),
        foreign=frozenset(name for name, owner in stated.items() if not owner),
    )
    if edits := links.edits():
        tree = expand(written | links.outputs(edits), links.environments(root))
        variables, states = tree.outputs, links.settled(states, edits, tree)
        edited = Files(Overlaid(files.store, states.edits))
        code = Code(edited, tree.folder, var_files, is_tofu, given=_described(dict(variables), tree))
        for found in code.problems:
            problems.add(Problem(found.code, found.message, found.remedy), found.location)
    settings = binary, var_files, section.get("keys", {}), section.get("workspaces", False)
    module = RootModule(code, files.store, files.digest, variables, *settings, *options.policies({}, given))
    return replace(tree, terraform=replace(module, states=states), outputs={}, output_uses={})


def fixed_values(tree: Tree, variables: Mapping[str, Any], has_workspaces: bool) -> dict[str, Any]:
    """What the code gets from gitstate, by the names that it has there."""
    fixed = {f"var.{name}": value for name, value in variables.items()}
    fixed |= {"var.gitstate_owner": tree.owner, "var.gitstate_environment": tree.environment}
    return fixed | {"terraform.workspace": tree.environment if has_workspaces else "default"}


def _static(layer: Node) -> Node:
    """Without `terraform.variables`, which may hold what only a run knows."""

    def copy(mapping: LinedDict) -> LinedDict:
        copied = LinedDict(mapping)
        copied.lines = mapping.lines
        return copied

    if layer["terraform"]["variables"].value is None:
        return layer
    fields = copy(layer.value)
    fields["terraform"] = copy(fields["terraform"])
    del fields["terraform"]["variables"]
    return replace(layer, value=fields)


def _check_variable(name: str, value: Any, code: Code) -> None:
    if f"var.{name}" in OWN_VARIABLES:
        raise Problem("invalid_name", f"gitstate sets `{name}` itself.", "Remove it.")
    if (variable := code.definitions.get(f"var.{name}")) is None:
        known = [each.block.labels[0] for each in code.named("variable").values() if not each.module.call]
        problem = unknown("unknown_variable", f"The root module has no variable `{name}`.", name, known)
        problem.remedy = problem.remedy or "Give it a `variable` block."
        raise problem
    if name in code.given_twice:
        raise Problem("duplicate_key", f"A .tfvars file also gives `{name}` a value.", "Keep one of the two.")
    for ref in sorted(references(value), key=str):
        if ref.kind == "parameter":
            message = f"`gitstate tf` takes no parameters, so `{ref}` would never be set."
            raise Problem("not_static", message, f"Pass the value as TF_VAR_{name}.")
        # For an object's property, only a run can tell.
        if (
            ref.hidden
            and (ref.kind == "secret" or ref.resource_type is TerraformOutput)
            and not variable.block.is_secret
        ):
            message = f"`{name}` gets a secret, and Terraform would show it."
            raise Problem("not_sensitive", message, f"Add `sensitive = true` to its block, at {variable.location}.")


def _described(value: Any, tree: Tree) -> Any:
    """As data, in which a reference is all that says which object it means."""
    if isinstance(value, dict):
        return {name: _described(item, tree) for name, item in sorted(value.items())}
    if isinstance(value, list):
        return [_described(item, tree) for item in value]
    if isinstance(value, Computed):
        return {value.operation: _described(value.operands, tree)}
    if isinstance(value, Ref) and value.kind == "resource" and (lookup := tree.resources.get(value.name)):
        fixed = lookup.producer.fixed if lookup.producer else {}
        return _described([value.attribute, lookup.type.name, lookup.provider.settings, lookup.key, fixed], tree)
    return f"item {value.level}" if isinstance(value, LoopItem) else str(value) if isinstance(value, Ref) else value


def _check(section: Mapping[str, Any], root: Node, tree: Tree, problems: Problems) -> None:
    node = root["terraform"]
    for name in _NATIVE:
        if root[name].value:
            message = f"A project has either `terraform` or `{name}`, since one bookmark stands for all of it."
            problems.add(Problem("invalid_option", message, "Give these a project of their own."), root[name].location)
    for pattern in section.get("var_files", ()):
        if "*" not in pattern and not declares(tree.header, pattern):
            message = f"`var_files` names `{pattern}`, which is not an environment."
            problem = Problem("unknown_environment", message, near=(pattern, tree.header.environments))
            problems.add(problem, node["var_files"][pattern].location)
    for name, template in section.get("keys", {}).items():
        if isinstance(template, str) and not KEY_PART.search(template):
            remedy = 'Write its id with attributes in braces, as in "{repository}:{name}", or a fixed one under `id`.'
            problem = Problem("invalid_value", f"The key of {name} names no attribute.", remedy)
            problems.add(problem, node["keys"][name].location)
