"""The commands about config itself."""

from __future__ import annotations

import json
import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.options import (
    HERE,
    Directory,
    Environment,
    Format,
    OutputFormat,
    pairs,
    print_json,
    reporting,
    repository_at,
    runtime_with,
    warn_of_terraform,
)
from gitstate.cli.running import LOOKBACK
from gitstate.diagnostics import Failure, did_you_mean, error, warning
from gitstate.report.problems import problem_lines
from gitstate.report.style import counted, emit, paint


class Use(StrEnum):
    plan = "plan"
    apply = "apply"
    discover = "discover"


class GraphFormat(StrEnum):
    mermaid = "mermaid"
    dot = "dot"
    json = "json"
    text = "text"


def validate(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    staged: Annotated[bool, typer.Option("--staged", help="Read the index, not the working tree.")] = False,
    every: Annotated[bool, typer.Option("--all", help="Each project in or below the folder.")] = False,
) -> None:
    """Check the config, with no credentials and no network. Without --env, for every environment."""
    with repository_at(directory, output) as repository:
        from gitstate.history.stores import IndexStore, WorkingStore
        from gitstate.project.validate import validate as check
        from gitstate.project.validate import validate_all
        from gitstate.report.document import document

        store = IndexStore(repository) if staged else WorkingStore(repository)
        trees = (validate_all if every else check)(repository, store, environment)
    if output is Format.json:
        names = list(dict.fromkeys(tree.environment for tree in trees))
        project = trees[0].header.project if len({tree.folder for tree in trees}) == 1 else None
        fields = {"project": project, "environment": names[0] if len(names) == 1 else None}
        print(json.dumps(document((), **fields, environments=names), indent=2))
    else:
        sizes = ["a Terraform project" if t.terraform else counted(len(t.resources), "resource") for t in trees]
        emit([paint(f"{t.owner} is valid: {size}.", "green") for t, size in zip(trees, sizes, strict=True)], sys.stdout)


def graph(
    directory: Directory = HERE,
    environment: Environment = None,
    output: Annotated[GraphFormat, typer.Option("--format", help="`text` is Mermaid.")] = GraphFormat.mermaid,
) -> None:
    """Draw what depends on what, from the working tree."""
    with repository_at(directory, output) as repository:
        from gitstate.project.project import Project
        from gitstate.report.graph import dot, graph_records, mermaid

        warn_of_terraform(project := Project.at(repository, None, environment))
        tree = project.tree
    if output is GraphFormat.json:
        print_json(project=tree.header.project, environment=tree.environment, resources=graph_records(tree))
    else:
        print(dot(tree) if output is GraphFormat.dot else mermaid(tree))


def types(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Such as aws.sqs_queue.")] = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    policy: Annotated[bool, typer.Option("--policy", help="Print the IAM policy that this project needs.")] = False,
    use: Annotated[Use | None, typer.Option("--for", help="With --policy: what for. By default, apply.")] = None,
) -> None:
    """List the resource types, or describe one."""
    if policy or use:
        _print_policy(name, directory, environment, output, use or Use.apply)
        return
    with reporting(output):
        from gitstate.config import resource_types
        from gitstate.report.types import index_lines, type_lines, type_record

        kinds = resource_types()
        if name is not None and name not in kinds:
            remedy = did_you_mean(name, kinds) or "`gitstate types` lists them."
            raise Failure(error("unknown_type", f"There is no type `{name}`.", remedy))
    if output is Format.json:
        print_json(types=[type_record(kinds[each]) for each in ([name] if name else sorted(kinds))])
    else:
        emit(type_lines(kinds[name]) if name else index_lines(kinds), sys.stdout)


def _print_policy(name: str | None, directory: Path, environment: str | None, output: Format, use: Use) -> None:
    with repository_at(directory, output) as repository:
        from gitstate.project.permissions import needed_actions
        from gitstate.project.project import Project

        if name:
            raise Failure(
                error("usage", "--policy is for a whole project.", f"`gitstate types {name}` lists its actions.")
            )
        needed = needed_actions(Project.at(repository, None, environment), use.value, LOOKBACK)
        policies = [found for provider, actions in needed.items() if (found := provider.policy(actions))]
        if not policies:
            raise Failure(error("no_policy", "This project has no resources of a provider that uses policies."))
    for document, caveat in policies:
        print(json.dumps(document, indent=2))
        emit(problem_lines([warning("policy", caveat)] if caveat else []), sys.stderr)


def schema(directory: Directory = HERE, environment: Environment = None, output: OutputFormat = Format.json) -> None:
    """Print a JSON Schema of gitstate.yaml, for completion in an editor."""
    with reporting(Format.text):
        from gitstate.config import editor_schema

        print(json.dumps(editor_schema(), indent=2))


def init(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    project: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the folder's name.")] = None,
    provider: Annotated[str | None, typer.Option(metavar="NAME", help="By default, the first by name.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A provider setting, such as the region.")
    ] = None,
) -> None:
    """Write a starter gitstate.yaml, pinned to the account that your credentials lead to."""
    with reporting(output):
        from gitstate.project.init import write_starter

        path = write_starter(directory, project, provider, pairs(settings), environment, runtime_with())
        try:
            from gitstate.history.repository import Repository

            Repository(directory).close()
        except Failure as failure:
            emit(problem_lines([replace(each, severity="warning") for each in failure.diagnostics]), sys.stderr)
    if output is Format.json:
        print_json(file=str(path))
    else:
        emit(
            [paint(f"Wrote {path}. Add resources, preview with `gitstate plan`, commit, then `gitstate reconcile`.")],
            sys.stdout,
        )


COMMANDS = (validate, graph, types, schema, init)
