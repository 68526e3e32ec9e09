"""What `tf check` found and `tf adopt` did, for a person."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from gitstate.report.style import counted, paint

if TYPE_CHECKING:
    from gitstate.terraform.adopt.check import Check
    from gitstate.terraform.adopt.takeover import Takeover

_COLOURS = {"carries_over": "green", "needs_adoption": "cyan", "new": "green"}


def check_lines(check: Check) -> list[str]:
    lines = [
        paint(f"{row.verdict.replace('_', ' '):<16}", _COLOURS.get(row.verdict, "red"))
        + paint(row.address + (f"  (would change {', '.join(row.changes)})" if row.changes else ""))
        for row in check.rows
    ]
    counts = Counter(row.verdict.replace("_", " ") for row in check.rows)
    totals = "".join(f", {verdict}: {count}" for verdict, count in counts.most_common())
    return [*lines, "", paint(f"{counted(len(check.rows), 'instance')}{totals}.", bold=True)]


def takeover_lines(taken: Takeover) -> list[str]:
    check = taken.check
    done = f"{check.project}/{check.environment} has taken over {counted(len(check.rows), 'instance')}"
    lines = ["", paint(f"{done}, and marked {counted(taken.marked, 'object')}.", "green", bold=True)]
    lines += [paint(f"Commit {' and '.join(taken.files)}, and push.")] if taken.files else []
    return [*lines, paint("Stop applying with plain Terraform: it would take the marks off. Its state is unchanged.")]
