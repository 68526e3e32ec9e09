"""`gitstate status` as text and as JSON data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from gitstate.coordination.lease import Lease
from gitstate.coordination.status import EnvironmentStatus, ProjectStatus
from gitstate.report.style import counted, paint

_MOST_COMMITS = 10


def status_lines(project: str, status: EnvironmentStatus) -> list[str]:
    waiting = f"{counted(len(status.pending), 'commit')} pending" if status.pending else "a run didn't finish"
    state, colour = {
        "applied": ("up to date", "green"),
        "pending": (waiting, "yellow"),
        "ahead": ("a later commit than HEAD is applied", "yellow"),
        "diverged": ("the applied commit is not in HEAD's history", "yellow"),
        "undeclared": (f"not in the config; `gitstate destroy --env {status.name}` removes it", "yellow"),
        "unknown": ("no complete run is recorded", None),
    }[status.state]
    lines = [f"{paint(f'{project}/{status.name}', bold=True)}: {paint(state, colour)}"]
    lines += [f"  applied  {status.applied[:7]}"] if status.applied else []
    lines += [f"  tried    {commit[:7]}" for commit in status.attempted[:_MOST_COMMITS]]
    lines += [paint(f"  pending  {commit[:7]} {subject}") for commit, subject in status.pending[-_MOST_COMMITS:]]
    lock = status.lock
    held = lock and f"{'abandoned' if lock.is_abandoned() else 'held'} by {lock.describe()}"
    return [*lines, paint(f"  lock     {held or 'free'}")]


def status_totals(projects: Sequence[ProjectStatus]) -> str:
    found = [status for each in projects for status in each.environments]
    counts = [f"{number} {state}" for state, number in Counter(status.state for status in found).most_common()]
    counts += [f"{locked} locked"] if (locked := sum(status.lock is not None for status in found)) else []
    return paint(f"{counted(len(found), 'environment')}{': ' if counts else ''}{', '.join(counts)}.", bold=True)


def project_record(status: ProjectStatus) -> dict[str, Any]:
    environments = list(map(status_record, status.environments))
    return {"project": status.project, "directory": status.folder or ".", "environments": environments}


def status_record(status: EnvironmentStatus) -> dict[str, Any]:
    return {
        "name": status.name,
        "state": status.state,
        "applied": status.applied,
        "attempted": list(status.attempted),
        "pending": [{"commit": commit, "subject": subject} for commit, subject in status.pending],
        "lock": lease_record(status.lock),
    }


def lease_record(lease: Lease | None) -> dict[str, Any] | None:
    if lease is None:
        return None
    return {"holder": lease.holder, "since": lease.since, "expires": lease.expires, "abandoned": lease.is_abandoned()}
