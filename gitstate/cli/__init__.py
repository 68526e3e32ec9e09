"""Argument parsing and wiring. Each command imports what it needs when it runs, so that `validate` starts quickly."""

from __future__ import annotations

import atexit
import gc
import io
import sys

from gitstate.cli.parser import run

__all__ = ["main", "run"]


def main() -> None:
    # Imports and trees live until the end, and searching them for garbage would be a sixth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error has it
    sys.exit(run(sys.argv[1:]))
