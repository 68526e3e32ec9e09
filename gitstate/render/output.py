"""What a renderer made, and writing it to the working tree."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from gitstate.config.problems import Problem
from gitstate.config.rendered import digests
from gitstate.config.rendered.recipes import folders_above
from gitstate.diagnostics import some
from gitstate.history import unstorable
from gitstate.history.repository import Repository


class File(NamedTuple):
    data: bytes
    executable: bool | None = None  # None leaves it as it is


@dataclass(frozen=True)
class Output:
    files: Mapping[str, File]  # by path below the target, which is "" for a target that is a file
    source: str = ""
    commit: str = ""

    @cached_property
    def contents(self) -> dict[str, str]:
        return {name: digests.content_digest(file.data) for name, file in self.files.items()}


def path_in(target: str, name: str) -> str:
    return f"{target}/{name}" if name else target


def check_place(root: Path, paths: Iterable[str]) -> None:
    """That writing there stays in this repository."""
    for folder in sorted({folder for path in paths for folder in folders_above(path)}):
        if (root / folder).is_symlink() or os.path.lexists(root / folder / ".git"):
            what = "a link" if (root / folder).is_symlink() else "another repository"
            raise Problem("invalid_target", f"{folder} is {what}.", "Remove it, or move the target.")


def check_storable(repository: Repository, paths: list[str]) -> None:
    """A commit must hold what was rendered."""
    if ignored := unstorable.ignored(repository, paths):
        remedy = "Rendered files are committed. Change the rule that `git check-ignore -v` shows, or add one with `!`."
        raise Problem("target_ignored", f"git ignores {some(ignored)}.", remedy)
    if filtered := unstorable.filtered(repository, paths):
        message = (
            f".gitattributes has a filter or an encoding for {some(filtered)}, so a commit would hold other bytes."
        )
        raise Problem("target_filtered", message, "Unset it for them with `-filter` or `-working-tree-encoding`.")


def write(root: Path, files: Mapping[str, File], unwanted: Iterable[str] = ()) -> None:
    """All are on disk before the first takes its place, so a full disk leaves the old ones. Ignored files stay."""
    near = Path(os.path.commonpath([(root / path).parent for path in files] or [root]))
    near = next(folder for folder in (near, *near.parents) if folder.is_dir())
    with TemporaryDirectory(prefix=".gitstate-", dir=near) as staging:
        for number, (path, file) in enumerate(files.items()):
            was_executable = (root / path).is_file() and bool((root / path).stat().st_mode & 0o100)
            executable = was_executable if file.executable is None else file.executable
            (staged := Path(staging, str(number))).touch(0o777 if executable else 0o666)
            staged.write_bytes(file.data)
        for path in unwanted:
            _remove(root, path)
        for number, path in enumerate(files):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            Path(staging, str(number)).replace(root / path)


def back_up(repository: Repository, target: str) -> Path:
    """Edits that were never committed would otherwise be lost."""
    (folder := repository.git_directory / "gitstate" / "edited").mkdir(parents=True, exist_ok=True)
    original = repository.root / target
    copy = Path(mkdtemp(prefix="", dir=folder), original.name)
    if original.is_dir() and not original.is_symlink():
        shutil.copytree(original, copy, symlinks=True, ignore=shutil.ignore_patterns(".terraform"))
    elif os.path.lexists(original):
        shutil.copy(original, copy, follow_symlinks=False)
    return copy


def _remove(root: Path, path: str) -> None:
    (root / path).unlink(missing_ok=True)
    with suppress(OSError):  # at the first folder that is not empty
        for folder in folders_above(path):
            (root / folder).rmdir()
