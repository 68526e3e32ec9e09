"""A plan, and how its run went, for a person."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING

from gitstate.config import references
from gitstate.plan.diff.future import is_remade
from gitstate.plan.model import Action, Change, Plan
from gitstate.report.style import counted, paint
from gitstate.report.values import delta_lines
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
FROM_GIT = "From git alone: nothing live was read, so drift, conflicts and data at risk are not shown."


def title_of(plan: Plan) -> str:
    return {"drift": "Drift", "orphans": "Orphans"}.get(plan.purpose, "Plan")


def nothing_text(plan: Plan) -> str:
    if plan.purpose == "orphans":
        return "Nothing that history declared is left behind" + ("." if plan.complete else ", of what could be read.")
    return "No drift." if plan.purpose == "drift" else "No changes."


def undeclared_lines(plan: Plan) -> list[str]:
    """What `orphans` adds to its plan."""
    lines = [
        paint(f"  ? {found.type.name}  {found.live.id}  {key_text(found.key_as_read)}  in {found.client.scope}")
        for found in plan.undeclared
    ]
    heading = (
        "These have our mark, but no declaration that is in force. A mark can be copied, so they are never deleted:"
    )
    incomplete = [] if plan.complete else ["", paint("This list is incomplete: see the warnings.", "yellow", True)]
    return [*(["", paint(heading, bold=True), *lines] if lines else []), *incomplete]


def plan_lines(plan: Plan, title: str | None = None) -> list[str]:
    return [*_change_lines(plan, title or title_of(plan)), *undeclared_lines(plan)]


def _change_lines(plan: Plan, title: str) -> list[str]:
    place = only_scope(plan)
    lines = [paint(f"{title} for {plan.owner}{f' in {place}' if place else ''}, {span_text(plan)}", bold=True), ""]
    for change in plan.changes:
        lines += [heading(change, "" if place is not None else f"  in {change.scope}"), *detail_lines(plan, change), ""]
    if not plan.changes:
        return [] if plan.refused or plan.lineage is None else [*lines, paint(nothing_text(plan), "green", bold=True)]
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
    return key_text(change.found.key if change.destroys and change.found else change.key)


def heading(change: Change, suffix: str = "") -> str:
    sign, word, colour = ACTIONS[change.action]
    about = paint(f"  {change.type.name}  {shown_key(change)}{suffix}", "red" if change.destroys else None)
    return paint(f"{sign:>3} {word} {change.address}", colour, bold=True) + about


def detail_lines(plan: Plan, change: Change) -> list[str]:
    missing = (change.action, change.reason) == ("create", "drift")
    reason = "declared before this range, and missing" if missing else _REASONS.get(change.reason, "")
    if plan.purpose == "drift" and change.reason == "drift":
        reason = "it is missing" if missing else ""
    elif plan.purpose == "orphans":
        reason = f"last declared in {(change.version.snapshot.tree.commit or '')[:7]}"
    notes = [
        reason,
        change.note,
        *_why(plan, change),
    ]
    lines = [paint(f"      # {note}", "blue") for note in notes if note]
    key, properties = change.type.key, change.type.properties
    for name, delta in change.diff.items():
        if not (change.action == "create" and delta.after == change.key.get(name) and not delta.sensitive):
            spec = properties[name] if name in properties else key[name]
            lines += delta_lines(name, spec, delta, is_new=change.action == "create")
    return lines


def _why(plan: Plan, change: Change) -> list[str]:
    contents = (
        "its contents go too" if change.destroys and change.deletion and change.deletion.policy == "force" else ""
    )
    if change.action == "replace":
        names = [name for name, delta in change.diff.items() if delta.forces_replace]
        parents = _remade_parents(plan, change, names)
        follows = f", and follows {', '.join(parents)}, which is made anew" if parents else ""
        return [f"deleted, then created: {', '.join(names)} can't be changed in place{follows}", contents]
    if change.action == "delete":
        successor = plan.decisions.get(change.address)
        why = "" if plan.destroy else "no longer declared"
        rekeyed = successor and successor.version.declaration.type is change.type
        return ["a new object takes its place at this address" if rekeyed else why, contents]
    if change.action == "release" and not change.new_owner:
        return ["the object stays; only our mark comes off"]
    return []


def _remade_parents(plan: Plan, change: Change, names: Collection[str]) -> list[str]:
    declaration = change.version.declaration
    refs = references([values.get(name) for values in (declaration.key, declaration.properties) for name in names])
    return sorted(
        {
            r.name
            for r in refs
            if r.name in declaration.depends_on and r.kind == "resource" and is_remade(plan.decisions[r.name])
        }
    )
