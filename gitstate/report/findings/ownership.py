"""The words for findings about whose an object is."""

from __future__ import annotations

from gitstate.changes.model import Subject
from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, some
from gitstate.report.findings.wording import object_of, said, words
from gitstate.safety.findings import ownership as found
from gitstate.values.keys import key_text

_AGAIN = "Run again to plan from what exists now."


@words.register
def _conflict(it: found.Conflict) -> Diagnostic:
    owner, origin = it.detail, it.subject.origin
    whose = "with no owner mark" if it.can_be_marked else "and nothing shows that we made it"
    message = f"{object_of(it.subject)} already exists in {it.scope}, {f'and belongs to {owner}' if owner else whose}."
    where = _where_to_adopt(it.subject)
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
    message = "it is as declared, but nothing shows that we made it, so it will be neither changed nor deleted."
    return said(it, message, f"If it is ours, add to {_where_to_adopt(it.subject)}:\n  adopt: true")


@words.register
def _shared(it: found.Shared) -> Diagnostic:
    message = f"{object_of(it.subject)} has no mark, and {it.detail} has applied it too, so this would change theirs."
    remedy = f"Declare it in one environment only. To change it all the same, add to {_where_to_adopt(it.subject)}:"
    return said(it, message, f"{remedy}\n  adopt: true")


@words.register
def _may_be_adopted(it: found.MayBeAdopted) -> Diagnostic:
    message = "`adopt` would keep it and all the rest, against `deletion`. Nothing shows which of them were adopted."
    return said(it, message, "To delete them, take `adopt` out. To release them, set:\n  deletion: keep")


@words.register
def _parent_not_found(it: found.ParentNotFound) -> Diagnostic:
    message = f"the lookup {it.detail} finds nothing now, so this can't be deleted, and may still exist"
    remedy = f"Commit the key that {it.detail} has now. To leave the object, take {it.address} out and add:"
    seen = f": {some(list(it.names))}" if it.names else ""
    return said(it, f"{message}{seen}.", f"{remedy}\n{removed_lines([it.address], 'forget')}")


def _where_to_adopt(subject: Subject) -> str:
    return "gitstate.yaml for one run" if subject.origin.language == "terraform" else subject.address


@words.register
def _left_alone(it: found.LeftAlone) -> Diagnostic:
    if it.why == "forgotten_parent":
        return said(it, f"it can be found only through {it.detail}, which is forgotten, so it stays too.")
    why = {
        "unmarked": "has no owner mark",
        "anothers": f"belongs to {it.detail}",
        "edited": "is no longer as any commit declared it, and may be someone else's by now",
        "strange_parent": "has no mark, its parent isn't ours, and no run on record made it",
        "unproven": "has no mark, its parent isn't ours, and no record says who made it",
        "shared": f"has no mark, and {it.detail} has applied it too",
        "lingers": it.detail,
    }[it.why]
    message = f"{object_of(it.subject)} is not deleted, because it {why}."
    if it.why != "unproven":
        return said(it, message)
    remedy = "If it is ours, delete it by hand. With `lock: none`, in a named environment, this does so too:"
    return said(it, message, f"{remedy}\n{removed_lines([it.address], 'if_empty')}")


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
