"""`gitstate init`."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import Annotated

import typer

from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat, pairs, runtime_with
from gitstate.cli.printing import print_json
from gitstate.diagnostics import Failure
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit, paint


def init(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the folder's name.")] = None,
    provider: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the first by name.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A provider setting, such as the region.")
    ] = None,
) -> None:
    """Write a starter gitstate.yaml, pinned to the account that your credentials lead to."""
    from gitstate.project.init import write_starter

    path = write_starter(directory, project, provider, pairs(settings), environment, runtime_with())
    try:
        from gitstate.history.repository import Repository

        Repository(directory).close()
    except Failure as failure:
        emit(problem_lines([replace(each, severity="warning") for each in failure.diagnostics]), sys.stderr)
    if output is Format.json:
        print_json(file=str(path))
    else:
        emit(
            [paint(f"Wrote {path}. Add resources, preview with `gitstate plan`, commit, then `gitstate reconcile`.")],
            sys.stdout,
        )
