"""`gitstate reconcile`."""

from __future__ import annotations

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
    DryRun,
    Environment,
    Every,
    Exclude,
    Jobs,
    LockTimeout,
    Lookback,
    MassDelete,
    Only,
    OnStale,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Replace,
    Rollback,
    Settings,
    Stale,
    Yes,
    is_for_all,
    pairs,
    refuse_for_all,
    repository_at,
)
from gitstate.cli.planning import ending_of, request_for, run_options, run_shown


def reconcile(
    span: Annotated[str, typer.Argument(metavar="RANGE", help="BASE..HEAD")] = "HEAD~1..HEAD",
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    every: Every = False,
    only: Only = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    settings: Settings = None,
    changed: Changed = False,
    exclude: Exclude = None,
    replace: Replace = None,
    rollback: Rollback = False,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    jobs: Jobs = JOBS,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> Ending:
    """Make the real objects match the head of a range of commits."""
    from gitstate.history.ranges import resolve_range
    from gitstate.project.project import Project

    with repository_at(directory) as repository:
        if every and replace:
            refuse_for_all("--replace")
        commits = resolve_range(repository, span)
        request = request_for(
            commits,
            pairs(settings),
            exclude,
            dry_run=dry_run,
            lookback=lookback,
            allow_mass_delete=allow_mass_delete,
            changed=changed,
            replace=tuple(replace or ()),
        )
        if is_for_all(every, only):
            from gitstate.cli.every_project import run_every

            options = run_options(yes, lock_timeout, stale=stale.value, rollback=rollback)
            return run_every(repository, environment, only, request, options, output, parallelism, jobs, detailed)
        project = Project.at(repository, commits.head, environment)
        result = run_shown(
            project, request, output, parallelism, yes, lock_timeout, stale=stale.value, rollback=rollback
        )
    return ending_of(result, detailed)
