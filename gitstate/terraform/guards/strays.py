"""Refuses to make an object a second time because a data source in its key has changed its answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from gitstate.changes.deletion_policy import entries_for
from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, error, some
from gitstate.live.client import Client
from gitstate.sdk import ProviderError
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.guards.unstable_keys import changing_data
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.keys import deciding_sources
from gitstate.terraform.rebuild.past import PastObjects, about, is_within, members


def strays(
    items: Sequence[PlannedInstance], head: Evaluation, past: PastObjects, context: RunContext
) -> Iterator[Diagnostic]:
    """No commit can name the old object then, since all get today's answer. Only its mark shows that it is ours."""
    applied = members(past.applied.terraform.code) if past.applied and past.applied.terraform else []
    matches = [*head.matches.values(), *(old.match for olds in past.objects.values() for old in olds)]
    known, scanned = {each.found.id for each in matches if each.found}, set[Client]()
    for instance in (item.instance for item in items if item.instance.actions == ("create",)):
        search, address = head.searches.get(instance.address), instance.address
        client = search.client if search and context.rules.has_mark(instance, search.rule) else None
        if not client or client in scanned or not any(is_within(instance.block, name) for name in applied):
            continue
        sources = deciding_sources(head.code, context.rules, instance.block, f"provider.{instance.provider}")
        data = changing_data(head.code, context.rules, sources)
        if not data or any(entries_for(address, about(address, head.tree.removed))):
            continue
        scanned.add(client)
        if ids := [id for id in _marked(client, context) if (client.scope, client.type.name, id) not in known]:
            message = (
                f"{address}: it would be created, and {some(ids)} has our mark and no key that finds it. "
                f"{data[0]} says which object is meant, and may have changed its answer."
            )
            lines = removed_lines([address], "keep")
            remedy = f"Write the earlier answer out for one commit. To leave that object behind, add:\n{lines}"
            yield error("key_from_data", message, remedy, head.code.location(instance.block), address)


def _marked(client: Client, context: RunContext) -> list[str]:
    """None are seen where the credentials may not list the type."""
    with suppress(ProviderError, NotImplementedError):
        queries = list(client.scan())
        lives = (live for lives in (client.find(queries) if queries else ()) for live in lives)
        return sorted({live.id for live in lives if live.owner in context.owners})
    return []
