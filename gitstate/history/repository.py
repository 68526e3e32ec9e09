"""A git repository, through GitPython: objects, ancestry and fetching."""

from __future__ import annotations

import copy
import math
import os
import re
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, BinaryIO, cast

from gitstate.diagnostics import Failure, error
from gitstate.history.files import MissingObject

try:
    import git
    from git.objects.fun import tree_entries_from_data
except ImportError as missing:  # GitPython looks for the program as it is imported
    raise Failure(error("no_git", "The `git` program was not found.", "Install git, and put it on PATH.")) from missing

_FETCH_SECONDS = 900
_RECENT_OBJECTS, _SMALL_BYTES = 256, 256 * 1024
_RECENT_COMMITS = 64
_URL_PASSWORD = re.compile(r"(?<=://)[^/@\s]+@")


class GitError(Failure):
    """A git command failed. `detail` is what git said."""

    def __init__(self, command: str, detail: str) -> None:
        self.detail = " ".join(_URL_PASSWORD.sub("", detail).split())
        super().__init__(error("git", f"`git {command}` failed: {self.detail}"))


@contextmanager
def _sheltered() -> Iterator[None]:
    """Ctrl-C reaches the terminal's whole process group. A git that another thread starts must outlast it, as that
    thread does, to write the record and free the lock. A child inherits the signals that its thread blocks."""
    if os.name == "nt" or threading.current_thread() is threading.main_thread():
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _reading(sha: str) -> Iterator[None]:
    try:
        with _sheltered():  # the first read starts the process
            yield
    except ValueError:
        raise MissingObject(sha) from None


class Repository:
    def __init__(self, directory: Path) -> None:
        if not directory.is_dir():
            raise Failure(error("no_folder", f"{directory} is not a folder.", "Give -C the folder of gitstate.yaml."))
        # Inside a hook, git exports GIT_DIR alone. With it, any folder passes for the root, and so for another project.
        if "GIT_WORK_TREE" not in os.environ:
            os.environ.pop("GIT_DIR", None)
        self._git = git.Git(directory)
        try:
            root, prefix, hashing = self.run(
                "rev-parse", "--show-toplevel", "--show-prefix", "--show-object-format"
            ).split("\n")
        except GitError as problem:
            if "not a git repository" not in problem.detail:
                raise
            message = f"{directory.resolve()} is not in a git repository, and gitstate's state is git history."
            raise Failure(error("no_repository", message, "Run `git init`, or name another folder with -C.")) from None
        self.folder = prefix.rstrip("/")
        self.root = Path(root)
        if hashing != "sha1":
            raise Failure(
                error("git", f"This repository's objects are named by {hashing}, which GitPython can't read.")
            )
        self._git = git.Git(self.root)
        self._git.update_environment(GIT_TERMINAL_PROMPT="0", GIT_LITERAL_PATHSPECS="0")
        self._trees: dict[str, list[tuple[str, int, str]]] = {}
        self._sizes: dict[str, int] = {}
        self.of_commit: Callable[[str], dict[str, Any]] = lru_cache(_RECENT_COMMITS)(lambda _: {})
        """Where the stores of one commit keep what they share."""
        self.of_content: Callable[[str], dict[object, Any]] = cache(lambda _: {})
        self._recent = lru_cache(_RECENT_OBJECTS)(self._read)

    def at(self, folder: str) -> Repository:
        """The same repository, for the project in another folder."""
        other = copy.copy(self)
        other.folder = folder
        return other

    def close(self) -> None:
        self._git.clear_cache()

    @_sheltered()
    def run(
        self,
        *arguments: str,
        env: dict[str, str] | None = None,
        timeout: float | None = None,
        stdin: BinaryIO | None = None,
    ) -> str:
        """Run git in a process of its own. Unlike the object readers, this may be called from any thread.

        This and `paths` are for `gitstate.history` alone. Other code asks for an operation by its name.
        """
        status, output, errors = self._git.execute(
            ["git", *arguments],
            with_extended_output=True,
            with_exceptions=False,
            env=env,
            istream=stdin,
            kill_after_timeout=None if os.name == "nt" else timeout,
        )
        if status:
            raise GitError(arguments[0], f"{errors} {output}")
        return str(output)

    def paths(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.run(*arguments).split("\0")[:-1]

    def content(self, sha: str) -> bytes:
        """Most of a commit's files are the next one's too."""
        return self._recent(sha) if self._sizes.get(sha, math.inf) <= _SMALL_BYTES else self._read(sha)

    def _read(self, sha: str) -> bytes:
        with _reading(sha):
            return self._git.get_object_data(sha)[3]

    def size(self, sha: str) -> int:
        if sha not in self._sizes:
            with _reading(sha):
                self._sizes[sha] = self._git.get_object_header(sha)[2]
        return self._sizes[sha]

    def tree(self, sha: str) -> list[tuple[str, int, str]]:
        if sha not in self._trees:
            self._trees[sha] = [
                (raw.hex(), mode, name) for raw, mode, name in tree_entries_from_data(self.content(sha))
            ]
        return self._trees[sha]

    def root_tree(self, commit: str) -> str:
        return self._headers(commit, b"tree")[0]

    def parents(self, commit: str) -> list[str]:
        """As the commit itself records them: at the edge of a shallow clone, git's commands say that it has none."""
        return self._headers(commit, b"parent")

    def _headers(self, commit: str, name: bytes) -> list[str]:
        lines = self.content(commit).partition(b"\n\n")[0].split(b"\n")
        return [line.split()[1].decode() for line in lines if line.startswith(name + b" ")]

    def message(self, commit: str) -> str:
        """Safe to ask for from any thread."""
        return self.run("cat-file", "commit", commit).partition("\n\n")[2]

    def commit(self, revision: str) -> str | None:
        """The commit that a revision names, if this clone has it."""
        try:
            return self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        except GitError:
            return None

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Whether `newer` is `older` or descends from it."""
        if older == newer or older in self.parents(newer):
            return True
        try:
            self.run("merge-base", "--is-ancestor", older, newer)
        except GitError as problem:
            if problem.detail:
                raise
            return False
        return True

    def independent(self, commits: Sequence[str]) -> list[str]:
        """Those that no other of them descends from, in the same order."""
        if len(commits) < 2:
            return list(commits)
        tips = set(self.run("merge-base", "--independent", *commits).split())
        return [commit for commit in commits if commit in tips]

    def walk(self, revisions: Iterable[str], *options: str) -> list[str]:
        """`git rev-list` for any number of revisions, passing over those that this clone lacks."""
        with tempfile.TemporaryFile() as file:
            file.write("".join(f"{revision}\n" for revision in revisions).encode())
            file.seek(0)
            return self.run("rev-list", "--ignore-missing", *options, "--stdin", stdin=cast(BinaryIO, file)).split()

    def _following(self, commit: str, tip: str) -> str | None:
        """The oldest commit on the tip's first-parent line that `commit` lacks."""
        return next(reversed(self.run("rev-list", "--first-parent", tip, f"^{commit}", "--").split()), None)

    def first_parent(self, commit: str) -> str | None:
        return next(iter(self.parents(commit)), None)

    def differs(self, first: str, second: str, paths: Iterable[str]) -> bool:
        return bool(self.run("diff-tree", "-r", "--name-only", first, second, "--", *sorted(paths)))

    def mentions(self, word: str, tip: str, paths: Iterable[str], count: int) -> bool:
        """Whether some paths hold a word, or did in their last `count` versions, or a file deleted since then did."""
        specs = sorted(paths)
        changes = self.run("rev-list", f"-{count}", "--first-parent", tip, "--", *specs).split()
        commits = [tip, *filter(None, map(self.first_parent, changes))]
        try:
            self.run("grep", "--quiet", "--fixed-strings", "-e", word, *commits, "--", *specs)
        except GitError as problem:
            if problem.detail:
                raise
            return bool(self.run("diff-tree", "-r", "--name-only", "--diff-filter=D", f"-S{word}", commits[-1], tip))
        return True

    def edits(self, tip: str, since: Iterable[str], paths: Iterable[str], word: str | None = None) -> list[str]:
        """The first-parent commits that change some paths, or only a line with a word in them, newest first."""
        plain = ["--no-patch", "--no-show-signature", "--no-renames", "--no-textconv", "--no-follow", "--format=%H"]
        chosen = ["--first-parent", *([f"-G{word}"] if word else []), tip, *(f"^{commit}" for commit in since)]
        return self.run("log", *plain, *chosen, "--", *paths).split()

    def merge_base(self, first: str, second: str) -> str | None:
        try:
            return self.run("merge-base", first, second)
        except GitError as problem:
            if problem.detail:
                raise
            return None

    def next_steps(self, commit: str, tip: str, paths: Iterable[str]) -> list[str]:
        """The commit after `commit` on the way to a tip and, if it is a merge, its branch's changes to some paths."""
        if (following := self._following(commit, tip)) is None:
            return []
        steps = ["rev-list", "--no-merges", "--full-history", following, f"^{commit}", "--", *sorted(paths)]
        return list(dict.fromkeys([following, *self.run(*steps).split()]))

    def subjects(self, base: str, tip: str, paths: Iterable[str]) -> list[tuple[str, str]]:
        """The first-parent commits of `base..tip` that change some paths, each with its subject, oldest first."""
        options = ["--first-parent", "--reverse", "--no-commit-header", "--format=%H %s", f"{base}..{tip}"]
        lines = self.run("rev-list", *options, "--", *sorted(paths)).split("\n")
        return [(commit, subject) for commit, _, subject in (line.partition(" ") for line in lines) if commit]

    def uncommitted(self, paths: Iterable[str]) -> list[str]:
        """The files at or below some paths that the index or the working tree has changed, or added, since HEAD."""
        status = ["--no-optional-locks", "status", "--porcelain", "--no-renames", "--untracked-files=all", "-z"]
        return [line[3:] for line in self.paths(*status, "--", *sorted(paths))]

    def is_untracked(self, path: str) -> bool:
        """Whether a file is on disk but not in the index, be it ignored or not. The path is from the root."""
        return bool(self.paths("ls-files", "-z", "--others", "--", f":(top,literal){path}"))

    def make_commit(self, tree: str, message: str, *parents: str) -> str:
        """A commit that no branch has, made without the user's name or signing key."""
        names = {f"GIT_{who}_{what}": "gitstate" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        options = [word for parent in parents for word in ("-p", parent)]
        return self.run("commit-tree", "--no-gpg-sign", *options, "-m", message, tree, env=names)

    def make_empty_commit(self, message: str) -> str:
        """One with no files and no parents, which only carries its message."""
        return self.make_commit(self.run("mktree"), message)

    @cached_property
    def git_directory(self) -> Path:
        """The one that all worktrees share."""
        return self.root / self.run("rev-parse", "--git-common-dir")

    @cached_property
    def remotes(self) -> list[str]:
        return self.run("remote").splitlines()

    @cached_property
    def remote(self) -> str | None:
        """`origin`, or else the only remote."""
        names = self.remotes
        if len(names) > 1 and "origin" not in names:
            message = f"This clone has several remotes ({', '.join(names)}), and none is named origin."
            raise Failure(error("no_remote", message, "Rename the shared one: `git remote rename NAME origin`."))
        return "origin" if "origin" in names else next(iter(names), None)

    def fetch(
        self, *wanted: str, remote: str | None = None, unshallow: bool = False, timeout: float = _FETCH_SECONDS
    ) -> None:
        """Get commits by SHA or by ref name, changing no ref that `wanted` doesn't name as a target."""
        if (remote := remote or self.remote) is None:
            raise GitError("fetch", "this clone has no remote")
        quiet = ["--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=", "--recurse-submodules=no"]
        quiet += ["--no-prune", "--no-auto-gc", "--no-write-commit-graph"]
        self.run("fetch", *quiet, *(["--unshallow"] if unshallow else []), "--", remote, *wanted, timeout=timeout)
