"""The commands that plan, and those that then apply."""

from __future__ import annotations

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gitstate.cli.options import (
    HERE,
    PARALLELISM,
    Directory,
    Environment,
    Finished,
    Format,
    OutputFormat,
    Parallelism,
    Settings,
    pairs,
    repository_at,
    runtime_with,
    seconds,
    seconds_from_environment,
)
from gitstate.diagnostics import Failure, error

if TYPE_CHECKING:
    from gitstate.apply.run import Result
    from gitstate.history.ranges import Range
    from gitstate.plan.planner import Request
    from gitstate.plan.project import Project


class Stale(StrEnum):
    fail = "fail"
    skip = "skip"
    apply = "apply"


DryRun = Annotated[bool, typer.Option("--dry-run", help="Only plan. Takes no lock and writes nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Apply without asking.")]
Exclude = Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Leave this and its dependents alone.")]
Rollback = Annotated[bool, typer.Option("--rollback", help="After a failure, converge back to the base.")]
Lookback = Annotated[int, typer.Option(min=0, metavar="N", help="Earlier config-changing commits to take in.")]
MassDelete = Annotated[bool, typer.Option("--allow-mass-delete", help="Lift the guard on deleting many objects.")]
OnStale = Annotated[Stale, typer.Option(help="What to do if a later commit is already applied.")]
LockTimeout = Annotated[str, typer.Option(metavar="TIME", help="How long to wait for the lock, such as 10m.")]
Detailed = Annotated[bool, typer.Option("--detailed-exitcode", help="Exit with 2 if there are changes.")]
LOOKBACK = 50


def reconcile(
    span: Annotated[str, typer.Argument(metavar="RANGE", help="BASE..HEAD")] = "HEAD~1..HEAD",
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    settings: Settings = None,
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
    with repository_at(directory, output is Format.json) as repository:
        from gitstate.history.ranges import resolve_range
        from gitstate.plan.project import Project

        commits = resolve_range(repository, span)
        project = Project.at(repository, commits.head, environment)
        request = _request(
            commits, pairs(settings), exclude, dry_run=dry_run, lookback=lookback, allow_mass_delete=allow_mass_delete
        )
        result = _run(project, request, output, parallelism, yes, lock_timeout, stale=stale.value, rollback=rollback)
    _finish(result, detailed)


def plan(
    span: Annotated[str | None, typer.Argument(metavar="RANGE", help="By default, HEAD to the working tree.")] = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the plan for `gitstate apply`.")] = None,
    settings: Settings = None,
    exclude: Exclude = None,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    detailed: Detailed = False,
) -> None:
    """Show what would change, and change nothing."""
    with repository_at(directory, output is Format.json) as repository:
        from gitstate.history.ranges import resolve_range, working_range
        from gitstate.plan.project import Project

        if out and span is None:
            raise Failure(error("usage", "Only commits are applied, so --out needs a range.", "Such as: HEAD~1..HEAD"))
        commits = working_range(repository) if span is None else resolve_range(repository, span)
        project = Project.at(repository, commits.head, environment)
        request = _request(
            commits, pairs(settings), exclude, dry_run=True, lookback=lookback, allow_mass_delete=allow_mass_delete
        )
        result = _run(project, request, output, parallelism, out=out, stale=stale.value)
    _finish(result, detailed)


def apply(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `gitstate plan --out`.")],
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    yes: Yes = False,
    rollback: Rollback = False,
    parallelism: Parallelism = PARALLELISM,
    stale: OnStale = Stale.fail,
    lock_timeout: LockTimeout = "0s",
) -> None:
    """Plan again, and apply only if a saved plan holds every change."""
    with repository_at(directory, output is Format.json) as repository:
        from gitstate.apply.saved import SavedPlan

        saved = SavedPlan.read(file)
        project, commits = saved.locate(repository, environment)
        limits = {name: saved.options[name] for name in ("lookback", "allow_mass_delete")}
        request = _request(commits, saved.options["parameters"], saved.options["exclude"], **limits)
        result = _run(
            project, request, output, parallelism, yes, lock_timeout, stale=stale.value, rollback=rollback, saved=saved
        )
    _finish(result)


def destroy(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    exclude: Exclude = None,
    lookback: Lookback = LOOKBACK,
    parallelism: Parallelism = PARALLELISM,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> None:
    """Delete everything that an environment owns, even one that has left the config."""
    with repository_at(directory, output is Format.json) as repository:
        from gitstate.history.ranges import resolve_range
        from gitstate.history.stores import CommitStore
        from gitstate.plan.project import Project

        commits = resolve_range(repository, "HEAD..HEAD")
        project = Project(repository, CommitStore(repository, commits.head or ""), environment, may_be_gone=True)
        request = _request(commits, {}, exclude, dry_run=dry_run, lookback=lookback, destroy=True)
        result = _run(project, request, output, parallelism, yes, lock_timeout)
    _finish(result, detailed)


def _request(span: Range, parameters: dict[str, str], exclude: list[str] | None, **more: Any) -> Request:
    from gitstate.plan.inputs import Inputs
    from gitstate.plan.planner import Request

    return Request(span, Inputs(parameters, os.environ), exclude=tuple(exclude or ()), **more)


def _run(
    project: Project,
    request: Request,
    output: Format,
    parallelism: int,
    yes: bool = False,
    lock_timeout: str = "0s",
    out: Path | None = None,
    **more: Any,
) -> Result:
    from gitstate.apply.locks import LEASE_SECONDS
    from gitstate.apply.run import Conduct, Run
    from gitstate.apply.saved import save
    from gitstate.report.document import result_document
    from gitstate.report.terminal import Terminal

    conduct = Conduct(
        approval="given"
        if yes
        else "ask"
        if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()
        else "unavailable",
        lock_timeout=seconds(lock_timeout, "--lock-timeout"),
        lease_seconds=seconds_from_environment("GITSTATE_LEASE_SECONDS", LEASE_SECONDS),
        **more,
    )
    terminal = Terminal(output is Format.json)
    try:
        result = Run(project, request, conduct, runtime_with(parallelism), terminal).result()
    finally:
        terminal.close()
    if out and not result.failed:
        save(out, result_document(result), project, request)
    terminal.conclude(result)
    return result


def _finish(result: Result, detailed: bool = False) -> None:
    raise Finished(1 if result.failed else 2 if detailed and result.plan.changes else 0)


COMMANDS = (reconcile, plan, apply, destroy)
