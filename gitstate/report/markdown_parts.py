"""The pieces of a comment. Users' text appears only as code, where hosts make no link, mention, emoji or HTML of it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from gitstate.diagnostics import Diagnostic
from gitstate.report.problems import problem_lines
from gitstate.report.style import counted, safe, unpainted

LIMIT = 64_000  # in bytes. GitHub takes 65,536 characters, and a CI job adds a line
MARKER = "<!-- gitstate:"
_LONGEST_NAME = 300
_LONGEST_LINE = 4200  # two of the longest values that a diff spells out
_PROBLEM_LINES = 40
_WIDTH = 100  # a code block scrolls, where prose would wrap
_TRIMMINGS = 100  # the fences around some lines, and the count of those left out


def marker(owner: str) -> str:
    """A comment's first line."""
    return f"{MARKER} {quote(owner[:_LONGEST_NAME])} -->"


def failure_comment(owner: str, diagnostics: Sequence[Diagnostic], limit: int = LIMIT) -> str:
    opening = [f"{marker(owner)}\n### No plan for {code(owner)}", "**Failed: nothing was changed.**"]
    return joined([*opening, problems(diagnostics, limit - size(*opening))])


def unaffected_comment(owner: str) -> str:
    return f"{marker(owner)}\n### No plan for {code(owner)}\n\nThis request no longer changes it."


def overflow_comment(most: int) -> str:
    return f"{marker('more')}\nOnly {most} environments get a comment. The other plans are in their jobs' summaries."


def affected_summary(owners: Sequence[str], diagnostics: Sequence[Diagnostic], limit: int) -> str:
    listed = block("text", ([f"- {owner}"] for owner in owners), len(owners), limit // 2)
    return joined([f"### {counted(len(owners), 'environment')} affected", listed, problems(diagnostics, limit // 3)])


def problems(diagnostics: Sequence[Diagnostic], room: int) -> str:
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    counts = [counted(n, noun) for n, noun in ((errors, "error"), (len(diagnostics) - errors, "warning")) if n]
    if not counts:
        return ""
    title = f"#### {' and '.join(counts)}"
    entries = (_problem(diagnostic) for diagnostic in sorted(diagnostics, key=lambda d: d.severity != "error"))
    return joined([title, block("text", entries, len(diagnostics), room - size(title))])


def _problem(diagnostic: Diagnostic) -> list[str]:
    lines = (unpainted(line)[:_LONGEST_LINE] for line in problem_lines([diagnostic]))
    first, *rest = (part for line in lines for part in textwrap.wrap(line, _WIDTH, break_on_hyphens=False))
    wrapped = [first, *(part if part.startswith("  ") else f"  {part}" for part in rest)]
    return wrapped if len(wrapped) <= _PROBLEM_LINES else [*wrapped[: _PROBLEM_LINES - 3], "  ...", *wrapped[-2:]]


def code(text: str) -> str:
    text = _inert(text, _LONGEST_NAME)
    ticks = "`" * (_longest_run(text) + 1)
    padding = " " if "`" in text or text != text.strip() or not text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def block(language: str, entries: Iterable[list[str]], total: int, room: int) -> str:
    """A code block of as many entries as fit. No line may start with users' text: GitLab runs `/close` as a command."""
    shown: list[str] = []
    for entry in entries:
        text = "\n".join(_inert(line, _LONGEST_LINE) for line in entry)
        if (room := room - len(text.encode()) - 1) < _TRIMMINGS:
            break
        shown.append(text)
    fence = "`" * max(3, _longest_run("\n".join(shown)) + 1)
    fenced = "\n".join([fence + language, *shown, fence]) if shown else ""
    return joined([fenced, f"*{total - len(shown):,} more not shown here.*" if len(shown) < total else ""])


def joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, paragraphs))


def size(*paragraphs: str) -> int:
    return sum(len(paragraph.encode()) + 2 for paragraph in paragraphs)


def _inert(text: str, longest: int) -> str:
    # A script that looks for its comment may search the whole body for the marker.
    text = safe(text).replace(MARKER, rf"{MARKER[:-1]}\x3a")
    text = text.replace("`" * 10, "`" * 9 + r"\x60")  # GitHub's parser gives up on a span with over 80 around it
    return text if len(text) <= longest else f"{text[:longest]}..."


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
