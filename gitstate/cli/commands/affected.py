"""`gitstate affected`."""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import HERE, AnyEnvironment, Format, OutputFormat, repository_at
from gitstate.diagnostics import Failure
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit, paint

if TYPE_CHECKING:
    from gitstate.config import Header
    from gitstate.project.dependencies import Place


def affected(
    span: Annotated[str, typer.Argument(metavar="RANGE", help="BASE..HEAD, or BASE...HEAD for a pull request.")],
    directory: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="Only the projects in or below this folder.")
    ] = None,
    environment: AnyEnvironment = None,
    output: OutputFormat = Format.json,
    pending: Annotated[
        bool, typer.Option("--pending", help="Also those that lag behind the head. Reads the records.")
    ] = False,
) -> Ending:
    """List the projects and environments that a range changes, as a CI matrix."""
    from gitstate.coordination.gone import gone_below
    from gitstate.history.ranges import resolve_range
    from gitstate.history.stores import CommitStore
    from gitstate.project.affected import affected as find
    from gitstate.project.affected import lags_behind

    with repository_at(directory or HERE) as repository:

        def lags(place: Place, header: Header) -> bool:
            from gitstate.coordination.locks import lock_for
            from gitstate.coordination.records import Records

            (records := Records(lock_for(repository, header, place.environment))).read()
            record = records.record
            return record.is_kept and (bool(record.attempted) or lags_behind(repository, head, place, record.applied))

        commits = resolve_range(repository, span)
        base, head = commits.base and CommitStore(repository, commits.base), CommitStore(repository, commits.head or "")
        top = repository if directory else repository.at("")
        found = find(top, base or None, head, environment, lags if pending else None)
        if any(diagnostic.severity == "error" for diagnostic in found.diagnostics):
            raise Failure(*found.diagnostics)
        gone = gone_below(top, head) if pending else []
    jobs = [
        {"project": place.project, "environment": place.environment, "directory": place.folder or "."}
        | {"stage": found.stages[place]}
        for place in found.places
    ]
    if output is Format.json:
        print(json.dumps({"include": jobs}))  # on one line, as a step's output must be
    else:
        emit([paint("{project}/{environment}  {directory}".format(**job)) for job in jobs], sys.stdout)
    problems = [*found.diagnostics, *(replace(each, severity="warning") for each in found.broken), *gone]
    emit(problem_lines(problems), sys.stderr)
    return Ending(1 if gone else 0, problems, matrix=jobs)
