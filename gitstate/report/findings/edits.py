"""The words for findings about edits that an existing object can't take."""

from __future__ import annotations

from gitstate.diagnostics import Diagnostic
from gitstate.report.findings.wording import object_of, said, words
from gitstate.safety.findings import edits as found


@words.register
def _fixed_at_creation(it: found.FixedAtCreation) -> Diagnostic:
    message = f"`{it.name}` has changed, but {object_of(it.subject)} exists, and takes it only at creation."
    remedy = f"For a new object, give it a new key too. To leave this one as it is, add:\n  ignore: [{it.name}]"
    return said(it, message, remedy)


@words.register
def _dropped_but_stays(it: found.DroppedButStays) -> Diagnostic:
    message = f"`{it.name}` is no longer declared, but {object_of(it.subject)} would keep what it was given."
    remedy = "Declare what it should be, or start afresh under a new address and key. To leave it as it is, add:"
    return said(it, message, f"{remedy}\n  ignore: [{it.name}]")
