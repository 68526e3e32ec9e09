"""A root module that may have no gitstate.yaml yet, as the project that it will be, with its real state."""

from __future__ import annotations

import posixpath
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from gitstate.config import CONFIG_NAME, DEFAULT_ENVIRONMENT
from gitstate.config.terraform.modules import VALUES_FILE
from gitstate.config.terraform.pin_file import PIN_FILE, text_of
from gitstate.diagnostics import Failure, error
from gitstate.history.repository import Repository
from gitstate.history.stores import Overlaid, WorkingStore
from gitstate.project.init import header_lines, name_from
from gitstate.project.project import Project
from gitstate.terraform.process.module_pins import pins_in_use
from gitstate.terraform.process.program import program_for
from gitstate.terraform.process.real_state import RealState, selected_workspace, state_in

OWN_FILES = (CONFIG_NAME, PIN_FILE, VALUES_FILE)


@dataclass(frozen=True)
class Newcomer:
    project: Project  # in the working tree, with `files`
    state: RealState
    files: dict[str, bytes]  # that are yet to be written, by their paths. Its store shows what is added here


def newcomer(repository: Repository, name: str | None, environment: str | None, file: Path | None) -> Newcomer:
    folder, files = repository.root / repository.folder, {}
    workspace = selected_workspace(folder)
    if not (folder / CONFIG_NAME).exists():
        environment = environment or (None if workspace == DEFAULT_ENVIRONMENT else workspace)
        # Folders with names such as `terraform` are in many repositories, and one account needs an owner for each.
        lines = header_lines(name or name_from(f"{repository.root.name}/{repository.folder}"), environment)
        lines += ["terraform:", "  workspaces: true"] if environment == workspace != DEFAULT_ENVIRONMENT else []
        files[posixpath.join(repository.folder, CONFIG_NAME)] = "\n".join([*lines, ""]).encode()
    project = Project(repository, Overlaid(WorkingStore(repository), files), environment)
    if not (module := project.tree.terraform):
        remedy = "Run this in the folder of a root module."
        raise Failure(error("not_terraform", f"There is no Terraform project in {folder}.", remedy))
    if name not in (None, project.header.project):
        message = f"{CONFIG_NAME} names the project {project.header.project}."
        raise Failure(error("usage", message, "Leave out --project.", project.where))
    if module.code.closed and not module.code.module_pins:
        with suppress(Failure):  # the plan then says which calls need a pin, and how to get one
            if pins := pins_in_use(repository.root, repository.folder, module.code.is_tofu):
                files[posixpath.join(repository.folder, PIN_FILE)] = text_of(pins).encode()
                project = Project(repository, Overlaid(WorkingStore(repository), files), environment)
    if file:
        return Newcomer(project, RealState.parse(file.read_bytes()), files)
    workspace = project.environment if module.workspaces else workspace
    return Newcomer(project, state_in(program_for(module, repository.root), folder, workspace), files)
