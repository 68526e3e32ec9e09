"""Checks config from git alone, with no credentials and no network."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gitstate.config import Tree, declares
from gitstate.diagnostics import Diagnostic, Failure, some
from gitstate.history.files import Files, Store
from gitstate.history.repository import Repository
from gitstate.history.stores import CommitStore
from gitstate.project.dependencies import Dependencies, Place
from gitstate.project.headers import header_in, headers, is_below, sample_environments
from gitstate.project.producers import broken_lookups
from gitstate.project.project import Project


def validate(repository: Repository, store: Store, environment: str | None) -> list[Tree]:
    """With no environment given, each that is declared, and one made-up name for each glob."""
    names = sample_environments(header_in(repository, Files(store))) if environment is None else [environment]
    trees, failures = [], dict[str, Sequence[Diagnostic]]((name, ()) for name in names)
    for name in names:
        try:
            trees.append(Project(repository, store, name).tree)
        except Failure as failure:
            failures[name] = failure.diagnostics
    if problems := merged_problems(failures):
        raise Failure(*problems)
    return trees


def validate_all(repository: Repository, store: Store, environment: str | None) -> tuple[list[Tree], list[Diagnostic]]:
    """Each project in or below the repository's folder, and the warnings about how they depend on each other."""
    trees, problems = list[Tree](), list[Diagnostic]()
    for folder, header in headers(store):
        if is_below(folder, repository.folder) and not (header and environment and not declares(header, environment)):
            try:
                trees += validate(repository.at(folder), store, environment)
            except Failure as failure:
                problems += failure.diagnostics
    # The files may be a commit in the making, or in CI the one that was just made.
    last = repository.commit("HEAD")
    for commit in filter(None, [last, last and repository.first_parent(last)]):
        before = CommitStore(repository, commit)
        problems += [problem for tree in trees for problem in broken_lookups(tree, before, store)]
    if problems:
        raise Failure(*dict.fromkeys(problems))
    places = [Place(tree.folder, tree.header.project, tree.environment) for tree in trees]
    return trees, Dependencies(store, places).diagnostics


def merged_problems(failures: Mapping[str, Sequence[Diagnostic]]) -> list[Diagnostic]:
    """From each environment's problems, one of each, which names its environments unless all have it."""
    places = defaultdict[Diagnostic, list[str]](list)
    for name, problems in failures.items():
        for problem in dict.fromkeys(problems):
            places[problem].append(name)
    return [
        problem if len(where) == len(failures) else replace(problem, message=f"{problem.message} (in {some(where)})")
        for problem, where in places.items()
    ]
