"""Guards against deleting an object that another still uses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitstate.changes.model import Change
from gitstate.diagnostics import Finding
from gitstate.live.found import Found, ObjectId
from gitstate.live.holds import Holds
from gitstate.safety.deletes import lift_for
from gitstate.safety.findings.deletes import InUse, Unchecked, UsedByOutsiders
from gitstate.safety.findings.siblings import AwaitsProjects, UsedByProjects
from gitstate.safety.proposal import Consumer, Doomed, Proposal
from gitstate.sdk import ProviderError, Runtime


def by_survivors(proposal: Proposal) -> Iterator[Finding]:
    """Going by what each really points at, whichever commit made it so."""
    doomed = {each.found.id: (each.change, each.found) for each in proposal.doomed if each.found}
    holds = Holds(found for _, found in doomed.values() if not found.type.comes_with_parent)  # those stay
    for survivor in proposal.survivors if doomed else ():
        for held, field in holds.of(survivor.found).items():
            change, found = doomed[held]
            if not proposal.lets_go(survivor.found.id, found):
                yield InUse(change, survivor.name, field)


def by_other_projects(proposal: Proposal) -> Iterator[Finding]:
    """A replace takes nothing from one that only copies a value, which its next run copies again."""
    for each in proposal.doomed:
        consumers = proposal.consumers.get(each.found.id, ()) if each.found else ()
        if proposal.history.is_destroy:  # what one that has never run would use is beside the point
            consumers = [consumer for consumer in consumers if not consumer.at_head]
        if consumers := [consumer for consumer in consumers if consumer.holds or each.change.action == "delete"]:
            yield UsedByProjects(each.change, any(consumer.at_head for consumer in consumers), names=_owners(consumers))


def waiting_for_consumers(change: Change, consumers: Sequence[Consumer]) -> AwaitsProjects | None:
    """For a delete that can be put off: the head's consumers have let go, and only their runs are missing."""
    if change.action == "delete" and consumers and not any(consumer.at_head for consumer in consumers):
        return AwaitsProjects(change, names=_owners(consumers), severity="warning")
    return None


def _owners(consumers: Sequence[Consumer]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(consumer.owner for consumer in consumers))


def _parents(child: Found) -> list[ObjectId]:
    named = ((kind, child.attribute(name)) for name, kind in child.type.parent_fields.items())
    return [(child.client.scope, kind, id) for kind, id in named if kind and isinstance(id, str)]


def by_outsiders(proposal: Proposal, runtime: Runtime) -> Iterator[Finding]:
    """Going by the API's own list, which has objects that no commit declared."""
    doomed = [each for each in proposal.doomed if each.found and each.found.client.offers("holders")]
    going = {each.found.id for each in proposal.doomed if each.found}
    known = {survivor.found.id: survivor.found for survivor in proposal.survivors} if doomed else {}
    ours = (*known.values(), *(each.found for each in proposal.doomed if each.found))
    children = [found for found in ours if found.type.parent_fields]

    def outsiders(found: Found, force: bool) -> tuple[str, ...]:
        holders = [(found.client.scope, kind, id) for kind, id in found.client.holders(found.live, force)]
        holds = Holds([found])
        # The API names a role for its attached policy, which may be an object of its own.
        seen = going | {parent for child in children if holds.of(child) for parent in _parents(child)}
        unseen = (id for id in holders if id not in seen and not (id in known and holds.of(known[id])))
        return tuple(f"{id[1]} {id[2]}" for id in unseen if not proposal.lets_go(id, found))

    def check(each: Doomed) -> Finding | None:
        assert each.found
        force = each.change.is_forced and each.can_force
        try:
            if not (names := outsiders(each.found, force)):
                return None
            force_helps = each.can_force and not force and not outsiders(each.found, True)
        except ProviderError as problem:
            return Unchecked(each.change, "holders", detail=str(problem), remedy=problem.remedy)
        lift = lift_for(each.change, "force", proposal.head) if force_helps else None
        return UsedByOutsiders(each.change, lift, names=names)

    yield from filter(None, runtime.map(check, doomed))
