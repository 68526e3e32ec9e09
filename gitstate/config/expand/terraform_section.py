"""The `terraform` section of gitstate.yaml, and the code beside it."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from gitstate.config.expand import options
from gitstate.config.expand.header import declares
from gitstate.config.expressions.evaluator import Evaluator
from gitstate.config.problems import Problem, Problems
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.root_module import KEY_PART, RootModule
from gitstate.config.tree import Tree
from gitstate.config.yaml.document import Node
from gitstate.history.files import Files

_NATIVE = ("resources", "modules", "include")


def is_terraform(files: Files, folder: str, root: Node) -> bool:
    written = root.value or ()
    if "terraform" in written or any(name in written for name in _NATIVE):
        return "terraform" in written
    return any(files.glob(folder, pattern) for pattern in ("*.tf", "*.tofu"))


def read_terraform(
    files: Files, tree: Tree, layers: list[Node], evaluator: Evaluator, names: dict[str, Any]
) -> RootModule:
    """`layers` are the top level and the environment's settings."""
    problems, root = evaluator.problems, layers[0]
    given: dict[str, Any] = {}
    for layer in layers:
        with problems.noting():
            given |= options.static_fields(layer, ["terraform", "adopt", "deletion"], evaluator, names)
    section = given.get("terraform", {})
    _check(section, root, tree, problems)
    by_environment = section.get("var_files", {}).items()
    chosen = [paths for pattern, paths in by_environment if fnmatchcase(tree.environment, pattern)]
    var_files = tuple(path for paths in chosen for path in ([paths] if isinstance(paths, str) else paths))
    binary = section.get("binary")
    code = Code(files, tree.folder, var_files, is_tofu="terraform" not in posixpath.basename(binary or ""))
    for found in code.problems:
        problems.add(Problem(found.code, found.message, found.remedy), found.location)
    if not code.modules[0].files and not code.problems:
        remedy = "Put gitstate.yaml in the root module's folder. `gitstate tf destroy` deletes everything."
        problems.add(Problem("terraform_code", "There is no .tf file beside this one.", remedy), root.location)
    keys, workspaces = section.get("keys", {}), section.get("workspaces", False)
    return RootModule(code, files.digest, binary, var_files, keys, workspaces, *options.policies({}, given))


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
        if not KEY_PART.search(template):
            remedy = 'Write its id with attributes in braces, as in "{repository}:{name}".'
            problem = Problem("invalid_value", f"The key of {name} names no attribute.", remedy)
            problems.add(problem, node["keys"][name].location)
