"""One owner's record and bookmark, as one remote or the clone stores them."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from gitstate.diagnostics import Failure, error
from gitstate.history.ranges import SHA
from gitstate.history.refs import BOOKMARKS, KEPT, RUNS, LocalRefs, Refs
from gitstate.project.record import Adoption

FORMAT_VERSION = 1

Scopes = Mapping[str, Mapping[str, str]]
"""For each provider's name, the scopes that it led to, each under the name of one type that has it."""


@dataclass(frozen=True)
class StoredRecord:
    refs: Refs
    owner: str
    at: str | None = None  # the commit whose message is the record
    bookmark: str | None = None
    applied: str | None = None
    attempted: tuple[str, ...] = ()  # newest first
    scopes: Scopes = field(default_factory=dict)
    lost_bookmark: bool = False  # as after the `destroy` of a release that keeps no record
    unproven: frozenset[str] = frozenset()
    previous: str | None = None  # the applied commit before this one, which vouches for what was just handed over
    seen: frozenset[str] = frozenset()  # what other remotes' records named when a run last finished
    replacing: str | None = None  # if the last run had --replace, the time at which that was asked for
    adoption: Adoption | None = None
    made: str | None = None  # an attempted commit whose run ended well, and left nothing but deletes

    @classmethod
    def read(cls, refs: Refs, owner: str) -> StoredRecord:
        """The commits that it names may not be in this clone."""
        return cls._among(refs, owner, refs.read_all(RUNS + owner, BOOKMARKS + owner))

    @classmethod
    def read_every(cls, refs: Refs, but: Collection[str]) -> list[StoredRecord]:
        found = refs.read_all(f"{RUNS}*", f"{BOOKMARKS}*")
        return [cls._among(refs, owner, found) for owner in _owners_in(found) if owner not in but]

    @classmethod
    def _among(cls, refs: Refs, owner: str, found: Mapping[str, str]) -> StoredRecord:
        at, bookmark = found.get(RUNS + owner), found.get(BOOKMARKS + owner)
        if at is None:
            return cls(refs, owner, None, bookmark, bookmark)
        stored = _parsed(cls(refs, owner, at), refs.repository.message(at))
        if bookmark != stored.bookmark:
            # Whoever moved or removed only the bookmark ran later, and knew nothing of these commits.
            seen = {each for each in stored.commits if bookmark and _has(refs, bookmark, each)}
            attempted = tuple(each for each in stored.commits if each not in seen)
            return replace(stored, bookmark=bookmark, applied=bookmark, attempted=attempted, lost_bookmark=not bookmark)
        return stored

    @property
    def exists(self) -> bool:
        return bool(self.at or self.bookmark)

    @property
    def commits(self) -> tuple[str, ...]:
        """Newest first."""
        return tuple(dict.fromkeys(filter(None, [*self.attempted, self.applied])))

    def written(self) -> StoredRecord:
        """Store it in place of the one that was read."""
        content = {"applied": self.applied, "attempted": self.attempted, "bookmark": self.bookmark}
        if unproven := tuple(commit for commit in self.commits if commit in self.unproven):
            content["unproven"] = unproven
        if self.previous:
            content["previous"] = self.previous
        if self.seen:
            content["seen"] = tuple(sorted(self.seen))
        if self.replacing:
            content["replacing"] = self.replacing
        if self.made in self.attempted:
            content["made"] = self.made
        if self.adoption:
            content["adopted"], content["adopted_with"] = self.adoption
        text = json.dumps({"format_version": FORMAT_VERSION, **content, "scopes": self.scopes}, sort_keys=True)
        if self.at and self.refs.repository.message(self.at).strip() == text:
            return self
        at = self.refs.repository.make_empty_commit(text)
        _swap(self.refs, RUNS + self.owner, self.at, at)
        return replace(self, at=at)

    def completed(self, commit: str, scopes: Scopes) -> StoredRecord:
        before = None if self.applied in self.unproven else self.applied
        previous = self.previous if commit == self.applied else before
        return replace(self, applied=commit, attempted=(), scopes=scopes, previous=previous)

    def bookmarked(self, commit: str) -> StoredRecord:
        """Move the bookmark, unless that would upload the commit."""
        if commit == self.bookmark or not self.refs.has(commit):
            return self
        _swap(self.refs, BOOKMARKS + self.owner, self.bookmark, commit)
        return replace(self, bookmark=commit)


def recorded_owners(refs: Refs) -> list[str]:
    return _owners_in(refs.listed(f"{RUNS}*", f"{BOOKMARKS}*"))


def _owners_in(names: Collection[str]) -> list[str]:
    return sorted({name.removeprefix(RUNS).removeprefix(BOOKMARKS) for name in names if name.count("/") == 4})


def erase(refs: Refs, owner: str) -> None:
    """Remove an owner's refs, without reading what they say."""
    for name, commit in refs.listed(BOOKMARKS + owner, RUNS + owner, f"{KEPT}{owner}/*").items():
        _swap(refs, name, commit, None)
    LocalRefs(refs.repository).keep(f"{KEPT}{owner}/", [])


def _swap(refs: Refs, name: str, old: str | None, new: str | None) -> None:
    if not refs.swap(name, old, new):
        raise Failure(error("record_changed", f"Another run has changed {name}.", "Run again."))


def _has(refs: Refs, tip: str, commit: str) -> bool:
    return refs.repository.commit(commit) is not None and refs.repository.is_ancestor(commit, tip)


def _parsed(blank: StoredRecord, text: str) -> StoredRecord:
    owner = blank.owner
    try:
        data = json.loads(text)
        applied, attempted, previous = data["applied"], tuple(data["attempted"]), data.get("previous")
        scopes = {name: {kind: str(scope) for kind, scope in each.items()} for name, each in data["scopes"].items()}
        adopted = data.get("adopted")
        commits = (*attempted, *(each for each in (applied, previous, adopted) if each is not None))
        if data["format_version"] == FORMAT_VERSION and all(map(SHA.fullmatch, commits)):
            stored = replace(blank, bookmark=data["bookmark"], applied=applied, attempted=attempted, scopes=scopes)
            if adopted:
                stored = replace(stored, adoption=Adoption(adopted, tuple(map(str, data["adopted_with"]))))
            stored = replace(stored, made=data.get("made"))
            unproven, seen = (frozenset(data.get(name, ())) for name in ("unproven", "seen"))
            return replace(stored, unproven=unproven, previous=previous, seen=seen, replacing=data.get("replacing"))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    remedy = f"Upgrade gitstate. If the ref is damaged, remove it with `gitstate forget {owner}`."
    raise Failure(error("record_unreadable", f"{RUNS}{owner} is not a record that this release can read.", remedy))
