"""A git repository, through GitPython: objects, ancestry and fetching."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from gitstate.diagnostics import Failure, error

try:
    import git
    from git.objects.fun import tree_entries_from_data
except ImportError as missing:  # GitPython looks for the program as it is imported
    raise Failure(error("no_git", "The `git` program was not found.", "Install git, and put it on PATH.")) from missing

_URL_PASSWORD = re.compile(r"(?<=://)[^/@\s]+@")


class GitError(Failure):
    """A git command failed. `detail` is what git said."""

    def __init__(self, command: str, detail: str) -> None:
        self.detail = " ".join(_URL_PASSWORD.sub("", detail).split())
        super().__init__(error("git", f"`git {command}` failed: {self.detail}"))


class Repository:
    def __init__(self, directory: Path) -> None:
        if not directory.is_dir():
            raise Failure(error("no_folder", f"{directory} is not a folder.", "Give -C the folder of gitstate.yaml."))
        self._git = git.Git(directory)
        try:
            self.root = Path(self.run("rev-parse", "--show-toplevel"))
        except GitError as problem:
            if "not a git repository" not in problem.detail:
                raise
            message = f"{directory.resolve()} is not in a git repository, and gitstate's state is git history."
            raise Failure(error("no_repository", message, "Run `git init`, or name another folder with -C.")) from None
        self.folder = self.run("rev-parse", "--show-prefix").rstrip("/")
        self._git = git.Git(self.root)
        self._git.update_environment(GIT_TERMINAL_PROMPT="0", GIT_LITERAL_PATHSPECS="0")
        self._trees: dict[str, list[tuple[str, int, str]]] = {}

    def close(self) -> None:
        self._git.clear_cache()

    def run(self, *arguments: str, env: dict[str, str] | None = None, timeout: float | None = None) -> str:
        status, output, errors = self._git.execute(  # type: ignore[call-overload]
            ["git", *arguments],
            with_extended_output=True,
            with_exceptions=False,
            env=env,
            kill_after_timeout=timeout,
        )
        if status:
            raise GitError(arguments[0], f"{errors} {output}")
        return str(output)

    def paths(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return self.run(*arguments).split("\0")[:-1]

    def content(self, sha: str) -> bytes:
        return self._git.get_object_data(sha)[3]

    def size(self, sha: str) -> int:
        return self._git.get_object_header(sha)[2]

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

    def commit(self, revision: str) -> str | None:
        """The commit that a revision names, if this clone has it."""
        try:
            return self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        except GitError:
            return None

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Whether `newer` is `older` or descends from it."""
        return not self.run("rev-list", "-1", older, f"^{newer}", "--")

    def folders_with(self, name: str, commit: str) -> list[str]:
        """The folders of a commit that hold a file of this name."""
        paths = (path.rpartition("/") for path in self.paths("ls-tree", "-r", "-z", "--name-only", commit))
        return [folder for folder, _, file in paths if file == name]

    @cached_property
    def git_directory(self) -> Path:
        """The one that all worktrees share."""
        return self.root / self.run("rev-parse", "--git-common-dir")

    @cached_property
    def remote(self) -> str | None:
        """`origin`, or else the only remote."""
        names = self.run("remote").splitlines()
        if len(names) > 1 and "origin" not in names:
            message = f"This clone has several remotes ({', '.join(names)}), and none is named origin."
            raise Failure(error("no_remote", message, "Rename the shared one: `git remote rename NAME origin`."))
        return "origin" if "origin" in names else next(iter(names), None)

    def fetch(self, *wanted: str, unshallow: bool = False) -> None:
        """Get commits by SHA or by ref name, changing no ref."""
        if self.remote is None:
            raise GitError("fetch", "this clone has no remote")
        quiet = ["--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=", "--recurse-submodules=no"]
        self.run("fetch", *quiet, *(["--unshallow"] if unshallow else []), "--", self.remote, *wanted)
