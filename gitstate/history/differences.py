"""What has changed since a commit: in later commits, in the index and on disk."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from gitstate.history.files import Store
from gitstate.history.repository import Repository
from gitstate.history.staging import Staging
from gitstate.history.stores import WorkingStore

_NAMES = ["--name-only", "--no-renames", "--ignore-submodules=none", "-z"]


def changed_paths(repository: Repository, commit: str, store: Store, watched: Iterable[str] = ()) -> set[str]:
    """The files, links and submodules that may differ. `watched` narrows a commit's to some pathspecs."""
    if store.commit:
        return set(repository.paths("diff-tree", "-r", *_NAMES, commit, store.commit, "--", *sorted(watched)))
    staged = set(repository.paths("diff-index", "--cached", *_NAMES, commit))
    return staged | uncommitted_paths(repository) if isinstance(store, WorkingStore) else staged


def commits_since(repository: Repository, commit: str, tip: str, watched: Iterable[str]) -> list[str]:
    """Those of the tip that a commit lacks and that change some pathspecs, merged branches' too. Newest first."""
    return repository.run("rev-list", "--full-history", tip, f"^{commit}", "--", *sorted(watched)).split()


def uncommitted_paths(repository: Repository) -> set[str]:
    """All that is new or may be changed since HEAD, unless git ignores it. A repository inside counts as one path."""
    untracked = repository.paths("ls-files", "--others", "--exclude-standard", "-z")
    staged = repository.paths("diff-index", "--cached", *_NAMES, "HEAD") if repository.commit("HEAD") else []
    return {path.rstrip("/") for path in (*untracked, *staged)} | Staging(repository).modified


def ignored_paths(repository: Repository, watched: Iterable[str], beside: Iterable[str]) -> set[str]:
    """The ignored files that one of the watched globs would match, or that share a folder with some files."""
    folders = {re.sub(r"[*?[\\]", r"\\\g<0>", posixpath.dirname(path)) for path in beside}
    globs = {spec for spec in watched if spec.startswith(":(top,glob)")}
    globs |= {f":(top,glob){posixpath.join(folder, '*')}" for folder in folders}
    listed = repository.paths("ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--", *sorted(globs))
    return {path for path in listed if not path.endswith("/")}
