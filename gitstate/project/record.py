"""What earlier runs have left on record for an owner."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple


class OtherOwner(NamedTuple):
    """As its own record has it. A commit is None if this clone can't get it."""

    owner: str
    commits: Sequence[str | None]  # the attempted ones, and the applied one
    vouching: Sequence[str | None]  # those without the unproven ones
    previous: str | None  # the applied commit before those, if it vouches for anything
    scopes: Collection[str]  # empty if they are unknown


class Adoption(NamedTuple):
    """Where `tf adopt` took over from a state. What older commits declared was that state's affair."""

    commit: str
    files: tuple[str, ...]  # that belong with the commit, and that a later one brings


@dataclass(frozen=True)
class Record:
    applied: str | None = None  # the last commit that was applied in full
    attempted: tuple[str, ...] = ()  # those that a run has begun to write since, newest first
    exists: bool = False
    is_kept: bool = False  # False under `lock: none`, and for a command that doesn't read refs
    inherited: tuple[str, ...] = ()  # on record for an owner that it takes over, or on another remote
    unproven: frozenset[str] = frozenset()  # those whose runs left an object that they couldn't show to be ours
    others: Callable[[], Sequence[OtherOwner]] = field(default=tuple, compare=False)  # reads refs, once
    stamp: str | None = None  # differs once a run has begun to write
    replacing: str | None = None  # if the last run had --replace, the time at which that was asked for
    adoption: Adoption | None = None
    made: str | None = None  # an attempted commit whose run ended well, and left nothing but deletes

    @property
    def commits(self) -> tuple[str, ...]:
        """Newest first."""
        return tuple(dict.fromkeys(filter(None, [*self.attempted, self.applied, *self.inherited])))

    def attempting(self, commit: str | None, unproven: bool) -> Record:
        """As it stands once a run of this commit has begun to write."""
        if not (self.is_kept and commit):
            return self
        attempted = tuple(dict.fromkeys([commit, *self.attempted]))
        return replace(self, attempted=attempted, exists=True, unproven=flagged(self.unproven, commit, unproven))


def flagged(commits: frozenset[str], commit: str | None, unproven: bool) -> frozenset[str]:
    """The latest run of a commit says whether it is among them."""
    return commits | {commit} if commit and unproven else commits - {commit}
