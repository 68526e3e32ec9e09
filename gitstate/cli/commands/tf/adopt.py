"""`gitstate tf adopt`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from typing import Annotated

import typer

from gitstate.cli.commands.tf.check import NewName, StateFile
from gitstate.cli.commands.tf.common import PARALLELISM
from gitstate.cli.errors import Ending
from gitstate.cli.options import (
    HERE,
    Directory,
    Environment,
    Format,
    LockTimeout,
    OutputFormat,
    Parallelism,
    repository_at,
    runtime_with,
)
from gitstate.cli.planning import request_for, run_options
from gitstate.cli.printing import print_json
from gitstate.report.style import emit


def adopt(
    file: StateFile = None,
    directory: Directory = HERE,
    environment: Environment = None,
    name: NewName = None,
    output: OutputFormat = Format.text,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Don't ask, even on a terminal.")] = False,
    allow_changes: Annotated[
        bool, typer.Option("--allow-changes", help="Go on though plain Terraform would update objects in place.")
    ] = False,
    parallelism: Parallelism = PARALLELISM,
    lock_timeout: LockTimeout = "0s",
) -> Ending:
    """Take over a state: check it, mark its objects, and write what must be committed."""
    from gitstate.history.ranges import working_range
    from gitstate.report.document import document, result_document
    from gitstate.report.findings import worded
    from gitstate.report.terminal import Terminal
    from gitstate.report.terraform import check_lines, takeover_lines
    from gitstate.terraform.adopt.check import Check
    from gitstate.terraform.adopt.newcomer import newcomer
    from gitstate.terraform.adopt.takeover import TakeoverRun

    options, terminal = run_options(yes, lock_timeout), Terminal(output.value)

    def approves(check: Check) -> bool:
        if options.approval != "ask":
            return True
        emit(check_lines(check), sys.stderr)
        print(f"\nType `yes` to take these over as {check.project}/{check.environment}: ", end="", file=sys.stderr)
        return sys.stdin.readline().strip() == "yes"

    with repository_at(directory) as repository:
        request = request_for(working_range(repository), {}, None, lookback=None, dry_run=True)
        new = newcomer(repository, name, environment, file)
        run = TakeoverRun(new, request, options, runtime_with(parallelism), terminal)
        taken = run.take_over(allow_changes, approves)
    check, diagnostics = taken.check, worded(taken.diagnostics)
    if output is Format.json:
        refusal = document(diagnostics, project=check.project, environment=check.environment)
        more = {"adopted": bool(taken.result), "instances": list(map(asdict, check.rows)), "files": taken.files}
        print_json(**(result_document(taken.result) if taken.result else refusal), **more)
    else:
        emit(takeover_lines(taken) if taken.result else check_lines(check), sys.stdout)
    terminal.notify(*diagnostics)
    return Ending(int(any(each.severity == "error" for each in diagnostics)), diagnostics)
