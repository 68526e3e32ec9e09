"""`gitstate types`."""

from __future__ import annotations

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.options import HERE, Directory, Environment, Format, OutputFormat, repository_at
from gitstate.cli.printing import print_json
from gitstate.diagnostics import Failure, did_you_mean, error, warning
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit


class Use(StrEnum):
    plan = "plan"
    apply = "apply"
    discover = "discover"


def types(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Such as aws.sqs_queue.")] = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    terraform: Annotated[
        bool,
        typer.Option("--terraform", help="List the Terraform types that `tf` can find, each with its native type."),
    ] = False,
    policy: Annotated[bool, typer.Option("--policy", help="Print the IAM policy that this project needs.")] = False,
    use: Annotated[Use | None, typer.Option("--for", help="With --policy: what for. By default, apply.")] = None,
    lookback: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="With --policy: earlier commits to cover. By default, all.")
    ] = None,
    part: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="With --policy: the Nth part of one that is too large.")
    ] = None,
) -> None:
    """List the resource types, or describe one."""
    if terraform:
        if policy or use or part:
            raise Failure(error("usage", "--terraform can't go with --policy or --for.", "Give one of them."))
        _print_terraform_types(name, output)
        return
    if policy or use or part:
        _print_policy(name, directory, environment, use or Use.apply, lookback, part)
        return
    from gitstate.config import resource_types
    from gitstate.config.type_hints import hint_for
    from gitstate.report.types import index_lines, type_lines, type_record

    kinds = resource_types()
    if name is not None and name not in kinds:
        remedy = hint_for(name) or "`gitstate types` lists them."
        raise Failure(error("unknown_type", f"There is no type `{name}`.", remedy))
    if output is Format.json:
        print_json(types=[type_record(kinds[each]) for each in ([name] if name else sorted(kinds))])
    else:
        emit(type_lines(kinds[name]) if name else index_lines(kinds), sys.stdout)


def _print_terraform_types(name: str | None, output: Format) -> None:
    from gitstate.config.registry import terraform_tables
    from gitstate.report.types import terraform_lines, terraform_record
    from gitstate.sdk import TerraformType
    from gitstate.terraform.process.local_files import PATHS
    from gitstate.terraform.rebuild.state_only.kinds import ARGUMENTS

    entries: dict[str, TerraformType | None] = dict.fromkeys([*ARGUMENTS, *PATHS])
    for _, table in terraform_tables():
        entries |= {**table.types, **dict.fromkeys(table.templates)}
    if name is not None and name not in entries:
        remedy = did_you_mean(name, entries) or "`gitstate types --terraform` lists those that it can."
        message = f"`gitstate tf` can't find `{name}` without a line under `terraform.keys`."
        raise Failure(error("unknown_type", message, remedy))
    chosen = {each: entries[each] for each in ([name] if name else sorted(entries))}
    if output is Format.json:
        print_json(types=[terraform_record(*pair) for pair in chosen.items()])
    else:
        emit(terraform_lines(chosen), sys.stdout)


def _print_policy(
    name: str | None, directory: Path, environment: str | None, use: Use, lookback: int | None, part: int | None
) -> None:
    from gitstate.project.permissions import in_parts, needed_actions
    from gitstate.project.project import Project

    with repository_at(directory) as repository:
        if name:
            raise Failure(
                error("usage", "--policy is for a whole project.", f"`gitstate types {name}` lists its actions.")
            )
        needed = needed_actions(Project.at(repository, None, environment), use.value, lookback)
        parts = {provider: in_parts(provider, actions) for provider, actions in needed.items()}
        policies = [found for provider, actions in needed.items() if (found := provider.policy(actions))]
        if not policies:
            raise Failure(error("no_policy", "This project has no resources of a provider that uses policies."))
        documents = [found for provider, each in parts.items() for some in each if (found := provider.policy(some))]
        if part and part > len(documents):
            raise Failure(error("usage", f"There is no part {part}: the last is {len(documents)}."))
    remedy = f"To print it as {len(documents)} smaller policies, add `--part N`, for each N from 1 to {len(documents)}."
    for document, caveat in [documents[part - 1]] if part else policies:
        print(json.dumps(document, indent=2))
        if caveat:
            emit(problem_lines([warning("policy", caveat, remedy if documents != policies else "")]), sys.stderr)
