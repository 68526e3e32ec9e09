"""The two refs that gitstate keeps, the lock and the bookmark, changed only by compare-and-swap."""

from __future__ import annotations

from abc import ABC, abstractmethod

from gitstate.diagnostics import Failure, error
from gitstate.history.repository import GitError, Repository

BOOKMARKS = "refs/gitstate/applied/"
LOCKS = "refs/gitstate/locks/"

_PUSH_SECONDS = 120
_GRANT = (
    "Let this job push to refs/gitstate/*. On GitHub, give it `permissions: contents: write`. On GitLab, allow the "
    "job token to push (Settings > CI/CD > Job token permissions), or use a token with `write_repository`. "
    "If runs can't overlap, set `lock: none` in gitstate.yaml."
)


class Refs(ABC):
    def __init__(self, repository: Repository) -> None:
        self.repository = repository

    @abstractmethod
    def below(self, prefix: str) -> dict[str, str]:
        """Name -> commit for each ref whose name starts with `prefix`. The commits are then in this clone."""

    @abstractmethod
    def read(self, name: str) -> str | None:
        """The ref's commit, which is then in this clone."""

    @abstractmethod
    def swap(self, name: str, old: str | None, new: str | None) -> bool:
        """Change a ref if it still points at `old`. None stands for no such ref."""


class LocalRefs(Refs):
    def below(self, prefix: str) -> dict[str, str]:
        lines = self.repository.run("for-each-ref", "--format=%(refname) %(objectname)", prefix).splitlines()
        return dict(map(str.split, lines))

    def read(self, name: str) -> str | None:
        return self.below(name).get(name)

    def swap(self, name: str, old: str | None, new: str | None) -> bool:
        try:
            self.repository.run("update-ref", *([name, new] if new else ["-d", name]), old or "")
        except GitError:
            if self.read(name) == old:
                raise
            return False
        return True


class RemoteRefs(Refs):
    def __init__(self, repository: Repository, remote: str) -> None:
        super().__init__(repository)
        self.remote = remote

    def below(self, prefix: str) -> dict[str, str]:
        return self._fetched(f"{prefix}*")

    def read(self, name: str) -> str | None:
        return self._fetched(name).get(name)

    def swap(self, name: str, old: str | None, new: str | None) -> bool:
        # The user's pre-push hook, signing and tag settings are about their branches.
        options = ["--quiet", "--no-verify", "--no-follow-tags", "--signed=no", "--recurse-submodules=no"]
        push = ["push", *options, f"--force-with-lease={name}:{old or ''}", "--", self.remote, f"{new or ''}:{name}"]
        try:
            self.repository.run(*push, timeout=_PUSH_SECONDS)
        except GitError as problem:
            # Hosts word a lost race in many ways, and a push can succeed yet lose its reply: the ref itself tells.
            current = self._listed(name).get(name)
            if current == new:
                return True
            if current != old or any(sign in problem.detail for sign in ("stale info", "cannot lock ref")):
                return False
            message = f"The remote `{self.remote}` refused the push to {name}: {problem.detail}"
            raise Failure(error("push_refused", message, _GRANT)) from None
        return True

    def _fetched(self, pattern: str) -> dict[str, str]:
        problem = None
        for _ in range(3):  # a lock can be renewed or freed between listing it and fetching it
            refs = self._listed(pattern)
            try:
                if missing := [name for name, commit in refs.items() if not self.repository.commit(commit)]:
                    self.repository.fetch(*missing, timeout=_PUSH_SECONDS)
            except GitError as failed:
                problem = failed
            if all(self.repository.commit(refs[name]) for name in missing):
                return refs
        raise self._unreachable(problem.detail if problem else f"{pattern} keeps changing")

    def _listed(self, pattern: str) -> dict[str, str]:
        try:
            lines = self.repository.run("ls-remote", "--refs", "--", self.remote, pattern, timeout=_PUSH_SECONDS)
        except GitError as problem:
            raise self._unreachable(problem.detail) from None
        return {
            name: commit for commit, name in map(str.split, lines.splitlines()) if name.startswith("refs/gitstate/")
        }

    def _unreachable(self, detail: str) -> Failure:
        message = f"The remote `{self.remote}`, which keeps the lock and the bookmark, can't be read: {detail}"
        return Failure(error("remote_unreachable", message, "Check the network and this clone's git credentials."))
