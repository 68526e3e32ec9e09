"""`gitstate destroy`."""

from __future__ import annotations

from gitstate.cli.errors import repository_at
from gitstate.cli.options import (
    HERE,
    LOOKBACK,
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
)
from gitstate.cli.planning import finish, request_for, run_shown


def destroy(
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    exclude: Exclude = None,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> None:
    """Delete everything that an environment owns, even one that has left the config."""
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import resolve_range
        from gitstate.history.stores import CommitStore
        from gitstate.project.project import Project

        commits = resolve_range(repository, "HEAD..HEAD")
        project = Project(repository, CommitStore(repository, commits.head or ""), environment, may_be_gone=True)
        request = request_for(commits, {}, exclude, dry_run=dry_run, lookback=lookback, destroy=True)
        result = run_shown(project, request, output, parallelism, yes, lock_timeout)
    finish(result, detailed)
