"""`gitstate log`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat, repository_at
from gitstate.cli.printing import print_json, warn_of_terraform
from gitstate.report.problems import problem_lines, problem_record
from gitstate.report.style import emit


def log(
    address: Annotated[str, typer.Argument(metavar="ADDRESS", help="One that HEAD has, or that a commit once had.")],
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    lookback: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Read only the last N config-changing commits.")
    ] = None,
) -> None:
    """Show the commits that changed one object, through its renames, moves and changes of key."""
    from gitstate.history.ranges import current_commit, deepen
    from gitstate.history.stores import CommitStore
    from gitstate.offline.log import object_log
    from gitstate.project.project import Project
    from gitstate.report.log import event_lines, event_record

    with repository_at(directory) as repository:
        head = current_commit(repository)
        deepen(repository)
        project = Project(repository, CommitStore(repository, head), environment, may_be_gone=True)
        warn_of_terraform(project)
        history = object_log(project, address, lookback)
    if output is Format.json:
        print_json(
            project=project.header.project,
            environment=project.environment,
            head=head,
            commits=list(map(event_record, history.events)),
            diagnostics=list(map(problem_record, history.diagnostics)),
        )
    else:
        emit([line for event in history.events for line in event_lines(event)][:-1], sys.stdout)
    emit(problem_lines(history.diagnostics), sys.stderr)
