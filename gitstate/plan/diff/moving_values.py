"""Values that move with no commit, such as a region's zones or the newest image, and the objects made from them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from gitstate.config import Ref, references
from gitstate.diagnostics import Diagnostic, warning
from gitstate.live.found import Found
from gitstate.plan.diff.facts import Facts
from gitstate.plan.read.lineage import Version


def outrun(version: Version, facts: Facts, found: Found, forcing: Collection[str]) -> bool:
    """Whether only such values ask for a new object. It then stays, or any commit would replace it or be refused.

    `deletion: force` says that it may follow a lookup. It doesn't say that a network may move to other zones.
    """
    declaration = version.declaration
    if not forcing or found.live.owner not in facts.old.lineage.owners or facts.on_request.replaces(version, found):
        return False
    follows_lookups = declaration.deletion_for(facts.standings.is_created(version, found)) == "force"
    earlier = [each for each in facts.old.versions(found) if each.recent and each.age]
    if facts.old.lineage.has_bookmark:  # the range's base may never have run
        earlier = [each for each in earlier if each.snapshot.is_bookmark or each.snapshot.is_attempted]

    def moves(ref: Ref) -> bool:
        return bool(ref.fact and ref.fact.varies) or (ref.resource_type.lookup_only and not follows_lookups)

    def has_moved(name: str) -> bool:
        refs = references(declaration.properties.get(name))
        is_unedited = all(_source(each, name) == _source(version, name) for each in earlier)
        return bool(refs and earlier) and all(map(moves, refs)) and is_unedited

    return all(map(has_moved, forcing))


def left_as_it_is(version: Version, names: Collection[str]) -> Diagnostic:
    address, declaration = version.address, version.declaration
    source = min(references([declaration.properties[name] for name in names]), key=str)
    message = (
        f"{address}: `{source}` now gives another `{'`, `'.join(names)}`. That takes a new object, and no edit asks "
        "for one, so it stays as it is."
    )
    remedy = f"To make it anew, pass --replace {address}. To stop this warning, add `ignore: [{', '.join(names)}]`."
    return warning("source_moved", message, remedy, declaration.where(min(names)), address)


def _source(version: Version, name: str) -> tuple[Any, ...]:
    """With what its lookups ask for, since the same text means another image once a pattern is edited."""
    written = version.declaration.properties.get(name)
    peers = {ref: version.peers.get(ref.name) for ref in references(written) if ref.kind == "resource"}
    return written, {ref: peer and peer.identity for ref, peer in peers.items()}
