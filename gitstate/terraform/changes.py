"""Terraform's plan as the core's changes and steps, with nothing in them that is sensitive."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gitstate.plan.model import Action, Change, Delta, Reason, Step
from gitstate.sdk import UNKNOWN, Values, is_known
from gitstate.terraform.process.plan_json import Instance, ShownPlan
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.placement import Placed, Placement, Released
from gitstate.terraform.rebuild.stand_ins import entry_for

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
    match = released.old.match
    entry = entry_for(match.evaluation.tree, match.address, match.instance.type, match.definition.location, "keep")
    found, note = match.found, f"moved to {released.to}" if released.to else ""
    return Change(
        "release", reason, entry, found.client.scope, found.key, found, {}, {}, released.deletion, released.to, note
    )


def steps_of(
    items: list[PlannedInstance], releases: list[Change], head: Evaluation, seeded: Mapping[str, set[str]]
) -> dict[Step, tuple[Step, ...]]:
    """In an order in which they can run. `seeded` holds the dependencies that the state gives each block."""
    changing = [(item.instance.block, item.change) for item in items if item.change]
    removes = [(block, Step("remove", c.address, c)) for block, c in changing if c.destroys]
    makes = [(block, Step("make", c.address, c)) for block, c in changing if c.action != "delete"]
    # Dependencies are transitive, so a block has more of them than any of its own has.
    removes.sort(key=lambda pair: -len(seeded.get(pair[0], ())))
    makes.sort(key=lambda pair: len(head.code.dependencies(pair[0])))
    steps: dict[Step, tuple[Step, ...]] = {}
    for number, (block, step) in enumerate(removes):
        steps[step] = tuple(other for name, other in removes[:number] if block in seeded.get(name, ()))
    for number, (block, step) in enumerate(makes):
        own = [step._replace(kind="remove")] if step.change and step.change.destroys else []
        steps[step] = (*own, *(other for name, other in makes[:number] if name in head.code.dependencies(block)))
    return steps | {Step("release", change.address, change): () for change in releases}


def _change(item: PlannedInstance, head: Evaluation, context: RunContext, reason: Reason) -> Change | None:
    instance, placed = item.instance, item.placed
    is_imported = "importing" in (instance.record or {}).get("change", {})
    found, deletion = (placed.match.found, placed.deletion) if placed else (None, None)
    if placed and instance.actions == ("delete",):
        match = placed.match
        entry = entry_for(match.evaluation.tree, match.address, instance.type, match.definition.location, "if_empty")
        return Change("delete", reason, entry, match.search.client.scope, match.search.naming, found, deletion=deletion)
    if instance.after is None:
        return None
    definition, diff = head.code.definitions[instance.block], diff_of(instance, head, context, placed)
    action: Action = "create" if instance.before is None else "replace" if "delete" in instance.actions else "update"
    note = "imported" if is_imported else placed.adoption if placed else ""
    if action == "update" and note:
        action = "adopt"
    elif action == "update" and not diff:
        return None
    elif instance.actions == ("create", "delete"):
        note = "`create_before_destroy` makes the new object first"
    entry = entry_for(head.tree, instance.address, instance.type, definition.location, "if_empty", diff)
    key = head.rule_of(instance).naming(instance.after)
    scope = found.client.scope if found and action != "create" else head.client(instance, head.rule_of(instance)).scope
    owner = head.tree.owner if action == "adopt" else None
    return Change(
        action, reason, entry, scope, key, found if action != "create" else None, diff, {}, deletion, owner, note
    )


def diff_of(
    instance: Instance, head: Evaluation, context: RunContext, placed: Placed | None = None
) -> dict[str, Delta]:
    # A real state would remember that an entry which the head has dropped was sensitive.
    secret = instance.secret_names | (placed.match.instance.secret_names if placed else set())
    written, table = head.code.definitions[instance.block].block.written, context.rules.table_of(instance)
    before: Values = instance.before or {}
    forcing = {path[0] for path in (instance.record or {})["change"].get("replace_paths", ()) if path}
    diff = {}
    for name, new in (instance.after or {}).items():
        old = before.get(name)
        is_news = old != new and not (old in _EMPTY and new in _EMPTY) and (new is not UNKNOWN or name in written)
        if name in forcing or (is_news and instance.actions != ("no-op",)):
            hidden = name in secret or context.inputs.holds_secret([old, new])
            diff[name] = Delta(
                None if hidden else old, None if hidden else new, not is_known(new), hidden, name in forcing
            )
    if table and (instance.before is None or any(table.mark[0].startswith(f"{name}_") for name in diff)):
        diff.pop(table.mark[0], None)  # it repeats the instance's own tags, with the provider's
    return diff
