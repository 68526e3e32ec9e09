"""Checks config from git alone, with no credentials and no network."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from gitstate.config import Tree
from gitstate.diagnostics import Diagnostic, Failure
from gitstate.history.files import Files, Store
from gitstate.history.repository import Repository
from gitstate.plan.project import Project, header_in, sample_environments, some


def validate(repository: Repository, store: Store, environment: str | None) -> list[Tree]:
    """With no environment given, each that is declared, and one made-up name for each glob."""
    names = sample_environments(header_in(repository, Files(store))) if environment is None else [environment]
    trees, problems = [], defaultdict[Diagnostic, list[str]](list)
    for name in names:
        try:
            trees.append(Project(repository, store, name).tree)
        except Failure as failure:
            for problem in dict.fromkeys(failure.diagnostics):
                problems[problem].append(name)
    if problems:
        raise Failure(
            *(
                problem if where == names else replace(problem, message=f"{problem.message} (in {some(where)})")
                for problem, where in problems.items()
            )
        )
    return trees
