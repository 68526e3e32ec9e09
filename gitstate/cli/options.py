"""The options that commands share, and what their values mean."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from gitstate.diagnostics import Failure, error
from gitstate.sdk import Runtime

if TYPE_CHECKING:
    from gitstate.history.repository import Repository


class Format(StrEnum):
    text = "text"
    json = "json"


class PlanFormat(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


class Stale(StrEnum):
    fail = "fail"
    skip = "skip"
    apply = "apply"


Directory = Annotated[Path, typer.Option("-C", metavar="DIR", help="The folder of gitstate.yaml.")]
Environment = Annotated[
    str | None,
    typer.Option("--env", envvar="GITSTATE_ENV", metavar="NAME", help="Required if the config declares any."),
]
AnyEnvironment = Annotated[
    str | None,
    typer.Option("--env", envvar="GITSTATE_ENV", metavar="NAME", help="By default, each that the config names."),
]
ProjectName = Annotated[
    str | None, typer.Option("--project", metavar="NAME", help="By default, the one that the folder has or last had.")
]
OutputFormat = Annotated[Format, typer.Option("--format", help="How to print the result.")]
PlanOutput = Annotated[PlanFormat, typer.Option("--format", help="How to print the result.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter's value.")]
Parallelism = Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Calls and changes at a time.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only plan. Takes no lock and writes nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Apply without asking.")]
Exclude = Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Leave this and its dependents alone.")]
Replace = Annotated[
    list[str] | None, typer.Option(metavar="ADDRESS", help="Delete this and make it anew, though it hasn't changed.")
]
Rollback = Annotated[bool, typer.Option("--rollback", help="After a failure, converge back to the base.")]
Lookback = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="Earlier config-changing commits to take in: 50, or all on a first run."),
]
MassDelete = Annotated[bool, typer.Option("--allow-mass-delete", help="Lift the guard on deleting many objects.")]
Changed = Annotated[bool, typer.Option("--changed", help="Read only what config has changed; repair no other drift.")]
OnStale = Annotated[Stale, typer.Option(help="What to do if a later commit is already applied.")]
LockTimeout = Annotated[str, typer.Option(metavar="TIME", help="How long to wait for the lock, such as 10m.")]
Detailed = Annotated[bool, typer.Option("--detailed-exitcode", help="Exit with 2 if there are changes.")]
Every = Annotated[bool, typer.Option("--all", help="Each project in or below the folder, in dependency order.")]
Only = Annotated[list[str] | None, typer.Option(metavar="DIR", help="With --all, only the project in this folder.")]
Jobs = Annotated[int, typer.Option(min=1, max=64, metavar="N", help="With --all, projects at a time.")]
HERE = Path()
JOBS = 8
PARALLELISM = 16
LOOKBACK = 50


def repository_at(directory: Path) -> closing[Repository]:
    from gitstate.history.repository import Repository

    return closing(Repository(directory))


def repository_that_had(directory: Path) -> closing[Repository]:
    """The folder may be gone."""
    from gitstate.history.repository import Repository

    wanted = directory.resolve()
    nearest = next(each for each in (wanted, *wanted.parents) if each.exists())
    repository = Repository(nearest)
    return closing(repository.at("/".join(filter(None, [repository.folder, *wanted.relative_to(nearest).parts]))))


def is_for_all(every: bool, only: Sequence[str] | None) -> bool:
    if only and not every:
        raise Failure(error("usage", "--only chooses among the projects of --all.", "For one project, use -C."))
    return every


def refuse_for_all(option: str) -> NoReturn:
    message = f"{option} is about one project, so it can't be used with --all."
    raise Failure(error("usage", message, "Run that project alone, with -C."))


def pairs(settings: Sequence[str] | None) -> dict[str, str]:
    values: dict[str, str] = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals or values.setdefault(name, value) != value:
            raise Failure(error("usage", f"--set {name}: give each name once, as NAME=VALUE."))
    return values


def seconds(text: str, what: str) -> float:
    from gitstate.config.durations import parse_duration

    if (length := parse_duration(text)) is None:
        raise Failure(
            error("usage", f"{what} is `{text}`, which is not a length of time.", "Write it like 90s, 10m or 1h30m.")
        )
    return length


def seconds_from_environment(name: str, default: float) -> float:
    return seconds(os.environ[name], name) if os.environ.get(name) else default


def runtime_with(parallelism: int = PARALLELISM) -> Runtime:
    from gitstate.terraform.runtime import TerraformRuntime

    runtime = TerraformRuntime(parallelism)
    runtime.lag = seconds_from_environment("GITSTATE_LAG_SECONDS", runtime.lag)
    return runtime
