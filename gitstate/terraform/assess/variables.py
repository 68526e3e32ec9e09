"""The root's variables that have no value in the files which a run would read."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import product

from gitstate.config.terraform import hcl
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.root_module import OWN_VARIABLES
from gitstate.config.terraform.syntax import Malformed
from gitstate.diagnostics import Diagnostic, some, warning
from gitstate.history.files import FileError, Files
from gitstate.terraform.assess.folder import Folder

_DEEPEST = 4  # folders below the root's, or below the one above that
_LARGEST = 1_000_000
_ENDINGS = (".tfvars", ".tfvars.json")


def unset_variables(folder: Folder, code: Code) -> tuple[set[str], list[Diagnostic]]:
    """Those that could come only from the environment, and what to say of all.

    Until there is a gitstate.yaml, nothing can name a file for `-var-file`. So a file nearby is taken to be one.
    """
    unset = [name for name in code.unset_variables() if name not in OWN_VARIABLES]
    in_files = dict(_in_files(folder, code, unset)) if unset and not folder.has_config else {}
    filed = {name for names in in_files.values() for name in names}
    found = []
    if filed:
        message = f"Only files that a run must be told to read set {some(sorted(filed))}: {some(list(in_files))}."
        remedy = "Name each environment's files under `terraform.var_files` in a gitstate.yaml, and assess it again."
        found.append(warning("var_files_needed", message, remedy, code.location(min(filed))))
    if rest := [name for name in unset if name not in filed]:
        message = f"No file sets {some(rest)}, so a run would need TF_VAR_ variables."
        remedy = "That suits secrets. Commit the other values, in terraform.tfvars or a file under `var_files`."
        found.append(warning("variable_unset", message, remedy, code.location(rest[0])))
    return set(rest), found


def _in_files(folder: Folder, code: Code, unset: list[str]) -> Iterator[tuple[str, list[str]]]:
    files, paths = Files(folder.store), list[str]()
    for start, depth in product(("", "../") if folder.from_top else ("",), range(_DEEPEST)):
        with suppress(FileError):
            found = files.glob(folder.path, f"{start}{'[!.]*/' * depth}*.tfvars*")
            paths += (path for path in found if path.endswith(_ENDINGS))
    for path in dict.fromkeys(paths):
        home = posixpath.dirname(path)
        if home == folder.path or not files.glob(home, "*.tf"):  # or else it is another root's
            relative = posixpath.relpath(f"/{path}", f"/{folder.path}")
            values = _set_in(files, path)
            if names := [name for name in unset if name.removeprefix("var.") in values]:
                yield relative, names


def _set_in(files: Files, path: str) -> Collection[str]:
    with suppress(FileError, Malformed, ValueError, TypeError, RecursionError):
        content = files.read(path, _LARGEST)
        return list(json.loads(content) if path.endswith(".json") else hcl.parse(content).expressions)
    return ()
