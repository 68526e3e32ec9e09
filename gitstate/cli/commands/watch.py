"""`gitstate watch`."""

from __future__ import annotations

from typing import Annotated

import typer

from gitstate.cli.options import (
    HERE,
    PARALLELISM,
    Directory,
    Environment,
    Exclude,
    Format,
    Lookback,
    OutputFormat,
    Parallelism,
    Settings,
    pairs,
    runtime_with,
    seconds,
)
from gitstate.cli.planning import request_for, run_options
from gitstate.diagnostics import Failure, error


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
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
) -> None:
    """Follow a branch: fetch, reconcile and repeat, until it is stopped."""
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
