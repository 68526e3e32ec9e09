"""From a command line to the function of one command. Only that command's file is imported."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from gitstate.cli.errors import Command, Ending, call
from gitstate.diagnostics import error

# In the order of `--help`.
_COMMANDS = (
    *("reconcile", "plan", "apply", "destroy"),
    *("diff", "affected", "log"),
    *("drift", "orphans", "watch", "discover"),
    *("status", "unlock", "forget", "outputs"),
    *("validate", "render", "graph", "types", "schema", "init"),
    *("ci", "tf"),
)
_TF_COMMANDS = ("assess", "plan", "apply", "destroy", "state", "check", "adopt", "pin")
_HELP = {"help_option_names": ["-h", "--help"]}


class _Exit(Exception):
    """Takes a command's status past the parser, whose own statuses mean something else."""

    def __init__(self, status: int) -> None:
        self.status = status


def command_named(name: str) -> Command:
    """Such as `plan` or `tf plan`."""
    words = name.split()
    command: Command = getattr(import_module(".".join(["gitstate.cli.commands", *words])), words[-1])
    return command


def run(arguments: Sequence[str]) -> int:
    """Call the command that a command line names. Returns its exit status."""
    # Building every command's parser is a twentieth of a short run.
    first = next(iter(arguments[2:] if arguments and arguments[0] == "-C" else arguments), "")
    try:
        _parser((first,) if first in _COMMANDS else _COMMANDS)(list(arguments), prog_name="gitstate")
    except _Exit as done:
        return done.status
    except SystemExit as stop:  # the parser's 2 for a usage error would read as "there are changes"
        return 1 if stop.code else 0
    return 0


def parse_values(
    name: str, words: Sequence[str], defaults: Mapping[str, Any], fixed: Mapping[str, Any]
) -> dict[str, Any] | Ending:
    """A value for each of a command's parameters, from words that may give any but the `fixed` ones.

    An `Ending` if the words ask for help or are refused. The parser has then printed its answer.
    """
    values: dict[str, Any] = {}

    @wraps(command_named(name))
    def note(**parsed: Any) -> None:
        values.update(parsed, **fixed)

    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(context_settings={**_HELP, "default_map": defaults})(note)
    parser = typer.main.get_command(app)
    parser.params = [parameter for parameter in parser.params if parameter.name not in fixed]
    try:
        parser(list(words), prog_name=f"gitstate {name}")
    except SystemExit as stop:
        if stop.code:
            return Ending(1, [error("usage", f"`{name.split()[0]}` refused its arguments. The log says why.")])
    return values or Ending()


@cache
def _parser(names: tuple[str, ...]) -> Callable[..., object]:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings=_HELP)(_before_command)
    for name in names:
        if name == "tf":
            app.add_typer(_tf_group(), name=name)
        else:
            app.command()(_exiting(command_named(name)))
    return typer.main.get_command(app)


def _tf_group() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Run Terraform or OpenTofu with no state file.")
    for name in _TF_COMMANDS:
        app.command()(_exiting(command_named(f"tf {name}")))
    return app


def _exiting(command: Command) -> Callable[..., object]:
    """What the parser calls in a command's place. It has the command's parameters and docstring."""

    @wraps(command)
    def exit_after(**values: Any) -> None:
        raise _Exit(call(command, values).status)

    return exit_after


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gitstate {version('gitstate')}")
        raise typer.Exit


def _before_command(
    context: typer.Context,
    directory: Annotated[Path | None, typer.Option("-C", metavar="DIR", help="The folder of gitstate.yaml.")] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Infrastructure as code with no state file: git history is the state."""
    if directory and (name := context.invoked_subcommand):
        default = {"directory": directory}
        context.default_map = {name: dict.fromkeys(_TF_COMMANDS, default) if name == "tf" else default}
