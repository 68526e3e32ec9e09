"""`gitstate tf state`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.commands.tf.common import PARALLELISM, RangeOrWorkingTree, run_terraform
from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    Directory,
    Environment,
    Lookback,
    MassDelete,
    Parallelism,
    PlanFormat,
    PlanOutput,
)


def state(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new file. It will hold secrets, as any state does.")],
    span: RangeOrWorkingTree = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    allow_mass_delete: MassDelete = False,
) -> Ending:
    """Write out the rebuilt state, and show what Terraform would do with it."""
    limits = {"lookback": lookback, "allow_mass_delete": allow_mass_delete, "dry_run": True}
    return run_terraform(span, directory, environment, output, parallelism, limits, state_file=out)
