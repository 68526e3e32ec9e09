"""The commands that compare the real objects with history, outside any range."""

from __future__ import annotations

from typing import Annotated

import typer

from gitstate.cli.options import (
    HERE,
    PARALLELISM,
    Directory,
    Environment,
    Format,
    OutputFormat,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Settings,
    pairs,
    reporting,
    repository_at,
    runtime_with,
    seconds,
)
from gitstate.cli.running import (
    LOOKBACK,
    Detailed,
    Exclude,
    LockTimeout,
    Lookback,
    MassDelete,
    Yes,
    finish,
    request_for,
    run_options,
    run_shown,
)
from gitstate.diagnostics import Failure, error


def drift(
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    settings: Settings = None,
    exclude: Exclude = None,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    detailed: Detailed = False,
) -> None:
    """Show what differs from the applied commit. It never writes."""
    with repository_at(directory, output) as repository:
        from gitstate.coordination.applied import applied_project
        from gitstate.history.ranges import Range

        project, notes = applied_project(repository, environment)
        span = Range(project.store.commit, project.store.commit)
        request = request_for(span, pairs(settings), exclude, dry_run=True, lookback=lookback, purpose="drift")
        result = run_shown(project, request, output, parallelism, notes=notes, stale="apply")
    finish(result, detailed)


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
) -> None:
    """Search all history for objects that were left behind, and the providers for ours that nothing declares."""
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import resolve_range
        from gitstate.history.stores import CommitStore
        from gitstate.plan.orphans import ALL_HISTORY
        from gitstate.project.project import Project

        span = resolve_range(repository, "HEAD..HEAD")
        project = Project(repository, CommitStore(repository, span.head or ""), environment, may_be_gone=True)
        limits = {"lookback": ALL_HISTORY, "allow_mass_delete": allow_mass_delete}
        request = request_for(span, {}, exclude, dry_run=not delete, purpose="orphans", **limits)
        result = run_shown(project, request, output, parallelism, yes, lock_timeout)
    finish(result, detailed)


def watch(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    interval: Annotated[str, typer.Option(metavar="TIME", help="The wait between two rounds.")] = "1m",
    branch: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the remote's default.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only report. Takes no lock.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Apply. This or --dry-run is required.")] = False,
    settings: Settings = None,
    exclude: Exclude = None,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
) -> None:
    """Follow a branch: fetch, reconcile and repeat, until it is stopped."""
    with reporting(output):
        from gitstate.apply.watch import Watch, WatchOptions
        from gitstate.report.watch import WatchLog

        if not (yes or dry_run):
            raise Failure(error("approval_required", "`watch` never asks.", "Pass --yes to apply, or --dry-run."))
        if not (pause := seconds(interval, "--interval")):
            raise Failure(error("usage", "--interval must be more than zero."))
        parameters = pairs(settings)
        watch_options = WatchOptions(
            directory,
            environment,
            branch,
            pause,
            run_options(yes=True, stale="skip"),
            lambda span: request_for(span, parameters, exclude, dry_run=dry_run, lookback=lookback, purpose="watch"),
            lambda: runtime_with(parallelism),
        )
        Watch(watch_options, WatchLog(output)).follow()


COMMANDS = (drift, orphans, watch)
