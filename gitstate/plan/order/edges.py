"""Orders the changes: required edges first, then those that history suggests wherever they make no cycle. Pure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from gitstate.changes.remedies import removed_lines
from gitstate.diagnostics import Diagnostic, error
from gitstate.live.found import Found
from gitstate.live.holds import Holds
from gitstate.plan.diff.ownership import is_managed
from gitstate.plan.model import LAST, Change, Decision, Step
from gitstate.plan.read.old_objects import OldObjects
from gitstate.sdk import Span
from gitstate.values.keys import key_text

_Edge = tuple[Step, Step]  # the first must finish before the second starts


class Order:
    def __init__(self, decisions: Mapping[str, Decision], removals: Sequence[Change], old: OldObjects) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._decisions, self._old = decisions, old
        self._makes = {address: Step("make", address, decision.change) for address, decision in decisions.items()}
        changes = [*(decision.change for decision in decisions.values() if decision.change), *removals]
        self._removes = {c.found.id: Step("remove", c.address, c) for c in changes if c.destroys and c.found}
        self._survivors = {t.found.id: t for t in decisions.values() if t.found and t.found.id not in self._removes}
        self._releases = [Step("release", c.address, c) for c in removals if c.action == "release"]

    def waits_for(self) -> dict[Step, tuple[Step, ...]]:
        """Each step after those that it waits for. Fills in `diagnostics`."""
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
            self.diagnostics.append(_in_use(detach[1], detach[0].address) if detach else _cycle(cycle))
        vacating = outside_cycles(vacating)  # updates that exchange ranges are left to run together
        graph.add_where_acyclic([*vacating, *self._following_history(), *self._shortening_outages(graph.followers)])
        graph.put_deletes_last()
        return graph.waits_for()

    def _following_the_head(self) -> Iterator[_Edge]:
        for address, make in self._makes.items():
            decision = self._decisions[address]
            yield from ((self._makes[other], make) for other in sorted(decision.version.declaration.depends_on))
            if decision.found and decision.found.id in self._removes:
                yield self._removes[decision.found.id], make

    def _freeing(self) -> Iterator[_Edge]:
        """A create or an update waits for the deletes of whatever occupies its range."""
        return self._needing((remove, span) for remove in self._removes.values() for span in _spans(_found(remove)))

    def _vacating(self) -> list[_Edge]:
        """And for the updates that give it up."""
        return list(
            self._needing(
                (make, span)
                for make in self._makes.values()
                if make.change and make.change.found and not make.change.destroys
                for span in _spans(make.change.found)
                if span not in self._spans_after(make.change)
            )
        )

    def _needing(self, freed: Iterable[tuple[Step, Span]]) -> Iterator[_Edge]:
        occupied: dict[tuple[str, str, str], list[tuple[Span, Step]]] = defaultdict(list)
        for step, span in freed:
            found = _found(step)
            occupied[found.client.scope, found.type.name, span.space].append((span, step))
        for make in self._makes.values() if occupied else ():
            if change := make.change:
                for span in self._spans_after(change):
                    rivals = occupied.get((change.scope, change.type.name, span.space), ())
                    yield from (
                        (step, make) for other, step in rivals if other.first <= span.last and span.first <= other.last
                    )

    def _spans_after(self, change: Change) -> list[Span]:
        kept = change.found.live.properties if change.found and not change.destroys else {}
        return list(change.type.occupies({**kept, **change.key, **self._decisions[change.address].after}))

    def _holding(self) -> Iterator[_Edge]:
        """A delete waits for whatever really points at its object, whichever commit made it so."""
        holds = Holds(map(_found, self._removes.values()))
        # Not lookups: one may be part of its parent and go with it, as a network's built-in firewall does.
        objects = {found_id: old.found for found_id, old in self._old.by_id.items() if old.managed}
        objects |= {t.found.id: t.found for t in self._decisions.values() if t.found and is_managed(t.version)}
        for holder in objects.values() if self._removes else ():
            survivor = self._survivors.get(holder.id)
            still = holds.of(holder, survivor.after if survivor else None)
            for held, name in holds.of(holder).items():
                if holder.id in self._removes:
                    yield self._removes[holder.id], self._removes[held]
                elif survivor and held not in still:
                    yield self._makes[survivor.version.address], self._removes[held]
                else:
                    user = survivor.version.address if survivor else f"{holder.type.name} {key_text(holder.key)}"
                    self.diagnostics.append(_in_use(self._removes[held], f"{user} (`{name}`)"))

    def _following_history(self) -> list[_Edge]:
        """A delete waits for its old dependents. The newest commit's edges come first, since edges get reversed."""
        edges: dict[_Edge, int] = {}
        for found_id, old in self._old.by_id.items() if self._removes else ():
            survivor = self._survivors.get(found_id)
            step = self._removes.get(found_id) or (
                survivor and survivor.change and self._makes[survivor.version.address]
            )
            for version in old.versions if step else ():
                for address in sorted(version.declaration.depends_on & version.peers.keys()):
                    for parent in self._old.of(version.peers[address].identity):
                        if step and parent.id in self._removes and parent.id != found_id:
                            edges.setdefault((step, self._removes[parent.id]), version.age)
        return sorted(edges, key=edges.__getitem__)

    def _shortening_outages(self, followers: Callable[[Step], Iterable[Step]]) -> Iterator[_Edge]:
        """A delete that makes room for another object waits until what that one needs is there."""
        for remove in self._removes.values():
            for heir in followers(remove):
                needs = self._decisions[heir.address].version.declaration.depends_on if heir.kind == "make" else ()
                yield from ((self._makes[other], remove) for other in sorted(needs))


def _spans(found: Found) -> Iterable[Span]:
    return found.type.occupies({**found.key, **found.live.properties})


def _found(remove: Step) -> Found:
    assert remove.change and remove.change.found
    return remove.change.found


def _in_use(remove: Step, user: str) -> Diagnostic:
    change, found = remove.change, _found(remove)
    assert change
    message = f"{change.address}: {found.type.name} {key_text(found.key)} can't be deleted while {user} uses it"
    remedy = f"Take it off that object first, or keep it by adding:\n{removed_lines([change.address], 'keep')}"
    if change.action == "replace":
        message += ", and the new one can't be made before it is gone"
        remedy = f"Give {change.address} a new key as well: the new object is then made first, and its users are moved."
    return error("in_use", f"{message}.", remedy, change.version.declaration.location, change.address)


def _cycle(steps: Sequence[Step]) -> Diagnostic:
    def describe(step: Step) -> str:
        where = f" ({step.change.version.declaration.location})" if step.change else ""
        return f"{'delete' if step.kind == 'remove' else 'make'} {step.address}{where}"

    path = " -> ".join(describe(step) for step in [*steps, steps[0]])
    first = next(step.change for step in steps if step.change)
    remedy = "Take out one of these references, in a commit of its own or by hand, then run again."
    return error(
        "cycle",
        f"These changes each wait for the next: {path}",
        remedy,
        first.version.declaration.location,
        first.address,
    )
