"""Terraform's plan as the core's changes and steps, with nothing in them that is sensitive."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Any

from gitstate.changes.model import Action, Change, Delta, Ground, Reason, Step
from gitstate.sdk import UNKNOWN, Values
from gitstate.terraform.process.addresses import digest_of
from gitstate.terraform.process.plan_json import Instance, ShownPlan
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.evaluation import Evaluation, Match, RunContext
from gitstate.terraform.rebuild.keys import shown_naming
from gitstate.terraform.rebuild.placement import Placed, Placement, Released
from gitstate.terraform.rebuild.state_only.kinds import is_state_only

_EMPTY: tuple[Any, ...] = (None, "", [], {})


@dataclass(frozen=True, eq=False)
class PlannedInstance:
    """An instance in Terraform's plan, with what was put in the state for it, and its change if it has one."""

    instance: Instance
    placed: Placed | None
    change: Change | None


def items_of(
    planned: ShownPlan,
    placement: Placement,
    head: Evaluation,
    context: RunContext,
    reason: Callable[[PlannedInstance], Reason],
) -> Iterator[PlannedInstance]:
    for instance in planned.instances.values():
        placed = placement.placed.get(instance.previous_address)
        item = PlannedInstance(instance, placed, None)
        yield PlannedInstance(instance, placed, _change(item, head, context, reason(item)))


def release_of(released: Released, reason: Reason) -> Change:
    ground: Ground | None = "moved_away" if released.to else None
    return _of_old(
        "release", reason, released.old.match, deletion=released.deletion, new_owner=released.to, ground=ground
    )


def delete_of(placed: Placed, reason: Reason) -> Change:
    return _of_old("delete", reason, placed.match, deletion=placed.deletion)


def steps_of(
    items: list[PlannedInstance], releases: Iterable[Change], head: Evaluation, seeds: Iterable[Seed]
) -> dict[Step, tuple[Step, ...]]:
    """In an order in which they can run. Terraform keeps to its own, so this is only for showing."""
    users, lasting = defaultdict[str, set[str]](set), set[str]()
    for seed in seeds:
        lasting |= {seed.instance.block} if seed.create_before_destroy else set()
        for block in seed.dependencies:
            users[block].add(seed.instance.block)
    removes, makes, late = (defaultdict[str, list[Step]](list) for _ in range(3))  # by block
    for block, change in ((item.instance.block, item.change) for item in items if item.change):
        phase = late if change.action == "delete" and block in lasting else removes
        phase[block] += [Step("remove", change.address, change)] if change.destroys else []
        makes[block] += [] if change.action == "delete" else [Step("make", change.address, change)]
    updates = [step for each in makes.values() for step in each if step.change and step.change.action == "update"]
    steps: dict[Step, tuple[Step, ...]] = {}
    for by_block, earlier in ((removes, users.__getitem__), (makes, head.code.dependencies), (late, users.__getitem__)):
        first = updates if by_block is late else []
        blocks = [block for block, each in by_block.items() if each]
        for block, before in _in_order({name: [b for b in blocks if b in earlier(name)] for name in blocks}):
            for step in by_block[block]:
                own = [half] if (half := step._replace(kind="remove")) in steps else []
                steps[step] = (*own, *first, *(other for name in before for other in by_block[name]))
    return steps | {Step("release", change.address, change): () for change in releases}


def _in_order(after: Mapping[str, list[str]]) -> list[tuple[str, list[str]]]:
    """References are read from the code, which may seem to have a cycle that Terraform doesn't see."""
    try:
        return [(block, after[block]) for block in TopologicalSorter(after).static_order()]
    except CycleError:
        return [(block, []) for block in after]


def _of_old(action: Action, reason: Reason, match: Match, **more: Any) -> Change:
    address, type, key, origin = match.subject
    return Change(action, reason, address, type, match.search.scope, key, origin, match.existing, **more)


def _change(item: PlannedInstance, head: Evaluation, context: RunContext, reason: Reason) -> Change | None:
    instance, placed = item.instance, item.placed
    if placed and instance.actions == ("delete",):
        return delete_of(placed, reason)
    if is_state_only(instance.type) and instance.actions == ("delete",):
        address, type, key, origin = head.state_only.gone.get(instance.address) or head.subject(instance, {})
        return Change("delete", reason, address, type, instance.provider, key, origin)
    if instance.after is None:
        return None
    diff, rule = diff_of(instance, head, context, placed), head.keys.rule_of(instance)
    if placed and "create" not in instance.actions:
        diff |= _remarks(item.instance, placed, head, context, is_shown=bool(diff))
    action: Action = "create" if instance.before is None else "replace" if "delete" in instance.actions else "update"
    is_imported = "importing" in (instance.record or {}).get("change", {})
    ground: Ground | None = "imported" if is_imported else placed.ground if placed else None
    if action == "update" and not (ground or diff):
        return None
    action = "adopt" if action == "update" and ground else action
    existing = placed.match.existing if placed and action != "create" else None
    address, type, key, origin = head.subject(instance, shown_naming(instance, rule))
    return Change(
        action,
        reason,
        address,
        type,
        existing.scope if existing else head.providers.scope(instance, rule),
        key,
        origin,
        existing,
        diff,
        deletion=placed.deletion if placed else None,
        creates_first=instance.actions == ("create", "delete"),
        new_owner=head.tree.owner if action == "adopt" else None,
        ground=ground,
    )


def _remarks(
    instance: Instance, placed: Placed, head: Evaluation, context: RunContext, is_shown: bool
) -> dict[str, Delta]:
    """The marks that an object must get, whether or not Terraform is the one to write them."""
    match, table, deltas = placed.match, context.rules.table_of(instance), {}
    if not (table and match.marked):
        return {}
    is_due = head.has_address_mark(instance.address) and match.live.address != digest_of(instance.address)
    if table.address_mark and is_due and match.found:
        was = match.address if match.live.address == digest_of(match.address) else match.live.address
        deltas[table.address_mark] = Delta.of(None, was, instance.address, hidden=False, forces=False)
    if match.live.owner != head.tree.owner and not (is_shown or placed.ground):
        deltas[table.mark[1]] = Delta.of(None, match.live.owner, head.tree.owner, hidden=False, forces=False)
    return deltas


def diff_of(
    instance: Instance, head: Evaluation, context: RunContext, placed: Placed | None = None
) -> dict[str, Delta]:
    # A real state would remember that an entry which the head has dropped was sensitive.
    secret = instance.secret_names | (placed.match.instance.secret_names if placed else set())
    written, table = head.code.definitions[instance.block].block.written, context.rules.table_of(instance)
    before: Values = instance.before or {}
    forcing = {path[0] for path in (instance.record or {})["change"].get("replace_paths", ()) if path}
    marks = [table.address_mark, *([table.mark[1]] if "create" in instance.actions else [])] if table else []
    diff = {}
    for name, new in (instance.after or {}).items():
        old, new = (_without(marks, value) for value in (before.get(name), new))
        is_news = (
            _bare(old) != _bare(new)
            and not (old in _EMPTY and new in _EMPTY)
            and (new is not UNKNOWN or name in written)
        )
        if name in forcing or (is_news and instance.actions != ("no-op",)):
            hidden = name in secret or context.inputs.holds_secret([old, new])
            diff[name] = Delta.of(None, old, new, hidden=hidden, forces=name in forcing)
    if table and (instance.before is None or any(table.mark[0].startswith(f"{name}_") for name in diff)):
        diff.pop(table.mark[0], None)  # it repeats the instance's own tags, with the provider's
    return diff


def _bare(value: Any) -> Any:
    """A rebuilt state has no nulls, and where an attribute takes any value, no schema puts them back."""
    if isinstance(value, dict):
        return {name: _bare(item) for name, item in value.items() if item is not None}
    return list(map(_bare, value)) if isinstance(value, list) else value


def _without(marks: Container[str | None], value: Any) -> Any:
    return {name: item for name, item in value.items() if name not in marks} if isinstance(value, dict) else value
