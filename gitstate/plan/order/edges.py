"""Orders the changes: required edges first, then those that history suggests wherever they make no cycle. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from gitstate.changes.model import LAST, Step
from gitstate.diagnostics import Finding
from gitstate.graphs import reachable
from gitstate.live.found import Found
from gitstate.live.holds import Holds
from gitstate.plan.decision import Decision
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.old_objects import OldObjects
from gitstate.plan.read.standings import Standings
from gitstate.plan.remove.users import Users
from gitstate.safety.findings.deletes import Cycle, InUse
from gitstate.sdk import Span

_Edge = tuple[Step, Step]  # the first must finish before the second starts


class Order:
    def __init__(
        self, decisions: Mapping[str, Decision], removals: Sequence[Decision], old: OldObjects, users: Users
    ) -> None:
        self.findings: list[Finding] = []
        self._decisions, self._old, self._users = decisions, old, users
        self._makes = {address: _step("make", decision) for address, decision in decisions.items()}
        destroying = [(each, each.destroyed) for each in (*decisions.values(), *removals) if each.destroyed]
        self._doomed = {found.id: found for _, found in destroying}
        self._removes = {found.id: _step("remove", decision) for decision, found in destroying}
        self._releases = [_step("release", decision) for decision in removals if not decision.destroyed]

    def waits_for(self) -> dict[Step, tuple[Step, ...]]:
        """Each step after those that it waits for. Fills in `findings`."""
        steps, vacating = [*self._makes.values(), *self._releases, *self._removes.values()], self._vacating()
        if not (self._removes or vacating):  # the head's order then holds, and most plans need not import networkx
            before: dict[Step, list[Step]] = {step: [] for step in steps} | {LAST: steps}
            for first, second in self._following_the_head():
                before[second].append(first)
            return {step: tuple(others) for step, others in before.items()}

        from gitstate.plan.order.graph import StepGraph, outside_cycles

        graph = StepGraph(steps, [*self._following_the_head(), *self._freeing(), *self._holding()])
        # Each is cut, so that the rest of a refused plan can still be shown.
        for cycle, detach in graph.break_cycles():
            held = detach[1].change if detach else None
            self.findings.append(InUse(held, detach[0].address) if detach and held else Cycle(tuple(cycle)))
        vacating = outside_cycles(vacating)  # updates that exchange ranges are left to run together
        suggested = [*vacating, *self._leaving_parents(), *self._following_history()]
        graph.add_where_acyclic([*suggested, *self._shortening_outages(graph.followers)])
        graph.put_deletes_last()
        return graph.waits_for()

    def _following_the_head(self) -> Iterator[_Edge]:
        for address, make in self._makes.items():
            decision = self._decisions[address]
            yield from ((self._makes[other], make) for other in sorted(decision.version.declaration.depends_on))
            if decision.found and decision.found.id in self._removes:
                yield self._removes[decision.found.id], make

    def _freeing(self) -> Iterator[_Edge]:
        """A create or an update waits for the deletes of whatever occupies its range, of any type."""
        return self._needing((self._removes[id], f, span) for id, f in self._doomed.items() for span in _spans(f))

    def _vacating(self) -> list[_Edge]:
        """And for the updates that give it up."""
        return list(
            self._needing(
                (self._makes[address], each.found, span)
                for address, each in self._decisions.items()
                if each.change and each.found and not each.destroyed
                for span in _spans(each.found)
                if span not in _spans_after(each)
            )
        )

    def _needing(self, freed: Iterable[tuple[Step, Found, Span]]) -> Iterator[_Edge]:
        occupied: dict[tuple[str, str], list[tuple[Span, Step]]] = defaultdict(list)
        for step, found, span in freed:
            occupied[found.client.scope, span.space].append((span, step))
        for make in self._makes.values() if occupied else ():
            if change := make.change:
                for span in _spans_after(self._decisions[make.address]):
                    rivals = occupied.get((change.scope, span.space), ())
                    yield from ((step, make) for other, step in rivals if _collide(span, other))

    def _holding(self) -> Iterator[_Edge]:
        """A delete waits for whatever really points at its object. The guards refuse what would go on doing so."""
        holds = Holds(self._doomed.values())
        for user in self._users.objects.values() if self._removes else ():
            for held in holds.of(user):
                if user.id in self._removes:
                    yield self._removes[user.id], self._removes[held]
                elif self._users.lets_go(user.id, self._doomed[held]):
                    yield self._makes[self._users.kept[user.id].version.address], self._removes[held]

    def _leaving_parents(self) -> Iterator[_Edge]:
        """A delete waits for its children's, even if config wrote its name out and so made no reference."""
        standings = Standings(self._old)
        for id, child in self._doomed.items():
            for parent in standings.named_parents(child):
                if parent.id in self._removes and parent.id != id:
                    yield self._removes[id], self._removes[parent.id]

    def _following_history(self) -> list[_Edge]:
        """A delete waits for its old dependents. The newest commit's edges come first, since edges get reversed."""
        edges: dict[_Edge, int] = {}
        replaced = {each.destroyed.id for each in self._decisions.values() if each.destroyed}
        for found_id, old in self._old.by_id.items() if self._removes else ():
            kept = self._users.kept.get(found_id)
            step = self._removes.get(found_id) or (kept and kept.change and self._makes[kept.version.address])
            for version in old.versions if step else ():
                for address in sorted(_needed(version)):
                    for parent in self._old.of(version.peers[address].identity):
                        is_idle = address in version.declaration.follows and parent.id in replaced
                        if step and parent.id in self._removes and parent.id != found_id and not is_idle:
                            edges.setdefault((step, self._removes[parent.id]), version.age)
        return sorted(edges, key=edges.__getitem__)

    def _shortening_outages(self, followers: Callable[[Step], Iterable[Step]]) -> Iterator[_Edge]:
        """A delete that makes room for another object waits until what that one needs is there."""
        for remove in self._removes.values():
            for heir in followers(remove):
                needs = self._decisions[heir.address].version.declaration.depends_on if heir.kind == "make" else ()
                yield from ((self._makes[other], remove) for other in sorted(needs))


def _needed(version: Version) -> set[str]:
    """What it depended on, and what the lookups among those did, which have no step to pass the order on."""

    def through(address: str) -> Iterable[str]:
        declaration = version.peers[address].declaration
        return declaration.depends_on & version.peers.keys() if declaration.lookup else ()

    return reachable(version.declaration.depends_on & version.peers.keys(), through)


def _step(kind: Literal["make", "remove", "release"], decision: Decision) -> Step:
    return Step(kind, decision.version.address, decision.change)


def _collide(one: Span, other: Span) -> bool:
    are_sharers = one.sharers is not None and one.sharers == other.sharers
    return one.first <= other.last and other.first <= one.last and not are_sharers


def _spans(found: Found) -> list[Span]:
    return found.client.occupies({**found.key, **found.live.properties})


def _spans_after(decision: Decision) -> list[Span]:
    kept = decision.found.live.properties if decision.found and not decision.destroyed else {}
    return decision.version.client.occupies({**kept, **decision.key, **decision.after})
