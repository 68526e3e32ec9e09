"""The words for findings about what the head declares."""

from __future__ import annotations

from gitstate.diagnostics import Diagnostic
from gitstate.report.findings.wording import said, words
from gitstate.safety.findings import declarations as found
from gitstate.values.keys import key_text


@words.register
def _overlapping_key(it: found.OverlappingKey) -> Diagnostic:
    message = f"its key, {key_text(it.subject.key)}, would match the object of {it.other} too."
    return said(it, message, "Add a tag to the key that only this object has.")


@words.register
def _declared_twice(it: found.DeclaredTwice) -> Diagnostic:
    remedy = f"Keep one: remove {it.address}, or `{it.name}` at {it.where}."
    return said(it, f"it and the `{it.name}` of {it.other} would undo each other.", remedy)


@words.register
def _clash(it: found.Clash) -> Diagnostic:
    return said(it, f"{it.detail}.", it.remedy)


@words.register
def _removed_matches_nothing(it: found.RemovedMatchesNothing) -> Diagnostic:
    remedy = f"Did you mean `{it.nearest}`?" if it.nearest else "Correct it, or take it out."
    remedy = f"For all of its members, write `{it.members}`." if it.members else remedy
    return said(it, f"`removed` names {it.pattern}, which no earlier commit in reach declared.", remedy, it.location)
