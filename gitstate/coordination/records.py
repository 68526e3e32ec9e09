"""The records that bear on one run: its owner's, which it writes, and the others that it must know of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property

from gitstate.coordination.locks import Lock, lock_beside
from gitstate.coordination.record import Scopes, StoredRecord, erase
from gitstate.diagnostics import Diagnostic, Failure, error, warning
from gitstate.history.refs import KEPT, LocalRefs, Refs, RemoteRefs
from gitstate.project.record import Adoption, OtherOwner, Record, flagged

_MOST_ATTEMPTED = 100  # beyond it, a commit is left out if a later one has it in its history


class Records:
    """Empty until it is read, and always under `lock: none`."""

    def __init__(self, lock: Lock, takes_over: Sequence[str] = ()) -> None:
        self._refs, self._owners = lock.refs, list(dict.fromkeys([lock.owner, *takes_over]))
        self._own: StoredRecord | None = None
        self._others: list[StoredRecord] = []
        self.places: list[Refs] = []  # those that answered
        self.missing: list[str] = []  # the commits on record that this clone can't get
        self.warnings: list[Diagnostic] = []

    def read(self) -> None:
        if self._refs is None:
            return
        own, *others = (StoredRecord.read(self._refs, owner) for owner in self._owners)
        self.places = [self._refs]
        for place in _other_places(self._refs):
            try:
                others += [StoredRecord.read(place, owner) for owner in self._owners]
                self.places.append(place)
            except Failure as failure:
                self.warnings.append(warning("remote_not_asked", f"Another remote may have a record. {failure}"))
        self._own, self._others = own, [other for other in others if other.exists]
        named = [(commit, each.refs) for each in (own, *self._others) for commit in self._open_commits(each)]
        obtained = {commit for commit, refs in named if refs.obtain(commit)}
        self.missing = list(dict.fromkeys(commit for commit, _ in named if commit not in obtained))

    @property
    def record(self) -> Record:
        """With only the commits that this clone has."""
        if (own := self._own) is None:
            return Record()
        inherited = [each for other in self._others for each in self._open_commits(other) if each not in own.commits]
        applied = None if own.applied in self.missing else own.applied
        exists = own.exists or bool(self._others)
        unproven = own.unproven.union(*(other.unproven for other in self._others))
        return Record(
            applied,
            self._present(own.attempted),
            exists,
            True,
            self._present(inherited),
            unproven,
            lambda: self._other_owners,
            own.at or own.bookmark,
            own.replacing,
            self._adoption,
            own.made if own.made in self._present(own.attempted) else None,
        )

    @property
    def _adoption(self) -> Adoption | None:
        adoption = next((each.adoption for each in (self._own, *self._others) if each and each.adoption), None)
        return adoption if adoption and self._refs and self._refs.repository.commit(adoption.commit) else None

    @property
    def ours(self) -> list[Refs]:
        """The places that this clone's runs write to."""
        return [refs for refs in self.places if refs is self._refs or isinstance(refs, LocalRefs)]

    @property
    def scopes(self) -> Scopes:
        return next((each.scopes for each in (self._own, *self._others) if each and each.scopes), {})

    def former_owners_at_work(self) -> Iterator[Diagnostic]:
        """A run under a name that we take over would go on writing to the same objects."""
        for other in self._others:
            lease = lock_beside(other.refs, other.owner).holder() if other.refs is self._refs else None
            if lease and not lease.is_abandoned():
                message = f"{other.owner}, which this run takes over, is locked by {lease.describe()}."
                yield error("locked", message, "Run again when that run has ended.")

    def attempt(self, commit: str | None, scopes: Scopes, unproven: bool, replacing: str | None = None) -> None:
        """Before the first write. Without a commit, the run only deletes, and leaves the applied one in part."""
        if (own := self._own) is None:
            return
        own = replace(own, unproven=flagged(own.unproven, commit, unproven), replacing=replacing)
        own = replace(own, made=None) if commit in (None, own.made) else own
        attempted = list(dict.fromkeys(filter(None, [commit or own.applied, *own.attempted])))
        if len(attempted) > _MOST_ATTEMPTED:
            tips = {*own.refs.repository.independent(self._present(attempted)), *self.missing}
            attempted[_MOST_ATTEMPTED:] = [each for each in attempted[_MOST_ATTEMPTED:] if each in tips]
        self._own = replace(own, attempted=tuple(attempted), scopes={**own.scopes, **scopes}).written()
        self._keep(self._own)

    def note_made(self, commit: str) -> list[Diagnostic]:
        """So that the next run doesn't repeat what must happen only once."""
        try:
            self._own = self._own and replace(self._own, made=commit).written()
        except Failure as failure:
            return [warning("record_not_written", f"This run is not on record as having ended: {failure}")]
        return []

    def adopt(self, adoption: Adoption, scopes: Scopes) -> None:
        """Its commit counts as applied. What our own earlier runs left is still to be seen to."""
        if (own := self._own) is None:
            return
        done = adoption.commit, own.adoption and own.adoption.commit
        attempted = tuple(commit for commit in own.commits if commit not in done)
        own = replace(own, adoption=adoption, applied=adoption.commit, attempted=attempted, scopes=scopes)
        with suppress(Failure):  # it only keeps the commit within reach
            own = own.bookmarked(adoption.commit)
        self._own = replace(own, unproven=own.unproven - {adoption.commit}).written()
        self._keep(self._own)

    def complete(
        self, commit: str | None, scopes: Scopes, unproven: bool, replacing: str | None = None
    ) -> list[Diagnostic]:
        """Without a commit, nothing is left. The objects are right whether or not this works, so it only warns."""
        if (own := self._own) is None:
            return []
        own, problems = replace(own, unproven=flagged(own.unproven, commit, unproven), replacing=replacing), []
        try:
            own = own.bookmarked(commit) if commit and not unproven else own  # a bookmark can't say `unproven`
        except Failure as failure:
            problems.append(warning("bookmark_not_moved", f"The bookmark of {own.owner} was not moved: {failure}"))
        try:
            if commit:
                seen = {each for other in self._others if other.refs not in self.ours for each in other.commits}
                own = replace(own, seen=frozenset(seen.union(own.seen if self.warnings else ())))
                own = self._own = replace(own, adoption=self._adoption).completed(commit, scopes).written()
            # What the others name has been seen to. Another remote is not ours to write, so `seen` says that of it.
            done = [each for each in self._others if each.refs in self.ours]
            for each in done if commit else [own, *done]:
                erase(each.refs, each.owner)
            if commit:
                self._keep(own)
        except Failure as failure:
            problems.append(warning("record_not_written", f"This run is not on record as complete: {failure}"))
        return problems

    def _open_commits(self, stored: StoredRecord) -> list[str]:
        """Without those of another remote's that a finished run of ours has already seen to."""
        seen = self._own.seen if self._own and stored.refs not in self.ours else ()
        return [commit for commit in stored.commits if commit not in seen]

    @cached_property
    def _other_owners(self) -> list[OtherOwner]:
        assert self._refs
        obtained = cache(self._refs.obtain)

        def as_other(record: StoredRecord) -> OtherOwner:
            commits = {commit: commit if obtained(commit) else None for commit in record.commits}
            vouching = [here for commit, here in commits.items() if commit not in record.unproven]
            previous = record.previous if record.previous and obtained(record.previous) else None
            scopes = {scope for each in record.scopes.values() for scope in each.values()}
            return OtherOwner(record.owner, list(commits.values()), vouching, previous, scopes)

        return [as_other(record) for record in StoredRecord.read_every(self._refs, but=self._owners)]

    def leave_others(self) -> None:
        """For a rollback, which gives back what the run took over: their records stay when it completes."""
        self._others = [each for each in self._others if each.owner == self._owners[0]]

    def _keep(self, own: StoredRecord) -> None:
        """Refs that hold the record's commits through an amend and `git gc`."""
        repository, prefix = own.refs.repository, f"{KEPT}{own.owner}/"
        tips = repository.independent(self._present(own.commits))
        if isinstance(own.refs, RemoteRefs):
            LocalRefs(repository).keep(prefix, tips)
        with suppress(Failure):  # a host may refuse a ref at a commit with files, which a branch then holds anyway
            own.refs.keep(prefix, [tip for tip in tips if tip != own.bookmark and tip in own.attempted])

    def _present(self, commits: Sequence[str]) -> tuple[str, ...]:
        return tuple(commit for commit in dict.fromkeys(commits) if commit not in self.missing)


def unseen(owner: str, commit: str) -> Diagnostic:
    message = (
        f"A run of {owner} wrote for {commit[:7]}, which this clone can't fetch, so what it made or protected is "
        "unknown. It was probably never pushed."
    )
    remedy = (
        "Push that commit to any branch, or run once from the clone that has it. If it is lost, "
        f"`gitstate forget {owner}` lets the next run go on without it, and `gitstate orphans` lists what it made."
    )
    return error("commit_unseen", message, remedy)


def _other_places(refs: Refs) -> list[Refs]:
    """`origin` may be a fork, and the clone may have kept the record before it had a remote."""
    if not isinstance(refs, RemoteRefs):
        return []
    repository = refs.repository
    return [
        LocalRefs(repository),
        *(RemoteRefs(repository, name) for name in repository.remotes if name != refs.remote),
    ]
