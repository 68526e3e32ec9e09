"""Standard output and error that never raise, so that a run which can't be shown still ends in good order."""

from __future__ import annotations

import io
import os
import select
import sys
from typing import Any, TextIO


class _Output(io.FileIO):
    """Notes the first write that fails, and drops all that follows."""

    problem: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            while not self.problem:
                if (written := super().write(data)) is not None:
                    return written
                select.select([], [self], [])  # a full pipe that its other users have made non-blocking
        except OSError as problem:
            self.problem = problem
        return memoryview(data).nbytes


def guard_streams() -> None:
    sys.stdout, sys.stderr = _guarded(1, sys.stdout), _guarded(2, sys.stderr)


def write_problem(stream: TextIO) -> str | None:
    """Why some of what was printed to it is lost, if any is."""
    stream.flush()
    raw = getattr(getattr(stream, "buffer", None), "raw", None)
    return raw.problem.strerror if isinstance(raw, _Output) and raw.problem else None


def _guarded(number: int, stream: TextIO | None) -> TextIO:
    if stream is None:  # it was closed. Its number must not go to the next file that is opened, such as a lock
        os.dup2(os.open(os.devnull, os.O_RDONLY), number)
        os.set_inheritable(number, True)
    raw = _Output(number, "w", closefd=False)
    by_line = number == 2 or raw.isatty() or getattr(stream, "write_through", False)
    encoding = stream.encoding if stream else None
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, errors="backslashreplace", line_buffering=by_line)
