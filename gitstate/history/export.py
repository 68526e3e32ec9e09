"""A copy of a commit, or of what a commit of the working tree would hold, for a program that needs real files."""

from __future__ import annotations

from pathlib import Path

from gitstate.history.repository import Repository
from gitstate.history.staging import private_index, stage

# A commit's own .gitattributes still count. This machine's taste in line endings does not.
_CHECK_OUT = [
    "-c",
    "core.autocrlf=false",
    "-c",
    "core.eol=lf",
    "checkout-index",
    "--all",
    "--ignore-skip-worktree-bits",
]


def export(repository: Repository, commit: str | None, target: Path) -> None:
    """Neither the index nor the working tree is touched. `git archive` would leave out what has `export-ignore`."""
    target.mkdir(parents=True)
    if commit:
        private = {"GIT_INDEX_FILE": f"{target}.index"}
        repository.run("-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", commit, env=private)
        repository.run(*_CHECK_OUT, f"--prefix={target}/", env=private)
        return
    changed = repository.paths("ls-files", "--modified", "--others", "--exclude-standard", "-z")
    with private_index(repository) as private:
        objects = Path(private["GIT_INDEX_FILE"]).with_name("objects")  # so that no untracked file ends up in .git
        (objects / "info").mkdir(parents=True)
        (objects / "info/alternates").write_bytes(bytes(repository.git_directory / "objects"))
        private["GIT_OBJECT_DIRECTORY"] = str(objects)
        files = {path for path in changed if not path.endswith("/") and "/.terraform/" not in f"/{path}"}
        stage(repository, sorted(files), private)
        repository.run(*_CHECK_OUT, f"--prefix={target}/", env=private)
