"""`gitstate tf assess`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from gitstate.cli.errors import Ending
from gitstate.cli.options import HERE, AnyEnvironment, Format, OutputFormat
from gitstate.cli.printing import print_json
from gitstate.report.problems import problem_record
from gitstate.report.style import emit


def assess(
    directory: Annotated[Path, typer.Option("-C", metavar="DIR", help="The root module's folder.")] = HERE,
    environment: AnyEnvironment = None,
    output: OutputFormat = Format.text,
) -> Ending:
    """Say whether the folder's code can run, from its files alone. Exits with 1 if it can't."""
    from gitstate.report.assessment import assessment_lines
    from gitstate.terraform.assess.assessment import assess as assessed

    found = assessed(directory, environment)
    if output is Format.json:
        diagnostics = list(map(problem_record, found.diagnostics))
        print_json(ready=found.ready, unseen_modules=found.unseen_modules, diagnostics=diagnostics)
    else:
        emit(assessment_lines(found), sys.stdout)
    return Ending(int(not found.ready), found.diagnostics)
