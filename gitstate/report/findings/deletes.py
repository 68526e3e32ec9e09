"""The words for findings about a delete or a replace."""

from __future__ import annotations

import shlex

from gitstate.changes.model import Change, Step
from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, some
from gitstate.report.findings.wording import object_of, said, words
from gitstate.safety.findings import deletes as found

_IN_TERRAFORM = {"protect": "`prevent_destroy` or ", "keep": "`adopt` or "}  # what else gives each policy there


def would_go(change: Change) -> str:
    return f"{object_of(change.subject)} would be {'replaced' if change.action == 'replace' else 'deleted'}"


def how_to_allow(change: Change, lift: found.Lift) -> str:
    if lift.under == "deletion":
        option = f"{change.address}:\n  deletion: {lift.policy}\n{change.origin.advice}".rstrip()
        if not (forcing := [name for name, delta in change.diff.items() if delta.forces_replace]):
            return f"To allow it, commit this in {option}"
        remedy = f"Give it a new key, or to allow this, set in {option}"
        if change.follows or change.origin.advice or not change.key.keys().isdisjoint(forcing):
            return remedy
        return f"To leave it as it is, add to {change.address}:\n  ignore: [{', '.join(forcing)}]\n{remedy}"
    where = " to gitstate.yaml" if change.origin.language == "terraform" else ""
    other = "" if change.action == "replace" else " With `keep` instead, the object stays and is released."
    return f"To allow it, add these lines{where}.{other}\n{removed_lines([change.address], lift.policy)}"


@words.register
def _undeletable(it: found.Undeletable) -> Diagnostic:
    return said(it, f"{would_go(it.change)}, but {it.detail}.", it.remedy)


@words.register
def _unchecked(it: found.Unchecked) -> Diagnostic:
    what = "data" if it.question == "contents" else "what uses it"
    return said(it, f"{object_of(it.change.subject)} can't be checked for {what}: {it.detail}", it.remedy)


@words.register
def _protected(it: found.Protected) -> Diagnostic:
    return said(
        it,
        f"{would_go(it.change)}, and is declared with {_policy(it.change, it.policy)}.",
        how_to_allow(it.change, it.lift),
    )


@words.register
def _protected_where_applied(it: found.ProtectedWhereApplied) -> Diagnostic:
    declares = f"the applied commit, {it.commit[:7]}, declares {_policy(it.change, it.policy)}"
    return said(it, f"{would_go(it.change)}, and {declares}.", "Merge or rebase onto that commit, and lift it there.")


def _policy(change: Change, policy: str) -> str:
    return f"{_IN_TERRAFORM[policy] if change.origin.language == 'terraform' else ''}`deletion: {policy}`"


@words.register
def _holds_data(it: found.HoldsData) -> Diagnostic:
    ids = some(list(it.names))
    contents = f"{it.detail} ({ids})" if it.detail and ids and it.names[0] not in it.detail else ids or it.detail
    return said(it, f"{would_go(it.change)}, and holds {contents}.", how_to_allow(it.change, it.lift))


@words.register
def _may_hold_data(it: found.MayHoldData) -> Diagnostic:
    message = f"{would_go(it.change)}, and gitstate can't tell whether an object of its type holds data."
    return said(it, message, how_to_allow(it.change, it.lift))


@words.register
def _in_use(it: found.InUse) -> Diagnostic:
    change, user = it.change, it.user if isinstance(it.user, str) else object_of(it.user)
    message = (
        f"{object_of(change.subject)} can't be deleted while {user}{f' (`{it.field}`)' if it.field else ''} uses it"
    )
    if change.action != "replace":
        remedy = f"Take it off that object first, or keep it by adding:\n{removed_lines([change.address], 'keep')}"
        if change.has_successor and not it.field:
            remedy = f"If its successor needs something that it has, such as an address, give that its own.\n{remedy}"
        return said(it, f"{message}.", remedy)
    first = " and `create_before_destroy`" if change.origin.language == "terraform" else ""
    remedy = (
        f"Give {change.address} a new key{first} as well: the new object is then made first, and its users are moved."
    )
    is_asked = change.origin.language == "gitstate" and not any(delta.forces_replace for delta in change.diff.values())
    if is_asked and isinstance(it.user, str):
        remedy = f"To make that anew too, add --replace {shlex.quote(it.user)}.\n{remedy}"
    return said(it, f"{message}, and the new one can't be made before it is gone.", remedy)


@words.register
def _used_by_outsiders(it: found.UsedByOutsiders) -> Diagnostic:
    remedy = "Take it off them first." + (f" {how_to_allow(it.change, it.lift)}" if it.lift else "")
    return said(it, f"{would_go(it.change)}, but is used by {some(list(it.names))}.", remedy)


@words.register
def _hosts_provider(it: found.HostsProvider) -> Diagnostic:
    remedy = f"Give {it.address} a new key as well: they are then made in the new one, and deleted in the old."
    return said(it, f"it would be replaced, and the provider {it.provider} keeps objects in it.", remedy)


@words.register
def _keys_swapped(it: found.KeysSwapped) -> Diagnostic:
    message = f"{would_go(it.change)}, and is the object of {it.other}, which is still declared. Were keys swapped?"
    return said(it, message, f"Give {it.address} a key that is new, or swap back.")


@words.register
def _mass_delete(it: found.MassDelete) -> Diagnostic:
    share = "all" if it.destroyed == it.total else f"{it.destroyed} of the"
    remedy = f"If that is meant, pass --allow-mass-delete, or add:\n{removed_lines(it.addresses, it.policy)}"
    return said(it, f"This would delete or replace {share} {it.total} objects of {it.owner}.", remedy)


@words.register
def _cycle(it: found.Cycle) -> Diagnostic:
    def describe(step: Step) -> str:
        where = f" ({step.change.origin.location})" if step.change else ""
        return f"{'delete' if step.kind == 'remove' else 'make'} {step.address}{where}"

    path = " -> ".join(map(describe, [*it.steps, it.steps[0]]))
    remedy = "Take out one of these references, in a commit of its own or by hand, then run again."
    return said(it, f"These changes each wait for the next: {path}", remedy, it.first.origin.location)
