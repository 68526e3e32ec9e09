"""`--changed`: the part of a lineage that is planned when only config has to be caught up with."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from gitstate.changes.deletion_policy import matches
from gitstate.config import Ref, references
from gitstate.config.lookup_types import is_list
from gitstate.diagnostics import Diagnostic, error, some, warning
from gitstate.graphs import reachable
from gitstate.live.found import ObjectId
from gitstate.plan.changed.guard_reads import GuardReads, needs
from gitstate.plan.decision import Decision
from gitstate.plan.diff.inline_parts import counterparts
from gitstate.plan.diff.rotation import looked_up_values
from gitstate.plan.diff.write_only import in_doubt, write_only
from gitstate.plan.read.lineage import Identity, Lineage, Version
from gitstate.plan.read.observe import Reads


class Selection:
    def __init__(self, whole: Lineage, parameters: Collection[str], lookback: int, excluded: Collection[str]) -> None:
        self.reads: Reads = {}
        self._whole = whole
        self._guard_reads = GuardReads(whole, self.reads, excluded)
        self._dependents = _dependents(whole)
        self._counterparts = counterparts(whole)
        self._depth, self._why_all = _unsettled(whole, lookback)
        self._chosen: set[Identity] = set()
        self._choose(whole.identities if self._why_all else self._with_dependents(self._differing(parameters)))
        self._by_config = frozenset(self._chosen)

    @property
    def lineage(self) -> Lineage:
        return self._whole.narrowed(self._chosen)

    def owned_elsewhere(self) -> Iterator[set[ObjectId]]:
        return self._guard_reads.owned(self._chosen)

    def widen(self, decisions: Mapping[str, Decision], removals: Sequence[Decision]) -> bool:
        """Take in what a plan affects, and what its guards must see. If there is any, it must be made again."""
        before, changing = len(self._chosen), [each for each in decisions.values() if each.change]
        causes = [*(each.version.identity for each in changing), *self._using(self._rotated(changing))]
        causes += self._sharing_write_only(decisions.values())
        self._choose([*self._with_dependents(causes), *self._guard_reads.concerned(decisions, removals, self._chosen)])
        return len(self._chosen) > before

    def notices(self, decisions: Mapping[str, Decision]) -> Iterator[Diagnostic]:
        if self._why_all:
            yield warning("changed_reads_all", f"--changed reads everything this time: {self._why_all}.")
            return
        read = f"--changed read {len(decisions)} of {len(self._whole.head)} resources"
        if others := sum(identity.newest.age == 0 for identity in self._guard_reads.seen - self._chosen):
            read += f", and {others} more only to check its deletes"
        yield warning("changed_only", f"{read}. Drift in the others is not seen or repaired.")
        # Once the drift that led to these is repaired, nothing leads a later --changed run to them.
        spread = [d.change for d in decisions.values() if d.change and d.version.identity not in self._by_config]
        if replaced := [change.address for change in spread if change.destroys]:
            message = f"Drift would replace {some(replaced)}, and --changed could not finish that if it were cut short."
            yield error("changed_spreads", message, "Run once without --changed.")
        elif spread:
            message = f"Drift or a new secret also reaches {some([change.address for change in spread])}."
            yield warning("changed_spreads", message, "If this run fails, leave --changed out of the next.")

    def _differing(self, parameters: Collection[str]) -> Iterator[Identity]:
        """Any version since the applied one may have been applied in part, so the head is compared with each.

        By address, because a reference with the same text means another object once its address does.
        """
        whole, head = self._whole, self._whole.snapshots[0].tree
        now = {address: (version.identity, version.declaration.meaning) for address, version in whole.head.items()}
        for age in range(1, self._depth + 1):
            snapshot, versions = whole.snapshots[age], whole.versions[age]
            for address in versions.keys() | now.keys() if snapshot.only is None else snapshot.only:
                old = versions.get(address)
                if old is None or now.get(address) != (old.identity, old.declaration.meaning):
                    yield from (version.identity for version in (old, whole.head.get(address)) if version)
            if snapshot.only is None:
                for pattern, _ in set(head.removed.items()) ^ set(snapshot.tree.removed.items()):
                    yield from (i for i in whole.identities if any(matches(pattern, e.address) for e in i.versions))
        # Another project's commit can add to a list, with no trace in our config.
        yield from (version.identity for version in whole.head.values() if is_list(version.declaration.type))
        yield from self._using({Ref("parameter", name) for name in parameters} | looked_up_values(whole))
        yield from (whole.head[address].identity for address, _ in in_doubt(whole))

    def _sharing_write_only(self, decisions: Iterable[Decision]) -> Iterator[Identity]:
        """Every user of a source that is sent, if it is write-only for any of them. All must get the same value."""
        sent = {
            ref
            for each in decisions
            for ref in references([each.version.declaration.properties.get(n) for n in (*each.after, *each.sends)])
            if ref.kind == "secret" or ref.hidden
        }
        declarations = (version.declaration for version in self._whole.head.values() if sent)
        unread = references([each.properties[name] for each in declarations for name in write_only(each)])
        return self._using(sent.intersection(unread))

    def _rotated(self, changing: Sequence[Decision]) -> set[Ref]:
        """The secrets of the properties that are to change although their text has not."""

        def is_settled(version: Version, name: str) -> bool:
            earlier = [other.declaration for other in version.identity.versions if 0 < other.age <= self._depth]
            return all(other.properties.get(name) == version.declaration.properties.get(name) for other in earlier)

        return {
            ref
            for each in changing
            for name in (each.change.diff if each.change and each.change.action in ("update", "replace") else ())
            for ref in references(each.version.declaration.properties.get(name))
            if ref.kind == "secret" and is_settled(each.version, name)
        }

    def _using(self, inputs: set[Ref]) -> Iterator[Identity]:
        for version in self._whole.head.values() if inputs else ():
            if not inputs.isdisjoint(references(version.declaration.properties)):
                yield version.identity

    def _with_dependents(self, identities: Iterable[Identity]) -> set[Identity]:
        return reachable(identities, lambda identity: self._dependents.get(identity, ()))

    def _choose(self, identities: Iterable[Identity]) -> None:
        def neighbours(identity: Identity) -> list[Identity]:
            return [] if identity in self._chosen else [*needs(identity), *self._counterparts.get(identity, ())]

        self._chosen |= reachable(identities, neighbours)


def _dependents(lineage: Lineage) -> dict[Identity, list[Identity]]:
    """At the head, and among what has left it, the children that can be found only through a parent."""
    dependents: dict[Identity, list[Identity]] = defaultdict(list)
    for version in lineage.head.values():
        for address in version.declaration.depends_on:
            dependents[lineage.head[address].identity].append(version.identity)
    for version in (identity.newest for identity in lineage.identities if identity.newest.age > 0):
        for parent in (version.peers[a].identity for a in version.declaration.parents if a in version.peers):
            if parent.newest.age > 0:
                dependents[parent].append(version.identity)
    return dependents


def _unsettled(lineage: Lineage, lookback: int) -> tuple[int, str]:
    """How many snapshots back the objects may lag, or else why nothing can be taken for applied."""
    head, past = lineage.snapshots[0].tree, lineage.snapshots[1:]
    if not past:
        return 0, "no earlier commit declares anything"
    if head.header.lock == "none":
        depth, base = len(past), next((index for index, snapshot in enumerate(past) if snapshot.is_base), 0)
        if len({snapshot.tree.commit for snapshot in past[base:] if snapshot.only is None}) <= lookback:
            return 0, "`lock: none` keeps no record of what is applied, and the look-back reaches the first commit"
    elif lineage.record.applied in lineage.record.attempted:
        return 0, "a run of the applied commit didn't finish"
    elif any(snapshot.is_bookmark for snapshot in past):
        depth = max(age for age, s in enumerate(past, 1) if s.is_bookmark or s.is_base or s.is_attempted)
    else:
        return 0, "no applied commit is on record"
    if any((s.tree.owner, s.tree.takes_over) != (head.owner, head.takes_over) for s in past[:depth]):
        return 0, "the owner or `takes_over` has changed"
    return depth, ""
