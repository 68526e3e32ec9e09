"""The words for findings about whose an object is."""

from __future__ import annotations

from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, some
from gitstate.report.findings.wording import object_of, said, words
from gitstate.safety.findings import ownership as found
from gitstate.values.keys import key_text

_AGAIN = "Run again to plan from what exists now."


@words.register
def _conflict(it: found.Conflict) -> Diagnostic:
    owner, origin = it.detail, it.subject.origin
    whose = "with no owner mark" if it.can_be_marked else "and is not as any commit declared it"
    message = f"{object_of(it.subject)} already exists in {it.scope}, {f'and belongs to {owner}' if owner else whose}."
    where = "gitstate.yaml for one run" if origin.language == "terraform" else it.address
    remedy = f"Choose another key, or take the object by adding to {where}:\n  adopt: {owner or 'true'}"
    if owner and "/" not in owner:  # not a gitstate owner, so `adopt` can't name it
        remedy = "Choose another key."
    elif owner:
        remedy += f"\nIf this project or environment used to be {owner}, add instead:\n  takes_over: [{owner}]"
    elif origin.language == "terraform":
        remedy += "\nOr take this one alone, with an `import` block."
    return said(it, message, f"{remedy}\n{origin.advice}".rstrip())


@words.register
def _ambiguous_key(it: found.AmbiguousKey) -> Diagnostic:
    objects = f"{len(it.names)} {it.subject.type} objects: {some(list(it.names))}"
    remedy = "Make the key more specific, or delete or retag the ones that it doesn't mean."
    if it.is_removed:
        remedy = f"Delete the ones that it didn't mean, or leave them all:\n{removed_lines([it.address], 'forget')}"
    return said(it, f"the key {key_text(it.subject.key)} matches {objects}.", remedy)


@words.register
def _adopt_would_replace(it: found.AdoptWouldReplace) -> Diagnostic:
    message = f"taking {key_text(it.subject.key)} would replace it at once, because of `{it.name}`."
    now = f"its value, {it.detail}" if it.detail else "the value it has"
    return said(it, message, f"Declare {now}. Change it in a later commit.")


@words.register
def _not_ours(it: found.NotOurs) -> Diagnostic:
    message = "it differs from config, but has no mark and its parent isn't ours, so it stays."
    return said(it, message, f"To take it, add to {it.address}:\n  adopt: true")


@words.register
def _left_alone(it: found.LeftAlone) -> Diagnostic:
    if it.why == "forgotten_parent":
        return said(it, f"it can be found only through {it.detail}, which is forgotten, so it stays too.")
    why = {
        "unmarked": "has no owner mark",
        "anothers": f"belongs to {it.detail}",
        "edited": "can carry no mark, and is no longer as any commit declared it",
        "strange_parent": "can carry no mark, was removed before this range, and its parent isn't ours",
        "lingers": it.detail,
    }[it.why]
    return said(it, f"{object_of(it.subject)} is not deleted, because it {why}.")


@words.register
def _changed_since_plan(it: found.ChangedSincePlan) -> Diagnostic:
    return said(it, f"nothing was changed, because {what_changed(it)}.", after_a_change(it))


def what_changed(it: found.ChangedSincePlan) -> str:
    return {
        "owner": f"its owner mark became {it.detail or 'empty'} after the plan was made",
        "key": "its key no longer finds the object that the plan meant",
        "properties": "it was changed after the plan was made",
        "lingers": f"it {it.detail}",
        "contents": f"it now holds {it.detail}",
    }[it.what]


def after_a_change(it: found.ChangedSincePlan) -> str:
    return "Run again to see what would allow it." if it.what == "contents" else _AGAIN
