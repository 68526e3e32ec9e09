"""`gitstate tf`: the commands for a Terraform or OpenTofu root module."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from gitstate.cli.options import (
    HERE,
    Directory,
    Environment,
    Finished,
    Format,
    OutputFormat,
    Parallelism,
    PlanFormat,
    PlanOutput,
    print_json,
    repository_at,
    runtime_with,
)
from gitstate.cli.running import (
    LOOKBACK,
    Detailed,
    DryRun,
    LockTimeout,
    Lookback,
    MassDelete,
    OnStale,
    Stale,
    Yes,
    finish,
    request_for,
    run_shown,
)
from gitstate.diagnostics import Failure, error
from gitstate.report.problems import problem_lines, problem_record
from gitstate.report.style import emit

PARALLELISM = 10  # Terraform's own

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Run Terraform or OpenTofu with no state file.")

Span = Annotated[str | None, typer.Argument(metavar="RANGE", help="By default, HEAD to the working tree.")]


@app.command()
def plan(
    span: Span = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    detailed: Detailed = False,
) -> None:
    """Show what would change, and change nothing."""
    limits = {"lookback": lookback, "allow_mass_delete": allow_mass_delete, "dry_run": True}
    _run(span, directory, environment, output, parallelism, limits, detailed, stale=stale.value)


@app.command()
def apply(
    span: Annotated[str, typer.Argument(metavar="RANGE", help="BASE..HEAD")] = "HEAD~1..HEAD",
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> None:
    """Make the real objects match the head of a range of commits."""
    limits = {"lookback": lookback, "allow_mass_delete": allow_mass_delete, "dry_run": dry_run}
    options: dict[str, Any] = {"yes": yes, "lock_timeout": lock_timeout, "stale": stale.value}
    _run(span, directory, environment, output, parallelism, limits, detailed, **options)


@app.command()
def destroy(
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> None:
    """Delete everything that an environment owns."""
    limits = {"lookback": lookback, "destroy": True, "dry_run": dry_run}
    _run(
        "HEAD..HEAD", directory, environment, output, parallelism, limits, detailed, yes=yes, lock_timeout=lock_timeout
    )


@app.command()
def state(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file. It will hold secrets, as any state does.")],
    span: Span = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
) -> None:
    """Write out the rebuilt state, and show what Terraform would do with it."""
    limits = {"lookback": lookback, "allow_mass_delete": allow_mass_delete, "dry_run": True}
    _run(span, directory, environment, output, parallelism, limits, state_file=out)


@app.command()
def check(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="The real state. By default, what `state pull` gives here.")
    ] = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    parallelism: Parallelism = PARALLELISM,
) -> None:
    """Compare the real state with the one that the working tree rebuilds, and change nothing."""
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import Range
        from gitstate.project.project import Project
        from gitstate.report.terraform import check_lines
        from gitstate.terraform.adopt.check import check as compare

        project, request = Project.at(repository, None, environment), request_for(Range(None, None), {}, None)
        found = compare(project, request, runtime_with(parallelism), file.read_bytes() if file else None)
    if output is Format.json:
        fields = {
            "instances": list(map(asdict, found.rows)),
            "diagnostics": list(map(problem_record, found.diagnostics)),
        }
        print_json(project=found.project, environment=found.environment, **fields)
    else:
        emit(check_lines(found), sys.stdout)
    emit(problem_lines(found.diagnostics), sys.stderr)
    raise Finished(int(any(each.severity == "error" for each in found.diagnostics)), problems=found.diagnostics)


def _run(
    span: str | None,
    directory: Path,
    environment: str | None,
    output: PlanFormat,
    parallelism: int,
    limits: Mapping[str, Any],
    detailed: bool = False,
    state_file: Path | None = None,
    **options: Any,
) -> None:
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import resolve_range, working_range
        from gitstate.project.project import Project
        from gitstate.terraform.run import TerraformRun

        if state_file and os.path.lexists(state_file):
            raise Failure(error("usage", f"{state_file} exists, and may be a real state.", "Name a new file."))
        commits = working_range(repository) if span is None else resolve_range(repository, span)
        project, request = Project.at(repository, commits.head, environment), request_for(commits, {}, None, **limits)
        run = partial(TerraformRun, state_file=state_file)
        result = run_shown(project, request, output, parallelism, run=run, **options)
    finish(result, detailed)
