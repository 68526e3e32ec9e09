"""`gitstate ci`, the command behind the GitHub Action and the GitLab template."""

from __future__ import annotations

import io
import json
import os
import shlex
import sys
from contextlib import closing, redirect_stdout, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gitstate.cli.errors import Finished, likely_owner, reporting, repository_at
from gitstate.cli.options import HERE, Directory, Environment
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.report.problems import problem_lines
from gitstate.report.style import emit, paint

if TYPE_CHECKING:
    from gitstate.hosts.host import Event, Host, Matrix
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
    context: typer.Context,
    job: Annotated[Job, typer.Argument(help="What to do.")],
    directory: Directory = HERE,
    environment: Environment = None,
    parameters: Annotated[str, typer.Option(metavar="LINES", help="A NAME=VALUE on each line, for --set.")] = "",
    arguments: Annotated[str, typer.Option(metavar="TEXT", help="More arguments, quoted as in a shell.")] = "",
) -> None:
    """Run a command for a GitHub or GitLab event, and publish its result there."""
    with reporting("text"):
        from gitstate.hosts.publishing import Report, comment, publish, publish_matrix
        from gitstate.hosts.tasks import Skipped, Tasks

        host = _host()
        event, notes = host.event(), list[Diagnostic]()
        with host.plain_log():
            try:
                with repository_at(directory, "text") as repository:
                    tasks = Tasks(repository, host, event, environment, notes)
                    task, searched = tasks.task(job.value), tasks.searched() if job is Job.affected else ()
                    words = _command_line(job, task, directory, parameters, arguments)
                environment = task.environment
                emit([paint(f"gitstate {' '.join(task.words)}", bold=True)], sys.stderr)
                if job is Job.affected:
                    ended, matrix = _matrix(context, words)
                    notes += publish_matrix(host, event, matrix, searched, ended.problems)
                else:
                    ended = _run(context, words)
            except Finished as stopped:
                ended = stopped
            except Skipped as why:
                emit([paint(f"Skipped: {why}")], sys.stderr)
                host.summarize(f"Skipped: {why}")
                ended = Finished(0)
            report = Report(likely_owner(directory, environment), ended.result, ended.problems)
            if ended.result or ended.status:
                publish(host, report)
                notes += comment(host, event, report) if job not in (Job.affected, Job.drift) else ()
            emit(problem_lines(notes), sys.stderr)
        _annotate(host, event, directory, [*(ended.result.diagnostics if ended.result else ended.problems), *notes])
    raise ended


def _host() -> Host:
    from gitstate.hosts.github import GitHub
    from gitstate.hosts.gitlab import GitLab

    for sign, host in (("GITHUB_ACTIONS", GitHub), ("GITLAB_CI", GitLab)):
        if os.environ.get(sign):
            return host(os.environ)
    message = "`gitstate ci` runs only in GitHub Actions and GitLab CI."
    raise Failure(error("usage", message, "Elsewhere, call `gitstate plan` or `gitstate reconcile` with a range."))


def _command_line(job: Job, task: Task, directory: Path, parameters: str, arguments: str) -> list[str]:
    words = [*task.words, *task.options]
    if task.command in ("plan", "diff", "reconcile", "drift"):
        words += [f"--set={line.strip()}" for line in parameters.split("\n") if line.strip()]
    # A fork's diff and a preview's end are other commands than the one that the arguments were written for.
    if task.command == ("reconcile" if job is Job.preview else job):
        try:
            words += shlex.split(arguments)
        except ValueError as problem:
            raise Failure(error("usage", f"The arguments can't be split into words: {problem}.")) from None
    if any(word.partition("=")[0] == "--env" for word in words):  # the event's checks would be for another one
        message = "The arguments may not choose the environment."
        raise Failure(error("usage", message, "Use the action's `environment`, or GITSTATE_ENV."))
    if task.terraform and any(word.partition("=")[0] in ("--set", "--out") for word in words):
        message = "This is a Terraform project, which has neither parameters nor saved plans."
        raise Failure(error("terraform_project", message, "Give values as TF_VAR_ variables, and leave out --out."))
    return [*words, "-C", str(directory), *(["--env", task.environment] if task.environment else [])]


def _run(context: typer.Context, words: list[str]) -> Finished:
    try:
        context.find_root().command.main(words, prog_name="gitstate")
    except Finished as finished:
        return finished
    except SystemExit as stop:
        if stop.code:
            return Finished(1, problems=[error("usage", f"`{words[0]}` refused its arguments. The log says why.")])
    return Finished(0)


def _matrix(context: typer.Context, words: list[str]) -> tuple[Finished, Matrix]:
    with redirect_stdout(io.StringIO()) as printed:
        ended = _run(context, [*words, "--format", "json"])
    if ended.status:
        raise ended
    print(printed.getvalue(), end="")
    return ended, json.loads(printed.getvalue())["include"]


def _annotate(host: Host, event: Event, directory: Path, diagnostics: list[Diagnostic]) -> None:
    from gitstate.history.repository import MissingObject, Repository
    from gitstate.hosts.line_numbers import placed

    with suppress(Failure, MissingObject), closing(Repository(directory)) as repository:  # already reported
        diagnostics = placed(repository, event.head, diagnostics)
    host.annotate(diagnostics)
