"""The user's own `tofu` or `terraform`: which one, what it may see of the environment, and what it says."""

from __future__ import annotations

import json
import os
import posixpath
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitstate.config import Tree
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.root_module import RootModule
from gitstate.diagnostics import Diagnostic, Failure, Location, error, warning

# Any other TF_ variable could send a command to the real state, add arguments to it, or log secrets.
_PASSED = ("TF_VAR_", "TF_TOKEN_", "TF_REGISTRY_", "TF_PROVIDER_DOWNLOAD_RETRY")
_PASSED_PATHS = ("TF_CLI_CONFIG_FILE", "TF_PLUGIN_CACHE_DIR")
_MEANINGFUL = ("TF_CLI_ARGS", "TF_WORKSPACE")


Process = subprocess.Popen[bytes]


def program_for(module: RootModule, root: Path) -> str:
    return _find(module.binary or _by_files(module), root / module.code.folder)


def installed_program(module: RootModule, root: Path) -> str:
    """For another project's run, to which `binary` must not hand a script of the repository, or an interpreter."""
    is_ours = os.path.basename(module.binary or "").startswith(("tofu", "terraform"))
    if is_ours and not Path(path := program_for(module, root)).resolve().is_relative_to(root.resolve()):
        return path
    return _find(_by_files(module), root)


def _by_files(module: RootModule) -> str | None:
    """Terraform would pass over .tofu files in silence, and take what they declare for removed."""
    return (
        "tofu"
        if any(path.endswith((".tofu", ".tofu.json")) for each in module.code.modules for path in each.files)
        else None
    )


def _find(binary: str | None, folder: Path) -> str:
    names = [str(folder / binary) if "/" in binary else binary] if binary else ["tofu", "terraform"]
    if path := next(filter(None, map(shutil.which, names)), None):
        return os.path.abspath(path)
    remedy = "Install it, or name it with `binary` in the `terraform` section of gitstate.yaml."
    raise Failure(error("no_terraform", f"There is no program named {' or '.join(names)}.", remedy))


def environment(temporary: Path) -> dict[str, str]:
    kept = {name: text for name, text in os.environ.items() if not name.startswith("TF_") or name.startswith(_PASSED)}
    kept |= {name: os.path.abspath(os.environ[name]) for name in _PASSED_PATHS if os.environ.get(name)}
    for name in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"):  # a hook has them, and modules are fetched with git
        kept.pop(name, None)
    quiet = {"TF_IN_AUTOMATION": "1", "TF_INPUT": "0", "CHECKPOINT_DISABLE": "1", "GIT_TERMINAL_PROMPT": "0"}
    return kept | quiet | {"TMPDIR": str(temporary)}


def secret_variables(code: Code) -> Iterator[str]:
    for name, each in code.named("variable").items():
        if each.block.is_secret:
            yield os.environ.get(f"TF_VAR_{name.removeprefix('var.')}", "")


def ignored_variables() -> Iterator[Diagnostic]:
    for name in sorted(os.environ):
        if name.startswith(_MEANINGFUL):
            remedy = "Use `var_files` and `workspaces` in the `terraform` section of gitstate.yaml."
            yield warning("variable_ignored", f"{name} is ignored: only the commit says what is applied.", remedy)


def events(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """Of a command that was given `-json`. A crash prints plain text."""
    for line in lines:
        with suppress(ValueError):
            if isinstance(event := json.loads(line), dict):
                yield event


def failure(program: str, command: str, output: bytes, commit: str | None) -> Diagnostic:
    text = output.decode(errors="replace")
    said = "\n".join(filter(None, text[max(text.find("Error: "), 0) :].splitlines()))[:4000]
    at = f" at {commit[:7]}" if commit else ""
    return error("terraform_failed", f"`{Path(program).name} {command}` failed{at}.\n{said}".strip())


def diagnostic_of(said: dict[str, Any], tree: Tree) -> Diagnostic:
    """Without the snippet, which shows the values of expressions."""
    where, address = said.get("range"), said.get("address")
    location = None
    if where:
        path = posixpath.normpath(posixpath.join(tree.folder, where["filename"]))
        location = Location(path, where["start"]["line"], tree.commit)
    message = f"{f'{address}: ' if address else ''}{said['summary']}\n{said.get('detail', '')}".strip()
    return (error if said["severity"] == "error" else warning)("terraform", message, "", location, address)
