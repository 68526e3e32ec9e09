"""Digests of targets and inputs that are the same in every checkout: line ends, BOMs and modes don't count."""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping

from gitstate.config.rendered.recipes import LEDGER_NAME, Recipe, is_within, relative
from gitstate.history.files import FileError, Files, PathInfo, Store

_LITERAL = ":(top,literal)"
_LINE_END = re.compile(rb"(?<!\r)\r++\n")


def plain(data: bytes) -> bytes:
    """As a checkout with LF has it."""
    return (_LINE_END.sub(b"\n", data) if b"\r" in data else data).removeprefix(BOM_UTF8)


def content_digest(data: bytes) -> str:
    return hashlib.sha256(plain(data)).hexdigest()


def listing_digest(contents: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(sorted(contents.items())).encode()).hexdigest()[:32]


def target_contents(store: Store, target: str) -> dict[str, str]:
    """The digest of each file, by its path below the target. A target that is a file has the path ""."""
    if (top := entry_at(store, target)) is None:
        return {}
    return {
        path[len(target) + 1 :]: _file_digest(store, path) if entry.kind == "file" else entry.kind
        for path, entry in _leaves(store, target, top)
        if not is_litter(path)
    }


def entry_at(store: Store, path: str) -> PathInfo | None:
    """Following no link."""
    entry: PathInfo | None = PathInfo("folder")
    folder = ""
    for name in path.split("/"):
        entry = store.entries(folder).get(name) if entry and entry.kind == "folder" else None
        folder = posixpath.join(folder, name)
    return entry


def matching(files: Files, recipe: Recipe, pattern: str) -> list[str]:
    """The files that a glob matches, and those below the folders that it matches, apart from the recipe's own."""
    found = {*files.glob(recipe.folder, pattern), *files.glob(recipe.folder, f"{pattern}/**")}
    return sorted(path for path in found if not (is_within(path, recipe.target) or is_litter(path)))


def input_paths(store: Store, recipe: Recipe, reads: Iterable[str]) -> dict[str, str]:
    """Each input, with its real path."""
    files = Files(store)
    return {path: files.real(path) for pattern in reads for path in matching(files, recipe, pattern)}


def inputs_digest(store: Store, recipe: Recipe, paths: Mapping[str, str]) -> str:
    """It stays the same if the project's folder moves along with its inputs."""
    return listing_digest({relative(path, recipe.folder): _file_digest(store, real) for path, real in paths.items()})


def paths_asked_for(files: Files) -> Iterator[str]:
    """By a load, and by those that it depends on: files, whether they were there or not, and the links on the way."""
    return (spec.removeprefix(_LITERAL) for spec in files.watched if spec.startswith(_LITERAL))


def _leaves(store: Store, path: str, entry: PathInfo) -> Iterator[tuple[str, PathInfo]]:
    pending = [(path, entry)]
    for path, entry in pending:
        if entry.kind == "folder":
            pending += [(f"{path}/{name}", child) for name, child in store.entries(path).items()]
        else:
            yield path, entry


def is_litter(path: str) -> bool:
    """What rendering, or only looking at a folder, leaves in it, even where git is not told to ignore it."""
    return "/__pycache__/" in f"/{path}" or posixpath.basename(path) in (LEDGER_NAME, ".DS_Store")


def _file_digest(store: Store, path: str) -> str:
    known: dict[str, str] = store.derived.setdefault(_file_digest, {})
    if path not in known:
        try:
            known[path] = content_digest(Files(store).read(path, sys.maxsize))
        except FileError:  # in a merge conflict, or behind a filter
            known[path] = "unreadable"
    return known[path]
