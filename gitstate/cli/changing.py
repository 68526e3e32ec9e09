"""The commands that plan, and those that then apply."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.options import (
    HERE,
    PARALLELISM,
    Directory,
    Environment,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Settings,
    pairs,
    repository_at,
)
from gitstate.cli.running import (
    LOOKBACK,
    Changed,
    Detailed,
    DryRun,
    Exclude,
    LockTimeout,
    Lookback,
    MassDelete,
    OnStale,
    Rollback,
    Stale,
    Yes,
    finish,
    request_for,
    run_shown,
)
from gitstate.diagnostics import Failure, error


def reconcile(
    span: Annotated[str, typer.Argument(metavar="RANGE", help="BASE..HEAD")] = "HEAD~1..HEAD",
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    settings: Settings = None,
    changed: Changed = False,
    exclude: Exclude = None,
    rollback: Rollback = False,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> None:
    """Make the real objects match the head of a range of commits."""
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import resolve_range
        from gitstate.project.project import Project

        commits = resolve_range(repository, span)
        project = Project.at(repository, commits.head, environment)
        request = request_for(
            commits,
            pairs(settings),
            exclude,
            dry_run=dry_run,
            lookback=lookback,
            allow_mass_delete=allow_mass_delete,
            changed=changed,
        )
        result = run_shown(
            project, request, output, parallelism, yes, lock_timeout, stale=stale.value, rollback=rollback
        )
    finish(result, detailed)


def plan(
    span: Annotated[str | None, typer.Argument(metavar="RANGE", help="By default, HEAD to the working tree.")] = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the plan for `gitstate apply`.")] = None,
    settings: Settings = None,
    changed: Changed = False,
    exclude: Exclude = None,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    detailed: Detailed = False,
) -> None:
    """Show what would change, and change nothing."""
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import resolve_range, working_range
        from gitstate.project.project import Project

        if out and span is None:
            raise Failure(error("usage", "Only commits are applied, so --out needs a range.", "Such as: HEAD~1..HEAD"))
        commits = working_range(repository) if span is None else resolve_range(repository, span)
        project = Project.at(repository, commits.head, environment)
        request = request_for(
            commits,
            pairs(settings),
            exclude,
            dry_run=True,
            lookback=lookback,
            allow_mass_delete=allow_mass_delete,
            changed=changed,
        )
        result = run_shown(project, request, output, parallelism, out=out, stale=stale.value)
    finish(result, detailed)


def apply(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `gitstate plan --out`.")],
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    yes: Yes = False,
    rollback: Rollback = False,
    parallelism: Parallelism = PARALLELISM,
    stale: OnStale = Stale.fail,
    lock_timeout: LockTimeout = "0s",
) -> None:
    """Plan again, and apply only if a saved plan holds every change."""
    with repository_at(directory, output) as repository:
        from gitstate.apply.saved_plan import SavedPlan

        saved = SavedPlan.read(file)
        project, commits = saved.locate(repository, environment)
        limits = {name: saved.options[name] for name in ("lookback", "allow_mass_delete")}
        limits["changed"] = saved.options.get("changed") is True
        request = request_for(commits, saved.options["parameters"], saved.options["exclude"], **limits)
        result = run_shown(
            project, request, output, parallelism, yes, lock_timeout, stale=stale.value, rollback=rollback, saved=saved
        )
    finish(result)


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


COMMANDS = (reconcile, plan, apply, destroy)
