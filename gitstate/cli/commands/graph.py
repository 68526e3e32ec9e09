"""`gitstate graph`."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

import typer

from gitstate.cli.options import HERE, Directory, Environment, repository_at
from gitstate.cli.printing import print_json, warn_of_terraform


class GraphFormat(StrEnum):
    mermaid = "mermaid"
    dot = "dot"
    json = "json"
    text = "text"


def graph(
    directory: Directory = HERE,
    environment: Environment = None,
    output: Annotated[GraphFormat, typer.Option("--format", help="`text` is Mermaid.")] = GraphFormat.mermaid,
) -> None:
    """Draw what depends on what, from the working tree."""
    from gitstate.project.project import Project
    from gitstate.report.graph import dot, graph_records, mermaid

    with repository_at(directory) as repository:
        warn_of_terraform(project := Project.at(repository, None, environment))
        tree = project.tree
    if output is GraphFormat.json:
        print_json(project=tree.header.project, environment=tree.environment, resources=graph_records(tree))
    else:
        print(dot(tree) if output is GraphFormat.dot else mermaid(tree))
