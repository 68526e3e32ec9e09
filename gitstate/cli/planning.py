"""What the commands that make a plan share: the request, and a run shown on the terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gitstate.cli.errors import Ending
from gitstate.cli.options import LOOKBACK, PlanFormat, runtime_with, seconds, seconds_from_environment

if TYPE_CHECKING:
    from gitstate.apply.run import Result, Run, RunOptions
    from gitstate.history.ranges import Range
    from gitstate.plan.request import Request
    from gitstate.project.project import Project


def request_for(span: Range, parameters: dict[str, str], exclude: list[str] | None, **more: Any) -> Request:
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
