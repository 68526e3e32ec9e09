"""What can't be read or is excluded, and the deletes that must wait because of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, Finding, error, some, warning
from gitstate.graphs import reachable
from gitstate.live.client import Client
from gitstate.live.found import Found
from gitstate.live.holds import Holds
from gitstate.live.key_index import KeyIndex
from gitstate.plan.decision import Decision
from gitstate.plan.diff.lists.decide import ListDecision
from gitstate.plan.read.lineage import Identity, Version, live_parents
from gitstate.plan.read.old_objects import OldObjects
from gitstate.safety.findings.ownership import AmbiguousKey, LeftAlone, ParentNotFound
from gitstate.safety.findings.siblings import AwaitsProjects
from gitstate.safety.ownership import counts_as_ours
from gitstate.sdk import ProviderError
from gitstate.values.keys import key_can_change


class Postponed:
    def __init__(self, old: OldObjects, decisions: Mapping[str, Decision], excluded: Collection[str]) -> None:
        self._old, self._observation, self._lineage = old, old.observation, old.lineage
        self._decisions, self._excluded = decisions, excluded
        failures = {i: problem for i, problem in self._observation.failures.items() if i.versions}
        settled = {*self._observation.forgotten, *_with_new_credentials(failures, decisions, old.lineage.owners)}
        self._failures = {identity: problem for identity, problem in failures.items() if identity not in settled}
        self._ambiguous = {i: matches for i, matches in old.ambiguous.items() if i.versions and i.newest.age > 0}

    @property
    def leaves_work(self) -> bool:
        """Whether a list is short for now, or a read failed for something that no complete run has dealt with yet.

        Not a provider that can't be reached at all: one mistyped account would hold the bookmark back for ever.
        """
        if any(isinstance(each, ListDecision) and each.is_short for each in self._decisions.values()):
            return True
        snapshots = self._lineage.snapshots
        applied = next((age for age, snapshot in enumerate(snapshots) if snapshot.is_bookmark), len(snapshots))
        return any(identity.client and identity.newest.age < applied for identity in self._failures)

    def split(
        self, removals: Sequence[Decision], waiting: Mapping[Decision, AwaitsProjects]
    ) -> tuple[list[Decision], list[AwaitsProjects]]:
        """Those to run now, and those that wait for other projects: each of `waiting`, and all that it needs."""
        possible, awaited = self._without(removals), defaultdict[Decision, set[str]](set)
        for names in {finding.names for finding in waiting.values()}:
            free = set(self._without(removals, [each for each in waiting if waiting[each].names == names]))
            for each in (each for each in possible if each not in free):
                awaited[each].update(names)
        held = [(each.change, tuple(sorted(awaited[each]))) for each in possible if each in awaited and each.change]
        findings = [AwaitsProjects(change, names=names, severity="warning") for change, names in held]
        return [each for each in possible if each not in awaited], findings

    def _without(self, removals: Sequence[Decision], waiting: Collection[Decision] = ()) -> list[Decision]:
        """Leave out the `waiting` deletes, those that something unreadable or excluded may need, and their parents'."""
        deletes = {each.destroyed.id: each for each in removals if each.destroyed}
        holds = Holds(each.found for each in deletes.values() if each.found)
        blocked = [
            identity for each in self._decisions.values() if each.blocked for identity in each.version.identity.line
        ]
        excluded = [identity for identity in self._lineage.identities if identity.newest.address in self._excluded]
        unread = {(i.type.name, i.client and i.client.scope) for i in self._failures if i.newest.age == 0}
        doubtful = [each.version.identity for (scope, kind, _), each in deletes.items() if (kind, scope) in unread]

        def needs(identity: Identity) -> Iterator[Identity]:
            for version in identity.versions:
                parents = (version.peers[a].identity for a in version.declaration.depends_on if a in version.peers)
                yield from (parent for parent in parents if parent.newest.age > 0)
            yield from (deletes[held].version.identity for found in self._old.of(identity) for held in holds.of(found))

        doubtful += [each.version.identity for each in waiting]
        staying = {each.found.id for each in waiting if each.found}
        for identity in reachable([*self._failures, *self._ambiguous, *blocked, *excluded, *doubtful], needs):
            staying.update(found.id for found in self._old.of(identity))
            if identity.newest.age == 0:  # its object under an earlier parent stays with it
                staying.update(found.id for found in self._observation.reachable(identity))
        return [each for each in removals if not (each.destroyed and each.destroyed.id in staying)]

    def diagnostics(self) -> Iterator[Diagnostic | Finding]:
        """An error for each read that failed, or a warning where only the look-back names its objects."""
        groups: dict[tuple[bool, str, str], list[Version]] = defaultdict(list)
        for identity, problem in self._failures.items():
            if identity.newest.address not in self._excluded:
                groups[identity.recent, str(problem), problem.remedy].append(identity.newest)
        for (recent, text, remedy), versions in groups.items():
            yield _read_failure(versions, recent, text, remedy)
        for identity, matches in self._ambiguous.items():
            if identity.newest.address not in self._excluded:
                subject, ids = identity.newest.subject(matches[0].key), tuple(found.live.id for found in matches)
                yield AmbiguousKey(subject, True, names=ids, severity="error" if identity.recent else "warning")
        yield from self._under_forgotten_parents()
        yield from self._under_lost_parents()

    def _under_lost_parents(self) -> Iterator[Finding]:
        """A lookup by tags finds nothing if its object is gone with all that was in it, but also if it was retagged."""
        scans: dict[Client, list[Found] | None] = {}
        for identity in self._lineage.identities:
            version, client = identity.newest, identity.client
            if version.age == 0 or not (client and identity.recent) or version.address in self._excluded:
                continue
            if self._old.of(identity) or self._lineage.deletion(version, True).policy in ("keep", "forget"):
                continue
            if lost := next(self._lost_lookups(version), None):
                if client not in scans:
                    scans[client] = self._unexplained(client)
                ids = sorted(id for *_, id in KeyIndex(scans[client] or ()).to(version.declaration, client.scope))
                if ids or scans[client] is None:
                    yield ParentNotFound(version.subject({}), detail=lost, names=tuple(ids))

    def _lost_lookups(self, version: Version) -> Iterator[str]:
        for parent in (version.peers[address] for address in live_parents(version.declaration)):
            identity = parent.identity
            if parent.declaration.lookup and not self._old.of(identity) and identity not in self._failures:
                if key_can_change(identity.type) and identity not in self._observation.forgotten:
                    yield parent.address
                yield from self._lost_lookups(parent)

    def _unexplained(self, client: Client) -> list[Found] | None:
        """The objects of a type that may be ours, and that no key finds. None if they can't be listed."""
        try:
            queries = list(client.scan())
            answers = zip(queries, client.find(queries) if queries else (), strict=True)
        except (ProviderError, NotImplementedError):
            return None
        known = {*self._old.by_id, *(each.found.id for each in self._decisions.values() if each.found)}
        objects = (Found(client, query.key, live) for query, lives in answers for live in lives)
        return [found for found in objects if counts_as_ours(found, self._lineage.owners) and found.id not in known]

    def _under_forgotten_parents(self) -> Iterator[Finding]:
        forgotten = self._observation.forgotten
        for identity in self._lineage.identities if forgotten else ():
            version = identity.newest
            parents = [a for a in live_parents(version.declaration) if version.peers[a].identity in forgotten]
            if parents and version.snapshot.is_base and identity not in forgotten:
                yield LeftAlone(version.subject({}), "forgotten_parent", detail=parents[0], severity="warning")


def _written(version: Version) -> tuple[str, str]:
    return version.declaration.type.name, repr(version.declaration.key)


def _with_new_credentials(
    unread: Iterable[Identity], decisions: Mapping[str, Decision], owners: Collection[str]
) -> Iterator[Identity]:
    """Those whose credentials are gone, and whose key the head finds with our mark: only the credentials changed.

    A commit may have had that key in several accounts. Then the head must find as many, beside those that were read.
    """
    ours, lost = defaultdict[object, list[Identity]](list), defaultdict[tuple[object, int], list[Identity]](list)
    for identity in filter(_is_unplaced, unread):
        lost[_written(identity.newest), identity.newest.age].append(identity)
    for each in decisions.values() if lost else ():
        if each.found and each.found.live.owner in owners:
            ours[_written(each.version)].append(each.version.identity)
    for (key, age), identities in lost.items():
        if sum(all(version.age != age for version in each.versions) for each in ours[key]) >= len(identities):
            yield from identities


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
