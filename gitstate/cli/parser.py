"""From a command line to the function of one command. Only that command's file is imported."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from gitstate.cli.errors import Finished

# In the order of `--help`.
_COMMANDS = (
    *("reconcile", "plan", "apply", "destroy"),
    *("diff", "affected", "log"),
    *("drift", "orphans", "watch", "discover"),
    *("status", "unlock", "outputs"),
    *("validate", "graph", "types", "schema", "init"),
    *("ci", "tf"),
)
_TF_COMMANDS = ("plan", "apply", "destroy", "state", "check")


def command_named(*words: str) -> Callable[..., Any]:
    """Such as `plan`, or `tf`, `plan`."""
    command: Callable[..., Any] = getattr(import_module(".".join(["gitstate.cli.commands", *words])), words[-1])
    return command


def parser_for(arguments: Sequence[str]) -> Callable[..., object]:
    """Of one command alone, if the arguments start with it: building them all is a twentieth of a short run."""
    first = next(iter(arguments[2:] if arguments and arguments[0] == "-C" else arguments), "")
    return _parser((first,) if first in _COMMANDS and first != "ci" else _COMMANDS)  # it runs the others


@cache
def _parser(names: tuple[str, ...]) -> Callable[..., object]:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(context_settings={"help_option_names": ["-h", "--help"]})(_before_command)
    for name in names:
        if name == "tf":
            app.add_typer(_tf_group(), name=name)
        else:
            app.command()(command_named(name))
    return typer.main.get_command(app)


def _tf_group() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Run Terraform or OpenTofu with no state file.")
    for name in _TF_COMMANDS:
        app.command()(command_named("tf", name))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"gitstate {version('gitstate')}")
        raise Finished(0)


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
