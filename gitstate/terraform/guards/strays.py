"""Looks for objects that were lost because a data source in their keys, or the clone's folder name, has changed.

No commit can name the old object then, since all get today's answer. Only its mark shows that it is ours.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gitstate.changes.deletion_policy import entries_for
from gitstate.changes.removed_lines import removed_lines
from gitstate.config.terraform.folders import CLONE_NAME
from gitstate.diagnostics import Diagnostic, error, some, warning
from gitstate.live.client import Client
from gitstate.sdk import ProviderError
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.guards.unstable_keys import uses_clone_name
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.keys import deciding_sources
from gitstate.terraform.rebuild.past import PastObjects, about, is_within, members
from gitstate.terraform.rebuild.state_only.sources import changing_data

_SAME_CLONE = "Run this in a clone whose folder has the name that they were made under, or write that name out."


def strays(
    items: Sequence[PlannedInstance], head: Evaluation, past: PastObjects, context: RunContext
) -> Iterator[Diagnostic]:
    code, rules = head.code, context.rules
    applied = members(past.applied.terraform.code) if past.applied and past.applied.terraform else []
    matches = [*head.matches.values(), *(old.match for olds in past.objects.values() for old in olds)]
    known = {each.found.id for each in matches if each.found}
    created = {item.instance.address for item in items if item.instance.actions == ("create",)}
    causes: dict[str, list[str]] = {}  # by block
    by_client = defaultdict[Client | None, list[Instance]](list)
    for address, instance in head.instances.items():
        if (block := instance.block) not in causes:
            data = changing_data(
                code, rules.tables, deciding_sources(code, rules, block, f"provider.{instance.provider}")
            )
            causes[block] = [CLONE_NAME, *data] if uses_clone_name(code, rules, block) else data
        if causes[block] and not any(entries_for(address, about(address, head.tree.removed))):
            search = head.searches.get(address)
            if search:  # or else it waits for a parent that is yet to be made
                by_client[search.client if rules.has_mark(instance, search.rule) else None].append(instance)
    watched, unwatched = set[str](), list[Instance]()
    for client, instances in by_client.items():
        if client is None or (marked := _marked(client, context)) is None:
            unwatched += instances
            continue
        watched |= {each.block for each in instances}
        if ids := [id for id in marked if (client.scope, client.type.name, id) not in known]:
            again = [e for e in instances if e.address in created and any(is_within(e.block, n) for n in applied)]
            named = [each for each in instances if CLONE_NAME in causes[each.block]]
            instance = [*named, *again, *instances][0]
            yield _lost(head, instance, causes[instance.block][0], ids, is_created=instance in again)
    blind: dict[str, Instance] = {}
    for instance in unwatched:  # a parent that is watched is lost with it, and so shows the change
        seen = {cause for parent in code.dependencies(instance.block) & watched for cause in causes[parent]}
        blind |= {cause: instance for cause in causes[instance.block] if cause not in seen}
    is_name_checked = any(CLONE_NAME in causes[block] for block in watched)
    for cause, instance in blind.items():
        if cause != CLONE_NAME:
            message = f"{cause} says which object {instance.address} means, so it must always give the same answer."
            yield warning("key_from_data", message, "If it can change, write the value out.", code.location(cause))
        elif not is_name_checked:
            message = f"{instance.address}: {cause} says which object it means, and another clone would make a second."
            where = code.location(instance.block)
            yield error("key_from_outside", message, "Write the name out.", where, instance.address)
    if not is_name_checked:
        yield from _removed_under_another_name(head, past, context)


def _lost(head: Evaluation, instance: Instance, cause: str, ids: list[str], is_created: bool) -> Diagnostic:
    address, where = instance.address, head.code.location(instance.block)
    message = f"{some(ids)} has our mark and no key that finds it. "
    if cause == CLONE_NAME:
        message = f"{address}: {message}Its key is made of {cause}, which may be another than before."
        return error("key_from_outside", message, _SAME_CLONE, where, address)
    message += f"{cause} says which object is meant, and may have changed its answer."
    remedy = "Write the earlier answer out for one commit."
    if not is_created:
        return warning("key_from_data", f"{address}: {message}", remedy, where, address)
    remedy += f" To leave that object behind, add:\n{removed_lines([address], 'keep')}"
    return error("key_from_data", f"{address}: it would be created, and {message}", remedy, where, address)


def _removed_under_another_name(head: Evaluation, past: PastObjects, context: RunContext) -> Iterator[Diagnostic]:
    """The applied commit had the name in its keys, the head doesn't, and none of those keys finds an object."""
    if not (past.applied and past.applied.terraform):
        return
    code, now = past.applied.terraform.code, head.checkout.settings.code
    named = [name for name in members(code) if uses_clone_name(code, context.rules, name)]
    found = [old.match for olds in past.objects.values() for old in olds] + list(head.matches.values())
    if any(is_within(match.instance.block, name) and match.marked for match in found for name in named):
        return
    gone = [name for name in named if name not in members(now) or not uses_clone_name(now, context.rules, name)]
    if gone := [name for name in gone if not any(entries_for(name, about(name, head.tree.removed)))]:
        message = f"The earlier keys of {some(gone)} are made of {CLONE_NAME}, and find nothing here."
        remedy = f"{_SAME_CLONE} If they are gone, add:\n{removed_lines(gone, 'forget')}"
        yield error("key_from_outside", message, remedy, code.location(gone[0]))


def _marked(client: Client, context: RunContext) -> list[str] | None:
    """None where the type can't be listed, or the credentials may not."""
    try:
        queries = list(client.scan())
        lives = (live for lives in (client.find(queries) if queries else ()) for live in lives)
        return sorted({live.id for live in lives if live.owner in context.owners})
    except (ProviderError, NotImplementedError):
        return None
