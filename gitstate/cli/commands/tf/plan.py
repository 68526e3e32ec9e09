"""`gitstate tf plan`."""

from __future__ import annotations

from typing import Annotated

import typer

from gitstate.cli.commands.tf.common import PARALLELISM, RangeOrWorkingTree, run_terraform
from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    Detailed,
    Directory,
    Environment,
    Lookback,
    MassDelete,
    OnStale,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Stale,
)


def plan(
    span: RangeOrWorkingTree = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
    stale: OnStale = Stale.fail,
    detailed: Detailed = False,
    drift: Annotated[
        bool, typer.Option("--drift", hidden=True)
    ] = False,  # for the CI job, which plans the applied commit
) -> Ending:
    """Show what would change, and change nothing."""
    limits = {
        "lookback": lookback,
        "allow_mass_delete": allow_mass_delete,
        "dry_run": True,
        "purpose": "drift" if drift else "range",
    }
    return run_terraform(span, directory, environment, output, parallelism, limits, detailed, stale=stale.value)
