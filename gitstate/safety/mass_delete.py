"""The guard against deleting a large share of what an owner has, unless `removed` names it."""

from __future__ import annotations

from collections.abc import Iterator

from gitstate.diagnostics import Finding
from gitstate.safety.findings.deletes import MassDelete
from gitstate.safety.proposal import Proposal

_COUNT = 10
_SHARE = 0.3


def too_many(proposal: Proposal) -> Iterator[Finding]:
    destroyed, undoing = len(proposal.doomed), any(each.is_undo for each in proposal.doomed)
    changes = (each.change for each in proposal.doomed if not each.is_undo)
    unnamed = [change for change in changes if not (change.deletion and change.deletion.named)]
    if len(unnamed) < 2:
        return
    total = 0
    for total in proposal.owned:
        is_most = len(unnamed) >= _COUNT and len(unnamed) > _SHARE * total
        if not is_most and (destroyed != total or undoing):
            return
    addresses = tuple(sorted({change.address for change in unnamed}))
    is_forced = all(change.is_forced for change in unnamed)
    yield MassDelete(proposal.owner, destroyed, total, addresses, "force" if is_forced else "if_empty")
