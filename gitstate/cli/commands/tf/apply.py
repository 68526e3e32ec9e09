"""`gitstate tf apply`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from gitstate.cli.commands.tf.common import PARALLELISM, run_terraform
from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    Detailed,
    Directory,
    DryRun,
    Environment,
    Exclude,
    LockTimeout,
    Lookback,
    MassDelete,
    OnStale,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Stale,
    Yes,
)
from gitstate.cli.planning import apply_saved, ending_of
from gitstate.diagnostics import Failure, error


def apply(
    span: Annotated[
        str, typer.Argument(metavar="RANGE", help="BASE..HEAD, or the FILE of a saved plan.")
    ] = "HEAD~1..HEAD",
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    exclude: Exclude = None,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> Ending:
    """Make the real objects match the head of a range of commits."""
    limits = {"lookback": lookback, "allow_mass_delete": allow_mass_delete, "dry_run": dry_run, "exclude": exclude}
    options: dict[str, Any] = {"yes": yes, "lock_timeout": lock_timeout, "stale": stale.value}
    if os.path.isfile(span) or span.endswith(".json"):
        if lookback is not None or allow_mass_delete or exclude:
            raise Failure(error("usage", "A saved plan has its own limits.", "Give that option to `tf plan --out`."))
        result = apply_saved(Path(span), directory, environment, output, parallelism, dry_run, **options)
        return ending_of(result, detailed)
    return run_terraform(span, directory, environment, output, parallelism, limits, detailed, **options)
