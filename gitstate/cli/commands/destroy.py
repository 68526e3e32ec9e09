"""`gitstate destroy`."""

from __future__ import annotations

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    PARALLELISM,
    Detailed,
    Directory,
    DryRun,
    Environment,
    Exclude,
    LockTimeout,
    Lookback,
    Parallelism,
    PlanFormat,
    PlanOutput,
    ProjectName,
    Yes,
    repository_that_had,
)
from gitstate.cli.planning import ending_of, request_for, run_shown


def destroy(
    directory: Directory = HERE,
    environment: Environment = None,
    name: ProjectName = None,
    output: PlanOutput = PlanFormat.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    exclude: Exclude = None,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> Ending:
    """Delete everything that an environment owns, even one that has left the config."""
    from gitstate.coordination.to_destroy import project_to_destroy

    with repository_that_had(directory) as repository:
        project, commits = project_to_destroy(repository, name, environment)
        request = request_for(commits, {}, exclude, dry_run=dry_run, lookback=lookback, destroy=True)
        result = run_shown(project, request, output, parallelism, yes, lock_timeout)
    return ending_of(result, detailed)
