"""A private folder, and the processes that work in it. Neither outlives this process, however it ends."""

from __future__ import annotations

import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

# A signal handler can't run after SIGKILL, but the end of a pipe is always seen.
_SWEEP = 'trap "" HUP INT TERM; cat; kill -s KILL -- "-$1"; rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }'


class Scratch:
    def __init__(self, path: Path, group: int) -> None:
        self.path, self._group = path, group
        self._numbers = count()

    def fresh(self) -> Path:
        """An unused path. It is short, because a socket's may have only 104 bytes."""
        return self.path / str(next(self._numbers))

    def spawn(self, command: Sequence[str | Path], **options: Any) -> subprocess.Popen[bytes]:
        """Outside the terminal's process group, so that Ctrl-C reaches it once, through us."""
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=self._group, **options)


@contextmanager
def scratch() -> Iterator[Scratch]:
    path = Path(tempfile.mkdtemp(prefix="gitstate-")).resolve()
    watched, held = os.pipe()
    quiet: dict[str, Any] = {"stdin": watched, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        subprocess.Popen(["cat"], process_group=0, **quiet) as leader,
        subprocess.Popen(["sh", "-c", _SWEEP, "sweep", str(leader.pid), path], start_new_session=True, **quiet),
    ):
        os.close(watched)
        try:
            yield Scratch(path, leader.pid)
        finally:
            os.close(held)
