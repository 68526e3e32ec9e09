"""The options that commands share, and how a command ends."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gitstate.diagnostics import Diagnostic, Failure, error, warning
from gitstate.report.document import FORMAT_VERSION, document
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit
from gitstate.sdk import ProviderError, Runtime, Stopped

if TYPE_CHECKING:
    from gitstate.apply.run import Result
    from gitstate.history.repository import Repository
    from gitstate.project.project import Project

_DURATION = re.compile(r"(?:(\d{1,6})h)?(?:(\d{1,6})m)?(?:(\d{1,9}(?:\.\d+)?)s?)?")

_PROJECT = re.compile(r"""^( *|\{(?:.*?,)?? *)["']?project["']? *: *["']?([a-z0-9][a-z0-9_-]*)""", re.MULTILINE)


class Format(StrEnum):
    text = "text"
    json = "json"


class PlanFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


class Finished(Exception):
    """How a command ends: with its result, or with the `problems` that stopped it before it had one."""

    def __init__(self, status: int, result: Result | None = None, problems: Sequence[Diagnostic] = ()) -> None:
        self.status, self.result, self.problems = status, result, problems


# A comment names its project and environment even when it only reports a failure.
_invocation: ContextVar[typer.Context] = ContextVar("invocation")


def _note_invocation(context: typer.Context, output: PlanFormat) -> PlanFormat:
    _invocation.set(context)
    return output


Directory = Annotated[Path, typer.Option("-C", metavar="DIR", help="The folder of gitstate.yaml.")]
Environment = Annotated[
    str | None,
    typer.Option("--env", envvar="GITSTATE_ENV", metavar="NAME", help="Required if the config declares any."),
]
OutputFormat = Annotated[Format, typer.Option("--format", help="How to print the result.")]
PlanOutput = Annotated[PlanFormat, typer.Option("--format", callback=_note_invocation, help="How to print the result.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter's value.")]
Parallelism = Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Calls and changes at a time.")]
HERE = Path()
PARALLELISM = 16


@contextmanager
def reporting(output: str) -> Iterator[None]:
    """Turn whatever stops a command into its report and exit status 1."""
    try:
        yield
        return
    except Failure as failure:
        diagnostics = failure.diagnostics
    except ProviderError as problem:
        diagnostics = (error("provider", str(problem), problem.remedy),)
    except (Stopped, KeyboardInterrupt) as stop:
        diagnostics = (error("stopped", f"Nothing was changed: {str(stop) or 'it was interrupted'}."),)
    except BrokenPipeError:
        raise
    except OSError as problem:
        diagnostics = (error("os", str(problem)),)
    if output == "json":
        print(json.dumps(document(diagnostics), indent=2))
    elif output == "markdown":
        from gitstate.report.markdown_parts import failure_comment

        given = _invocation.get().params
        emit([failure_comment(likely_owner(Path(given["directory"]), given["environment"]), diagnostics)], sys.stdout)
    emit(problem_lines(diagnostics), sys.stderr)
    raise Finished(1, problems=diagnostics)


def likely_owner(directory: Path, environment: str | None) -> str:
    """PROJECT/ENVIRONMENT from a config that may not load, so that its fix replaces the comment about its error."""
    from gitstate.config import CONFIG_NAME, DEFAULT_ENVIRONMENT

    try:
        text = (directory / CONFIG_NAME).read_text("utf-8-sig", "replace")
    except OSError:
        text = ""
    outermost = min(_PROJECT.findall(text), key=lambda found: len(found[0]), default=("", directory.resolve().name))
    return f"{outermost[1]}/{environment or DEFAULT_ENVIRONMENT}"


@contextmanager
def repository_at(directory: Path, output: str) -> Iterator[Repository]:
    with reporting(output):
        from gitstate.history.repository import MissingObject, Repository

        try:
            with closing(Repository(directory)) as repository:
                yield repository
        except MissingObject as missing:
            remedy = "A partial clone needs its remote in reach. Otherwise, run `git fsck`."
            raise Failure(error("git", f"The git object {missing} can't be read.", remedy)) from None


def warn_of_terraform(project: Project) -> None:
    """For a command that knows only gitstate's own resources, and so has nothing to show."""
    if project.tree.terraform:
        message = f"{project.header.project} is a Terraform project, whose code this command doesn't read."
        remedy = "Terraform's own commands can, with the file that `gitstate tf state --out FILE` writes."
        emit(problem_lines([warning("terraform_project", message, remedy, project.where)]), sys.stderr)


def print_json(**fields: Any) -> None:
    print(json.dumps({"format_version": FORMAT_VERSION, **fields}, indent=2))


def pairs(settings: Sequence[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals or values.setdefault(name, value) != value:
            raise Failure(error("usage", f"--set {name}: give each name once, as NAME=VALUE."))
    return values


def seconds(text: str, what: str) -> float:
    found = _DURATION.fullmatch(text)
    if not text or not found:
        raise Failure(
            error("usage", f"{what} is `{text}`, which is not a length of time.", "Write it like 90s, 10m or 1h30m.")
        )
    return sum(float(part or 0) * unit for part, unit in zip(found.groups(), (3600, 60, 1), strict=True))


def seconds_from_environment(name: str, default: float) -> float:
    return seconds(os.environ[name], name) if os.environ.get(name) else default


def runtime_with(parallelism: int = PARALLELISM) -> Runtime:
    runtime = Runtime(parallelism)
    runtime.lag = seconds_from_environment("GITSTATE_LAG_SECONDS", runtime.lag)
    return runtime
