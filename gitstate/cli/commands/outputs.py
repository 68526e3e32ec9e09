"""`gitstate outputs`."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

import typer

from gitstate.cli.options import (
    HERE,
    LOOKBACK,
    Directory,
    Environment,
    Format,
    OutputFormat,
    Settings,
    pairs,
    repository_at,
    runtime_with,
)
from gitstate.cli.printing import print_json
from gitstate.diagnostics import Failure, did_you_mean, error
from gitstate.report.style import emit, paint


def outputs(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Print only this one, bare.")] = None,
    directory: Directory = HERE,
    environment: Environment = None,
    output: OutputFormat = Format.text,
    settings: Settings = None,
) -> None:
    """Show the outputs of HEAD's config, from the live objects."""
    from gitstate.coordination.locks import lock_for
    from gitstate.coordination.records import Records
    from gitstate.history.ranges import Range, current_commit
    from gitstate.plan.outputs import read_outputs
    from gitstate.plan.request import Request
    from gitstate.project.project import Project
    from gitstate.project.record import Record
    from gitstate.values.inputs import HIDDEN, Inputs

    with repository_at(directory) as repository:
        head = current_commit(repository)
        project = Project.at(repository, head, environment)
        known: Collection[str] = project.tree.outputs
        if project.tree.terraform:
            from gitstate.terraform.outputs import own

            known = own.output_names(project.tree)
        if name is not None and name not in known:
            raise Failure(error("unknown_output", f"There is no output `{name}`.", did_you_mean(name, known)))
        request = Request(Range(head, head), Inputs(pairs(settings), os.environ), dry_run=True, lookback=LOOKBACK)

        def record() -> Record:
            (records := Records(lock_for(repository, project.header, project.environment))).read()
            return records.record

        if project.tree.terraform:
            with suppress(Failure):  # it only helps to find what other projects have retagged
                project.record = record() if project.tree.resources else project.record
            values = own.read_outputs(project, [name] if name else known, request, runtime_with())
        else:
            values = read_outputs(project, [name] if name else known, request, runtime_with(), record)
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
