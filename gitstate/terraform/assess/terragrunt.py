"""Whether Terragrunt runs the folder. It supplies inputs, providers and a backend that the folder's files lack."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from gitstate.config.terraform import hcl
from gitstate.config.terraform.syntax import Block, Call, Malformed, Template
from gitstate.diagnostics import Diagnostic, Location, error
from gitstate.history.files import FileError, Files
from gitstate.terraform.assess.folder import Folder

_NAMES = ("terragrunt.hcl", "terragrunt.hcl.json", "terragrunt.stack.hcl")
_LARGEST = 1_000_000
_REMOTE = re.compile(r"(?:.*://|git@|github\.com/).*?([^/]+?)(?:\.git)?//([^?]+).*")
_REMEDY = (
    "gitstate doesn't run Terragrunt. Give the folder its own `provider` block, and move the inputs to `var_files` or"
    " `variables` in a gitstate.yaml. Then remove the Terragrunt unit."
)


def terragrunt(folder: Folder) -> Iterator[Diagnostic]:
    for name in (name for name in _NAMES if name in folder.store.entries(folder.path)):
        where = Location(posixpath.join(folder.path, name))
        yield error("terragrunt", "Terragrunt runs this folder.", _REMEDY, where)
        return
    files = Files(folder.store)
    for unit in folder.store.folders_with(_NAMES[0]):
        for path, block in _source_blocks(files, unit):
            templates = block.expressions["source"].all(Template)
            if any(_leads_to(files, each, unit, posixpath.dirname(path), folder) for each in templates):
                message = "Terragrunt runs this folder, as the `source` of a unit."
                yield error("terragrunt", message, _REMEDY, Location(path, block.line))
                break


def _source_blocks(files: Files, unit: str) -> Iterator[tuple[str, Block]]:
    """The unit's own, and those of the files that it includes."""
    own = posixpath.join(unit, _NAMES[0])
    paths = [own]
    for include in _parsed(files, own).nested("include"):
        templates = (each for _, value in include.walk(frozenset({"path"})) for each in value.all(Template))
        for name in [each.texts[-1].lstrip("/") for each in templates] or [_NAMES[0]]:
            paths += [path for above in _above(unit) if _exists(files, path := posixpath.join(above, name))][:2]
    for path in dict.fromkeys(map(posixpath.normpath, paths)):
        yield from ((path, each) for each in _parsed(files, path).nested("terraform") if "source" in each.expressions)


def _leads_to(files: Files, source: Template, unit: str, written_in: str, folder: Folder) -> bool:
    if remote := _REMOTE.fullmatch(source.texts[0]):  # a repository may name itself, to pin a version
        return (folder.top / folder.path).as_posix().endswith(f"/{remote[1]}/{remote[2].strip('/')}")
    if source.literal is not None:
        starts, rest = [unit], source.literal
    elif len(source.values) == 1 and not source.texts[0] and isinstance(call := source.values[0], Call):
        is_here = call.function in ("get_terragrunt_dir", "get_original_terragrunt_dir")
        starts, rest = [unit] if is_here else [written_in, *_above(unit)], source.texts[1]
    else:
        return False
    for start in starts if rest else ():
        with suppress(FileError):
            if files.real(f"{start}/{rest}".lstrip("/")) == folder.path:
                return True
    return False


def _above(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]


def _exists(files: Files, path: str) -> bool:
    with suppress(FileError):
        return files.exists(path)
    return False


def _parsed(files: Files, path: str) -> Block:
    with suppress(FileError, Malformed):
        return hcl.parse(files.read(path, _LARGEST))
    return Block("")
