"""The root's variables that have no value in the files which a run would read."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.modules import Modules
from gitstate.config.terraform.root_module import OWN_VARIABLES
from gitstate.diagnostics import Diagnostic, some, warning
from gitstate.history.files import FileError, Files
from gitstate.terraform.assess.folder import Folder

_NEARBY = ("*.tfvars*", "*/*.tfvars*", "*/*/*.tfvars*", "../*.tfvars*", "../*/*.tfvars*")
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
    for pattern in _NEARBY:
        with suppress(FileError):
            paths += (path for path in files.glob(folder.path, pattern) if path.endswith(_ENDINGS))
    for path in dict.fromkeys(paths):
        home = posixpath.dirname(path)
        if home == folder.path or not files.glob(home, "*.tf"):  # or else it is another root's
            relative = posixpath.relpath(f"/{path}", f"/{folder.path}")
            values = Modules(files, folder.path, [relative], code.is_tofu).values
            if names := [name for name in unset if name.removeprefix("var.") in values]:
                yield relative, names
