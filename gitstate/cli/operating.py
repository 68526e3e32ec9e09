"""The commands that look at, or free, what runs have left."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from gitstate.cli.options import (
    HERE,
    Directory,
    Environment,
    Format,
    OutputFormat,
    Settings,
    pairs,
    print_json,
    repository_at,
    runtime_with,
    warn_of_terraform,
)
from gitstate.cli.running import LOOKBACK
from gitstate.diagnostics import Failure, did_you_mean, error
from gitstate.report.style import emit, paint


def status(directory: Directory = HERE, environment: Environment = None, output: OutputFormat = Format.text) -> None:
    """Show each environment's applied commit, what is pending, and who holds the lock."""
    with repository_at(directory, output) as repository:
        from gitstate.coordination.status import statuses
        from gitstate.history.ranges import current_commit, deepen
        from gitstate.project.headers import choose_environment, header_at
        from gitstate.report.status import status_lines, status_record

        head = current_commit(repository)
        deepen(repository)
        header = header_at(repository, head)
        found = statuses(repository, header, head, environment and choose_environment(header, environment))
    if output is Format.json:
        print_json(project=header.project, head=head, environments=[status_record(item) for item in found])
    else:
        emit([line for item in found for line in status_lines(header.project, item)], sys.stdout)


def unlock(
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accepted for scripts: this never asks.")] = False,
) -> None:
    """Free the lock. A run that still holds it stops writing when it next tries to renew it."""
    with repository_at(directory, output) as repository:
        from gitstate.coordination.locks import lock_for
        from gitstate.history.ranges import current_commit
        from gitstate.project.headers import choose_environment, header_at
        from gitstate.report.status import lease_record

        header = header_at(repository, current_commit(repository))
        name = choose_environment(header, environment)
        lock = lock_for(repository, header, name)
        freed = lock.force_free()
    if output is Format.json:
        print_json(project=header.project, environment=name, freed=lease_record(freed))
    else:
        text = f"Freed {lock.owner}, which was held by {freed.describe()}." if freed else f"{lock.owner} is not locked."
        emit([paint(text)], sys.stdout)


def outputs(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Print only this one, bare.")] = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    settings: Settings = None,
) -> None:
    """Show the outputs of HEAD's config, from the live objects."""
    with repository_at(directory, output) as repository:
        from gitstate.history.ranges import Range, current_commit
        from gitstate.plan.outputs import read_outputs
        from gitstate.plan.request import Request
        from gitstate.project.project import Project
        from gitstate.values.inputs import HIDDEN, Inputs

        head = current_commit(repository)
        project = Project.at(repository, head, environment)
        warn_of_terraform(project)
        if name is not None and name not in project.tree.outputs:
            raise Failure(
                error("unknown_output", f"There is no output `{name}`.", did_you_mean(name, project.tree.outputs))
            )
        request = Request(Range(head, head), Inputs(pairs(settings), os.environ), dry_run=True, lookback=LOOKBACK)
        values = read_outputs(project, [name] if name else project.tree.outputs, request, runtime_with())
        if name and values[name].sensitive and output is Format.text:
            raise Failure(error("sensitive", f"The output `{name}` comes from a secret, and is never printed."))
    if output is Format.json:
        records = {key: asdict(item) for key, item in values.items()}
        print_json(project=project.header.project, environment=project.environment, head=head, outputs=records)
    elif name:
        text = value if isinstance(value := values[name].value, str) else json.dumps(value)
        print("\n".join(map(paint, text.split("\n"))) if sys.stdout.isatty() else text)
    else:
        shown = {
            key: HIDDEN if item.sensitive else json.dumps(item.value, ensure_ascii=False)
            for key, item in values.items()
        }
        emit([paint(f"{key}: {text}") for key, text in shown.items()], sys.stdout)


COMMANDS = (status, unlock, outputs)
