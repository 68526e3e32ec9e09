"""Installs exactly the versions of remote modules that are pinned, and writes the pins."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from gitstate.config import Tree
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.modules import Modules
from gitstate.config.terraform.pin_file import PIN_FILE, Pin, text_of
from gitstate.config.terraform.pins import RUN_PIN, calls_that_count, is_fixed, pin_for, remote_calls
from gitstate.config.terraform.syntax import quoted
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.history.export import export
from gitstate.history.files import Files
from gitstate.history.repository import Repository
from gitstate.terraform.process import program
from gitstate.terraform.process.disk import Disk, write
from gitstate.terraform.process.installed_modules import InstalledModules
from gitstate.terraform.process.scratch import scratch

_OVERRIDES = "zzzz_gitstate_pins_override.tf"
_MOST_ROUNDS = 34  # each pins one more level of calls

Pins = Mapping[str, Pin]


def install(top: Path, tree: Tree, get: Callable[[], Diagnostic | None], pins: Sequence[Pins]) -> Code:
    """In a private copy. `get` runs Terraform's `get`. Each call takes the first of `pins` that has one for it.

    A call inside a remote module shows only once that is installed, and by then Terraform has taken its newest version.
    """
    assert tree.terraform
    code, failure = tree.terraform.code, None
    for number in range(_MOST_ROUNDS):
        overrides = _overrides(top, code, pins)
        changed = {path: data for path, data in overrides.items() if not path.exists() or path.read_bytes() != data}
        if number and not changed:
            break
        for path, data in changed.items():
            write(path, data)
        failure = get()  # it may be about a newest version that the next round replaces
        try:
            folders = InstalledModules(top / tree.folder).folders(top)
        except (OSError, ValueError):
            break
        files = Files(Disk(top, tree.commit, _OVERRIDES))
        code = Code(files, tree.folder, tree.terraform.var_files, code.is_tofu, folders, code.given)
    if failure or code.problems:
        raise Failure(*([failure] if failure else code.problems))
    return code


def on_branches(top: Path, committed: Code, code: Code) -> Iterator[Diagnostic]:
    """That a `ref` is a branch shows only in the clone."""
    for name, call, where in calls_that_count(committed, code):
        is_open = is_fixed(call) and not pin_for(code.module_pins, name, call)
        if is_open and InstalledModules(top / code.folder).follows_branch(name, call.literal("source") or ""):
            message = f"{name} follows a branch, so this commit doesn't say what it declares."
            yield error("unpinned_module", message, RUN_PIN, where)


def pin(repository: Repository, tree: Tree, upgrade: bool) -> dict[str, Pin]:
    """Writes the file for the working tree. Unless `upgrade`, a pin that still suits its call stays."""
    assert tree.terraform
    code, pins = tree.terraform.code, {}
    if code.closed:
        binary = program.program_for(tree.terraform, repository.root)
        with scratch() as place:
            export(repository, None, top := place.fresh())
            options = {"cwd": top / tree.folder, "env": program.environment(place.path), "stdout": subprocess.PIPE}

            def get() -> Diagnostic | None:
                with place.spawn([binary, "get", "-no-color"], stderr=subprocess.STDOUT, **options) as process:
                    output = process.communicate()[0]
                return program.failure(binary, "get", output, None) if process.returncode else None

            code = install(top, tree, get, [] if upgrade else [code.module_pins])
            pins = _installed_pins(InstalledModules(top / tree.folder), code, [] if upgrade else [code.module_pins])
    _save(repository.root / tree.folder / PIN_FILE, pins)
    return pins


def pins_in_use(top: Path, folder: str, is_tofu: bool = True) -> dict[str, Pin]:
    """From a folder in which Terraform's own `init` has run."""
    root, data = top / folder, os.environ.get("TF_DATA_DIR") or ".terraform"
    if not Modules(Files(Disk(top, None)), folder, (), is_tofu).closed:
        return {}
    try:
        installed = InstalledModules(root, data)
    except (OSError, ValueError):
        message = f"No modules are installed in {root}, so nothing says which versions the state was made with."
        raise Failure(error("unpinned_module", message, "Run Terraform's `init` there first.")) from None
    above = Path(os.path.commonpath([top, os.path.abspath(root / data)]))
    start = "" if root == above else os.path.relpath(root, above)
    code = Modules(Files(Disk(above, None)), start, (), is_tofu, installed.folders(above))
    return _installed_pins(installed, code, [])


def _installed_pins(installed: InstalledModules, code: Modules, asked: Sequence[Pins]) -> dict[str, Pin]:
    """`asked` are those that it was installed by. A clone at a pinned commit need not show the branch any more."""
    calls = {name: each.block for name, each in remote_calls(code).items()}
    pins = {name: pin for each in asked for name, call in calls.items() if (pin := pin_for(each, name, call))}
    pins |= installed.pins(code)
    for name in (name for name in pins if not pin_for(pins, name, calls[name])):
        message = f"What is installed for {name} is not what its block asks for, or its version can't be told."
        raise Failure(error("unpinned_module", message, "Run Terraform's `init` again.", code.location(name)))
    return pins


def _save(path: Path, pins: Pins) -> None:
    if pins:
        write(path, text_of(pins).encode())
    else:
        path.unlink(missing_ok=True)


def _overrides(top: Path, code: Code, pins: Sequence[Pins]) -> dict[Path, bytes]:
    blocks: dict[Path, dict[str, str]] = {}
    for name, call in remote_calls(code).items():
        if found := next(filter(None, (pin_for(each, name, call.block) for each in pins)), None):
            folder, label = (top / call.module.folder).resolve(), call.block.labels[0]
            if not folder.is_relative_to(top):
                raise Failure(error("terraform_code", f"The module in {folder} is outside the repository."))
            line = f"version = {quoted(found.version)}" if found.version else f"source = {quoted(_at_commit(found))}"
            blocks.setdefault(folder / _OVERRIDES, {}).setdefault(label, f"module {quoted(label)} {{\n{line}\n}}\n")
    return {path: "".join(texts.values()).encode(errors="surrogateescape") for path, texts in blocks.items()}


def _at_commit(pin: Pin) -> str:
    """A shallow clone can be made only of a branch or a tag."""
    address, _, query = pin.source.partition("?")
    kept = [each for each in query.split("&") if each and not re.match("(?:ref|depth)=", each)]
    return f"{address}?{'&'.join([*kept, f'ref={pin.commit}'])}"
