"""What can't be read or is excluded, and the deletes that must wait because of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from gitstate.changes.remedies import removed_lines
from gitstate.diagnostics import Diagnostic, error, some, warning
from gitstate.live.found import ObjectId
from gitstate.live.holds import Holds
from gitstate.plan.diff.ownership import ambiguity
from gitstate.plan.model import Change, Decision
from gitstate.plan.read.lineage import Identity, Version, live_parents
from gitstate.plan.read.old_objects import OldObjects


class Postponed:
    def __init__(
        self, old: OldObjects, decisions: Mapping[str, Decision], owners: Collection[str], excluded: Collection[str]
    ) -> None:
        self._old, self._observation, self._lineage = old, old.observation, old.observation.lineage
        self._decisions, self._excluded = decisions, excluded
        ours = {_written(t.version) for t in decisions.values() if t.found and t.found.live.owner in owners}
        self._failures = {
            identity: problem
            for identity, problem in self._observation.failures.items()
            if identity.versions and identity not in self._observation.forgotten
            # Old credentials that are gone, for a key that the head finds with our mark: only the credentials changed.
            if not (_is_unplaced(identity) and _written(identity.newest) in ours)
        }
        self._ambiguous = {i: matches for i, matches in old.ambiguous.items() if i.versions and i.newest.age > 0}

    @property
    def leaves_work(self) -> bool:
        """Whether a read failed for something that no complete run has dealt with yet.

        Not a provider that can't be reached at all: one mistyped account would hold the bookmark back for ever.
        """
        snapshots = self._lineage.snapshots
        applied = next((age for age, snapshot in enumerate(snapshots) if snapshot.is_bookmark), len(snapshots))
        return any(identity.client and identity.newest.age < applied for identity in self._failures)

    def without(self, changes: Sequence[Change]) -> list[Change]:
        """Leave out each delete that something unreadable or excluded may still need, and those of its parents."""
        deletes = {change.found.id: change for change in changes if change.found and change.action == "delete"}
        blocked = [decision for decision in self._decisions.values() if decision.blocked]
        pending = [
            *self._failures,
            *self._ambiguous,
            *(i for decision in blocked for i in decision.version.identity.line),
        ]
        pending += [identity for identity in self._lineage.identities if identity.newest.address in self._excluded]
        unread = {(i.type, i.client and i.client.scope) for i in self._failures if i.newest.age == 0}
        pending += [change.version.identity for change in deletes.values() if (change.type, change.scope) in unread]
        holds, seen, held = Holds(change.found for change in deletes.values() if change.found), set(), set[ObjectId]()
        while pending:
            if (identity := pending.pop()) in seen:
                continue
            seen.add(identity)
            parents = [e.peers[a].identity for e in identity.versions for a in e.declaration.depends_on if a in e.peers]
            pending += [parent for parent in parents if parent.newest.age > 0]
            for found in self._old.of(identity):
                held.add(found.id)
                pending += [deletes[other].version.identity for other in holds.of(found)]
            if identity.newest.age == 0:  # its object under an earlier parent stays with it
                held.update(found.id for found in self._observation.reachable(identity))
        skipped = {deletes[found_id] for found_id in held & deletes.keys()}
        return [change for change in changes if change not in skipped]

    def diagnostics(self) -> Iterator[Diagnostic]:
        """An error for each read that failed, or a warning where only the look-back names its objects."""
        groups: dict[tuple[bool, str, str], list[Version]] = defaultdict(list)
        for identity, problem in self._failures.items():
            if identity.newest.address not in self._excluded:
                groups[identity.recent, str(problem), problem.remedy].append(identity.newest)
        for (recent, text, remedy), versions in groups.items():
            yield _read_failure(versions, recent, text, remedy)
        for identity, matches in self._ambiguous.items():
            if identity.newest.address not in self._excluded:
                found, lines = (
                    ambiguity(identity.newest.declaration, matches),
                    removed_lines([identity.newest.address], "forget"),
                )
                remedy = f"Delete the ones that it didn't mean, or leave them all:\n{lines}"
                yield (error if identity.recent else warning)(
                    found.code, found.message, remedy, found.location, found.address
                )
        yield from self._under_forgotten_parents()

    def _under_forgotten_parents(self) -> Iterator[Diagnostic]:
        forgotten = self._observation.forgotten
        for identity in self._lineage.identities if forgotten else ():
            version = identity.newest
            parents = [a for a in live_parents(version.declaration) if version.peers[a].identity in forgotten]
            if parents and version.snapshot.is_base and identity not in forgotten:
                message = (
                    f"{version.address} can be found only through {parents[0]}, which is forgotten, so it stays too."
                )
                yield warning("left_alone", message, "", version.declaration.location, version.address)


def _written(version: Version) -> tuple[str, str]:
    return version.declaration.type.name, repr(version.declaration.key)


def _is_unplaced(identity: Identity) -> bool:
    config = identity.newest.declaration.provider
    return identity.client is None and config.provider.pinned_scope(config.settings, identity.type) is None


def _read_failure(versions: Sequence[Version], recent: bool, text: str, remedy: str) -> Diagnostic:
    first, names = versions[0], sorted({version.address for version in versions})
    if gone := sorted({version.address for version in versions if version.age > 0}):
        lines = removed_lines(gone, "forget")
        remedy = f"{remedy}\nTo leave the old objects as they are, add this for one commit:\n{lines}".strip()
    if recent and first.snapshot.is_base and first.identity.client is None:
        before = f"{(first.snapshot.tree.commit or '')[:7]}~1..HEAD"
        remedy += f"\nIf those settings were a mistake that never ran, start the range before them instead: {before}"
    if recent:
        return error("unreadable", f"Can't read {some(names)}: {text}", remedy, first.declaration.location)
    message = f"Can't check whether {some(names)}, removed earlier, still exists, so its delete is skipped: {text}"
    return warning("unreadable", message, remedy, first.declaration.location)
