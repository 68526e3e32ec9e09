"""A plan, and how its run went, for a person."""

from __future__ import annotations

import json
from collections import Counter
from typing import TYPE_CHECKING

from gitstate.changes.model import Action, Change, Ground, Plan
from gitstate.changes.uncompared import Cause
from gitstate.diagnostics import some
from gitstate.report.style import counted, paint
from gitstate.report.values import delta_lines
from gitstate.safety.findings.siblings import waiting_deletes
from gitstate.values.keys import key_text

if TYPE_CHECKING:
    from gitstate.apply.run import Result

ACTIONS: dict[Action, tuple[str, str, str]] = {  # sign, word, colour
    "create": ("+", "create", "green"),
    "adopt": (">", "adopt", "cyan"),
    "update": ("~", "update", "yellow"),
    "release": ("<", "release", "cyan"),
    "replace": ("-/+", "REPLACE", "red"),
    "delete": ("-", "DELETE", "red"),
}
_REASONS = {"drift": "drift: changed outside this range", "history": "left over from an earlier commit"}
_GROUNDS: dict[Ground, str] = {
    "unowned": "it has no owner",
    "taken": "taken from {old}",
    "interrupted": "blank and empty, so an interrupted run made it",
    "moved_here": "moved here from {old}",
    "taken_over": "taken over from {old}",
    "imported": "imported",
    "lookup": "now a lookup",
    "moved_away": "handed over to {new}",
}
_CAUSES: dict[Cause, str] = {
    "secret_missing": "a secret is not set",
    "parameter_unset": "a parameter is not set",
    "excluded": "it is excluded, or depends on what is",
    "unreadable": "an error stops it, or what it depends on",
    "withheld": "the API doesn't show this in the object's present state, or to these credentials",
    "parameter_skipped": "its parameter is skipped, so any value passes",
    "write_only": "write-only, so it can never be read",
}
FROM_GIT = "From git alone: nothing live was read, so drift, conflicts and data at risk are not shown."


def title_of(plan: Plan) -> str:
    return {"drift": "Drift", "orphans": "Orphans"}.get(plan.purpose, "Plan")


def nothing_text(plan: Plan) -> str:
    if plan.purpose == "orphans":
        return "Nothing that history declared is left behind" + ("." if plan.complete else ", of what could be read.")
    if plan.purpose == "drift":
        return "No drift." if plan.complete else "INCOMPLETE: nothing differs in what could be compared."
    return "No changes yet." if waiting_deletes(plan) else "No changes."


def closing_lines(plan: Plan) -> list[str]:
    return [*_waiting_lines(plan), *(_undeclared_lines if plan.purpose == "orphans" else _uncompared_lines)(plan)]


def awaited_text(plan: Plan) -> str:
    return some(sorted({name for each in waiting_deletes(plan) for name in each.names}))


def _waiting_lines(plan: Plan) -> list[str]:
    """These are not among its changes, but a later run of the same commit makes them."""
    if not (waiting := waiting_deletes(plan)):
        return []
    title = f"{plan.owner} DESTROYS {counted(len(waiting), 'object')} after the runs of {awaited_text(plan)}:"
    return ["", paint(title, "red", bold=True), *(heading(each.change) for each in waiting)]


def _uncompared_lines(plan: Plan) -> list[str]:
    """What `drift` adds to its plan."""
    lines = [
        paint(f"  ? {'  '.join(filter(None, [each.address, ', '.join(each.properties)]))}: {_CAUSES[each.cause]}")
        for each in plan.uncompared
    ]
    return ["", paint("Not compared:", None if plan.complete else "yellow", bold=True), *lines] if lines else []


def _undeclared_lines(plan: Plan) -> list[str]:
    """What `orphans` adds to its plan."""
    lines = [paint(f"  ? {each.type}  {each.id}  {key_text(each.key)}  in {each.scope}") for each in plan.undeclared]
    heading = (
        "These have our mark, but no declaration that is in force. A mark can be copied, so they are never deleted:"
    )
    incomplete = [] if plan.complete else ["", paint("This list is incomplete: see the warnings.", "yellow", True)]
    unlisted = [paint(f"  {kinds}") for kinds in plan.not_looked_for]
    return [
        *(["", paint(heading, bold=True), *lines] if lines else []),
        *(["", paint("Not searched for our mark:", bold=True), *unlisted] if unlisted else []),
        *incomplete,
    ]


def plan_lines(plan: Plan, title: str | None = None) -> list[str]:
    return [*_change_lines(plan, title or title_of(plan)), *closing_lines(plan)]


def _change_lines(plan: Plan, title: str) -> list[str]:
    place = only_scope(plan)
    lines = [paint(f"{title} for {plan.owner}{f' in {place}' if place else ''}, {span_text(plan)}", bold=True), ""]
    for change in plan.changes:
        lines += [heading(change, "" if place is not None else f"  in {change.scope}"), *detail_lines(plan, change), ""]
    if not plan.changes:
        verdict = paint(nothing_text(plan), "green" if plan.complete else "yellow", bold=True)
        return [] if plan.refused or not plan.compared else [*lines, verdict]
    if destroyed := [change for change in plan.changes if change.destroys]:
        verb = "Repairing it would DESTROY" if plan.purpose == "drift" else "This DESTROYS"
        lines.append(paint(f"{verb} {counted(len(destroyed), 'object')}:", "red", bold=True))
        lines += [*(heading(change) for change in destroyed), ""]
    counts = Counter(change.action for change in plan.changes)
    totals = [
        paint(f"{counts[action]} to {word}", colour, bold=True)
        for action, (_, word, colour) in ACTIONS.items()
        if counts[action]
    ]
    return [
        *lines,
        f"{title}: {', '.join(totals)}."
        + (paint(" Refused: nothing is changed.", "red", True) if plan.refused and plan.purpose != "drift" else ""),
    ]


def summary_lines(result: Result, title: str = "Applied") -> list[str]:
    statuses = result.outcome.statuses
    if not statuses:
        return []
    counts = Counter(statuses.values())
    if counts["done"] == len(statuses):
        return ["", paint(f"{title}: {counted(len(statuses), 'change')} done.", "green", bold=True)]
    lines = [
        "",
        paint(
            f"{title} in part: {counts['done']} done, {counts['failed']} failed, {counts['skipped']} skipped.",
            "red",
            True,
        ),
    ]
    for status, colour in (("done", "green"), ("failed", "red"), ("skipped", "yellow")):
        changes = (change for change in statuses if statuses[change] == status)
        lines += [f"  {paint(f'{status:<8}', colour)}{paint(f'{c.action} {c.address}')}" for c in changes]
    if any(statuses[change] != "skipped" and change.action == "create" for change in statuses) and not result.rollback:
        lines.append("Run again, or fix it in a new commit. Don't amend this one: it is the record of what was made.")
    return lines


def only_scope(plan: Plan) -> str | None:
    """Where every change is, if that is one place. An account's global objects count as being in its one region."""
    scopes = {change.scope for change in plan.changes}
    narrowest = [scope for scope in scopes if not any(other.startswith(f"{scope}/") for other in scopes)]
    return narrowest[0] if len(narrowest) == 1 else None


def span_text(plan: Plan) -> str:
    if plan.head and plan.purpose in ("drift", "orphans"):
        return f"{'against' if plan.purpose == 'drift' else 'in all history up to'} {plan.head[:7]}"
    if plan.head is None:
        local = "the index" if plan.staged else "the working tree"
        return "destroying it" if plan.destroy else f"{plan.base[:7] if plan.base else 'nothing'} to {local}"
    return f"{plan.base[:7]}..{plan.head[:7]}" if plan.base else f"up to {plan.head[:7]}"


def shown_key(change: Change) -> str:
    return key_text(change.subject.key if change.destroys else change.key)


def heading(change: Change, suffix: str = "") -> str:
    sign, word, colour = ACTIONS[change.action]
    about = paint(f"  {change.type}  {shown_key(change)}{suffix}", "red" if change.destroys else None)
    return paint(f"{sign:>3} {word} {change.address}", colour, bold=True) + about


def detail_lines(plan: Plan, change: Change) -> list[str]:
    missing = (change.action, change.reason) == ("create", "drift")
    reason = "declared before this range, and missing" if missing else _REASONS.get(change.reason, "")
    if plan.purpose == "drift" and change.reason == "drift":
        reason = "it is missing" if missing else ""
    elif plan.purpose == "orphans":
        reason = f"last declared in {(change.origin.commit or '')[:7]}"
    notes = [reason, change.note, *_why(plan, change)]
    notes += [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in change.on_delete.items()]
    lines = [paint(f"      # {note}", "blue") for note in notes if note]
    for name, delta in change.diff.items():
        if not (change.action == "create" and delta.after == change.key.get(name) and not delta.sensitive):
            lines += delta_lines(name, delta, is_new=change.action == "create")
    return lines


def _why(plan: Plan, change: Change) -> list[str]:
    contents, owner = "its contents go too" if change.is_forced else "", change.existing and change.existing.owner
    ground = _GROUNDS[change.ground].format(old=owner, new=change.new_owner) if change.ground else ""
    if change.action == "replace":
        names = [name for name, delta in change.diff.items() if delta.forces_replace]
        follows = f", and follows {', '.join(change.follows)}, which is made anew" if change.follows else ""
        asker = "--replace" if change.origin.language == "gitstate" else "Terraform"
        cause = f"{', '.join(names)} can't be changed in place" if names else f"{asker} asks for it"
        first = "`create_before_destroy` makes the new object first" if change.creates_first else ""
        return [
            first,
            ground,
            f"deleted, then created: {cause}{follows}",
            contents,
        ]
    if change.action == "delete":
        why = "" if plan.destroy else "no longer declared"
        return ["a new object takes its place at this address" if change.has_successor else why, contents]
    if change.action == "release" and not change.new_owner:
        return [ground, "the object stays; only our mark comes off"]
    return [ground, f"restores {change.restores}, which awaits deletion" if change.restores else ""]
