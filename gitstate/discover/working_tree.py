"""The working tree's config, in which `include` may already name the file that is about to be written."""

from __future__ import annotations

from gitstate.history.files import Files
from gitstate.history.repository import Repository
from gitstate.history.stores import WorkingStore
from gitstate.project.project import Project


def working_project(repository: Repository, environment: str | None) -> Project:
    store = WorkingStore(repository)
    return Project(repository, store, environment, files=Files(store, may_grow=True))
