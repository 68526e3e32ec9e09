"""The words for findings about edits that an existing object can't take."""

from __future__ import annotations

from gitstate.diagnostics import Diagnostic
from gitstate.report.findings.wording import object_of, said, words
from gitstate.safety.findings import edits as found


@words.register
def _fixed_at_creation(it: found.FixedAtCreation) -> Diagnostic:
    message = f"`{it.name}` has changed, but {object_of(it.subject)} exists, and takes it only at creation."
    if it.can_rotate:
        message = f"`{it.name}` has changed, but {object_of(it.subject)} has its value already."
    anew = (
        f"For a new value, raise `{it.name}.version` too."
        if it.can_rotate
        else "For a new object, give it a new key too."
    )
    remedy = f"{anew} To leave this one as it is, add:\n  ignore: [{it.name}]"
    return said(it, message, remedy)


@words.register
def _dropped_but_stays(it: found.DroppedButStays) -> Diagnostic:
    message = f"`{it.name}` is no longer declared, but {object_of(it.subject)} would keep what it was given."
    remedy = "Declare what it should be, or start afresh under a new address and key. To leave it as it is, add:"
    return said(it, message, f"{remedy}\n  ignore: [{it.name}]")


@words.register
def _cannot_lower(it: found.CannotLower) -> Diagnostic:
    message = f"`{it.name}` has been lowered, but {object_of(it.subject)} can't go back, and would stay as it is."
    remedy = "Declare what it has, or give it a new key for a new object. To leave it as it is, add:"
    return said(it, message, f"{remedy}\n  ignore: [{it.name}]")


@words.register
def _cannot_unrotate(it: found.CannotUnrotate) -> Diagnostic:
    message = f"{object_of(it.subject)} has been rotated to version {it.reached}, and no earlier value can come back."
    remedy = f"Set `{it.name}.version` to {it.reached} to keep its value, or to {it.reached + 1} for a new one."
    return said(it, message, remedy)


@words.register
def _cannot_send(it: found.CannotSend) -> Diagnostic:
    state = f"{object_of(it.subject)} can't take it in its present state"
    if it.severity == "warning":
        message = f"`{it.name}` may be out of date, and {state}. Until it is sent, the commit doesn't count as applied."
        return said(it, message, "If it is stopped, start it and run again.")
    remedy = f"If it is stopped, start it. To leave it for a later run, pass --exclude {it.address}."
    return said(it, f"`{it.name}` has a new value, and {state}.", remedy)
