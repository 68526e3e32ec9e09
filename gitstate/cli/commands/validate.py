"""`gitstate validate`."""

from __future__ import annotations

import json
import sys
from typing import Annotated

import typer

from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat, repository_at
from gitstate.report.problems import problem_lines
from gitstate.report.style import counted, emit, paint


def validate(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    staged: Annotated[bool, typer.Option("--staged", help="Read the index, not the working tree.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Each project in or below the folder.")] = False,
) -> None:
    """Check the config, with no credentials and no network. Without --env, for every environment."""
    from gitstate.history.stores import IndexStore, WorkingStore
    from gitstate.project.validate import validate as check
    from gitstate.project.validate import validate_all
    from gitstate.report.document import document

    with repository_at(directory) as repository:
        store = IndexStore(repository) if staged else WorkingStore(repository)
        asked = repository, store, environment
        trees, warnings = validate_all(*asked) if every else (check(*asked), [])
    emit(problem_lines(warnings), sys.stderr)
    if output is Format.json:
        names = list(dict.fromkeys(tree.environment for tree in trees))
        project = trees[0].header.project if len({tree.folder for tree in trees}) == 1 else None
        fields = {"project": project, "environment": names[0] if len(names) == 1 else None}
        print(json.dumps(document(warnings, **fields, environments=names), indent=2))
    else:
        counts = (sum(not each.is_borrowed for each in tree.resources.values()) for tree in trees)
        sizes = [
            "a Terraform project" if tree.terraform else counted(count, "resource")
            for tree, count in zip(trees, counts, strict=True)
        ]
        emit([paint(f"{t.owner} is valid: {size}.", "green") for t, size in zip(trees, sizes, strict=True)], sys.stdout)
