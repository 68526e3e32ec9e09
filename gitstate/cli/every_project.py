"""`--all`: one command for each project in or below the folder."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from gitstate.apply.estate import EstateResult, EstateRun, Part
from gitstate.apply.run import Run, RunListener, RunOptions
from gitstate.cli.errors import Ending
from gitstate.cli.options import PlanFormat, refuse_for_all, runtime_with
from gitstate.cli.planning import run_of
from gitstate.config import Estate
from gitstate.coordination.applied import applied_project
from gitstate.coordination.previews import former_previews
from gitstate.coordination.to_destroy import project_to_destroy
from gitstate.diagnostics import Failure, error
from gitstate.history.files import Store
from gitstate.history.ranges import Range
from gitstate.history.readers import Readers, store_at
from gitstate.history.repository import Repository
from gitstate.plan.request import Request
from gitstate.project.dependencies import Dependencies, Place
from gitstate.project.project import Project
from gitstate.project.selection import Selection, check_found, check_parameters, select
from gitstate.report.estate.summary import diagnostics_of
from gitstate.report.estate.terminal import EstateTerminal
from gitstate.sdk import Runtime
from gitstate.values.inputs import Inputs


def run_every(
    repository: Repository,
    environment: str | None,
    only: Sequence[str] | None,
    request: Request,
    options: RunOptions,
    output: PlanFormat,
    parallelism: int,
    jobs: int,
    detailed: bool,
) -> Ending:
    """For `drift` and `destroy`, the request's range is HEAD alone, and each project then finds its own."""
    if request.exclude:
        refuse_for_all("--exclude")
    if request.span.merging and not request.dry_run:
        message = "`A...B` stands for a merge that has not happened, and only commits are applied."
        raise Failure(error("bad_range", message, "Add --dry-run, or merge and then use `A..B`."))
    store = store_at(repository, request.span.head)
    selection = _selected(repository, store, environment, only or (), request)
    dependencies, places = Dependencies(store, selection.places), dict.fromkeys(selection.places)
    check_parameters(store, places, "--set", request.inputs.parameters)
    check_parameters(store, places, "--skip-parameter", request.skipped_parameters)

    after, stages = dependencies.among(places), dependencies.stages(places)
    if request.destroy:
        after = _reversed(after)
    ordered = sorted(places, key=stages.__getitem__, reverse=request.destroy)
    parts, problems = [Part(place, stages[place]) for place in ordered], selection.problems + dependencies.diagnostics
    estate = EstateResult(request, repository.folder, environment, parts, problems, selection.left_out)

    # A question must follow its plan, with nothing printed in between.
    jobs = 1 if len(parts) < 2 or (options.approval == "ask" and not request.dry_run) else jobs
    terminal = EstateTerminal(estate, output.value, alone=jobs == 1)
    with closing(terminal), closing(Readers(repository, store)) as readers:

        def start(place: Place, runtime: Runtime) -> Run:
            return _run_for(*readers.mine(), place, request, options, runtime, terminal.of(place))

        EstateRun(estate, after, start, partial(runtime_with, parallelism), terminal, jobs).run()
    terminal.conclude()
    return ending_of_estate(estate, detailed)


def ending_of_estate(estate: EstateResult, detailed: bool) -> Ending:
    plans = [result.plan for result in estate.results]
    if estate.failed or not detailed:
        status = int(estate.failed)
    elif any(plan.changes for plan in plans) or any(part.waiting for part in estate.parts):
        status = 2
    else:
        status = int(not all(plan.complete for plan in plans))
    return Ending(status, diagnostics_of(estate), estate=estate)


def _selected(
    repository: Repository, store: Store, environment: str | None, only: Sequence[str], request: Request
) -> Selection:
    selection = select(store, repository.folder, environment, only)
    # A project whose header can't be read may have environments too.
    may_have_some = selection.problems or any(each.environments for each in selection.headers.values())
    if request.destroy and environment is None and may_have_some:
        message, remedy = "`destroy --all` is for one environment.", "Choose it with --env or GITSTATE_ENV."
        raise Failure(*selection.problems, error("environment_required", message, remedy))
    former = former_previews(repository, Estate.of(store), environment) if request.destroy and environment else ()
    if not only and (places := list(former)):
        return replace(selection, places=[*selection.places, *places])
    check_found(selection, repository.folder, environment)
    return selection


def _reversed(after: dict[Place, list[Place]]) -> dict[Place, list[Place]]:
    before: dict[Place, list[Place]] = {place: [] for place in after}
    for place, others in after.items():
        for other in others:
            before[other].append(place)
    return before


def _run_for(
    repository: Repository,
    store: Store,
    place: Place,
    request: Request,
    options: RunOptions,
    runtime: Runtime,
    listener: RunListener,
) -> Run:
    here = repository.at(place.folder)
    if request.destroy:
        project, span = project_to_destroy(here, place.project, place.environment, must_declare=True)
        request = replace(request, span=span)
    elif request.purpose == "drift":
        project, notes = applied_project(here, place.environment)
        request = replace(request, span=Range(project.store.commit, project.store.commit))
        options = replace(options, notes=notes)
    else:
        project = Project(here, store, place.environment)
    own = project.tree.parameters
    inputs = Inputs({name: value for name, value in request.inputs.parameters.items() if name in own}, os.environ)
    skipped = tuple(name for name in request.skipped_parameters if name in own)
    request = replace(request, inputs=inputs, skipped_parameters=skipped)
    return run_of(project, request, options, runtime, listener)
