"""`gitstate tf destroy`."""

from __future__ import annotations

from gitstate.cli.commands.tf.common import PARALLELISM, run_terraform
from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    Detailed,
    Directory,
    DryRun,
    Environment,
    LockTimeout,
    Lookback,
    Parallelism,
    PlanFormat,
    PlanOutput,
    Yes,
)


def destroy(
    directory: Directory = HERE,
    environment: Environment = None,
    output: PlanOutput = PlanFormat.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> Ending:
    """Delete everything that an environment owns."""
    limits = {"lookback": lookback, "destroy": True, "dry_run": dry_run}
    return run_terraform(
        "HEAD..HEAD", directory, environment, output, parallelism, limits, detailed, yes=yes, lock_timeout=lock_timeout
    )
