"""Whether a commit would hold a file that is about to be written, byte for byte."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Sequence
from typing import BinaryIO, cast

from gitstate.history.repository import GitError, Repository


def ignored(repository: Repository, paths: Sequence[str]) -> list[str]:
    try:
        return _ask(repository, paths, "check-ignore")
    except GitError as problem:
        if problem.detail:
            raise
        return []


def filtered(repository: Repository, paths: Sequence[str]) -> list[str]:
    """Those that git would rewrite as it stores them, as Git LFS does."""
    answers = _ask(repository, paths, "check-attr", "filter", "working-tree-encoding")
    pairs = zip(answers[::3], answers[2::3], strict=True)
    return list(dict.fromkeys(path for path, value in pairs if value not in ("unspecified", "unset")))


def _ask(repository: Repository, paths: Sequence[str], command: str, *more: str) -> list[str]:
    with tempfile.TemporaryFile() as file:
        file.write(b"".join(os.fsencode(f"./{path}\0") for path in paths))  # `./`, or a `:` would start a pathspec
        file.seek(0)
        answers = repository.run(command, "-z", "--stdin", *more, stdin=cast(BinaryIO, file))
    return [answer.removeprefix("./") for answer in answers.split("\0")[:-1]]
