"""`gitstate drift`."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    PARALLELISM,
    Detailed,
    Directory,
    Environment,
    Exclude,
    Lookback,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Settings,
    pairs,
    repository_at,
)
from gitstate.cli.planning import ending_of, request_for, run_shown


def drift(
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    settings: Settings = None,
    skip_parameter: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Accept whatever value this parameter gave.")
    ] = None,
    exclude: Exclude = None,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    detailed: Detailed = False,
) -> Ending:
    """Show what differs from the applied commit. It never writes."""
    from gitstate.coordination.applied import applied_project
    from gitstate.history.ranges import Range

    with repository_at(directory) as repository:
        project, notes = applied_project(repository, environment)
        span = Range(project.store.commit, project.store.commit)
        request = request_for(span, pairs(settings), exclude, dry_run=True, lookback=lookback, purpose="drift")
        request = replace(request, skipped_parameters=tuple(skip_parameter or ()))
        result = run_shown(project, request, output, parallelism, notes=notes, stale="apply")
    return ending_of(result, detailed)
