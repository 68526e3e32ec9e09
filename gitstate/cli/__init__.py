"""Argument parsing and wiring. Each command imports what it needs when it runs, so that `validate` starts quickly."""

from __future__ import annotations

import atexit
import gc
import sys

from gitstate.cli.errors import after_flushing
from gitstate.cli.parser import run
from gitstate.report.streams import guard_streams

__all__ = ["main", "run"]


def main() -> None:
    # Imports and trees live until the end, and searching them for garbage would be a sixth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    guard_streams()
    sys.exit(after_flushing(run(sys.argv[1:])))
