"""`gitstate tf destroy`."""

from __future__ import annotations

from gitstate.cli.commands.tf.common import PARALLELISM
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
    ProjectName,
    Yes,
    repository_that_had,
)
from gitstate.cli.planning import ending_of, request_for, run_shown


def destroy(
    directory: Directory = HERE,
    environment: Environment = None,
    name: ProjectName = None,
    output: PlanOutput = PlanFormat.text,
    dry_run: DryRun = False,
    yes: Yes = False,
    lookback: Lookback = None,
    parallelism: Parallelism = PARALLELISM,
    lock_timeout: LockTimeout = "0s",
    detailed: Detailed = False,
) -> Ending:
    """Delete everything that an environment owns, even one that has left the config."""
    from gitstate.coordination.to_destroy import project_to_destroy
    from gitstate.terraform.run import TerraformRun

    with repository_that_had(directory) as repository:
        project, commits = project_to_destroy(repository, name, environment, must_declare=True)
        request = request_for(commits, {}, None, dry_run=dry_run, lookback=lookback, destroy=True)
        result = run_shown(project, request, output, parallelism, yes, lock_timeout, run=TerraformRun)
    return ending_of(result, detailed)
