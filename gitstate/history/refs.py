"""The refs that gitstate keeps, on a remote or in the clone, changed only by compare-and-swap."""

from __future__ import annotations

import tempfile
import uuid
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import BinaryIO, cast

from gitstate.diagnostics import Failure, error
from gitstate.history.repository import GitError, Repository

BOOKMARKS = "refs/gitstate/applied/"
LOCKS = "refs/gitstate/locks/"
RUNS = "refs/gitstate/runs/"
KEPT = "refs/gitstate/kept/"
_BRANCHES = "refs/heads/"
_COPIES = "refs/gitstate-reading/"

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
    def listed(self, *patterns: str) -> dict[str, str]:
        """Name -> commit for each ref that has one of these names, or starts like one that ends in `/*`."""

    def read_all(self, *patterns: str) -> dict[str, str]:
        """The same, and the commits are then in this clone."""
        return self.listed(*patterns)

    def read(self, name: str) -> str | None:
        return self.read_all(name).get(name)

    @abstractmethod
    def swap(self, name: str, old: str | None, new: str | None) -> bool:
        """Change a ref if it still points at `old`. None stands for no such ref."""

    def has(self, commit: str) -> bool:
        """Whether a ref to a commit of this clone would upload nothing."""
        return True

    def obtain(self, commit: str) -> bool:
        """Whether a commit is in this clone, from here if need be."""
        return self.repository.commit(commit) is not None

    def keep(self, prefix: str, commits: Collection[str]) -> None:
        """Leave one ref below `prefix` for each of these commits that is here already, and no other."""
        kept = self.listed(f"{prefix}*")
        for commit in commits:
            if kept.pop(prefix + commit, None) is None and self.has(commit):
                self.swap(prefix + commit, None, commit)
        for name, commit in kept.items():
            self.swap(name, commit, None)


class LocalRefs(Refs):
    def listed(self, *patterns: str) -> dict[str, str]:
        starts = (pattern.removesuffix("*") for pattern in patterns)
        return _matching(self.repository.run("for-each-ref", "--format=%(objectname) %(refname)", *starts), patterns)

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

    def listed(self, *patterns: str) -> dict[str, str]:
        """`ls-remote` can ask a host for its branches alone. For any other pattern it is sent every ref, and there is
        one for each pull request that was ever opened. A fetch asks only for what it names.
        """
        if all(pattern.startswith(_BRANCHES) for pattern in patterns):
            return _matching(self._advertised("--heads"), patterns)
        try:
            return _matching(self._fetched(patterns), patterns)
        except GitError:  # a ref changed meanwhile, or this clone is read-only
            return _matching(self._advertised(), patterns)

    def _advertised(self, *kinds: str) -> str:
        try:
            return self.repository.run("ls-remote", "--refs", *kinds, "--", self.remote, timeout=_PUSH_SECONDS)
        except GitError as problem:
            raise self._unreachable(problem.detail) from None

    def _fetched(self, patterns: Collection[str]) -> str:
        """Through copies that last only for this call. A name is fetched as a prefix, which may match nothing."""
        run, folder = self.repository.run, f"{_COPIES}{uuid.uuid4().hex}/"
        globs = sorted({pattern.removesuffix("*") + "*" for pattern in patterns})
        try:
            self.repository.fetch(
                *(f"{glob}:{folder}{glob}" for glob in globs), remote=self.remote, timeout=_PUSH_SECONDS
            )
        finally:
            copies = run("for-each-ref", "--format=%(objectname) %(refname)", folder)
            if copies:
                with tempfile.TemporaryFile() as file, suppress(GitError):
                    file.write("".join(f"delete {name}\n" for name in copies.split()[1::2]).encode())
                    file.seek(0)
                    run("update-ref", "--stdin", stdin=cast(BinaryIO, file))
        return copies.replace(folder, "")

    def read_all(self, *patterns: str) -> dict[str, str]:
        problem = None
        for _ in range(3):  # a lock can be renewed or freed between listing it and fetching it
            refs = self.listed(*patterns)
            try:
                if missing := self._lacking(refs):
                    self.repository.fetch(*missing, remote=self.remote, timeout=_PUSH_SECONDS)
            except GitError as failed:
                problem = failed
            if not missing or not self._lacking(refs):
                return refs
        raise self._unreachable(problem.detail if problem else f"{patterns[0]} keeps changing")

    def branches(self) -> dict[str, str]:
        """REMOTE/NAME -> its tip, which is then in this clone."""
        tips = self.read_all(f"{_BRANCHES}*")
        return {f"{self.remote}/{name.removeprefix(_BRANCHES)}": tip for name, tip in tips.items()}

    def has(self, commit: str) -> bool:
        """By the remote's own word: a tracking branch may still hold what a force-push has withdrawn."""

        def is_within(tips: Collection[str]) -> bool:
            return commit in tips or not self.repository.walk([commit, *(f"^{tip}" for tip in tips)], "-1")

        if is_within(self.listed(f"{_BRANCHES}*").values()):
            return True
        refs = _matching(self._advertised(), ["refs/*"])
        ours = [tip for name, tip in refs.items() if name.startswith((_BRANCHES, "refs/tags/", "refs/gitstate/"))]
        return commit in refs.values() or is_within(ours) or is_within(self.branches().values())

    def obtain(self, commit: str) -> bool:
        if not super().obtain(commit):
            with suppress(GitError):
                self.repository.fetch(commit, remote=self.remote)
        if not super().obtain(commit):  # some servers give out only the tips of refs
            self.read_all(f"{_BRANCHES}*", f"{KEPT}*")
        return super().obtain(commit)

    def swap(self, name: str, old: str | None, new: str | None) -> bool:
        # The user's pre-push hook, signing and tag settings are about their branches.
        options = ["--quiet", "--no-verify", "--no-follow-tags", "--signed=no", "--recurse-submodules=no"]
        push = ["push", *options, f"--force-with-lease={name}:{old or ''}", "--", self.remote, f"{new or ''}:{name}"]
        try:
            self.repository.run(*push, timeout=_PUSH_SECONDS)
        except GitError as problem:
            # Hosts word a lost race in many ways, and a push can succeed yet lose its reply: the ref itself tells.
            current = self.listed(name).get(name)
            if current == new:
                return True
            if current != old or any(sign in problem.detail for sign in ("stale info", "cannot lock ref")):
                return False
            message = f"The remote `{self.remote}` refused the push to {name}: {problem.detail}"
            raise Failure(error("push_refused", message, _GRANT)) from None
        return True

    def _lacking(self, refs: dict[str, str]) -> list[str]:
        here = set(self.repository.walk(refs.values(), "--no-walk")) if refs else set()
        return [name for name, commit in refs.items() if commit not in here]

    def _unreachable(self, detail: str) -> Failure:
        message = f"The remote `{self.remote}`, which is asked for locks and records, can't be read: {detail}"
        return Failure(error("remote_unreachable", message, "Check the network and this clone's git credentials."))


def places_in(repository: Repository) -> list[Refs]:
    """Where this clone's runs may have left refs, whatever their `lock`."""
    return [*([RemoteRefs(repository, repository.remote)] if repository.remote else []), LocalRefs(repository)]


def _matching(lines: str, patterns: Collection[str]) -> dict[str, str]:
    """git also lists the refs that only start or end like a pattern."""
    refs = (line.replace("\t", " ").split(" ") for line in lines.split("\n") if line)
    return {name: commit for commit, name in refs if any(fnmatchcase(name, pattern) for pattern in patterns)}
