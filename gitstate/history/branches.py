"""Where a branch is now, as opposed to when this clone was made."""

from __future__ import annotations

from gitstate.history.repository import GitError, Repository

_SECONDS = 120


def branch_tip(repository: Repository, branch: str) -> str | None:
    """The remote's tip, which is then in this clone. None if the remote has no such branch."""
    if repository.remote is None:
        raise GitError("ls-remote", "this clone has no remote")
    name = f"refs/heads/{branch}"
    listed = repository.run("ls-remote", "--refs", "--", repository.remote, name, timeout=_SECONDS)
    tip = next((line.partition("\t")[0] for line in listed.split("\n") if line.endswith(f"\t{name}")), None)
    if tip and repository.commit(tip) is None:
        repository.fetch(tip)
    return tip


def default_branch(repository: Repository) -> str | None:
    """The remote's, not the one that happens to be checked out. With no remote, the current one."""
    if repository.remote is None:
        return repository.run("branch", "--show-current") or None
    listed = repository.run("ls-remote", "--symref", "--", repository.remote, "HEAD", timeout=_SECONDS).split()
    return next((word.removeprefix("refs/heads/") for word in listed if word.startswith("refs/heads/")), None)
