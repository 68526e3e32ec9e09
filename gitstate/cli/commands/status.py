"""`gitstate status`."""

from __future__ import annotations

import sys

from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat, repository_at
from gitstate.cli.printing import print_json
from gitstate.report.style import emit


def status(directory: Directory = HERE, environment: Environment = None, output: OutputFormat = Format.text) -> None:
    """Show each environment's applied commit, what is pending, and who holds the lock."""
    from gitstate.coordination.status import statuses
    from gitstate.history.ranges import current_commit, deepen
    from gitstate.project.headers import choose_environment, header_at
    from gitstate.report.status import status_lines, status_record

    with repository_at(directory) as repository:
        head = current_commit(repository)
        deepen(repository)
        header = header_at(repository, head)
        found = statuses(repository, header, head, environment and choose_environment(header, environment))
    if output is Format.json:
        print_json(project=header.project, head=head, environments=[status_record(item) for item in found])
    else:
        emit([line for item in found for line in status_lines(header.project, item)], sys.stdout)
