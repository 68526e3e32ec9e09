"""`gitstate plan`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    JOBS,
    PARALLELISM,
    Changed,
    Detailed,
    Directory,
    Environment,
    Every,
    Exclude,
    Jobs,
    Lookback,
    MassDelete,
    Only,
    OnStale,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Replace,
    Settings,
    Stale,
    is_for_all,
    pairs,
    refuse_for_all,
    repository_at,
)
from gitstate.cli.planning import check_saving, ending_of, request_for, run_options, run_shown


def plan(
    span: Annotated[str | None, typer.Argument(metavar="RANGE", help="By default, HEAD to the working tree.")] = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    every: Every = False,
    only: Only = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the plan for `gitstate apply`.")] = None,
    settings: Settings = None,
    changed: Changed = False,
    exclude: Exclude = None,
    replace: Replace = None,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    jobs: Jobs = JOBS,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    detailed: Detailed = False,
) -> Ending:
    """Show what would change, and change nothing."""
    from gitstate.history.ranges import resolve_range, working_range
    from gitstate.project.project import Project

    with repository_at(directory) as repository:
        if every and (out or replace):
            refuse_for_all("--out" if out else "--replace")
        check_saving(out, span)
        commits = working_range(repository) if span is None else resolve_range(repository, span)
        request = request_for(
            commits,
            pairs(settings),
            exclude,
            dry_run=True,
            lookback=lookback,
            allow_mass_delete=allow_mass_delete,
            changed=changed,
            replace=tuple(replace or ()),
        )
        if is_for_all(every, only):
            from gitstate.cli.every_project import run_every

            options = run_options(False, stale=stale.value)
            return run_every(repository, environment, only, request, options, output, parallelism, jobs, detailed)
        project = Project.at(repository, commits.head, environment)
        result = run_shown(project, request, output, parallelism, out=out, stale=stale.value)
    return ending_of(result, detailed)
