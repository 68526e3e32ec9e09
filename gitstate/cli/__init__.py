"""Argument parsing and wiring. Each command imports what it needs when it runs, so that `validate` starts quickly."""

from __future__ import annotations

import atexit
import copy
import gc
import io
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli import changing, describing, discovering, hosting, operating, reviewing, surveying, terraform
from gitstate.cli.options import Finished

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for _module in (changing, reviewing, surveying, discovering, operating, describing, hosting):
    for _command in _module.COMMANDS:
        app.command()(_command)
app.add_typer(terraform.app, name="tf")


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
        default = {"directory": directory}
        below = dict.fromkeys((c.callback.__name__ for c in terraform.app.registered_commands if c.callback), default)
        context.default_map = {context.invoked_subcommand: below if context.invoked_subcommand == "tf" else default}


@cache
def _parser(first: str) -> Callable[..., object]:
    """Of that command alone, if the first argument names one: building them all is a twentieth of a short run."""
    alone = copy.copy(app)
    alone.registered_commands = [c for c in app.registered_commands if c.callback and c.callback.__name__ == first]
    alone.registered_groups = []
    return typer.main.get_command(alone if alone.registered_commands and first != "ci" else app)  # it runs the others


def run(arguments: Sequence[str]) -> int:
    try:
        _parser(arguments[0] if arguments else "")(list(arguments), prog_name="gitstate")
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
