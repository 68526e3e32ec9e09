"""`gitstate tf pin`."""

from __future__ import annotations

from typing import Annotated

import typer

from gitstate.cli.options import HERE, Directory, Environment, repository_at
from gitstate.diagnostics import Failure, error


def pin(
    directory: Directory = HERE,
    environment: Environment = None,
    upgrade: Annotated[bool, typer.Option("--upgrade", help="Take the newest versions that the code allows.")] = False,
) -> None:
    """Write gitstate.modules.json, with an exact version for each remote module whose code leaves it open."""
    from gitstate.config.terraform.pin_file import PIN_FILE
    from gitstate.project.project import Project
    from gitstate.terraform.process import module_pins

    with repository_at(directory) as repository:
        tree = Project.at(repository, None, environment).tree
        if not tree.terraform:
            raise Failure(error("not_terraform", f"{tree.header.project} is not a Terraform project."))
        before, pins = tree.terraform.code.module_pins, module_pins.pin(repository, tree, upgrade)
    for name, each in sorted(pins.items()):
        old = before.get(name, each)
        print(
            f"{name}  {each.version or each.commit}" + (f"  (was {old.version or old.commit})" if old != each else "")
        )
    print(f"Commit {PIN_FILE}." if pins != before else "The pins are up to date." if pins else "No module needs a pin.")
