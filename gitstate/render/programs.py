"""Runs a renderer's program."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

from gitstate.config import limits
from gitstate.config.problems import Problem

OUTPUT_BYTES = 50_000_000
# A git hook has these, and they would send a renderer's own git to the wrong repository.
HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")

Note = Callable[[str, str], None]  # takes a warning's code and message

_QUOTED_LINES, _QUOTED_BYTES = 20, 4_000


@dataclass(frozen=True)
class Job:
    """A command that prints a target."""

    command: Sequence[str]
    folder: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    remedy: str = ""  # if it fails
    finish: Callable[[bytes, Note], bytes] | None = None
    fetches: bool = False  # so it fails while there is no network


class OutOfReach(Problem):
    """A failure that may only mean that there is no network."""


def find_program(name: str, folder: Path) -> str:
    is_path = "/" in name or os.sep in name
    if found := shutil.which(folder / name if is_path else name):
        return os.path.abspath(found)
    if is_path and (folder / name).is_file():
        remedy = "Run `chmod +x` on it, or put its interpreter first."
        raise Problem("no_program", f"the program `{name}` is not executable.", remedy)
    remedy = "Its path is relative to gitstate.yaml." if is_path else "Install it, and put it on PATH."
    raise Problem("no_program", f"the program `{name}` was not found.", remedy)


def output_of(job: Job, **variables: str) -> bytes:
    """What it prints before it fails is never shown, since that may hold a secret."""
    name, *arguments = job.command
    inherited = {name: text for name, text in os.environ.items() if name not in HOOK_VARIABLES}
    with TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                [find_program(name, job.folder), *arguments],
                cwd=job.folder,
                env={**inherited, "PWD": str(job.folder), "GIT_TERMINAL_PROMPT": "0", **job.variables, **variables},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except OSError as cause:
            remedy = "If it is a script, check its `#!` line, or put its interpreter first."
            raise Problem("no_program", f"the program `{name}` can't be started: {cause.strerror}.", remedy) from None
        with process:
            assert process.stdout
            if len(output := process.stdout.read(OUTPUT_BYTES + 1)) > OUTPUT_BYTES:
                process.kill()
                raise limits.exceeded(f"the number of bytes that `{name}` prints", OUTPUT_BYTES)
        if status := process.returncode:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - _QUOTED_BYTES))
            said = errors.read().decode(errors="replace").strip().splitlines()[-_QUOTED_LINES:]
            ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            failure = OutOfReach if job.fetches else Problem
            raise failure("renderer_failed", "\n".join([f"`{name}` {ending}.", *said]), job.remedy)
    return output
