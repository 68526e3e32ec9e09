"""`gitstate apply`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    PARALLELISM,
    Directory,
    Environment,
    LockTimeout,
    OnStale,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Rollback,
    Stale,
    Yes,
)
from gitstate.cli.planning import apply_saved, ending_of


def apply(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `gitstate plan --out` or `tf plan --out`.")],
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    yes: Yes = False,
    rollback: Rollback = False,
    parallelism: Parallelism = PARALLELISM,
    stale: OnStale = Stale.fail,
    lock_timeout: LockTimeout = "0s",
) -> Ending:
    """Plan again, and apply only if a saved plan holds every change."""
    options: dict[str, Any] = {"yes": yes, "lock_timeout": lock_timeout, "stale": stale.value, "rollback": rollback}
    return ending_of(apply_saved(file, directory, environment, output, parallelism, **options))
