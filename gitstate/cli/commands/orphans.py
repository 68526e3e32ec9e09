"""`gitstate orphans`."""

from __future__ import annotations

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
    LockTimeout,
    MassDelete,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Yes,
    repository_at,
)
from gitstate.cli.planning import ending_of, request_for, run_shown


def orphans(
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    delete: Annotated[bool, typer.Option("--delete", help="Remove those that history declared.")] = False,
    yes: Yes = False,
    exclude: Exclude = None,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> Ending:
    """Search all history for objects that were left behind, and the providers for ours that nothing declares."""
    from gitstate.history.lookback import ALL_HISTORY
    from gitstate.history.ranges import resolve_range
    from gitstate.history.stores import CommitStore
    from gitstate.project.project import Project
    from gitstate.report.progress import ScanProgress

    with repository_at(directory) as repository:
        span = resolve_range(repository, "HEAD..HEAD")
        project = Project(repository, CommitStore(repository, span.head or ""), environment, may_be_gone=True)
        limits = {"lookback": ALL_HISTORY, "allow_mass_delete": allow_mass_delete}
        request = request_for(
            span, {}, exclude, dry_run=not delete, purpose="orphans", scan_listener=ScanProgress(), **limits
        )
        result = run_shown(project, request, output, parallelism, yes, lock_timeout)
    return ending_of(result, detailed)
