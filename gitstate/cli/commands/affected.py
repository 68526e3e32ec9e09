"""`gitstate affected`."""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from functools import cache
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
    from gitstate.project.record import Record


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
    from gitstate.config import Estate
    from gitstate.coordination.gone import gone_below
    from gitstate.history.ranges import resolve_range
    from gitstate.history.stores import CommitStore
    from gitstate.hosts.schedule import Schedule
    from gitstate.project.affected import affected as find
    from gitstate.project.affected import lags_behind
    from gitstate.project.waiting import awaited_by

    with repository_at(directory or HERE) as repository:

        @cache
        def record_of(place: Place, header: Header) -> Record:
            from gitstate.coordination.locks import lock_for
            from gitstate.coordination.records import Records

            (records := Records(lock_for(repository, header, place.environment))).read()
            return records.record

        def lags(place: Place, header: Header) -> bool:
            record = record_of(place, header)
            return record.is_kept and (bool(record.attempted) or lags_behind(repository, head, place, record.applied))

        def earlier(place: Place) -> set[str]:
            header = Estate.of(head).headers[place.folder]
            return set(filter(None, [commits.base, *(record_of(place, header).commits if header else ())]))

        commits = resolve_range(repository, span)
        base, head = commits.base and CommitStore(repository, commits.base), CommitStore(repository, commits.head or "")
        top = repository if directory else repository.at("")
        found = find(top, base or None, head, environment, lags if pending else None)
        if any(diagnostic.severity == "error" for diagnostic in found.diagnostics):
            raise Failure(*found.diagnostics)
        gone = gone_below(top, head) if pending else []
        # Only what is merged is applied, and only then does order matter.
        ordered = pending and len(found.places) > 1
        awaited = awaited_by(repository, head, {place: earlier(place) for place in found.places}) if ordered else {}
    schedule = Schedule(found.stages, found.after if ordered else {}, awaited)
    jobs = [job.entry for job in schedule.listed]
    if output is Format.json:
        print(json.dumps({"include": jobs}))  # on one line, as a step's output must be
    else:
        emit([paint("{project}/{environment}  {directory}".format(**job)) for job in jobs], sys.stdout)
    problems = [*found.diagnostics, *(replace(each, severity="warning") for each in found.broken), *gone]
    emit(problem_lines(problems), sys.stderr)
    return Ending(1 if gone else 0, problems, schedule=schedule)
