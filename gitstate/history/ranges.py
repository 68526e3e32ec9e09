"""From the RANGE that a user typed to two commits, fetching what the clone lacks."""

from __future__ import annotations

import re
from dataclasses import dataclass

from gitstate.diagnostics import Failure, error
from gitstate.history.refs import LocalRefs
from gitstate.history.repository import GitError, Repository
from gitstate.history.trial_merge import make_trial_merge

SHA = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_STEP_BACK = re.compile(r"(?P<start>.+?)(?:~(?P<count>\d{0,9})|\^1?)")
_NAME_ENDS = re.compile(r"[~^:]|@\{")
_SHORT_SHA = re.compile(r"[0-9a-f]{4,39}")
_FORMS = "Write it as BASE..HEAD, such as `HEAD~1..HEAD`."


@dataclass(frozen=True)
class Range:
    base: str | None  # None when it is empty or unknown
    head: str | None  # None for the working tree
    base_unknown: bool = False
    merging: str | None = None  # B of `A...B`, whose `head` is then a merge commit that no branch has


def resolve_range(repository: Repository, text: str) -> Range:
    dots = "..." if "..." in text else ".."
    left, found, right = text.partition(dots)
    if not found or not left or ".." in right:
        raise Failure(error("bad_range", f"`{text}` is not a range of commits.", _FORMS))
    current_commit(repository)
    deepen(repository)
    for revision in (left, right):
        _require_unambiguous(repository, revision)
    head = _commit(repository, right or "HEAD")
    if SHA.fullmatch(left) and not left.strip("0"):
        return Range(None, head, base_unknown=True)
    if dots == "...":
        base = _commit(repository, left)
        return Range(base, _merge(repository, base, head, text), merging=head)
    return Range(None if _is_before_root(repository, left) else _commit(repository, left), head)


def working_range(repository: Repository) -> Range:
    """From HEAD to the working tree."""
    deepen(repository)
    return Range(repository.commit("HEAD"), None)


def at_head(repository: Repository) -> Range:
    """`HEAD..HEAD`."""
    head = current_commit(repository)
    deepen(repository)
    return Range(head, head)


def current_commit(repository: Repository) -> str:
    commit = repository.commit("HEAD")
    if commit is None:
        message = "This branch has no commits, and only commits are applied."
        raise Failure(
            error("no_commits", message, "Commit gitstate.yaml. `gitstate plan` previews uncommitted config.")
        )
    return commit


def fetch_commit(repository: Repository, sha: str) -> str | None:
    """A commit by its full SHA, from the remote if need be."""
    if not SHA.fullmatch(sha):
        return None
    if repository.commit(sha) is None:
        try:
            repository.fetch(sha)
        except GitError:
            return None
    return repository.commit(sha)


def deepen(repository: Repository) -> None:
    """Give a shallow clone its whole history. Its first commit would otherwise pass for the project's first."""
    if not (edges := _cut_edges(repository)):
        return
    try:
        repository.fetch(*edges, unshallow=True)
        cause = "the remote is shallow too" if _cut_edges(repository) else ""
    except GitError as problem:
        cause = problem.detail
    if cause:
        message = (
            f"This clone is shallow, so what earlier commits declared is unknown, and deepening it failed: {cause}"
        )
        remedy = "Run `git fetch --unshallow`. In GitHub Actions set `fetch-depth: 0`; in GitLab CI, `GIT_DEPTH: 0`."
        raise Failure(error("shallow_clone", message, remedy))


def is_complete(repository: Repository) -> bool:
    """Whether all of history can be read without the remote: the clone is neither shallow nor partial."""
    return not _cut_edges(repository) and not any(repository.git_directory.glob("objects/pack/*.promisor"))


def _cut_edges(repository: Repository) -> list[str]:
    file = repository.git_directory / "shallow"
    return [commit for commit in file.read_text().split() if repository.parents(commit)] if file.exists() else []


def _commit(repository: Repository, revision: str) -> str:
    commit = repository.commit(revision) or fetch_commit(repository, revision)
    if commit is None:
        where = "in this clone or on its remote" if SHA.fullmatch(revision) else "in this clone"
        raise Failure(error("bad_range", f"`{revision}` names no commit {where}.", f"Check it, or fetch it. {_FORMS}"))
    return commit


def _require_unambiguous(repository: Repository, revision: str) -> None:
    """git would take a tag before the branch of the same name, and either before a commit whose id starts so."""
    name = _NAME_ENDS.split(revision)[0]
    if name in ("", "HEAD") or SHA.fullmatch(name):
        return
    forms = [f"refs/{kind}{name}" for kind in ("", "tags/", "heads/", "remotes/")] + [f"refs/remotes/{name}/HEAD"]
    meanings = [ref for ref in LocalRefs(repository).listed(*forms) if ref in forms]
    if meanings and _SHORT_SHA.fullmatch(name):
        meanings += filter(repository.commit, repository.run("rev-parse", f"--disambiguate={name}").split())
    if len(meanings) > 1 and len(set(map(repository.commit, meanings))) > 1:
        message = f"`{name}` is ambiguous: it can mean {' or '.join(meanings)}."
        raise Failure(error("bad_range", message, "Write the one that you mean in full."))


def _is_before_root(repository: Repository, revision: str) -> bool:
    step = _STEP_BACK.fullmatch(revision)
    if step is None or (count := int(step["count"] or 1)) == 0:
        return False
    child = repository.commit(f"{step['start']}~{count - 1}")
    return child is not None and not repository.parents(child)


def _merge(repository: Repository, base: str, branch: str, text: str) -> str:
    try:
        tree = repository.run("merge-tree", "--write-tree", "--name-only", base, branch)
    except GitError as problem:
        if "CONFLICT" not in problem.detail:
            message = f"The merge that `{text}` stands for can't be made: {problem.detail[:300]}"
            raise Failure(error("bad_range", message, "It needs git 2.38 or later, and a shared commit.")) from None
        message = f"The two sides of `{text}` don't merge: {problem.detail[problem.detail.index('CONFLICT') :]}"
        raise Failure(error("merge_conflict", message, "Resolve the conflict on the branch first.")) from None
    return make_trial_merge(repository, tree, base, branch)
