"""A plan, and how its run went, as a comment for a pull request."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from gitstate.apply.run import Result
from gitstate.changes.model import Change, Reason
from gitstate.report.findings import worded
from gitstate.report.markdown_parts import LIMIT, block, code, joined, marker, problems, size
from gitstate.report.style import counted, unpainted
from gitstate.report.text import (
    ACTIONS,
    FROM_GIT,
    closing_lines,
    detail_lines,
    heading,
    nothing_text,
    only_scope,
    shown_key,
    span_text,
    title_of,
)

_REASONS: dict[Reason, tuple[str, str]] = {  # a section's title, and the words for one change outside it
    "config": ("Changed in config", ""),
    "drift": ("Drift repair", "drift repair"),
    "history": ("Left over from earlier commits", "left over from an earlier commit"),
}
_STATUSES = {"failed": "❌ **failed**", "skipped": "⏭️ skipped", "done": "✅ done"}
_LONGEST_LIST = 25  # more rows than this are folded
_FOLD = 80  # the size of the tags around folded text
_LEAST = 300  # what a section needs to say that nothing of it is shown
_SIGN = re.compile(r" *(-/\+|[-+~#<>])(?= )")


@dataclass(frozen=True)
class _Section:
    title: str
    result: Result
    changes: list[Change]
    destroys: bool = False

    def listing(self, room: int) -> str:
        """A row for each change or, where those don't fit, as many addresses as do."""
        room -= size(self.title) + _FOLD
        place = only_scope(self.result.plan)
        text = "\n".join(self._row(change, place is None) for change in self.changes)
        if size(text) > room:
            text = block("diff", ([self._brief(change)] for change in self.changes), len(self.changes), room)
        folds = len(self.changes) > _LONGEST_LIST and not self.destroys
        return joined([self.title, _folded("List", text) if folds else text])

    def details(self, room: int) -> str:
        each = max(room // len(self.changes), min(2000, room // 2))
        entries = (self._detail(change, each) for change in self.changes)
        return _folded("Details", block("diff", entries, len(self.changes), room - _FOLD))

    def _row(self, change: Change, with_scope: bool) -> str:
        word = ACTIONS[change.action][1]
        forcing = [code(name) for name, delta in change.diff.items() if delta.forces_replace]
        parts = [
            _STATUSES.get(self._status(change), ""),
            f"{f'**{word}**' if change.destroys else word} {code(change.address)}",
            f"{code(change.type)} {code(shown_key(change))}",
            f"in {code(change.scope)}" if with_scope else "",
            f"forced by {', '.join(forcing)}" if forcing else "",
            "**contents too**" if change.is_forced else "",
            _REASONS[change.reason][1] if self.destroys else "",
        ]
        return f"- {' · '.join(filter(None, parts))}"

    def _brief(self, change: Change) -> str:
        status = self._status(change)
        return f"{ACTIONS[change.action][0]} {change.address}{f' ({status})' if status else ''}"

    def _detail(self, change: Change, room: int) -> list[str]:
        first, *rest = map(_as_diff, [heading(change), *detail_lines(self.result.plan, change)])
        for number, line in enumerate(rest):
            if (room := room - size(line)) < 0:
                return [first, *rest[:number], f"#     ... {counted(len(rest) - number, 'more line')}"]
        return [first, *rest]

    def _status(self, change: Change) -> str:
        return self.result.outcome.statuses.get(change, "")


def result_comment(result: Result, limit: int = LIMIT, *, with_problems: bool = True) -> str:
    """Room goes first to problems, then to what is destroyed, then to the other lists, and last to details."""
    opening, sections = _opening(result), _sections(result)
    if more := [[unpainted(line)] for line in closing_lines(result.plan) if line]:
        opening = joined([opening, block("text", more, len(more), limit // 6)])
    trouble = problems(
        worded(result.diagnostics if with_problems else ()), limit // 6 if sections else limit - size(opening)
    )
    room = limit - size(opening, trouble) - 2 * _LEAST * len(sections)
    listings, details = [], []
    for number, section in enumerate(sections):
        share = room if section.destroys else room // (len(sections) - number)
        listings.append(section.listing(share + _LEAST))
        room -= size(listings[-1]) - _LEAST
    for number, section in enumerate(sections):
        details.append(section.details(room // (len(sections) - number) + _LEAST))
        room -= size(details[-1]) - _LEAST
    body = [joined(pair) for pair in zip(listings, details, strict=True)]
    body.insert(1 if sections and sections[0].destroys else 0, trouble)
    return joined([opening, *body])


def _opening(result: Result) -> str:
    plan = result.plan
    place = only_scope(plan)
    counts = Counter(change.action for change in plan.changes)
    totals = [
        f"**{counts[action]} to {action}**" if action in ("delete", "replace") else f"{counts[action]} to {action}"
        for action in reversed(ACTIONS)
        if counts[action]
    ]
    nothing = "" if plan.refused or not plan.compared else nothing_text(plan)
    refused = "**See the errors below.**" if plan.purpose == "drift" else "**Refused: nothing is changed.**"
    title = "Diff" if plan.offline else "Run" if result.outcome.statuses else title_of(plan)
    return joined(
        [
            f"{marker(plan.owner)}\n### {title} for {code(plan.owner)}",
            f"{code(span_text(plan))}{f' in {code(place)}' if place else ''}",
            f"{', '.join(totals)}." if totals else nothing,
            FROM_GIT if plan.offline else "",
            _verdict(result, "Applied") or (refused if result.failed else ""),
            _verdict(result.rollback, "Rolled back") if result.rollback else "",
        ]
    )


def _verdict(result: Result, title: str) -> str:
    counts = Counter(result.outcome.statuses.values())
    if counts["done"] == counts.total():
        return f"**{title}: {counted(counts['done'], 'change')} done.**" if counts else ""
    return f"**{title} in part: {counts['done']} done, {counts['failed']} failed, {counts['skipped']} skipped.**"


def _sections(result: Result) -> list[_Section]:
    statuses = result.outcome.statuses
    changes = sorted(
        result.plan.changes, key=lambda change: (statuses.get(change) != "failed", change.action != "delete")
    )
    destroyed = [change for change in changes if change.destroys]
    sections = [_Section(f"#### ⚠️ Destroys {counted(len(destroyed), 'object')}", result, destroyed, destroys=True)]
    for reason, (title, _) in _REASONS.items():
        chosen = [change for change in changes if change.reason == reason and not change.destroys]
        sections.append(_Section(f"#### {title} ({len(chosen)})", result, chosen))
    if undone := result.rollback:
        sections.append(_Section(f"#### Rollback ({len(undone.plan.changes)})", undone, list(undone.plan.changes)))
    return [section for section in sections if section.changes]


def _as_diff(painted: str) -> str:
    """A line of the text plan with its sign in the first column, where hosts colour by it."""
    line = unpainted(painted)
    sign = _SIGN.match(line) if line != painted else None  # an unchanged line has no colour, and may start with a dash
    return sign[1].replace("~", "!").ljust(sign.end()) + line[sign.end() :] if sign else line


def _folded(title: str, text: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{text}\n\n</details>"
