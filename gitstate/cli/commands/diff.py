"""`gitstate diff`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    LOOKBACK,
    AnyEnvironment,
    Detailed,
    Directory,
    Exclude,
    MassDelete,
    Only,
    PlanFormat,
    PlanOutput,
    Settings,
    is_for_all,
    pairs,
    repository_at,
)
from gitstate.cli.planning import ending_of, request_for
from gitstate.diagnostics import Failure, error
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit

if TYPE_CHECKING:
    from gitstate.offline.projects import Review
    from gitstate.plan.request import Request


def diff(
    span: Annotated[str | None, typer.Argument(metavar="RANGE", help="By default, HEAD to the working tree.")] = None,
    directory: Directory = HERE,
    environment: AnyEnvironment = None,
    output: PlanOutput = PlanFormat.text,
    staged: Annotated[bool, typer.Option("--staged", help="From HEAD to the index.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Each project in or below the folder that changed.")] = False,
    only: Only = None,
    settings: Settings = None,
    exclude: Exclude = None,
    lookback: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Earlier commits to search for what `protect` has kept.")
    ] = None,
    allow_mass_delete: MassDelete = False,
    detailed: Detailed = False,
) -> Ending:
    """Show what a range changes, from git alone. It reads nothing live, and needs no credentials."""
    from gitstate.history.ranges import Range, resolve_range
    from gitstate.history.stores import CommitStore, IndexStore, WorkingStore
    from gitstate.offline.projects import review
    from gitstate.report.offline import review_diagnostics, show_review

    with repository_at(directory) as repository:
        if staged and span is not None:
            raise Failure(error("usage", "--staged compares HEAD with the index, so it takes no range."))
        commits = Range(repository.commit("HEAD"), None) if span is None else resolve_range(repository, span)
        local = IndexStore if staged else WorkingStore
        head = CommitStore(repository, commits.head) if commits.head else local(repository)
        depth = LOOKBACK if lookback is None else lookback
        request = request_for(commits, pairs(settings), exclude, lookback=depth, allow_mass_delete=allow_mass_delete)
        result = review(
            repository,
            head,
            environment,
            request,
            every=is_for_all(every, only),
            only=only or (),
            full_lookback=lookback is not None,
        )
        if output is PlanFormat.markdown and every:
            return _comment_on_all(result, request, repository.folder, environment, detailed)
        if output is PlanFormat.markdown:
            return _comment(result, detailed)
    show_review(result, output is PlanFormat.json)
    changes = detailed and any(plan.changes for plan in result.plans)
    return Ending(1 if result.failed else 2 if changes else 0, review_diagnostics(result))


def _comment_on_all(review: Review, request: Request, folder: str, environment: str | None, detailed: bool) -> Ending:
    from gitstate.apply.estate import EstateResult, Part
    from gitstate.apply.run import Result
    from gitstate.cli.every_project import ending_of_estate
    from gitstate.report.estate.markdown import estate_comment

    parts = [Part(place, results=[Result(plan)]) for place, plan in zip(review.places, review.plans, strict=True)]
    estate = EstateResult(request, folder, environment, parts, review.problems)
    ending = ending_of_estate(estate, detailed)
    emit([estate_comment(estate)], sys.stdout)
    emit(problem_lines(ending.diagnostics), sys.stderr)
    return ending


def _comment(review: Review, detailed: bool) -> Ending:
    from gitstate.apply.run import Result
    from gitstate.report.terminal import Terminal

    if review.several:
        message = "A Markdown comment is about one environment of one project."
        raise Failure(error("environment_required", message, "Choose it with --env, or pass --all."))
    result = Result(review.plans[0])
    Terminal("markdown").conclude(result)
    return ending_of(result, detailed)
