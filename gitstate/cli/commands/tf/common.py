"""What the commands that run Terraform share."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import PlanFormat, repository_at
from gitstate.cli.planning import ending_of, request_for, run_shown
from gitstate.diagnostics import Failure, error

PARALLELISM = 10  # Terraform's own

RangeOrWorkingTree = Annotated[
    str | None, typer.Argument(metavar="RANGE", help="By default, HEAD to the working tree.")
]


def run_terraform(
    span: str | None,
    directory: Path,
    environment: str | None,
    output: PlanFormat,
    parallelism: int,
    limits: Mapping[str, Any],
    detailed: bool = False,
    state_file: Path | None = None,
    **options: Any,
) -> Ending:
    from gitstate.history.ranges import resolve_range, working_range
    from gitstate.project.project import Project
    from gitstate.terraform.run import TerraformRun

    with repository_at(directory) as repository:
        if state_file and os.path.lexists(state_file):
            raise Failure(error("usage", f"{state_file} exists, and may be a real state.", "Name a new file."))
        commits = working_range(repository) if span is None else resolve_range(repository, span)
        project, request = Project.at(repository, commits.head, environment), request_for(commits, {}, **limits)
        run = partial(TerraformRun, state_file=state_file)
        result = run_shown(project, request, output, parallelism, run=run, **options)
    return ending_of(result, detailed)
