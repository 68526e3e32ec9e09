"""The words for findings about what a run did with another finding."""

from __future__ import annotations

from dataclasses import replace

from gitstate.diagnostics import Diagnostic
from gitstate.report.findings.ownership import after_a_change, what_changed
from gitstate.report.findings.wording import in_words, said, words
from gitstate.safety.findings import runs as found


@words.register
def _change_failed(it: found.ChangeFailed) -> Diagnostic:
    message = f"{it.change.action} failed: {what_changed(it.cause)}, so it is left alone"
    return said(it, message, after_a_change(it.cause))


@words.register
def _not_restored(it: found.NotRestored) -> Diagnostic:
    cause = it.cause if isinstance(it.cause, Diagnostic) else in_words(it.cause)
    message = f"Not rolled back: {cause.message}" if it.cause.severity == "error" else cause.message
    return replace(cause, severity=it.severity, code=it.code, message=message, remedy="")
