"""`--replace`: the objects that a run makes anew though nothing in them has to change."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from gitstate.changes.deletion_policy import named_by
from gitstate.diagnostics import Failure, did_you_mean, error
from gitstate.live.found import Found
from gitstate.plan.read.lineage import Lineage, Version, is_managed


@dataclass(frozen=True)
class OnRequest:
    addresses: Collection[str] = ()
    ids: Collection[str] | None = None  # if only these objects were approved for it

    def replaces(self, version: Version, found: Found) -> bool:
        return version.address in self.addresses and (self.ids is None or found.live.id in self.ids)


def to_replace(patterns: Collection[str], lineage: Lineage, excluded: Collection[str]) -> set[str]:
    return {address for pattern in patterns for address in _meant(pattern, lineage, excluded)}


def not_yet_ours(version: Version) -> Failure:
    address = version.address
    message = f"{address}: --replace would delete an object that isn't ours yet."
    remedy = "Adopt it in a run without --replace first."
    return Failure(error("not_replaceable", message, remedy, version.declaration.location, address))


def _meant(pattern: str, lineage: Lineage, excluded: Collection[str]) -> list[str]:
    """A loop or a module stands for all that it manages."""
    head = lineage.head
    if not (named := named_by(pattern, head)):
        managed = [address for address, version in head.items() if is_managed(version)]
        message = f"--replace {pattern} names nothing that this commit declares for {lineage.owners[0]}."
        raise Failure(error("unknown_address", message, did_you_mean(pattern, managed)))
    if not (managed := sorted(address for address in named if is_managed(head[address]))):
        first = head[min(named)].declaration
        message = f"--replace {pattern} names only what is looked up, and a lookup is never written to."
        remedy = f"Replace it in {first.producer.tree.owner}." if first.producer else ""
        raise Failure(error("not_replaceable", message, remedy, first.location))
    for address in managed:
        if address in excluded:
            message = f"--replace names {address}, which --exclude leaves alone, by name or as a dependent."
            raise Failure(error("not_replaceable", message, "Leave out one of the two, or narrow it."))
    return managed
