"""`gitstate unlock`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat, repository_at
from gitstate.cli.printing import print_json
from gitstate.report.style import emit, paint


def unlock(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accepted for scripts: this never asks.")] = False,
) -> None:
    """Free the lock. A run that still holds it stops writing when it next tries to renew it."""
    from gitstate.coordination.locks import lock_for
    from gitstate.history.ranges import current_commit
    from gitstate.project.headers import choose_environment, header_at
    from gitstate.report.status import lease_record

    with repository_at(directory) as repository:
        header = header_at(repository, current_commit(repository))
        name = choose_environment(header, environment)
        lock = lock_for(repository, header, name)
        freed = lock.force_free()
    if output is Format.json:
        print_json(project=header.project, environment=name, freed=lease_record(freed))
    else:
        text = f"Freed {lock.owner}, which was held by {freed.describe()}." if freed else f"{lock.owner} is not locked."
        emit([paint(text)], sys.stdout)
