"""The `git` renderer: a folder or a file of another repository, at one commit."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from gitstate.config import CONFIG_NAME, limits
from gitstate.config.problems import Problem
from gitstate.config.rendered.digests import is_litter
from gitstate.config.rendered.ledger import Entry
from gitstate.config.rendered.recipes import Recipe, joined
from gitstate.history.files import FileError, Files, is_lfs_pointer
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.render.output import File, Output
from gitstate.render.programs import HOOK_VARIABLES, OUTPUT_BYTES, Job, OutOfReach, output_of

# The first would become a project of ours, and the others would change what our commits hold.
_LEFT_OUT = (CONFIG_NAME, ".gitignore", ".gitattributes", ".gitmodules")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+@")
_NARROWER = "Name a `path` that leaves it out."


def vendored(recipe: Recipe, last: Entry | None, root: Path, scratch: Path) -> Output:
    url, ref = recipe.fields["git"], recipe.fields["ref"]
    source = f"{_CREDENTIALS.sub('', url)} {ref}"
    commit = _fetch(url, ref, root / recipe.folder, scratch)
    if last and last.source == source and last.commit != commit:
        message = f"`{ref}` has moved since it was rendered, from {last.commit[:7]} to {commit[:7]}."
        remedy = f"Write `ref: {commit}` to take the new commit, or `ref: {last.commit}` to keep the old one."
        raise Problem("ref_moved", message, remedy)
    with _outside_hook(), closing(Repository(scratch)) as repository:
        try:
            found = _files(Files(CommitStore(repository, commit)), joined("", recipe.fields.get("path", "")))
        except FileError as cause:
            raise Problem("invalid_source", f"in {source}, {cause}.", _NARROWER) from None
    if not any(file.data.strip() for file in found.values()):
        message = f"{source} has nothing at {recipe.fields.get('path', 'its root')}."
        raise Problem("empty_output", message, "Check `path`, which starts at that repository's root.")
    return Output(found, source, commit)


def _fetch(url: str, ref: str, folder: Path, scratch: Path) -> str:
    def git(*arguments: str) -> str:
        # From the project's folder, which a URL that is a path is relative to.
        command = ["git", f"--git-dir={scratch / '.git'}", "-c", "maintenance.auto=false", *arguments]
        return output_of(Job(command, folder)).decode().strip()

    def commit_of(name: str) -> str:
        return git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    output_of(Job(["git", "init", "--quiet", "--template="], scratch))
    fetch = ["fetch", "--quiet", "--no-tags", "--recurse-submodules=no"]
    try:
        git(*fetch, "--depth=1", "--", url, ref)
        return commit_of("FETCH_HEAD")
    except Problem as problem:
        said = _CREDENTIALS.sub("", problem.message).partition("\n")[2]
    if re.fullmatch(r"[0-9a-fA-F]{7,40}", ref):  # no server takes a short id, and some take no id at all
        with suppress(Problem):
            git(*fetch, "--", url, "+refs/heads/*:refs/fetched/heads/*", "+refs/tags/*:refs/fetched/tags/*")
            return commit_of(ref)
    message = f"`{ref}` can't be fetched from {_CREDENTIALS.sub('', url)}.\n{said}"
    raise OutOfReach("fetch_failed", message.strip())


def _files(files: Files, top: str) -> dict[str, File]:
    """A link is replaced by what it leads to, which may be outside `top`."""
    try:
        names = [""] if files.exists(top) else files.walk(top)
    except FileError:
        if files.is_closed(top):
            raise
        return {}
    found, size = {}, 0
    for name in names:
        path = posixpath.join(top, name) if name else top
        if posixpath.basename(name) in _LEFT_OUT or is_litter(name):
            continue
        if {".", "..", ".git"}.intersection(name.casefold().split("/")) or "\\" in name:
            raise FileError(f"{path} has a name that no checkout can hold")
        if is_lfs_pointer(data := files.read(path, OUTPUT_BYTES)):
            raise FileError(f"{path} is stored in Git LFS, so a commit holds only a pointer to it")
        if (size := size + len(data)) > OUTPUT_BYTES:
            raise limits.exceeded("the number of bytes in its files", OUTPUT_BYTES, "Name a narrower `path`.")
        found[name] = File(data, files.is_executable(path))
    return found


@contextmanager
def _outside_hook() -> Iterator[None]:
    saved = {name: os.environ.pop(name) for name in HOOK_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(saved)
