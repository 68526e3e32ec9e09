"""`gitstate tf check`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.commands.tf.common import PARALLELISM
from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    Directory,
    Environment,
    Format,
    OutputFormat,
    Parallelism,
    repository_at,
    runtime_with,
)
from gitstate.cli.planning import request_for
from gitstate.cli.printing import print_json
from gitstate.report.problems import problem_lines, problem_record
from gitstate.report.style import emit

StateFile = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="The real state. By default, the one that this folder has.")
]
NewName = Annotated[
    str | None, typer.Option("--project", metavar="NAME", help="For a new gitstate.yaml. By default, from the path.")
]


def check(
    file: StateFile = None,
    directory: Directory = HERE,
    environment: Environment = None,
    name: NewName = None,
    output: OutputFormat = Format.text,
    parallelism: Parallelism = PARALLELISM,
) -> Ending:
    """Compare the real state with the one that the working tree rebuilds, and change nothing."""
    from gitstate.history.ranges import working_range
    from gitstate.report.findings import worded
    from gitstate.report.terraform import check_lines
    from gitstate.terraform.adopt.check import check as compare
    from gitstate.terraform.adopt.newcomer import newcomer

    with repository_at(directory) as repository:
        request = request_for(working_range(repository), {}, None, dry_run=True)
        found = compare(newcomer(repository, name, environment, file), request, runtime_with(parallelism))
    diagnostics = worded(found.diagnostics)
    if output is Format.json:
        fields = {
            "instances": list(map(asdict, found.rows)),
            "diagnostics": list(map(problem_record, diagnostics)),
        }
        print_json(project=found.project, environment=found.environment, **fields)
    else:
        emit(check_lines(found), sys.stdout)
    emit(problem_lines(diagnostics), sys.stderr)
    return Ending(int(any(each.severity == "error" for each in diagnostics)), diagnostics)
