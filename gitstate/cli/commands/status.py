"""`gitstate status`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    JOBS,
    AnyEnvironment,
    Directory,
    Every,
    Format,
    Jobs,
    Only,
    OutputFormat,
    is_for_all,
    repository_at,
)
from gitstate.cli.printing import print_json
from gitstate.diagnostics import errors_in
from gitstate.report.problems import problem_lines, problem_record
from gitstate.report.style import emit

if TYPE_CHECKING:
    from gitstate.history.repository import Repository


def status(
    directory: Directory = HERE,
    environment: AnyEnvironment = None,
    output: OutputFormat = Format.text,
    every: Every = False,
    only: Only = None,
    jobs: Jobs = JOBS,
) -> Ending | None:
    """Show each environment's applied commit, what is pending, and who holds the lock."""
    from gitstate.coordination.status import statuses
    from gitstate.history.ranges import current_commit, deepen
    from gitstate.project.headers import choose_environment, header_at
    from gitstate.report.status import status_lines, status_record

    with repository_at(directory) as repository:
        head = current_commit(repository)
        deepen(repository)
        if is_for_all(every, only):
            return _of_all(repository, head, environment, only or (), jobs, output)
        header = header_at(repository, head)
        found = statuses(repository, header, head, environment and choose_environment(header, environment))
    if output is Format.json:
        print_json(project=header.project, head=head, environments=[status_record(item) for item in found])
    else:
        emit([line for item in found for line in status_lines(header.project, item)], sys.stdout)
    return None


def _of_all(
    repository: Repository, head: str, environment: str | None, only: Sequence[str], jobs: int, output: Format
) -> Ending:
    from gitstate.coordination.gone import gone_below
    from gitstate.coordination.status import project_statuses
    from gitstate.history.stores import CommitStore
    from gitstate.project.selection import check_found, select
    from gitstate.report.status import project_record, status_lines, status_totals

    store = CommitStore(repository, head)
    selection = select(store, repository.folder, environment, only)
    check_found(selection, repository.folder, environment)
    found = project_statuses(repository, head, selection, environment, jobs)
    gone = [replace(each, severity="warning") for each in gone_below(repository, store)]
    problems = list(dict.fromkeys([*selection.problems, *(one for each in found for one in each.problems), *gone]))
    if output is Format.json:
        print_json(
            head=head, projects=list(map(project_record, found)), diagnostics=list(map(problem_record, problems))
        )
    else:
        lines = [line for each in found for item in each.environments for line in status_lines(each.project, item)]
        emit([*lines, status_totals(found)], sys.stdout)
    emit(problem_lines(problems), sys.stderr)
    return Ending(1 if errors_in(problems) else 0, problems)
