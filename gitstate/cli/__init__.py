"""Argument parsing and wiring. Each command imports what it needs when it runs, so that `validate` starts quickly."""

from __future__ import annotations

import atexit
import gc
import io
import sys
from collections.abc import Sequence

from gitstate.cli.errors import Finished
from gitstate.cli.parser import parser_for


def run(arguments: Sequence[str]) -> int:
    try:
        parser_for(arguments)(list(arguments), prog_name="gitstate")
    except Finished as finished:
        return finished.status
    except SystemExit as stop:  # the parser's 2 for a usage error would read as "there are changes"
        return 1 if stop.code else 0
    return 0


def main() -> None:
    # Imports and trees live until the end, and searching them for garbage would be a sixth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # as standard error has it
    sys.exit(run(sys.argv[1:]))
