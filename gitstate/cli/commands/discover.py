"""`gitstate discover`."""

from __future__ import annotations

import os
import sys
from typing import Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    PARALLELISM,
    Directory,
    Environment,
    Format,
    OutputFormat,
    Parallelism,
    repository_at,
    runtime_with,
)
from gitstate.cli.printing import print_json
from gitstate.report.problems import problem_lines, problem_record
from gitstate.report.style import emit, paint

Types = Annotated[list[str] | None, typer.Option("--type", metavar="TYPE", help="Only this type. May be repeated.")]
FromTerraform = Annotated[
    str | None, typer.Option(metavar="FILE", help="Only the objects in this output of `terraform show -json`, or `-`.")
]
AllValues = Annotated[
    bool, typer.Option("--all-values", help="Also write free text, such as a parameter's value. It may hold secrets.")
]


def discover(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    types: Types = None,
    from_terraform: FromTerraform = None,
    all_values: AllValues = False,
    parallelism: Parallelism = PARALLELISM,
) -> Ending:
    """Print config that adopts what nobody manages. Exits with 1 if part of the scan failed."""
    from gitstate.discover import discovery
    from gitstate.discover.working_tree import working_project
    from gitstate.report.discovery import config_lines, summary_lines
    from gitstate.report.progress import ScanProgress
    from gitstate.values.inputs import Inputs

    with repository_at(directory) as repository:
        project, runtime = working_project(repository, environment), runtime_with(parallelism)
        if from_terraform is None:
            found = discovery.discover(
                project, types or (), Inputs({}, os.environ), runtime, all_values, ScanProgress()
            )
        else:
            from gitstate.terraform.adopt.state_json import read_shown
            from gitstate.terraform.adopt.translate import translate

            shown = read_shown(from_terraform)
            found = translate(project, shown, types or (), os.environ, runtime, all_values, ScanProgress())
    if output is Format.json:
        origins = {"terraform": {"translated": found.sources, "not_translated": found.untranslated}}
        print_json(
            project=found.project,
            environment=found.environment,
            complete=found.complete,
            not_looked_for=found.not_looked_for,
            resources=found.resources,
            diagnostics=[problem_record(diagnostic) for diagnostic in found.diagnostics],
            **(origins if from_terraform else {}),
        )
    else:
        emit(config_lines(found, all_values), sys.stdout)
    emit([*problem_lines(found.diagnostics), *map(paint, summary_lines(found, all_values))], sys.stderr)
    return Ending(0 if found.complete else 1)
