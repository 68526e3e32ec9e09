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
    Yes,
    repository_at,
)
from gitstate.cli.planning import ending_of, request_for, run_shown


def destroy(
    directory: Directory = HERE,
    environment: Environment = None,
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
    from gitstate.history.ranges import resolve_range
    from gitstate.history.stores import CommitStore
    from gitstate.project.project import Project

    with repository_at(directory) as repository:
        commits = resolve_range(repository, "HEAD..HEAD")
        project = Project(repository, CommitStore(repository, commits.head or ""), environment, may_be_gone=True)
        request = request_for(commits, {}, exclude, dry_run=dry_run, lookback=lookback, destroy=True)
        result = run_shown(project, request, output, parallelism, yes, lock_timeout)
    return ending_of(result, detailed)
