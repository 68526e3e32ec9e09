"""The words for what the safety rules find. Each refusal shows the line of config that lifts it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import singledispatch

from gitstate.changes.model import Change, Step, Subject
from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, Finding, Location, some
from gitstate.safety import findings as found
from gitstate.values.keys import key_text

_AGAIN = "Run again to plan from what exists now."
_IN_TERRAFORM = {"protect": "`prevent_destroy` or ", "keep": "`adopt` or "}  # what else gives each policy there


def worded(problems: Iterable[Diagnostic | Finding]) -> list[Diagnostic]:
    """Each once."""
    return list(dict.fromkeys(each if isinstance(each, Diagnostic) else _words(each) for each in problems))


@singledispatch
def _words(finding: Finding) -> Diagnostic:
    raise NotImplementedError(type(finding).__name__)


def _said(finding: Finding, message: str, remedy: str = "", location: Location | None = None) -> Diagnostic:
    if isinstance(finding, found.AboutChange | found.AboutResource):
        message, location = f"{finding.address}: {message}", _subject(finding).origin.location
    return Diagnostic(finding.severity, finding.code, message, remedy, location, finding.address)


def _subject(finding: found.AboutChange | found.AboutResource) -> Subject:
    return finding.change.subject if isinstance(finding, found.AboutChange) else finding.subject


def _object(subject: Subject) -> str:
    return f"{subject.type} {key_text(subject.key)}"


def _would_go(change: Change) -> str:
    return f"{_object(change.subject)} would be {'replaced' if change.action == 'replace' else 'deleted'}"


def _allow(change: Change, lift: found.Lift) -> str:
    if lift.under == "deletion":
        option = f"{change.address}:\n  deletion: {lift.policy}\n{change.origin.advice}".rstrip()
        is_replace = change.action == "replace"
        return (
            f"Give it a new key, or to allow this, set in {option}"
            if is_replace
            else f"To allow it, commit this in {option}"
        )
    where = " to gitstate.yaml" if change.origin.language == "terraform" else ""
    other = "" if change.action == "replace" else " With `keep` instead, the object stays and is released."
    return f"To allow it, add these lines{where}.{other}\n{removed_lines([change.address], lift.policy)}"


# A delete or a replace


@_words.register
def _undeletable(it: found.Undeletable) -> Diagnostic:
    return _said(it, f"{_would_go(it.change)}, but {it.detail}.", it.remedy)


@_words.register
def _unchecked(it: found.Unchecked) -> Diagnostic:
    what = "data" if it.question == "contents" else "what uses it"
    return _said(it, f"{_object(it.change.subject)} can't be checked for {what}: {it.detail}", it.remedy)


@_words.register
def _protected(it: found.Protected) -> Diagnostic:
    return _said(
        it, f"{_would_go(it.change)}, and is declared with {_policy(it.change, it.policy)}.", _allow(it.change, it.lift)
    )


@_words.register
def _protected_where_applied(it: found.ProtectedWhereApplied) -> Diagnostic:
    declares = f"the applied commit, {it.commit[:7]}, declares {_policy(it.change, it.policy)}"
    return _said(it, f"{_would_go(it.change)}, and {declares}.", "Merge or rebase onto that commit, and lift it there.")


def _policy(change: Change, policy: str) -> str:
    return f"{_IN_TERRAFORM[policy] if change.origin.language == 'terraform' else ''}`deletion: {policy}`"


@_words.register
def _holds_data(it: found.HoldsData) -> Diagnostic:
    ids = some(list(it.names))
    contents = f"{it.detail} ({ids})" if it.detail and ids and it.names[0] not in it.detail else ids or it.detail
    return _said(it, f"{_would_go(it.change)}, and holds {contents}.", _allow(it.change, it.lift))


@_words.register
def _in_use(it: found.InUse) -> Diagnostic:
    change, user = it.change, it.user if isinstance(it.user, str) else _object(it.user)
    message = f"{_object(change.subject)} can't be deleted while {user}{f' (`{it.field}`)' if it.field else ''} uses it"
    if change.action != "replace":
        remedy = f"Take it off that object first, or keep it by adding:\n{removed_lines([change.address], 'keep')}"
        return _said(it, f"{message}.", remedy)
    first = " and `create_before_destroy`" if change.origin.language == "terraform" else ""
    remedy = (
        f"Give {change.address} a new key{first} as well: the new object is then made first, and its users are moved."
    )
    return _said(it, f"{message}, and the new one can't be made before it is gone.", remedy)


@_words.register
def _used_by_outsiders(it: found.UsedByOutsiders) -> Diagnostic:
    remedy = "Take it off them first." + (f" {_allow(it.change, it.lift)}" if it.lift else "")
    return _said(it, f"{_would_go(it.change)}, but is used by {some(list(it.names))}.", remedy)


@_words.register
def _hosts_provider(it: found.HostsProvider) -> Diagnostic:
    remedy = f"Give {it.address} a new key as well: they are then made in the new one, and deleted in the old."
    return _said(it, f"it would be replaced, and the provider {it.provider} keeps objects in it.", remedy)


@_words.register
def _keys_swapped(it: found.KeysSwapped) -> Diagnostic:
    message = f"{_would_go(it.change)}, and is the object of {it.other}, which is still declared. Were keys swapped?"
    return _said(it, message, f"Give {it.address} a key that is new, or swap back.")


@_words.register
def _mass_delete(it: found.MassDelete) -> Diagnostic:
    share = "all" if it.destroyed == it.total else f"{it.destroyed} of the"
    remedy = f"If that is meant, pass --allow-mass-delete, or add:\n{removed_lines(it.addresses, it.policy)}"
    return _said(it, f"This would delete or replace {share} {it.total} objects of {it.owner}.", remedy)


@_words.register
def _cycle(it: found.Cycle) -> Diagnostic:
    def describe(step: Step) -> str:
        where = f" ({step.change.origin.location})" if step.change else ""
        return f"{'delete' if step.kind == 'remove' else 'make'} {step.address}{where}"

    path = " -> ".join(map(describe, [*it.steps, it.steps[0]]))
    remedy = "Take out one of these references, in a commit of its own or by hand, then run again."
    return _said(it, f"These changes each wait for the next: {path}", remedy, it.first.origin.location)


# What the head declares


@_words.register
def _overlapping_key(it: found.OverlappingKey) -> Diagnostic:
    message = f"its key, {key_text(it.subject.key)}, would match the object of {it.other} too."
    return _said(it, message, "Add a tag to the key that only this object has.")


@_words.register
def _declared_twice(it: found.DeclaredTwice) -> Diagnostic:
    remedy = f"Keep one: remove {it.address}, or `{it.name}` at {it.where}."
    return _said(it, f"it and the `{it.name}` of {it.other} would undo each other.", remedy)


@_words.register
def _clash(it: found.Clash) -> Diagnostic:
    return _said(it, f"{it.detail}.", it.remedy)


@_words.register
def _removed_matches_nothing(it: found.RemovedMatchesNothing) -> Diagnostic:
    remedy = f"Did you mean `{it.nearest}`?" if it.nearest else "Correct it, or take it out."
    remedy = f"For all of its members, write `{it.members}`." if it.members else remedy
    return _said(it, f"`removed` names {it.pattern}, which no earlier commit in reach declared.", remedy, it.location)


# Ownership


@_words.register
def _conflict(it: found.Conflict) -> Diagnostic:
    owner, origin = it.owner, it.subject.origin
    whose = "with no owner mark" if it.can_be_marked else "and is not as any commit declared it"
    message = f"{_object(it.subject)} already exists in {it.scope}, {f'and belongs to {owner}' if owner else whose}."
    where = "gitstate.yaml for one run" if origin.language == "terraform" else it.address
    remedy = f"Choose another key, or take the object by adding to {where}:\n  adopt: {owner or 'true'}"
    if owner and "/" not in owner:  # not a gitstate owner, so `adopt` can't name it
        remedy = "Choose another key."
    elif owner:
        remedy += f"\nIf this project or environment used to be {owner}, add instead:\n  takes_over: [{owner}]"
    elif origin.language == "terraform":
        remedy += "\nOr take this one alone, with an `import` block."
    return _said(it, message, f"{remedy}\n{origin.advice}".rstrip())


@_words.register
def _ambiguous_key(it: found.AmbiguousKey) -> Diagnostic:
    objects = f"{len(it.names)} {it.subject.type} objects: {some(list(it.names))}"
    remedy = "Make the key more specific, or delete or retag the ones that it doesn't mean."
    if it.is_removed:
        remedy = f"Delete the ones that it didn't mean, or leave them all:\n{removed_lines([it.address], 'forget')}"
    return _said(it, f"the key {key_text(it.subject.key)} matches {objects}.", remedy)


@_words.register
def _adopt_would_replace(it: found.AdoptWouldReplace) -> Diagnostic:
    message = f"taking {key_text(it.subject.key)} would replace it at once, because of `{it.name}`."
    now = f"its value, {it.detail}" if it.detail else "the value it has"
    return _said(it, message, f"Declare {now}. Change it in a later commit.")


@_words.register
def _not_ours(it: found.NotOurs) -> Diagnostic:
    message = "it differs from config, but has no mark and its parent isn't ours, so it stays."
    return _said(it, message, f"To take it, add to {it.address}:\n  adopt: true")


@_words.register
def _left_alone(it: found.LeftAlone) -> Diagnostic:
    if it.why == "forgotten_parent":
        return _said(it, f"it can be found only through {it.detail}, which is forgotten, so it stays too.")
    why = {
        "unmarked": "has no owner mark",
        "anothers": f"belongs to {it.detail}",
        "edited": "can carry no mark, and is no longer as any commit declared it",
        "strange_parent": "can carry no mark, was removed before this range, and its parent isn't ours",
        "lingers": it.detail,
    }[it.why]
    return _said(it, f"{_object(it.subject)} is not deleted, because it {why}.")


@_words.register
def _changed_since_plan(it: found.ChangedSincePlan) -> Diagnostic:
    return _said(it, f"nothing was changed, because {_what_changed(it)}.", _after_a_change(it))


def _what_changed(it: found.ChangedSincePlan) -> str:
    return {
        "owner": f"its owner mark became {it.detail or 'empty'} after the plan was made",
        "key": "its key no longer finds the object that the plan meant",
        "properties": "it was changed after the plan was made",
        "lingers": f"it {it.detail}",
        "contents": f"it now holds {it.detail}",
    }[it.what]


def _after_a_change(it: found.ChangedSincePlan) -> str:
    return "Run again to see what would allow it." if it.what == "contents" else _AGAIN


# Other projects of the repository


@_words.register
def _sibling_unreadable(it: found.SiblingUnreadable) -> Diagnostic:
    message = (
        f"Nothing is deleted or released while {it.config} can't be read: it has changed, and may have taken the "
        f"declarations. {it.detail}"
    )
    remedy = "Fix that project. If it uses another account, pin that in its provider's settings."
    return _said(it, message, remedy, it.location)


@_words.register
def _sibling_may_have_taken(it: found.SiblingMayHaveTaken) -> Diagnostic:
    opening = "Fix that project, or say" if it.detail else "Say"
    remedy = f"{opening} what is meant: `keep` for it to adopt.\n{removed_lines([it.address], 'if_empty')}"
    return _said(it, f"it is not deleted while {it.config} may have taken it. {it.detail}".rstrip(), remedy)


@_words.register
def _handed_over(it: found.HandedOver) -> Diagnostic:
    message = f"{it.config} has long declared the same objects, so they go to it, and are not deleted."
    return _said(it, message, "If it isn't meant to have them, remove them from it too.")


# What a run did with another finding


@_words.register
def _change_failed(it: found.ChangeFailed) -> Diagnostic:
    message = f"{it.change.action} failed: {_what_changed(it.cause)}, so it is left alone"
    return _said(it, message, _after_a_change(it.cause))


@_words.register
def _not_restored(it: found.NotRestored) -> Diagnostic:
    (cause,) = worded([it.cause])
    message = f"Not rolled back: {cause.message}" if it.cause.severity == "error" else cause.message
    return replace(cause, severity=it.severity, code=it.code, message=message, remedy="")
