"""One comment for all the projects."""

from __future__ import annotations

import posixpath

from gitstate.apply.estate import EstateResult, Part
from gitstate.apply.run import Result
from gitstate.report.estate.summary import diagnostics_of, part_line, totals
from gitstate.report.markdown import result_comment
from gitstate.report.markdown_parts import LIMIT, block, code, joined, marker, problems, size
from gitstate.report.style import counted, unpainted
from gitstate.safety.findings.siblings import waiting_deletes

_LEAST = 5_000  # what a plan needs to say something in each of its sections
_CLOSING = 100


def estate_name(folder: str, environment: str | None) -> str:
    """In the place of an owner, which it can't be mistaken for."""
    return posixpath.join(folder, "**", environment or "*")


def estate_comment(estate: EstateResult, limit: int = LIMIT) -> str:
    """Room goes first to the projects that failed, and then to those that destroy something."""
    urgent = sorted(estate.parts, key=_urgency)
    width = min(60, max((len(part.place.owner) for part in urgent), default=0))
    rows = [[f"- {unpainted(part_line(estate, part, width))}"] for part in urgent]
    where = f"{f' in {code(estate.folder)}' if estate.folder else ''}"
    which = f", {code(estate.environment)}" if estate.environment else ""
    opening = joined(
        [
            f"{marker(estate_name(estate.folder, estate.environment))}\n## Every project{where}{which}",
            f"**{totals(estate)}**",
            block("text", rows, len(rows), limit // 5),
            problems(diagnostics_of(estate), limit // 5),
        ]
    )
    results = [result for part in urgent for result in part.results if _has_news(result)]
    room, shown = limit - size(opening) - _CLOSING, list[str]()
    for number, result in enumerate(results):
        share = max(room // (len(results) - number), _LEAST)
        text = result_comment(result, share, with_problems=False).partition("\n")[2]  # without its marker
        if size(text) > room:
            break
        shown.append(text)
        room -= size(text)
    missing = len(results) - len(shown)
    return joined([opening, *shown, f"*{counted(missing, 'more plan')} not shown here.*" if missing else ""])


def _urgency(part: Part) -> tuple[bool, ...]:
    destroys = part.waiting or any(change.destroys for result in part.results for change in result.plan.changes)
    return part.state != "failed", not destroys, part.state == "unchanged"


def _has_news(result: Result) -> bool:
    return bool(result.plan.changes or waiting_deletes(result.plan)) or not result.plan.complete
