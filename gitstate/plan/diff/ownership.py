"""Puts the rules of `gitstate.safety.ownership` to the object that a declaration of the head finds."""

from __future__ import annotations

from gitstate.changes.model import Ground
from gitstate.live.found import Found
from gitstate.plan.diff.facts import Facts
from gitstate.plan.diff.matching import refusal
from gitstate.plan.read.lineage import Version, is_managed, parents_are_ours
from gitstate.safety.ownership import Evidence, ground_to_adopt, may_change_unmarked
from gitstate.sdk import ProviderError


def ground_for(version: Version, facts: Facts, found: Found) -> Ground:
    """On which an object that lacks our mark may be taken. Raises if there is none."""
    try:
        return ground_to_adopt(
            version.subject(found.key),
            found.existing,
            found.type.marking,
            version.declaration.adopt,
            lambda: facts.answers.is_blank(version, found),
            lambda: facts.answers.moved_here(version, found),
        )
    except ProviderError as problem:
        raise refusal(version.declaration, "unreadable", str(problem), problem.remedy) from None


def may_change(version: Version, facts: Facts, found: Found) -> bool:
    """For an object that can carry no mark."""
    evidence = Evidence(lambda: parents_are_ours(version, is_managed), lambda: facts.old.is_as_declared(found))
    return may_change_unmarked(version.declaration.adopt, evidence)
