"""`gitstate drift`."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    JOBS,
    PARALLELISM,
    Detailed,
    Directory,
    Environment,
    Every,
    Exclude,
    Jobs,
    Lookback,
    Only,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Settings,
    is_for_all,
    pairs,
    repository_at,
)
from gitstate.cli.planning import ending_of, request_for, run_of, run_options, run_shown


def drift(
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    every: Every = False,
    only: Only = None,
    settings: Settings = None,
    skip_parameter: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Accept whatever value this parameter gave.")
    ] = None,
    exclude: Exclude = None,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    jobs: Jobs = JOBS,
    detailed: Detailed = False,
) -> Ending:
    """Show what differs from the applied commit. It never writes."""
    from gitstate.coordination.applied import applied_project
    from gitstate.history.ranges import Range, at_head

    with repository_at(directory) as repository:
        request = request_for(
            at_head(repository), pairs(settings), exclude, dry_run=True, lookback=lookback, purpose="drift"
        )
        request = replace(request, skipped_parameters=tuple(skip_parameter or ()))
        if is_for_all(every, only):
            from gitstate.cli.every_project import run_every

            options = run_options(False, stale="apply")
            return run_every(repository, environment, only, request, options, output, parallelism, jobs, detailed)
        project, notes = applied_project(repository, environment)
        request = replace(request, span=Range(project.store.commit, project.store.commit))
        result = run_shown(project, request, output, parallelism, run=run_of, notes=notes, stale="apply")
    return ending_of(result, detailed)
