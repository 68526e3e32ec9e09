"""How a command ends: with what it returns, or with the report of the failure that stopped it."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gitstate.apply.failures import as_failure
from gitstate.cli.options import repository_at
from gitstate.diagnostics import Diagnostic, Failure, Refused, error
from gitstate.report.document import document
from gitstate.report.problems import problem_lines
from gitstate.report.streams import write_problem
from gitstate.report.style import emit

if TYPE_CHECKING:
    from gitstate.apply.estate import EstateResult
    from gitstate.apply.run import Result
    from gitstate.hosts.schedule import Schedule


@dataclass(frozen=True)
class Ending:
    """A command's exit status, and what it found. All of it has been printed already."""

    status: int = 0
    diagnostics: Sequence[Diagnostic] = ()
    result: Result | None = None  # if it made one plan
    estate: EstateResult | None = None  # if it went through every project
    schedule: Schedule | None = None  # if it listed the affected environments


Command = Callable[..., Ending | None]  # None is success, with nothing to hand on


def call(command: Command, values: Mapping[str, Any]) -> Ending:
    """Call a command with its parameters' values. A failure is reported in the format that `output` asks for."""
    try:
        with as_failure():
            return command(**values) or Ending()
    except (Failure, Refused) as stop:
        from gitstate.report.findings import worded

        failure = stop if isinstance(stop, Failure) else Failure(*worded(stop.problems))
        if values.get("output") == "json":
            print(json.dumps(document(failure.diagnostics), indent=2))
        elif values.get("output") == "markdown":
            from gitstate.report.markdown_parts import failure_comment

            owner = likely_owner(values["directory"], values["environment"], every=values.get("every", False))
            emit([failure_comment(owner, failure.diagnostics)], sys.stdout)
        return failed(failure)


def failed(failure: Failure) -> Ending:
    """Print its problems."""
    emit(problem_lines(failure.diagnostics), sys.stderr)
    return Ending(1, failure.diagnostics)


def after_flushing(status: int) -> int:
    """A command's status, or 1 if some of its output is lost."""
    if problem := write_problem(sys.stdout):
        remedy = "What it would have shown is lost. Any change that the command made stands."
        status = failed(Failure(error("output", f"Standard output can't be written: {problem}.", remedy))).status
    return 1 if write_problem(sys.stderr) else status


def likely_owner(directory: Path, environment: str | None, *, every: bool = False) -> str:
    """PROJECT/ENVIRONMENT from a config that may not load, so that its fix replaces the comment about its error."""
    from gitstate.config import DEFAULT_ENVIRONMENT
    from gitstate.config.expand.header import likely_project

    if every:
        from gitstate.report.estate.markdown import estate_name

        with suppress(Failure), repository_at(directory) as repository:
            return estate_name(repository.folder, environment)
    return f"{likely_project(directory) or directory.resolve().name}/{environment or DEFAULT_ENVIRONMENT}"
