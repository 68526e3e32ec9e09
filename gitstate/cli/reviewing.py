"""The commands that read git alone: no credentials, and no call to any provider."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gitstate.cli.options import (
    HERE,
    Directory,
    Environment,
    Finished,
    Format,
    OutputFormat,
    PlanFormat,
    PlanOutput,
    Settings,
    pairs,
    print_json,
    repository_at,
    warn_of_terraform,
)
from gitstate.cli.running import LOOKBACK, Detailed, Exclude, MassDelete, finish, request_for
from gitstate.diagnostics import Failure, error
from gitstate.report.problems import problem_lines, problem_record
from gitstate.report.style import emit, paint

if TYPE_CHECKING:
    from gitstate.config import Header
    from gitstate.offline.projects import Review
    from gitstate.project.affected import Place

AnyEnvironment = Annotated[
    str | None,
    typer.Option("--env", envvar="GITSTATE_ENV", metavar="NAME", help="By default, each that the config names."),
]


def diff(
    span: Annotated[str | None, typer.Argument(metavar="RANGE", help="By default, HEAD to the working tree.")] = None,
    directory: Directory = HERE,
    environment: AnyEnvironment = None,
    output: PlanOutput = PlanFormat.text,
    staged: Annotated[bool, typer.Option("--staged", help="From HEAD to the index.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Each project in or below the folder that changed.")] = False,
    settings: Settings = None,
    exclude: Exclude = None,
    lookback: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Earlier commits to search for what `protect` has kept.")
    ] = None,
    allow_mass_delete: MassDelete = False,
    detailed: Detailed = False,
) -> None:
    """Show what a range changes, from git alone. It reads nothing live, and needs no credentials."""
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import Range, resolve_range
        from gitstate.history.stores import CommitStore, IndexStore, WorkingStore
        from gitstate.offline.projects import review
        from gitstate.report.offline import show_review

        if staged and span is not None:
            raise Failure(error("usage", "--staged compares HEAD with the index, so it takes no range."))
        commits = Range(repository.commit("HEAD"), None) if span is None else resolve_range(repository, span)
        local = IndexStore if staged else WorkingStore
        head = CommitStore(repository, commits.head) if commits.head else local(repository)
        depth = LOOKBACK if lookback is None else lookback
        request = request_for(commits, pairs(settings), exclude, lookback=depth, allow_mass_delete=allow_mass_delete)
        result = review(repository, head, environment, request, every=every, full_lookback=lookback is not None)
        if output is PlanFormat.markdown:
            _comment(result, detailed)
    show_review(result, output is PlanFormat.json)
    changes = detailed and any(plan.changes for plan in result.plans)
    raise Finished(1 if result.failed else 2 if changes else 0, problems=result.diagnostics)


def _comment(review: Review, detailed: bool) -> None:
    from gitstate.apply.run import Result
    from gitstate.report.terminal import Terminal

    if review.several:
        message = "A Markdown comment is about one environment of one project."
        raise Failure(error("environment_required", message, "Choose it with -C and --env. `affected` lists them."))
    result = Result(review.plans[0])
    Terminal("markdown").conclude(result)
    finish(result, detailed)


def affected(
    span: Annotated[str, typer.Argument(metavar="RANGE", help="BASE..HEAD, or BASE...HEAD for a pull request.")],
    directory: Annotated[
        Path | None, typer.Option("-C", metavar="DIR", help="Only the projects in or below this folder.")
    ] = None,
    environment: AnyEnvironment = None,
    output: OutputFormat = Format.json,
    pending: Annotated[
        bool, typer.Option("--pending", help="Also those that lag behind the head. Reads the bookmarks.")
    ] = False,
) -> None:
    """List the projects and environments that a range changes, as a CI matrix."""
    with repository_at(directory or HERE, output) as repository:
        from gitstate.history.ranges import resolve_range
        from gitstate.history.stores import CommitStore
        from gitstate.project.affected import affected as find
        from gitstate.project.affected import lags_behind

        def lags(place: Place, header: Header) -> bool:
            from gitstate.coordination.bookmark import Bookmark
            from gitstate.coordination.locks import lock_for

            lock = lock_for(repository, header, place.environment)
            (bookmark := Bookmark(lock)).read()
            return lock.refs is not None and lags_behind(repository, head, place, bookmark.commit)

        commits = resolve_range(repository, span)
        base, head = commits.base and CommitStore(repository, commits.base), CommitStore(repository, commits.head or "")
        top = repository if directory else repository.at("")
        found = find(top, base or None, head, environment, lags if pending else None)
        if any(diagnostic.severity == "error" for diagnostic in found.diagnostics):
            raise Failure(*found.diagnostics)
    jobs = [
        {"project": place.project, "environment": place.environment, "directory": place.folder or "."}
        for place in found.places
    ]
    if output is Format.json:
        print(json.dumps({"include": jobs}))  # on one line, as a step's output must be
    else:
        emit([paint("{project}/{environment}  {directory}".format(**job)) for job in jobs], sys.stdout)
    emit(problem_lines(found.diagnostics), sys.stderr)
    raise Finished(0, problems=found.diagnostics)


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
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import current_commit, deepen
        from gitstate.history.stores import CommitStore
        from gitstate.offline.log import object_log
        from gitstate.project.project import Project
        from gitstate.report.log import event_lines, event_record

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


COMMANDS = (diff, affected, log)
