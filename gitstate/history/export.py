"""A copy of a commit, or of the working tree, for a program that needs real files."""

from __future__ import annotations

import shutil
from pathlib import Path

from gitstate.history.repository import Repository


def export(repository: Repository, commit: str | None, target: Path) -> None:
    """Neither the index nor the working tree is touched. `git archive` would leave out what has `export-ignore`."""
    target.mkdir()
    if commit:
        private = {"GIT_INDEX_FILE": f"{target}.index"}
        repository.run("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", commit, env=private)
        repository.run("checkout-index", "--all", f"--prefix={target}/", env=private)
        return
    for path in set(repository.paths("ls-files", "--cached", "--others", "--exclude-standard", "-z")):
        source = repository.root / path
        if (source.is_symlink() or source.is_file()) and "/.terraform/" not in f"/{path}":
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target / path, follow_symlinks=False)
