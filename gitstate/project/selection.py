"""Which environments of which projects `--all` means."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from gitstate.config import CONFIG_NAME, DEFAULT_ENVIRONMENT, Estate, Header, declares
from gitstate.diagnostics import Diagnostic, Failure, did_you_mean, error
from gitstate.history.files import Store
from gitstate.project.dependencies import Place
from gitstate.project.headers import checked_name, config_path, is_below, named_environments


@dataclass
class Selection:
    headers: dict[str, Header] = field(default_factory=dict)  # by folder
    places: list[Place] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)  # of the projects whose very names can't be read

    @property
    def left_out(self) -> list[str]:
        """The projects that lack the environment, or that have only globs."""
        chosen = {place.folder for place in self.places}
        return [header.project for folder, header in self.headers.items() if folder not in chosen]


def select(store: Store, top: str, environment: str | None, only: Sequence[str] = ()) -> Selection:
    estate, selection = Estate.of(store), Selection()
    for folder in folders_below(store, top, only):
        if header := estate.headers[folder]:
            selection.headers[folder] = header
            selection.places += [Place(folder, header.project, name) for name in environments(header, environment)]
        else:
            selection.problems += estate.loaded(folder, DEFAULT_ENVIRONMENT).problems
    return selection


def check_found(selection: Selection, top: str, environment: str | None) -> None:
    """A misspelled folder or environment would otherwise succeed at nothing."""
    if not selection.headers and not selection.problems:
        message = f"There is no {CONFIG_NAME} in or below {top or 'the root of this repository'}."
        raise Failure(error("no_config", message, "Name a folder with -C, and commit its projects."))
    if environment is not None:
        check_declared(environment, [] if selection.problems else selection.headers.values())


def check_parameters(store: Store, places: Iterable[Place], option: str, names: Collection[str]) -> None:
    """Each goes to the projects that have it, and at least one must."""
    loads = [Estate.of(store).loaded(place.folder, place.environment) for place in (places if names else ())]
    known = {name for each in loads if each.tree for name in each.tree.parameters}
    if unknown := [name for name in names if name not in known]:
        message = f"{option} {unknown[0]}: no project has such a parameter."
        remedy = did_you_mean(unknown[0], known) or f"List it under `parameters` in a {CONFIG_NAME}."
        raise Failure(
            *(problem for each in loads for problem in each.problems[:1]), error("unknown_parameter", message, remedy)
        )


def folders_below(store: Store, top: str, only: Sequence[str] = ()) -> list[str]:
    """`only` are relative to `top`."""
    if "" in only:  # as an unset variable gives
        raise Failure(error("usage", "--only needs a folder.", "For the project in this very folder, write `.`."))
    folders = [folder for folder in Estate.of(store).headers if is_below(folder, top)]
    wanted = {posixpath.normpath(posixpath.join(top, each)): each for each in only}
    chosen = [folder for folder in folders if not only or wanted.pop(folder or ".", None) is not None]
    for folder, given in wanted.items():
        message = f"--only {given}: there is no {config_path(folder)} among the projects."
        raise Failure(error("no_config", message, did_you_mean(folder, folders)))
    return chosen


def environments(header: Header, asked: str | None) -> list[str]:
    return named_environments(header) if asked is None else [asked] if declares(header, asked) else []


def check_declared(environment: str, known: Collection[Header]) -> None:
    checked_name(environment, "an environment")
    if known and not any(declares(header, environment) for header in known):
        names = {name for header in known for name in header.environments}
        message = f"No project has an environment `{environment}`."
        raise Failure(error("unknown_environment", message, did_you_mean(environment, names)))
