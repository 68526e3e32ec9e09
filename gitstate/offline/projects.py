"""Offline plans for one environment, for each of a project's, or for each in a repository that changed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gitstate.changes.model import Plan
from gitstate.config import Tree
from gitstate.diagnostics import Diagnostic, Failure, errors_in
from gitstate.history.files import Files, Store
from gitstate.history.ranges import Range
from gitstate.history.repository import GitError, Repository
from gitstate.history.stores import CommitStore
from gitstate.offline.planner import offline_plan
from gitstate.plan.request import Request
from gitstate.project.affected import affected
from gitstate.project.dependencies import Place
from gitstate.project.headers import header_in, named_environments, sample_environments
from gitstate.project.project import Project
from gitstate.project.selection import check_parameters, folders_below, select
from gitstate.project.validate import merged_problems
from gitstate.values.inputs import Inputs


@dataclass
class Review:
    span: Range
    several: bool  # whether more than one environment was asked for, however many there turn out to be
    plans: list[Plan] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)  # of each plan
    problems: list[Diagnostic] = field(default_factory=list)  # those that belong to no plan

    @property
    def failed(self) -> bool:
        return bool(errors_in(self.problems)) or any(plan.refused for plan in self.plans)


def review(
    repository: Repository,
    head: Store,
    environment: str | None,
    request: Request,
    *,
    every: bool,
    only: Sequence[str],
    full_lookback: bool,
) -> Review:
    span = request.span
    if every:
        found = affected(repository, CommitStore(repository, span.base) if span.base else None, head, environment)
        folders = set(folders_below(head, repository.folder, only))
        chosen = select(head, repository.folder, environment, only).places
        check_parameters(head, chosen, "--set", request.inputs.parameters)
        # What a plan would say itself is left to it.
        places = [place for place in found.places if place.folder in folders]
        problems = [*(d for d in found.diagnostics if d.code != "does_not_load"), *found.broken]
    else:
        header = header_in(repository, Files(head))
        names = named_environments(header) or sample_environments(header) if environment is None else [environment]
        places, problems = [Place(repository.folder, header.project, name) for name in names], []
    result, failures = Review(span, every or len(places) > 1, problems=problems), dict[str, tuple[Diagnostic, ...]]()
    for place in places:
        name = f"{place.project}/{place.environment}" if every else place.environment
        try:
            project = Project(repository.at(place.folder), head, place.environment)
            own = _for_its_parameters(request, project.tree) if every else request
            result.plans.append(offline_plan(project, own, full_lookback=full_lookback))
            result.places.append(place)
            failures[name] = ()
        except GitError:
            raise
        except Failure as failure:
            if not result.several:
                raise
            failures[name] = failure.diagnostics
    result.problems += merged_problems(failures)
    return result


def _for_its_parameters(request: Request, tree: Tree) -> Request:
    given = {name: value for name, value in request.inputs.parameters.items() if name in tree.parameters}
    return replace(request, inputs=Inputs(given, {}))
