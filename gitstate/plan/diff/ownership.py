"""Puts the rules of `gitstate.safety.ownership` to the object that a declaration of the head finds."""

from __future__ import annotations

from collections.abc import Iterable

from gitstate.changes.model import Ground
from gitstate.diagnostics import Refused
from gitstate.live.found import Found
from gitstate.plan.decision import Decision
from gitstate.plan.diff.facts import Facts
from gitstate.plan.diff.matching import refusal
from gitstate.plan.read.lineage import Lineage, Version, is_managed
from gitstate.plan.read.standings import Standings
from gitstate.safety.findings.ownership import NotOurs
from gitstate.safety.ownership import ground_to_adopt, objection_to_unmarked, shows_owner
from gitstate.sdk import Marking, ProviderError


def ground_for(version: Version, facts: Facts, found: Found) -> Ground:
    """On which an object that lacks our mark may be taken. Raises if there is none."""
    is_our_part = found.type.comes_with_parent and facts.standings.has_our_parent(version, found.key, found)
    try:
        return ground_to_adopt(
            version.subject(found.key),
            found.existing,
            found.type.marking,
            version.declaration.adopt or is_our_part,
            lambda: facts.answers.is_blank(version, found),
            lambda: facts.answers.moved_here(version, found),
        )
    except ProviderError as problem:
        raise refusal(version.declaration, "unreadable", str(problem), problem.remedy) from None


def claim(version: Version, facts: Facts, found: Found, *, differs: bool) -> Ground | NotOurs | None:
    """The ground on which it gets our mark, or why it is left as it is. Raises if it is not ours to have."""
    owners, adopt = facts.old.lineage.owners, version.declaration.adopt
    if found.live.owner in owners:
        return None if found.live.owner == owners[0] else "taken_over"
    if shows_owner(found):
        return ground_for(version, facts, found)
    standing = facts.standings.of(version, found)
    objection = objection_to_unmarked(
        version.subject(found.key), found.client.scope, standing, differs=differs, adopt=adopt
    )
    # Only the mark keeps an item from its parent's list, once the parent is another project's.
    needs_mark = found.type.item_of and found.type.marks_beside and facts.standings.is_newly_declared(found)
    if objection is None:
        return "unowned" if needs_mark or (found.type.marks_beside and standing in ("unproven", "anothers")) else None
    if facts.answers.moved_here(version, found):
        return "unowned" if needs_mark else None
    if isinstance(objection, NotOurs):
        return objection
    raise Refused(objection)


def is_unproven(decisions: Iterable[Decision], lineage: Lineage, standings: Standings) -> bool:
    """Whether the head declares an unmarked object that may be another's even once the run is over."""

    def in_doubt(each: Decision) -> bool:
        version, found = each.version, each.found
        if not each.blocked or not is_managed(version) or version.declaration.type.marking is not Marking.NEVER:
            return any(isinstance(problem, NotOurs) for problem in each.problems)
        if found is None:
            is_proven = not (lineage.record.unproven or lineage.is_untried(version.identity))
            return not (is_proven or standings.has_our_parent(version, each.key))
        return standings.is_in_doubt(version, found)

    return any(map(in_doubt, decisions))
