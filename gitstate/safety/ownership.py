"""Which object a key means, and whether it is ours to take, change or delete."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from gitstate.changes.deletion_policy import Policy
from gitstate.changes.model import Existing, Ground, Subject
from gitstate.diagnostics import Refused
from gitstate.live.found import Found, ObjectId
from gitstate.safety.findings.ownership import AmbiguousKey, Conflict, LeftAlone
from gitstate.sdk import Live, Marking


def the_match(subject: Subject, matches: Sequence[Found], owners: Collection[str]) -> Found | None:
    """Of several that a key of the head finds, the only one with our mark. For a lookup, pass no owners."""
    if len(matches) < 2:
        return matches[0] if matches else None
    ours = [found for found in matches if found.live.owner in owners]
    if len(ours) != 1:
        raise Refused(AmbiguousKey(subject, names=tuple(found.live.id for found in ours or matches)))
    return ours[0]


def meant_among(
    matches: Sequence[Found], owners: Collection[str], singled_out: Collection[ObjectId] = ()
) -> list[Found]:
    """Of several, only ours are of any concern. A broad key doesn't mean those that other keys single out."""
    if len(matches) < 2:
        return list(matches)
    return [found for found in matches if found.live.owner in owners and found.id not in singled_out]


def counts_as_ours(found: Found, owners: Collection[str]) -> bool:
    """For the object of a managed declaration: it has our mark, or can carry none."""
    return found.live.owner in owners or found.type.marking is Marking.NEVER


def ground_to_adopt(
    subject: Subject,
    existing: Existing,
    marking: Marking,
    adopt: bool | str,
    is_blank: Callable[[], bool],
    moved_here: Callable[[], bool] = lambda: False,
) -> Ground:
    """Why we may take an object that lacks our mark. The two questions cost reads, and are asked only if needed."""
    if adopt == (existing.owner or True):
        return "taken" if existing.owner else "unowned"
    if existing.owner is None and marking is Marking.AFTER_CREATE and is_blank():
        return "interrupted"
    if existing.owner and moved_here():
        return "moved_here"
    raise Refused(Conflict(subject, existing.scope, detail=existing.owner or ""))


@dataclass(frozen=True)
class Evidence:
    """What speaks for an object that can carry no mark. The questions are asked only if needed."""

    parent_is_ours: Callable[[], bool]
    is_as_declared: Callable[[], bool]  # exactly as some commit declared it


def may_change_unmarked(adopt: bool | str, evidence: Evidence) -> bool:
    return bool(adopt) or evidence.parent_is_ours() or evidence.is_as_declared()


@dataclass(frozen=True)
class Undeclared:
    """An object that history declared, and the head doesn't."""

    subject: Subject
    live: Live
    policy: Policy
    evidence: Evidence | None  # None if it has a mark of its own
    is_recent: bool  # more than the look-back names it
    should_be_ours: bool  # so that another mark, or none, is worth a warning


def what_becomes_of(old: Undeclared, owners: Collection[str]) -> Literal["delete", "release"] | LeftAlone | None:
    """None if it stays as it is, and there is nothing to say about that."""
    live, evidence = old.live, old.evidence
    if old.policy == "forget":
        return None
    if evidence is None and live.owner not in owners:
        if old.policy == "keep" or not old.should_be_ours:
            return None
        why: Literal["anothers", "unmarked"] = "anothers" if live.owner else "unmarked"
        return LeftAlone(old.subject, why, detail=live.owner or "", severity="warning")
    if old.policy == "keep":
        return "release"
    if evidence and not evidence.is_as_declared():
        return LeftAlone(old.subject, "edited", severity="warning")
    if evidence and not old.is_recent and not evidence.parent_is_ours():
        return LeftAlone(old.subject, "strange_parent", severity="warning")
    return LeftAlone(old.subject, "lingers", detail=live.lingers, severity="warning") if live.lingers else "delete"
