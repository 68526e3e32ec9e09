"""What the commands that make a plan share: the request, and a run shown on the terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gitstate.cli.errors import Ending
from gitstate.cli.options import LOOKBACK, PlanFormat, repository_at, runtime_with, seconds, seconds_from_environment
from gitstate.diagnostics import Failure, error, warning

if TYPE_CHECKING:
    from gitstate.apply.run import Result, Run, RunListener, RunOptions
    from gitstate.history.ranges import Range
    from gitstate.plan.request import Request
    from gitstate.project.project import Project
    from gitstate.sdk import Runtime


def request_for(span: Range, parameters: dict[str, str], exclude: list[str] | None = None, **more: Any) -> Request:
    from gitstate.plan.request import Request
    from gitstate.values.inputs import Inputs

    if more.get("lookback", 0) is None:
        more |= {"lookback": LOOKBACK, "bounded": False}
    return Request(span, Inputs(parameters, os.environ), exclude=tuple(exclude or ()), **more)


def run_options(yes: bool, lock_timeout: str = "0s", **more: Any) -> RunOptions:
    from gitstate.apply.run import RunOptions
    from gitstate.coordination.locks import LEASE_SECONDS

    can_ask = sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()
    return RunOptions(
        approval="given" if yes else "ask" if can_ask else "unavailable",
        lock_timeout=seconds(lock_timeout, "--lock-timeout"),
        lease_seconds=seconds_from_environment("GITSTATE_LEASE_SECONDS", LEASE_SECONDS),
        **more,
    )


def run_of(project: Project, request: Request, options: RunOptions, runtime: Runtime, listener: RunListener) -> Run:
    """For a command that takes both kinds of project."""
    from gitstate.apply.run import Run

    if not project.tree.terraform:
        return Run(project, request, options, runtime, listener)

    from gitstate.terraform.run import TerraformRun

    request.check_parameters(project.tree)
    if options.rollback:
        note = warning("terraform_project", "This is a Terraform project, so a failure is not rolled back.")
        options = replace(options, rollback=False, notes=[*options.notes, note])
    return TerraformRun(project, replace(request, changed=False), options, runtime, listener)


def apply_saved(
    file: Path,
    directory: Path,
    environment: str | None,
    output: PlanFormat,
    parallelism: int,
    dry_run: bool = False,
    **more: Any,
) -> Result:
    from gitstate.apply.saved_plan import SavedPlan

    with repository_at(directory) as repository:
        saved = SavedPlan.read(file)
        project, commits = saved.locate(repository, environment)
        limits = {name: saved.options[name] for name in ("lookback", "allow_mass_delete")}
        limits["bounded"] = saved.options.get("bounded", limits["lookback"] != LOOKBACK) is True
        limits["changed"] = saved.options.get("changed") is True
        limits["replace"] = tuple(saved.options.get("replace", ()))
        request = request_for(commits, saved.options["parameters"], saved.options["exclude"], dry_run=dry_run, **limits)
        return run_shown(project, request, output, parallelism, run=run_of, saved=saved, **more)


def check_saving(out: Path | None, span: str | None) -> None:
    if out and span is None:
        raise Failure(error("usage", "Only commits are applied, so --out needs a range.", "Such as: HEAD~1..HEAD"))


def run_shown(
    project: Project,
    request: Request,
    output: PlanFormat,
    parallelism: int,
    yes: bool = False,
    lock_timeout: str = "0s",
    out: Path | None = None,
    run: Callable[..., Run] | None = None,
    **more: Any,
) -> Result:
    from gitstate.apply.run import Run
    from gitstate.apply.saved_plan import save
    from gitstate.report.document import result_document
    from gitstate.report.terminal import Terminal

    options = run_options(yes, lock_timeout, **more)
    terminal = Terminal(output.value)
    try:
        result = (run or Run)(project, request, options, runtime_with(parallelism), terminal).result()
    finally:
        terminal.close()
    if out and not result.failed:
        save(out, result_document(result), project, request)
    terminal.conclude(result)
    return result


def ending_of(result: Result, detailed: bool = False) -> Ending:
    from gitstate.report.findings import worded

    return Ending(_status(result, detailed), worded(result.diagnostics), result)


def _status(result: Result, detailed: bool) -> int:
    from gitstate.safety.findings.siblings import waiting_deletes

    if result.failed or not detailed:
        return 1 if result.failed else 0
    # A script reads 0 as "there is nothing", which an incomplete scan can't say.
    plan = result.plan
    return 2 if plan.changes or plan.undeclared or waiting_deletes(plan) else 0 if plan.complete else 1
