"""What a planner tells the guards. Nothing here depends on the language that the resources are written in."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gitstate.changes.deletion_policy import Policy
from gitstate.changes.model import Change, Subject
from gitstate.config import Removal, Tree
from gitstate.diagnostics import Location
from gitstate.live.found import Found, ObjectId
from gitstate.project.project import Project
from gitstate.sdk import ResourceType, Values


class PastDeclaration(NamedTuple):
    """What an earlier commit said of an object."""

    address: str
    commit: str
    policy: Policy
    applied_elsewhere: bool  # its commit is the applied one, and the head's history lacks it
    could_have_made: bool  # the object has its immutable values


@dataclass(frozen=True, eq=False)
class Doomed:
    """A delete or a replace."""

    change: Change
    found: Found | None  # None if none of our types reads it as an object of its own
    tree: Tree  # whose declaration governs it
    past: Sequence[PastDeclaration] = ()  # for a replace under the same key, newest first
    can_force: bool = True  # whether its delete takes `force`
    is_undo: bool = False  # this same run made it, so it is no part of a mass delete
    declared: Sequence[Values] = ()  # its `Live.declared`
    is_part: bool = False  # it is a setting of another object, and has no data of its own

    @property
    def is_plain_delete(self) -> bool:
        """Whether a declaration's absence is all that speaks for it, and its `deletion` doesn't refuse it already."""
        deletion = self.change.deletion
        is_settled = deletion is not None and (deletion.named or deletion.policy == "protect")
        return self.change.action == "delete" and not is_settled and not self.is_undo


class History(NamedTuple):
    """Where a plan's config came from."""

    project: Project
    tip: str | None  # the newest commit: the head, or the one below the working tree
    follows_config: bool  # the plan is for what the project's files say, unlike a destroy or a rollback
    counted: Collection[str]  # the commits whose every word the planner has heeded
    invalid: Collection[str]  # those that load, and that it had to skip all the same
    is_destroy: bool
    reads_branches: bool  # whether a merged branch's steps can spare an object


class Survivor(NamedTuple):
    """An object that config or history declares, and that the run doesn't delete."""

    name: str | Subject  # its address at the head, or else what it last was
    found: Found


class Consumer(NamedTuple):
    """Another owner that uses an object, through an output or a lookup."""

    owner: str
    at_head: bool  # or else only as its last runs left it
    holds: bool


class TagKeyed(NamedTuple):
    """A resource that the head manages, whose key is some of its tags."""

    subject: Subject
    type: type[ResourceType]
    place: Hashable  # its scope and its parent: where its key must be unique
    key: Values
    entries: Values  # for each attribute of the key that is a mapping, all that the object will have of it


class Part(NamedTuple):
    """A resource of the head that a property of another can describe too."""

    subject: Subject
    whole: Hashable
    name: str


class Whole(NamedTuple):
    """A resource of the head that declares such a property."""

    address: str
    location: Location


@dataclass(frozen=True)
class Proposal:
    """Every field is required, so that no planner can leave a guard without its facts."""

    owner: str
    head: str | None
    config: Location
    declared: Collection[str]  # the head's addresses
    doomed: Sequence[Doomed]
    history: History

    spared_by_branch: Collection[tuple[Subject, Policy]]
    """For `A...B`: the objects that would be deleted but for B's earlier commits, and what those say."""

    survivors: Collection[Survivor]
    lets_go: Callable[[ObjectId, Found], bool]
    """Whether the run takes an object off one that uses it, in time for its delete."""

    consumers: Mapping[ObjectId, Sequence[Consumer]]  # of the doomed objects

    tag_keyed: Iterable[TagKeyed]
    parts: Iterable[Part]
    wholes: Mapping[tuple[Hashable, str], Sequence[Whole]]  # by what their parts call them, and the property

    new_removed: Mapping[str, Removal]
    """The entries of the head's `removed` that some commit in reach lacks."""

    declared_before: Callable[[str], Collection[str]]
    """The addresses that such an entry could be about."""

    owned: Iterable[int]
    """How many objects the owner has: a count, and then better ones for as long as they are asked for."""
