"""The words for findings about the other projects of the repository."""

from __future__ import annotations

from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, some
from gitstate.report.findings.wording import said, words
from gitstate.safety.findings import siblings as found


@words.register
def _sibling_unreadable(it: found.SiblingUnreadable) -> Diagnostic:
    message = (
        f"Nothing is deleted or released while {it.config} can't be read: it has changed, and may have taken the "
        f"declarations. {it.detail}"
    )
    remedy = "Fix that project. If it uses another account, pin that in its provider's settings."
    return said(it, message, remedy, it.location)


@words.register
def _sibling_may_have_taken(it: found.SiblingMayHaveTaken) -> Diagnostic:
    opening = "Fix that project, or say" if it.detail else "Say"
    remedy = f"{opening} what is meant: `keep` for it to adopt.\n{removed_lines([it.address], 'if_empty')}"
    return said(it, f"it is not deleted while {it.config} may have taken it. {it.detail}".rstrip(), remedy)


@words.register
def _used_by_projects(it: found.UsedByProjects) -> Diagnostic:
    users, is_delete = some(list(it.names)), it.change.action == "delete"
    message = f"it can't be {'deleted' if is_delete else 'replaced'} while {users} uses it."
    if not it.at_head:
        remedy = f"Apply or destroy {users} first. If one is gone for good, `gitstate forget` it."
    elif is_delete:
        remedy = f"Take it out of {users} too, or release it:\n{removed_lines([it.address], 'keep')}"
    else:
        remedy = f"Give it a new key, so that {users} can move to the new object before the old one goes."
    return said(it, message, remedy)


@words.register
def _awaits_projects(it: found.AwaitsProjects) -> Diagnostic:
    users = some(list(it.names))
    remedy = f"Run this again once {users} is applied. `gitstate reconcile --all` does both."
    return said(it, f"its delete waits, because {users} still depends on it.", remedy)


@words.register
def _handed_over(it: found.HandedOver) -> Diagnostic:
    message = f"{it.config} has long declared the same objects, so they go to it, and are not deleted."
    return said(it, message, "If it isn't meant to have them, remove them from it too.")
