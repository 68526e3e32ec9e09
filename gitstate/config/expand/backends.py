"""The states that the projects of one commit had before gitstate ran them. No project is loaded to tell."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from gitstate.config import limits
from gitstate.config.expand import options
from gitstate.config.expand.header import declares
from gitstate.config.expand.includes import Sources
from gitstate.config.expressions.evaluator import Evaluator
from gitstate.config.expressions.file_functions import FileFunctions
from gitstate.config.problems import Problems
from gitstate.config.terraform.modules import Modules
from gitstate.config.terraform.state_blocks import backend_of
from gitstate.config.terraform.states import DEFAULT_WORKSPACE, Backend, State, flattened
from gitstate.config.tree import DEFAULT_ENVIRONMENT, Header
from gitstate.config.yaml.document import LinedDict, Node
from gitstate.diagnostics import Failure
from gitstate.history.files import FileError, Files, Store


@dataclass(frozen=True)
class Keeper:
    """One environment of one project, and its state."""

    header: Header
    folder: str
    environment: str
    backend: Backend
    workspace: str

    @property
    def owner(self) -> str:
        return f"{self.header.project}/{self.environment}"

    def surely_keeps(self, state: State) -> bool:
        return self.backend.state(self.workspace).is_surely(state)

    def may_keep(self, state: State) -> bool:
        return any(state.may_be(each) for each in self.backend.possible())


def keepers(store: Store, headers: Mapping[str, Header | None], environment: str) -> list[Keeper]:
    """Of each named environment, and of one more where it has a state of its own."""

    def work_out() -> Iterator[Keeper]:
        for folder, header in ((folder, header) for folder, header in headers.items() if header):
            names = [name for name in header.environments or (DEFAULT_ENVIRONMENT,) if "*" not in name]
            yield from (named := [_keeper(store, folder, header, name) for name in names])
            if environment not in names and declares(header, environment):
                one = _keeper(store, folder, header, environment)
                if not any((each.backend, each.workspace) == (one.backend, one.workspace) for each in named):
                    yield one

    return store.once((Keeper, environment), lambda: list(work_out()))


def written_backend(store: Store, folder: str) -> Backend | None:
    def work_out() -> Backend | None:
        with suppress(FileError):  # the commit has no such folder
            return backend_of(Modules(Files(store), folder, (), True))
        return None

    return store.once((Backend, folder), work_out)


def completed(backend: Backend | None, folder: str, section: Mapping[str, Any]) -> Backend:
    """With what `terraform.backend` gives, as `-backend-config` would."""
    backend = backend or Backend("local", {"path": "terraform.tfstate", "workspace_dir": "terraform.tfstate.d"}, folder)
    return replace(backend, arguments={**backend.arguments, **flattened(section.get("backend", {}))})


def only(layer: Node, settings: set[str]) -> Node:
    """A layer with just some of the settings in its `terraform` section."""
    if not isinstance(layer["terraform"].value, LinedDict):
        return layer
    fields, section = LinedDict(layer.value), LinedDict(layer["terraform"].value)
    fields.lines, section.lines, fields["terraform"] = layer.value.lines, layer["terraform"].value.lines, section
    for name in section.keys() - settings:
        del section[name]
    return replace(layer, value=fields)


def _keeper(store: Store, folder: str, header: Header, environment: str) -> Keeper:
    files, problems, budget, section = Files(store), Problems(), limits.Budget(), dict[str, Any]()
    with suppress(Failure), problems.noting():  # the project's own load says what is wrong
        root = only(Sources(files, problems, budget).root(folder), {"backend", "workspaces"})
        evaluator = Evaluator(FileFunctions(files, budget, True), problems, budget)
        names = {"project": header.project, "environment": environment}
        section = options.static_fields(root, ["terraform"], evaluator, names).get("terraform", {})
    workspace = environment if section.get("workspaces") else DEFAULT_WORKSPACE
    return Keeper(header, folder, environment, completed(written_backend(store, folder), folder, section), workspace)
