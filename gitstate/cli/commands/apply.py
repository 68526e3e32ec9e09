"""`gitstate apply`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    LOOKBACK,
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
    repository_at,
)
from gitstate.cli.planning import ending_of, request_for, run_shown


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
) -> Ending:
    """Plan again, and apply only if a saved plan holds every change."""
    from gitstate.apply.saved_plan import SavedPlan

    with repository_at(directory) as repository:
        saved = SavedPlan.read(file)
        project, commits = saved.locate(repository, environment)
        limits = {name: saved.options[name] for name in ("lookback", "allow_mass_delete")}
        limits["bounded"] = saved.options.get("bounded", limits["lookback"] != LOOKBACK) is True
        limits["changed"] = saved.options.get("changed") is True
        limits["replace"] = tuple(saved.options.get("replace", ()))
        request = request_for(commits, saved.options["parameters"], saved.options["exclude"], **limits)
        result = run_shown(
            project, request, output, parallelism, yes, lock_timeout, stale=stale.value, rollback=rollback, saved=saved
        )
    return ending_of(result)
