"""Whether a declaration may have the existing object that its key finds."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from gitstate.config import Declaration
from gitstate.diagnostics import Diagnostic, Failure, error, some
from gitstate.live.found import Found
from gitstate.plan.read.lineage import Version
from gitstate.sdk import Marking, Values
from gitstate.values.keys import key_text

INTERRUPTED = "blank and empty, so an interrupted run made it"


def the_match(declaration: Declaration, matches: Sequence[Found], owners: Collection[str]) -> Found | None:
    """Of several matches, the only one with our mark. A lookup has no such tie-break."""
    if len(matches) < 2:
        return matches[0] if matches else None
    ours = [found for found in matches if found.live.owner in owners]
    if len(ours) == 1 and not declaration.lookup:
        return ours[0]
    raise Failure(ambiguity(declaration, ours if len(ours) > 1 and not declaration.lookup else matches))


def ambiguity(declaration: Declaration, matches: Sequence[Found]) -> Diagnostic:
    message = (
        f"{declaration.address}: the key {key_text(matches[0].key)} matches {len(matches)} {declaration.type.name} "
        f"objects: {some([found.live.id for found in matches])}."
    )
    remedy = "Make the key more specific, or delete or retag the ones that it doesn't mean."
    return error("ambiguous_key", message, remedy, declaration.location, declaration.address)


def nothing_to_look_up(declaration: Declaration, key: Values, scope: str) -> Diagnostic:
    message = f"{declaration.address}: the lookup finds no {declaration.type.name} with {key_text(key)} in {scope}."
    remedy = "Check the key and the provider, or remove `lookup: true` to create it here."
    return error("lookup_not_found", message, remedy, declaration.location, declaration.address)


def why_adoptable(declaration: Declaration, found: Found) -> str | None:
    """For an object without our mark, the ground on which we may take it, if there is one."""
    owner = found.live.owner
    if declaration.adopt == (owner or True):
        return f"taken from {owner}" if owner else "it has no owner"
    if owner is None and found.type.marking is Marking.AFTER_CREATE and found.client.api.is_blank(found.live):
        return INTERRUPTED
    return None


def parents_are_ours(version: Version, is_ours: Callable[[Version], bool]) -> bool:
    """For an object that can carry no mark: whether the nearest ancestors that can are all ours."""

    def ours(parent: Version) -> bool:
        unmarkable = parent.declaration.type.marking is Marking.NEVER and not parent.declaration.lookup
        return parents_are_ours(parent, is_ours) if unmarkable else is_ours(parent)

    parents = version.declaration.parents
    return bool(parents) and all(address in version.peers and ours(version.peers[address]) for address in parents)


def is_managed(version: Version) -> bool:
    """At the head, anything but a lookup is ours, or becomes so before its dependents change."""
    return not version.declaration.lookup


def counts_as_ours(found: Found, owners: Collection[str]) -> bool:
    """For the object of a managed declaration: it has our mark, or can carry none."""
    return found.live.owner in owners or found.type.marking is Marking.NEVER


def conflict(declaration: Declaration, found: Found) -> Diagnostic:
    owner = found.live.owner
    message = (
        f"{declaration.address}: {found.type.name} {key_text(found.key)} already exists in {found.client.scope}, "
        + (f"and belongs to {owner}." if owner else "with no owner mark.")
    )
    remedy = f"Choose another key, or take the object by adding to {declaration.address}:\n  adopt: {owner or 'true'}"
    if owner and "/" not in owner:  # not a gitstate owner, so `adopt` can't name it
        remedy = "Choose another key."
    elif owner:
        remedy += f"\nIf this project or environment used to be {owner}, add instead:\n  takes_over: [{owner}]"
    remedy = f"{remedy}\n{declaration.advice}".rstrip()
    return error("conflict", message, remedy, declaration.location, declaration.address)
