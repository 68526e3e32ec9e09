"""Argument parsing and wiring. Each command imports what it needs when it runs, so that `validate` starts quickly."""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli import changing, describing, discovering, hosting, operating, reviewing, surveying
from gitstate.cli.options import Finished

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for _module in (changing, reviewing, surveying, discovering, operating, describing, hosting):
    for _command in _module.COMMANDS:
        app.command()(_command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gitstate {version('gitstate')}")
        raise Finished(0)


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _before_command(
    context: typer.Context,
    directory: Annotated[Path | None, typer.Option("-C", metavar="DIR", help="The folder of gitstate.yaml.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Infrastructure as code with no state file: git history is the state."""
    if directory and context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"directory": directory}}


@cache
def _parser() -> Callable[..., object]:
    return typer.main.get_command(app)


def run(arguments: Sequence[str]) -> int:
    try:
        _parser()(list(arguments), prog_name="gitstate")
    except Finished as finished:
        return finished.status
    except SystemExit as stop:  # the parser's 2 for a usage error would read as "there are changes"
        return 1 if stop.code else 0
    return 0


def main() -> None:
    # Imports and trees live until the end, and searching them for garbage would be a sixth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.exit(run(sys.argv[1:]))
