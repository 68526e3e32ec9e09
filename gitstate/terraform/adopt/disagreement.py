"""What the code says and the state doesn't have yet. Adoption takes the code as applied, so that could be lost."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from gitstate.config.terraform.folders import FULL_PATH, machine_paths
from gitstate.diagnostics import Diagnostic, error
from gitstate.sdk import is_known
from gitstate.terraform.changes import diff_of
from gitstate.terraform.process.local_files import PATHS
from gitstate.terraform.process.plan_json import Instance, ShownPlan
from gitstate.terraform.process.real_state import Stated
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.ownership import agrees
from gitstate.terraform.rebuild.state_only.builds import is_build

_APPLY = "Apply the code with the real state first."


def unapplied(
    state: Iterable[Stated], plain: ShownPlan, head: Evaluation, context: RunContext, allow_changes: bool
) -> Iterator[Diagnostic]:
    """`plain` is Terraform's plan with the real state. What differs only in the real object is drift."""
    stated = {each.place: each for each in state}
    for address, instance in plain.instances.items():
        if instance.after is None or instance.actions == ("no-op",) or not (recorded := stated.get(instance.place)):
            continue
        if instance.type in PATHS or is_build(head.code, instance.block):
            continue  # a new copy of the code never has their files
        where, edited = head.code.location(instance.block), _edited(instance, recorded, head, context)
        is_tainted = (instance.record or {}).get("action_reason") == "replace_because_tainted"
        if "delete" in instance.actions and (edited or is_tainted):
            yield error("not_applied", f"{address}: plain Terraform would replace it.", _APPLY, where, address)
        elif edited and not allow_changes:
            message = f"{address}: the code and the state disagree on `{'`, `'.join(edited)}`."
            remedy = f"{_APPLY} If plain Terraform shows this change after every apply, pass --allow-changes."
            yield error("not_applied", message, remedy, where, address)


def changed_attributes(instance: Instance, head: Evaluation, context: RunContext) -> list[str]:
    """Other than by gitstate's marks."""
    before, after = instance.before or {}, instance.after or {}
    names = diff_of(instance, head, context)
    return [name for name in names if _unmarked(before.get(name), context) != _unmarked(after.get(name), context)]


def _edited(instance: Instance, recorded: Stated, head: Evaluation, context: RunContext) -> list[str]:
    """Without those that have the path of the copy in them."""
    return [
        name
        for name in changed_attributes(instance, head, context)
        if _differ((instance.after or {})[name], recorded.attributes.get(name), context)
        and FULL_PATH not in machine_paths(head.code, instance.block, frozenset({name}))
    ]


def _differ(declared: Any, recorded: Any, context: RunContext) -> bool:
    declared, recorded = _unmarked(declared, context), _unmarked(recorded, context)
    return is_known(declared) and not (agrees(declared, recorded) and agrees(recorded, declared))


def _unmarked(value: Any, context: RunContext) -> Any:
    marks = {mark for table in context.rules.tables.values() for mark in (table.mark[1], table.address_mark)}

    def without(part: Any) -> Any:
        if isinstance(part, dict):
            return {name: without(item) for name, item in part.items() if name not in marks} or None
        return list(map(without, part)) if isinstance(part, list) else part

    return without(value)
