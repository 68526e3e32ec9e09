"""`--changed`: the part of a lineage that is read when only config has to be caught up with."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from gitstate.config import Declaration, masked, references
from gitstate.diagnostics import Diagnostic, warning
from gitstate.plan.connections import Reach
from gitstate.plan.deletion import matches
from gitstate.plan.future import is_remade
from gitstate.plan.holds import Holds
from gitstate.plan.lineage import Entry, Identity, Lineage
from gitstate.plan.model import Plan
from gitstate.plan.observe import Found
from gitstate.plan.resemblance import Resemblance
from gitstate.sdk import Live, is_known


class Focus:
    def __init__(self, whole: Lineage, parameters: Collection[str]) -> None:
        self._whole = whole
        self._chosen: set[Identity] = set()
        self._dependents: dict[Identity, list[Identity]] = defaultdict(list)
        for entry in whole.head.values():
            for address in entry.declaration.depends_on:
                self._dependents[whole.head[address].identity].append(entry.identity)
        self._reach, self._why_all = _unsettled(whole)
        self._choose(whole.identities if self._why_all else self._with_dependents(self._differing(parameters)))

    @property
    def lineage(self) -> Lineage:
        return self._whole.narrowed(self._chosen)

    @property
    def unread(self) -> list[Entry]:
        return [entry for entry in self._whole.head.values() if entry.identity not in self._chosen]

    def widen(self, plan: Plan) -> bool:
        """Take in what the guards must see to judge this plan. True if there is any, so that it must be made again."""
        remade = [target.entry.identity for target in plan.targets.values() if is_remade(target)]
        before = len(self._chosen)
        self._choose([*self._with_dependents(remade), *self._concerned(plan)])
        return len(self._chosen) > before

    def notice(self) -> Diagnostic:
        total, unread = len(self._whole.head), len(self.unread)
        if self._why_all:
            return warning("changed_reads_all", f"--changed reads everything this time: {self._why_all}.")
        message = f"--changed read {total - unread} of {total} resources. Drift in the others is not seen or repaired."
        return warning("changed_only", message)

    def _differing(self, parameters: Collection[str]) -> Iterator[Identity]:
        """Any version since the applied one may have been applied in part, so the head is compared with each."""
        whole, head = self._whole, self._whole.snapshots[0].tree
        now = {entry.identity: entry.declaration.meaning for entry in whole.head.values()}
        for age in range(1, self._reach + 1):
            snapshot, entries = whole.snapshots[age], whole.entries[age]
            spoken = [entries[address] for address in (entries if snapshot.only is None else snapshot.only)]
            yield from (e.identity for e in spoken if now.get(e.identity) != e.declaration.meaning)
            if snapshot.only is None:
                yield from now.keys() - {entry.identity for entry in spoken}
                for pattern, _ in set(head.removed.items()) ^ set(snapshot.tree.removed.items()):
                    yield from (i for i in whole.identities if any(matches(pattern, e.address) for e in i.entries))
        for entry in whole.head.values() if parameters else ():
            if any(r.kind == "parameter" and r.name in parameters for r in references(entry.declaration.properties)):
                yield entry.identity

    def _concerned(self, plan: Plan) -> Iterator[Identity]:
        """Those whose keys could mean an object of the plan, or that name one which is to go, by its id."""
        objects = [change.found for change in plan.changes if change.found]
        objects += [target.found for target in plan.targets.values() if target.found]
        for target in plan.targets.values():  # as they will be, when another's key may match them
            if target.change and target.entry.identity.reach:
                key, after = ({k: v for k, v in values.items() if is_known(v)} for values in (target.key, target.after))
                objects.append(Found(target.entry.identity.reach, key, Live("", None, after)))
        resemblance = Resemblance(objects)
        holds = Holds(change.found for change in plan.changes if change.found and change.destroys)
        kinds = {found.type.name for found in objects}
        destroys = any(change.destroys for change in plan.changes)
        wholes = {(change.type.name, name) for change in plan.changes for name in change.diff}
        parts = {change.type.part_of for change in plan.changes}
        for identity in self._whole.identities:
            declaration, reach = identity.newest.declaration, identity.reach
            if identity in self._chosen:
                continue
            if declaration.type.name in kinds and resemblance.to(declaration, reach.scope if reach else None):
                yield identity
            elif identity.newest.age == 0 and reach:
                shares = any((declaration.type.name, name) in parts for name in declaration.properties)
                if (
                    shares
                    or declaration.type.part_of in wholes
                    or (destroys and holds.of(_as_written(declaration, reach)))
                ):
                    yield identity

    def _with_dependents(self, identities: Iterable[Identity]) -> set[Identity]:
        found, pending = set[Identity](), list(identities)
        while pending:
            if (identity := pending.pop()) not in found:
                found.add(identity)
                pending += self._dependents.get(identity, ())
        return found

    def _choose(self, identities: Iterable[Identity]) -> None:
        """With their earlier keys, and whatever any of their declarations needed."""
        pending = list(identities)
        while pending:
            if (identity := pending.pop()) not in self._chosen:
                self._chosen.add(identity)
                pending += identity.line
                for entry in identity.entries or [identity.first_seen]:
                    pending += [entry.peers[a].identity for a in entry.declaration.depends_on if a in entry.peers]


def _as_written(declaration: Declaration, reach: Reach) -> Found:
    return Found(reach, masked(declaration.key), Live("", None, masked(declaration.properties)))


def _unsettled(lineage: Lineage) -> tuple[int, str]:
    """How many snapshots back the objects may lag, or else why nothing can be taken for applied."""
    head, past = lineage.snapshots[0].tree, lineage.snapshots[1:]
    if not past:
        return 0, "no earlier commit declares anything"
    if head.header.lock == "none":
        reach = len(past)
    elif any(snapshot.is_bookmark for snapshot in past):
        reach = max(age for age, snapshot in enumerate(past, 1) if snapshot.is_bookmark or snapshot.is_base)
    else:
        return 0, "no applied commit is on record"
    if any((s.tree.owner, s.tree.takes_over) != (head.owner, head.takes_over) for s in past[:reach]):
        return 0, "the owner or `takes_over` has changed"
    return reach, ""
