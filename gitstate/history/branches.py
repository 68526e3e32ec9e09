"""Where a branch is now, as opposed to when this clone was made, and which branches hold a commit."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import pairwise

from gitstate.history.refs import LocalRefs, Refs, RemoteRefs
from gitstate.history.repository import GitError, Repository

_SECONDS = 120
_MOST_SQUASHES = 50  # commits that are tried as the squash of a branch


def branch_tip(repository: Repository, branch: str) -> str | None:
    """The remote's tip, which is then in this clone. None if the remote has no such branch."""
    if repository.remote is None:
        raise GitError("ls-remote", "this clone has no remote")
    name = f"refs/heads/{branch}"
    listed = repository.run("ls-remote", "--refs", "--heads", "--", repository.remote, name, timeout=_SECONDS)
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


def unmerged_branch(
    repository: Repository, commit: str, head: str, places: Sequence[Refs], config: Collection[str]
) -> str | None:
    """A branch that holds a commit which the head lacks, unless the head has its work under another id.

    `config` are the pathspecs of which a squash of it must change one.
    """
    tips = _branch_tips(repository, [place for place in places if isinstance(place, RemoteRefs)])
    later = {commit, *repository.walk([*tips.values(), f"^{commit}"], "--ancestry-path")}
    holders = {name: tip for name, tip in tips.items() if tip in later}
    for name in _awaiting_force_push(repository, commit, head):
        if holders.get(name) == commit:
            del holders[name]
    if not holders or any(_is_merged(repository, tip, head, config) for tip in {commit, *holders.values()}):
        return None
    return next(iter(holders))


def _branch_tips(repository: Repository, remotes: Sequence[RemoteRefs]) -> dict[str, str]:
    """Tracking branches stand in for a remote that is not asked."""
    asked = {each.remote for each in remotes}
    patterns = ["refs/heads/*", *(f"refs/remotes/{name}/*" for name in repository.remotes if name not in asked)]
    local = LocalRefs(repository).listed(*patterns)
    tips = {name.split("/", 2)[2]: tip for name, tip in local.items() if not name.endswith("/HEAD")}
    return tips | {name: tip for remote in remotes for name, tip in remote.branches().items()}


def _awaiting_force_push(repository: Repository, commit: str, head: str) -> list[str]:
    """The remotes' names for the current branch, if it went from a commit straight to one with the same parents."""
    branch = repository.run("branch", "--show-current")
    if not branch or repository.commit("HEAD") != head:
        return []
    positions = repository.run("rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--").split()
    after = [new for new, old in pairwise(positions) if old == commit != new]
    amended = any(repository.parents(new) == repository.parents(commit) for new in after[:1])
    return [f"{remote}/{branch}" for remote in repository.remotes] if amended else []


def _is_merged(repository: Repository, tip: str, head: str, config: Collection[str]) -> bool:
    """Whether at some point of the head's history, merging the tip would have changed nothing."""
    own = repository.run("rev-list", "--first-parent", head, f"^{tip}", "--", *sorted(config)).split()
    for commit in dict.fromkeys([head, *own[-_MOST_SQUASHES:]]):
        with suppress(GitError):  # they conflict, or share no commit
            if repository.run("merge-tree", "--write-tree", commit, tip) == repository.root_tree(commit):
                return True
    return False
