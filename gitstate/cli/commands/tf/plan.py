"""`gitstate tf plan`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.commands.tf.common import PARALLELISM, RangeOrWorkingTree, run_terraform
from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    Detailed,
    Directory,
    Environment,
    Exclude,
    Lookback,
    MassDelete,
    OnStale,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Stale,
)
from gitstate.cli.planning import check_saving


def plan(
    span: RangeOrWorkingTree = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the plan for `gitstate apply`.")] = None,
    exclude: Exclude = None,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    detailed: Detailed = False,
) -> Ending:
    """Show what would change, and change nothing."""
    check_saving(out, span)
    limits = {"lookback": lookback, "allow_mass_delete": allow_mass_delete, "dry_run": True, "exclude": exclude}
    return run_terraform(
        span, directory, environment, output, parallelism, limits, detailed, out=out, stale=stale.value
    )
