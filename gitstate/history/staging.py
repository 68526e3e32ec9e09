"""What `git add` would make of files on disk. Git does the converting, in an index of our own."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from gitstate.history.files import FileError
from gitstate.history.repository import Repository

_PATHS_PER_COMMAND = 100
_NOT_REWRITTEN = ":(top,exclude,attr:!filter !ident !working-tree-encoding)"


class Staging:
    """It runs none of the filter programs that the user's git config names."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def stored(self, path: str, data: bytes, indexed: str | None) -> bytes:
        """The blob for a file that holds `data`. `indexed` is the one that the index has for it."""
        repository = self._repository
        if hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest() == indexed:
            return data
        if b"\r" not in data and path not in self._rewritten:
            return data
        if indexed and path not in self.modified:
            return repository.content(indexed)
        driver = repository.paths("check-attr", "-z", "filter", "--", path)[2]
        with private_index(repository) as private:
            if driver not in self._filters:
                stage(repository, [path], private)
                return repository.content(repository.run("rev-parse", f":0:{path}", env=private))
            if indexed:
                # Git doubts a file that is as new as the index, and could settle that only by running the filter.
                os.utime(private["GIT_INDEX_FILE"], (0, 0))
                if not self._listed("--modified", "--", f":(top,literal){path}", env=private):
                    return repository.content(indexed)
        raise FileError(f"{path} goes through the git filter `{driver}`, so `git add` it to see what a commit holds")

    def is_on(self, setting: str) -> bool:
        """For a setting that is on by default."""
        return self._settings.get(setting, "true").lower() not in ("false", "no", "off", "0")

    @cached_property
    def modified(self) -> set[str]:
        """The tracked files that may differ from the index."""
        return self._listed("--modified")

    @cached_property
    def _rewritten(self) -> set[str]:
        """The files whose attributes may have git change more than their line endings."""
        return self._listed("--cached", "--others", "--exclude-standard", "--", _NOT_REWRITTEN)

    @cached_property
    def _settings(self) -> dict[str, str]:
        entries = (entry.partition("\n") for entry in self._repository.paths("config", "--list", "-z"))
        return {name: value if has_value else "true" for name, has_value, value in entries}

    @cached_property
    def _filters(self) -> set[str]:
        names = (name for name in self._settings if name.startswith("filter."))
        return {name.removeprefix("filter.").rpartition(".")[0] for name in names}

    def _listed(self, *options: str, env: dict[str, str] | None = None) -> set[str]:
        off = [f"filter.{name}.{each}" for name in self._filters for each in ("clean=", "process=", "required=false")]
        settings = [word for setting in off for word in ("-c", setting)]
        return set(self._repository.run(*settings, "ls-files", "-z", *options, env=env).split("\0")[:-1])


@contextmanager
def private_index(repository: Repository) -> Iterator[dict[str, str]]:
    """The environment in which git works on a copy of the index."""
    with TemporaryDirectory(prefix="gitstate-") as folder:
        copy = Path(folder) / "index"
        with suppress(FileNotFoundError):  # nothing was ever staged
            shutil.copy2(repository.root / repository.run("rev-parse", "--git-path", "index"), copy)
        yield {"GIT_INDEX_FILE": str(copy)}


def stage(repository: Repository, paths: Sequence[str], private: Mapping[str, str]) -> None:
    settings = ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", f"core.hooksPath={os.devnull}"]
    for start in range(0, len(paths), _PATHS_PER_COMMAND):
        some = paths[start : start + _PATHS_PER_COMMAND]
        repository.run(*settings, "update-index", "--add", "--remove", "--replace", "--", *some, env=dict(private))
