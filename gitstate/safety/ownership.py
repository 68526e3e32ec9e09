"""Which object a key means, and whether it is ours to take, change or delete."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from gitstate.changes.deletion_policy import Policy, entries_for
from gitstate.changes.model import Existing, Ground, Subject
from gitstate.config import Removal, Tree
from gitstate.diagnostics import Refused
from gitstate.live.found import Found, ObjectId
from gitstate.project.headers import named_environments
from gitstate.project.record import Record
from gitstate.safety.findings.ownership import AmbiguousKey, Conflict, LeftAlone, NotOurs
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


def shows_owner(found: Found) -> bool:
    """Whether a mark, or the lack of one, says whose it is."""
    return found.type.marking is not Marking.NEVER or found.live.owner is not None


def counts_as_ours(found: Found, owners: Collection[str]) -> bool:
    """For the object of a managed declaration: it has our mark, or needs none."""
    return found.live.owner in owners or not shows_owner(found)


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


Standing = Literal["ours", "on_record", "unproven", "anothers"]
"""Of an object with no mark. `on_record` is ours too, unless another environment's record says the same."""


@dataclass(frozen=True)
class Evidence:
    """What speaks for an object with no mark."""

    is_ours: bool  # by its parent, or because this run made it
    commits: Collection[str | None]  # that declare it
    is_as_declared: Callable[[], bool]  # exactly as one of them did
    is_first_run: bool  # with no record, the objects that carry marks show that no run came before
    would_be_marked: bool = False  # beside it, by any run that puts its commit on record as attempted


def standing_of(evidence: Evidence, record: Record) -> Standing:
    if evidence.is_ours:
        return "ours"
    if not record.exists:
        return "anothers" if record.is_kept and evidence.is_first_run else "unproven"
    if not (named := [commit for commit in record.commits if commit in evidence.commits]):
        return "anothers"
    vouching = [commit for commit in named if commit not in record.unproven]
    if any(commit == record.applied or commit not in record.attempted for commit in vouching):
        return "on_record"
    if not vouching:
        return "unproven"
    # A run may have stopped before its create, and left the key to someone else.
    return "on_record" if evidence.is_as_declared() and not evidence.would_be_marked else "anothers"


def objection_to_unmarked(
    subject: Subject, scope: str, standing: Standing, *, differs: bool, adopt: bool | str
) -> Conflict | NotOurs | None:
    """For the object of a declaration at the head. A run goes on past `NotOurs`, and leaves the object as it is."""
    if adopt or standing in ("ours", "on_record"):
        return None
    if differs or standing == "anothers":
        return Conflict(subject, scope, can_be_marked=False)
    return NotOurs(subject, severity="warning")


def left_to_sharer(subject: Subject, other: str) -> LeftAlone:
    """Of the environments that have one object on record, the last to let go of it deletes it."""
    return LeftAlone(subject, "shared", detail=other, severity="warning")


@dataclass(frozen=True)
class Undeclared:
    """An object that history declared, and the head doesn't."""

    subject: Subject
    live: Live
    policy: Policy
    standing: Standing | None  # None if it has a mark of its own
    is_as_declared: Callable[[], bool]
    is_claimed: bool  # so that it needs no evidence
    should_be_ours: bool  # so that another mark, or none, is worth a warning
    is_half_made: bool = False


def is_half_made(found: Found, *, was_attempted: bool) -> bool:
    """Whether an unfinished run created it, and was cut short before the call that marks it."""
    lacks_mark = found.live.owner is None and found.type.marking is Marking.AFTER_CREATE
    return lacks_mark and was_attempted and found.client.is_blank(found.live)


def is_claimed(head: Tree, address: str, removed: Mapping[str, Removal], *, was_adopted: bool) -> bool:
    """Whether config says that an old object is ours. A preview shares production's `removed`, which isn't about it."""
    is_named = head.environment in named_environments(head.header) and any(entries_for(address, removed))
    return was_adopted or is_named


def what_becomes_of(old: Undeclared, owners: Collection[str]) -> Literal["delete", "release"] | LeftAlone | None:
    """None if it stays as it is, and there is nothing to say about that."""
    live, policy = old.live, old.policy
    if policy == "forget":
        return None
    if old.standing is None and live.owner not in owners and not (old.is_half_made and policy != "keep"):
        if policy == "keep" or not old.should_be_ours:
            return None
        why: Literal["anothers", "unmarked"] = "anothers" if live.owner else "unmarked"
        return LeftAlone(old.subject, why, detail=live.owner or "", severity="warning")
    if policy == "keep":
        return "release"
    if old.standing == "anothers":
        return LeftAlone(old.subject, "strange_parent", severity="warning")
    if old.standing == "unproven" and not old.is_claimed:
        return LeftAlone(old.subject, "unproven", severity="warning")
    if not old.is_as_declared():
        return LeftAlone(old.subject, "edited", severity="warning")
    return LeftAlone(old.subject, "lingers", detail=live.lingers, severity="warning") if live.lingers else "delete"
