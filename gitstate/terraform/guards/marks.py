"""Refuses a plan after which an object would lack a mark that the next run needs, or would be there twice."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from gitstate.changes.deletion_policy import entries_for
from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, error, some, warning
from gitstate.sdk import UNKNOWN, Marking
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.mark_overrides import Added
from gitstate.terraform.process.plan_json import dig
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.keys import InstanceError
from gitstate.terraform.rebuild.past import PastObjects, about, is_within, members
from gitstate.terraform.rebuild.placement import Placement


def unmarked(
    items: Sequence[PlannedInstance], added: Mapping[str, Added], head: Evaluation, context: RunContext
) -> Iterator[Diagnostic]:
    """Terraform may be told to ignore tags. gitstate then marks an object itself, if that exists and it can."""
    lacking = []
    for item in items:
        instance, table = item.instance, context.rules.table_of(item.instance)
        if not (table and instance.after and table.mark[0].partition(".")[0] in instance.after):
            continue
        if instance.address in head.refusals or not context.rules.has_mark(instance, head.keys.rule_of(instance)):
            continue
        wanted = {
            table.mark[1]: head.tree.owner,
            **(added[instance.address].marks if instance.address in added else {}),
        }
        tags = dig(instance.after, table.mark[0]) or {}
        if tags is not UNKNOWN and any(tags.get(name) not in (mark, UNKNOWN) for name, mark in wanted.items()):
            is_ours_to_mark = "create" not in instance.actions and item.placed and item.placed.match.found
            lacking += [] if is_ours_to_mark else [instance]
    if lacking:
        message = f"{some([each.address for each in lacking])} would not get the marks of {head.tree.owner}."
        remedy = (
            "Don't have its provider ignore tags that start with `gitstate:`. "
            "To import an object, take its tags out of `ignore_changes` for that run."
        )
        yield error("mark_missing", message, remedy, head.code.location(lacking[0].block))


def unclaimed(head: Evaluation, placement: Placement, context: RunContext) -> Iterator[Diagnostic]:
    """An object that was made under its key alone, for an instance whose key no longer says which object is meant."""
    seen = {match.found.id for match in (*head.matches.values(), *(old.match for old in placement.olds)) if match.found}
    for address, search in head.searches.items():
        if address in placement.placed or address in head.matches or not search.needs_address:
            continue
        if contested := head.contested.get(address):
            strays, why = list(filter(None, [contested.found])), "other instances have the same key"
        elif search.by == "pending" and search.rule.is_tag_keyed:
            listed = context.finder.listed(search)
            strays = [each for each in listed if each.live.owner in context.owners and not each.live.address]
            strays, why = [e for e in strays if e.live.properties.get("tags")], "its key is not known until the apply"
        else:
            continue
        if ids := sorted(each.live.id for each in strays if each.id not in seen):
            message = f"{why}, and {some(ids)}, which no other instance claims, may be its object."
            remedy = "Give it a key of its own that is known in a plan, such as a `Name` tag that is written out."
            yield head.diagnostic(head.instances[address], InstanceError("ambiguous_key", message, remedy))


def half_made(head: Evaluation, placement: Placement, context: RunContext) -> Iterator[Diagnostic]:
    """After a run that didn't finish. It may have made an object with no key, and been killed before the tags."""
    for address, search in head.searches.items():
        if not (search.lists and (row := search.rule.row) and row.native.marking is Marking.AFTER_CREATE):
            continue
        if address in placement.placed or any(entries_for(address, about(address, head.tree.removed))):
            continue
        bare = (each.live for each in context.finder.listed(search) if not each.live.owner)
        if ids := sorted(live.id for live in bare if not (live.properties.get("tags") or row.lingers(live))):
            message = f"the last run may have made {some(ids)} for it, and stopped before the tags."
            remedy = f"If so, delete that or import it. If not, add:\n{removed_lines([address], 'keep')}"
            yield head.diagnostic(head.instances[address], InstanceError("ambiguous_key", message, remedy))


def unrecognised(head: Evaluation, placement: Placement, past: PastObjects) -> Iterator[Diagnostic]:
    """An object whose name Terraform made up is known only by its values, and someone may have changed those."""
    taken = {match.search.slot for match in (*head.matches.values(), *(old.match for old in placement.olds))}
    earlier = [
        name for tree in (past.applied, past.base) if tree and tree.terraform for name in members(tree.terraform.code)
    ]
    for address, lookalikes in head.lookalikes.items():
        instance = head.instances.get(address)
        if instance and address not in placement.placed and address not in head.matches:
            names = lookalikes.free(taken)
            if names and any(is_within(instance.block, name) for name in earlier):
                message = (
                    f"its object had a name that Terraform made up. That may be {some(names)}, which differs from it."
                )
                remedy = f"If it is, set `{lookalikes.attribute}` to that name. If not, set it to a new one."
                yield head.diagnostic(instance, InstanceError("ambiguous_key", message, remedy))
    for old in (each for each in past.evaluations if past.applied and each.tree.commit == past.applied.commit):
        for address in sorted(old.lookalikes.keys() - old.matches.keys() - head.instances.keys()):
            if names := old.lookalikes[address].free(taken):
                message = f"{address} has left the code. Its object may be {some(names)}, which differs from it."
                where = old.code.location(old.instances[address].block)
                yield warning("left_alone", message, "If it is, delete it by hand.", where, address)
