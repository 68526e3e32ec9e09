"""`gitstate ci`, the command behind the GitHub Action and the GitLab template."""

from __future__ import annotations

import os
import shlex
import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gitstate.apply.failures import as_failure
from gitstate.cli.errors import Ending, call, failed, likely_owner
from gitstate.cli.options import HERE, Environment, Format, PlanFormat, repository_at
from gitstate.cli.parser import command_named, parse_values
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.history.files import MissingObject
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit, paint

if TYPE_CHECKING:
    from gitstate.hosts.host import Event, Host
    from gitstate.hosts.tasks import Task


class Job(StrEnum):
    plan = "plan"
    diff = "diff"
    reconcile = "reconcile"
    apply = "apply"
    preview = "preview"
    destroy = "destroy"
    drift = "drift"
    affected = "affected"


def ci(
    job: Annotated[Job, typer.Argument(help="What to do.")],
    directory: Annotated[
        Path, typer.Option("-C", metavar="DIR", help="The folder of gitstate.yaml, or one on each line.")
    ] = HERE,
    environment: Environment = None,
    every: Annotated[
        bool, typer.Option("--all", envvar="GITSTATE_ALL", help="Each project in or below the folder.")
    ] = False,
    parameters: Annotated[str, typer.Option(metavar="LINES", help="A NAME=VALUE on each line, for --set.")] = "",
    arguments: Annotated[str, typer.Option(metavar="TEXT", help="More arguments, quoted as in a shell.")] = "",
) -> Ending:
    """Run a command for a GitHub or GitLab event, and publish its result there."""
    from gitstate.hosts.publishing import JobResult, comment, publish, publish_jobs
    from gitstate.hosts.tasks import Skipped, TaskChooser

    host = _host()
    event, notes = host.event(), list[Diagnostic]()
    directory, only = _projects(directory, every)
    with host.plain_log():
        try:
            with as_failure(), repository_at(directory) as repository:
                chooser = TaskChooser(repository, host, event, environment, only, notes)
                task, searched = chooser.task(job.value), chooser.searched() if job is Job.affected else ()
                settings, words = _settings(task, parameters), _words(job, task, arguments)
                _check_allowed(task, settings, words)
        except Failure as failure:
            ending = failed(failure)
        except Skipped as why:
            emit([paint(f"Skipped: {why}")], sys.stderr)
            host.summarize(f"Skipped: {why}")
            ending = Ending()
        else:
            environment, ending = task.environment, _perform(task, directory, settings, words)
            if ending.schedule:
                notes += publish_jobs(host, event, ending.schedule, searched, ending.diagnostics)
        if ending.result or ending.estate or ending.status:
            owner = likely_owner(directory, environment, every=only is not None)
            found = JobResult(owner, ending.result, ending.diagnostics, ending.estate)
            publish(host, found)
            notes += comment(host, event, found, apart=bool(only)) if job not in (Job.affected, Job.drift) else ()
        emit(problem_lines(notes), sys.stderr)
    _annotate(host, event, directory, [*ending.diagnostics, *notes])
    return ending


def _projects(directory: Path, every: bool) -> tuple[Path, list[str] | None]:
    """The folder to run in, and what a task has as `only`. `affected` may give one job several projects."""
    lines = [str(directory)] if directory.is_dir() else [line for line in str(directory).splitlines() if line]
    return (HERE, lines) if len(lines) > 1 else (Path(*lines), [] if every else None)


def _host() -> Host:
    from gitstate.hosts.github import GitHub
    from gitstate.hosts.gitlab import GitLab

    for sign, host in (("GITHUB_ACTIONS", GitHub), ("GITLAB_CI", GitLab)):
        if os.environ.get(sign):
            return host(os.environ)
    message = "`gitstate ci` runs only in GitHub Actions and GitLab CI."
    raise Failure(error("usage", message, "Elsewhere, call `gitstate plan` or `gitstate reconcile` with a range."))


def _settings(task: Task, parameters: str) -> list[str]:
    takes_them = task.command in ("plan", "diff", "reconcile", "drift")
    return [line.strip() for line in parameters.split("\n") if line.strip()] if takes_them else []


def _words(job: Job, task: Task, arguments: str) -> list[str]:
    # A fork's diff and a preview's end are other commands than the one that the arguments were written for.
    if task.command != ("reconcile" if job is Job.preview else job):
        return []
    try:
        return shlex.split(arguments)
    except ValueError as problem:
        raise Failure(error("usage", f"The arguments can't be split into words: {problem}.")) from None


def _check_allowed(task: Task, settings: list[str], words: list[str]) -> None:
    options = {word.partition("=")[0] for word in words}
    if options & {"--env", "--project"}:  # the event's checks would be for another one
        message = f"The arguments may not choose the {'environment' if '--env' in options else 'project'}."
        raise Failure(error("usage", message, "Use the action's `environment`, or GITSTATE_ENV."))
    if options & {"--all", "--only"}:
        message = "The arguments may not choose the projects."
        raise Failure(error("usage", message, "Use the action's `all`, or GITSTATE_ALL."))
    if task.terraform and (settings or options & {"--set"}):
        message = "This is a Terraform project, which has no parameters."
        raise Failure(error("terraform_project", message, "Give values as TF_VAR_ variables."))


def _perform(task: Task, directory: Path, settings: list[str], words: list[str]) -> Ending:
    """The user's words override the task's options, but never its range, folder or environment."""
    emit([paint(f"gitstate {task}", bold=True)], sys.stderr)
    values = parse_values(task.name, words, _defaults(task), {"span": task.span} if task.span else {})
    if isinstance(values, Ending):
        return values
    values["directory"] = directory
    if task.only is not None:
        values |= {"every": True, "only": task.only}
    if task.environment:
        values["environment"] = task.environment
    if settings:
        values["settings"] = [*settings, *(values["settings"] or ())]
    if task.command == "affected":
        values["output"] = Format.json
    return call(command_named(task.name), values)


def _defaults(task: Task) -> dict[str, Any]:
    """By the names of the commands' parameters. Each command takes those that it has."""
    return {
        "yes": True,
        "lock_timeout": "30m",
        "stale": task.stale,
        "pending": task.pending,
        "detailed": task.command == "drift",
        "output": PlanFormat.markdown if task.command == "diff" else PlanFormat.text,
    }


def _annotate(host: Host, event: Event, directory: Path, diagnostics: list[Diagnostic]) -> None:
    from gitstate.history.trial_merge import on_branches
    from gitstate.hosts.line_numbers import with_lines_of

    diagnostics = list(map(on_branches, diagnostics))
    with suppress(Failure, MissingObject), repository_at(directory) as repository:  # already reported
        diagnostics = with_lines_of(repository, event.head, diagnostics)
    host.annotate(diagnostics)
