"""Guards on one delete or replace: its `deletion`, its data, and whose object it was."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

from gitstate.changes.model import Change
from gitstate.diagnostics import Finding, some
from gitstate.live.client import Client
from gitstate.live.found import ObjectId
from gitstate.safety.findings.deletes import (
    HoldsData,
    KeysSwapped,
    Lift,
    MayHoldData,
    Protected,
    ProtectedWhereApplied,
    Unchecked,
    Undeletable,
)
from gitstate.safety.proposal import Doomed, Proposal
from gitstate.sdk import Live, ProviderError, Runtime, Values


class Loss(NamedTuple):
    """The data that a delete would lose."""

    contents: str  # in its type's words; empty if `ids` are all that can be said
    ids: tuple[str, ...] = ()
    all_ids: tuple[str, ...] = ()  # of its contents and its parts, if those are the whole loss


def loss_of(client: Client, live: Live, deleted: Container[tuple[str, str]]) -> Loss | None:
    """`deleted` has the scope and id of each object that the run deletes. Those are no loss."""
    own = _own_loss(client, live, deleted)
    parts = {id: words for id, words in client.parts(live).items() if (client.scope, id) not in deleted}
    if not parts:
        return own
    words = ", ".join([*([own.contents or some(list(own.ids))] if own else []), some(list(parts.values()))])
    return Loss(words, all_ids=(*parts,) if own is None else own.ids and (*own.ids, *parts))


def _own_loss(client: Client, live: Live, deleted: Container[tuple[str, str]]) -> Loss | None:
    ids = client.content_ids(live)  # first, or contents that lag behind a delete could no longer be told from a loss
    staying = tuple(id for id in ids if (client.scope, id) not in deleted)
    if (ids and not staying) or not (contents := client.contents(live)):
        return None
    return Loss(contents if len(staying) == len(ids) else "", staying, staying)


def obstacles(proposal: Proposal) -> Iterator[Finding]:
    for doomed in proposal.doomed:
        if doomed.found and (obstacle := doomed.found.client.obstacle(doomed.found.live)):
            yield Undeletable(doomed.change, detail=obstacle[0], remedy=obstacle[1])


def against_policy(proposal: Proposal, runtime: Runtime) -> Iterator[Finding]:
    deleted = {doomed.found.scoped_id for doomed in proposal.doomed if doomed.found}

    _recall(proposal.doomed)

    def check(doomed: Doomed) -> Finding | None:
        change, found = doomed.change, doomed.found
        is_opaque = not (found or doomed.is_part)
        try:
            loss = loss_of(found.client, found.live, deleted) if found else None
        except ProviderError as problem:
            return Unchecked(change, "contents", detail=str(problem), remedy=problem.remedy)
        lift = lift_for(change, "force" if loss or is_opaque else "if_empty", proposal.head)
        if change.deletion and change.deletion.policy in ("protect", "keep"):
            return Protected(change, change.deletion.policy, lift)
        if is_opaque:
            return MayHoldData(change, lift)
        return HoldsData(change, lift, loss.all_ids, detail=loss.contents, names=loss.ids) if loss else None

    yield from filter(None, runtime.map(check, [each for each in proposal.doomed if not each.change.is_forced]))


def _recall(doomed: Sequence[Doomed]) -> None:
    """Tell each client what was declared. A property may have been declared apart, as an object that goes too."""
    apart = defaultdict[ObjectId, list[Values]](list)
    for found in (each.found for each in doomed if each.found):
        if part_of := found.type.part_of:
            kind, name = part_of
            apart[found.client.scope, kind, found.live.id].append({name: found.live.properties.get(name)})
    for each in doomed:
        if each.found:
            each.found.client.recall_object(each.found.live.id, [*each.declared, *apart[each.found.id]], each.is_undo)


def lift_for(change: Change, policy: Literal["if_empty", "force"], head: str | None) -> Lift:
    """A Terraform resource has no `deletion` of its own, and one that the head has dropped no longer does."""
    is_at_head = change.action == "replace" or (head is not None and change.origin.location.commit == head)
    return Lift(policy, "deletion" if is_at_head and change.origin.language == "gitstate" else "removed")


def swapped_keys(proposal: Proposal) -> Iterator[Finding]:
    for doomed in proposal.doomed:
        maker = next((past.address for past in doomed.past if past.could_have_made), doomed.change.address)
        if maker != doomed.change.address and maker in proposal.declared:
            yield KeysSwapped(doomed.change, maker)


def protected_where_applied(proposal: Proposal) -> Iterator[Finding]:
    """The head's own `deletion` governs a replace, but a branch may be older than what was last applied."""
    for doomed in proposal.doomed:
        for past in doomed.past:
            if past.applied_elsewhere and past.policy in ("protect", "keep"):
                yield ProtectedWhereApplied(doomed.change, past.policy, past.commit)
