"""`gitstate destroy`."""

from __future__ import annotations

from dataclasses import replace

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    JOBS,
    PARALLELISM,
    Detailed,
    Directory,
    DryRun,
    Environment,
    Every,
    Exclude,
    Jobs,
    LockTimeout,
    Lookback,
    Only,
    Parallelism,
    PlanFormat,
    PlanOutput,
    ProjectName,
    Yes,
    is_for_all,
    refuse_for_all,
    repository_that_had,
)
from gitstate.cli.planning import ending_of, request_for, run_options, run_shown


def destroy(
    directory: Directory = HERE,
    environment: Environment = None,
    name: ProjectName = None,
    output: PlanOutput = PlanFormat.text,
    every: Every = False,
    only: Only = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    exclude: Exclude = None,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    jobs: Jobs = JOBS,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> Ending:
    """Delete everything that an environment owns, even one that has left the config."""
    from gitstate.coordination.to_destroy import project_to_destroy
    from gitstate.history.ranges import at_head

    with repository_that_had(directory) as repository:
        if name and every:
            refuse_for_all("--project")
        request = request_for(at_head(repository), {}, exclude, dry_run=dry_run, lookback=lookback, destroy=True)
        if is_for_all(every, only):
            from gitstate.cli.every_project import run_every

            options = run_options(yes, lock_timeout)
            return run_every(repository, environment, only, request, options, output, parallelism, jobs, detailed)
        project, commits = project_to_destroy(repository, name, environment)
        result = run_shown(project, replace(request, span=commits), output, parallelism, yes, lock_timeout)
    return ending_of(result, detailed)
