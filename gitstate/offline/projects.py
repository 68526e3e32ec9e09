"""Offline plans for one environment, for each of a project's, or for each in a repository that changed."""

from __future__ import annotations

from dataclasses import dataclass, field

from gitstate.changes.model import Plan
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
from gitstate.project.validate import merged_problems


@dataclass
class Review:
    span: Range
    several: bool  # whether more than one environment was asked for, however many there turn out to be
    plans: list[Plan] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)  # those that belong to no plan

    @property
    def failed(self) -> bool:
        return bool(errors_in(self.problems)) or any(plan.refused for plan in self.plans)


def review(
    repository: Repository, head: Store, environment: str | None, request: Request, *, every: bool, full_lookback: bool
) -> Review:
    span = request.span
    if every:
        found = affected(repository, CommitStore(repository, span.base) if span.base else None, head, environment)
        # What a plan would say itself is left to it.
        places, problems = found.places, [*(d for d in found.diagnostics if d.code != "does_not_load"), *found.broken]
    else:
        header = header_in(repository, Files(head))
        names = named_environments(header) or sample_environments(header) if environment is None else [environment]
        places, problems = [Place(repository.folder, header.project, name) for name in names], []
    result, failures = Review(span, every or len(places) > 1, problems=problems), dict[str, tuple[Diagnostic, ...]]()
    for place in places:
        name = f"{place.project}/{place.environment}" if every else place.environment
        try:
            project = Project(repository.at(place.folder), head, place.environment)
            result.plans.append(offline_plan(project, request, full_lookback=full_lookback))
            failures[name] = ()
        except GitError:
            raise
        except Failure as failure:
            if not result.several:
                raise
            failures[name] = failure.diagnostics
    result.problems += merged_problems(failures)
    return result
