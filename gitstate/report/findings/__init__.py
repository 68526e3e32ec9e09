"""The words for what the safety rules find. Each refusal shows the line of config that lifts it."""

from __future__ import annotations

from collections.abc import Iterable

from gitstate.diagnostics import Diagnostic, Finding
from gitstate.report.findings.wording import in_words


def worded(problems: Iterable[Diagnostic | Finding]) -> list[Diagnostic]:
    """Each once."""
    return list(dict.fromkeys(each if isinstance(each, Diagnostic) else in_words(each) for each in problems))
