"""Checks config from git alone, with no credentials and no network."""

from __future__ import annotations

import re

from gitstate.config import DEFAULT_ENVIRONMENT, Header, Tree, declares
from gitstate.diagnostics import Diagnostic, Failure
from gitstate.history.files import Files, Store
from gitstate.history.repository import Repository
from gitstate.plan.project import Project, header_in


def validate(repository: Repository, store: Store, environment: str | None) -> list[Tree]:
    """With no environment given, each that is declared, and one made-up name for each glob."""
    names = [environment] if environment else _samples(header_in(repository, Files(store)))
    trees, problems = [], list[Diagnostic]()
    for name in names:
        try:
            trees.append(Project(repository, store, name).tree)
        except Failure as failure:
            problems += failure.diagnostics
    if problems:
        raise Failure(*dict.fromkeys(problems))
    return trees


def _samples(header: Header) -> list[str]:
    names = [re.sub(r"[*?]", "1", pattern) for pattern in header.environments or (DEFAULT_ENVIRONMENT,)]
    return [name for name in dict.fromkeys(names) if declares(header, name)]
