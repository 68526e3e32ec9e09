"""Refuses a plan of Terraform's that is not what the rebuilt state should give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gitstate.changes.removed_lines import removed_lines
from gitstate.diagnostics import Diagnostic, error
from gitstate.sdk import UNKNOWN, Values
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.plan_json import Instance, ShownPlan, dig
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.keys import InstanceError, prefix_of
from gitstate.terraform.rebuild.made_up_names import made_up_by
from gitstate.terraform.rebuild.placement import Placement
from gitstate.terraform.rebuild.search import Search
from gitstate.terraform.rebuild.state_only.kinds import is_state_only
from gitstate.values.keys import key_text


def surprises(
    items: Sequence[PlannedInstance],
    planned: ShownPlan,
    placement: Placement,
    head: Evaluation,
    context: RunContext,
    destroy: bool,
) -> Iterator[Diagnostic]:
    """Where Terraform's plan is not what the look-ups led us to expect."""
    seen = {item.placed for item in items if item.instance.before is not None}
    for placed in placement.placed.values():
        if (match := placed.match).marked and placed not in seen:
            message = f"{match.address}: gitstate finds {match.live.id} in {match.search.scope}, and Terraform doesn't."
            remedy = "Run again. If it stays so, check that both have the same credentials and endpoints."
            yield error("not_rebuilt", message, remedy, match.definition.location, match.address)
        elif placed.old and not match.search.client and placed not in seen:
            message = (
                f"{match.address}: its earlier commit's `provider` block finds {match.live.id}, and today's doesn't."
            )
            lines = removed_lines([match.address], "forget")
            remedy = f"Delete it before you point the block elsewhere, or leave it:\n{lines}"
            yield error("provider_gone", message, remedy, match.definition.location, match.address)
    changing = {item.instance.block for item in items if item.change}
    made = {item.instance.block for item in items if "create" in item.instance.actions}
    for item in (each for each in items if not is_state_only(each.instance.type)):
        try:
            check_key(item, head, made)
            _check_import(item, placement, head, context)
            _check_removal(item, () if destroy else planned.data, head, changing)
        except InstanceError as refusal:
            old = item.placed.match if item.placed and item.instance.after is None else None
            yield old.evaluation.diagnostic(old.instance, refusal) if old else head.diagnostic(item.instance, refusal)


def check_key(item: PlannedInstance, head: Evaluation, made: set[str]) -> None:
    instance = item.instance
    if instance.after is None or is_state_only(instance.type):
        return
    search, declared, rule = (
        head.keys.search_for(instance),
        head.searches.get(instance.address),
        head.keys.rule_of(instance),
    )
    if (declared and declared.needs_address) or (search and search.needs_address and "create" in instance.actions):
        _check_prefix(instance, declared)
    elif search is None or search.needs_address:
        names = [name for name in rule.names if dig(instance.after, name) is UNKNOWN]
        if (made_up := made_up_by(rule, instance)) and "create" in instance.actions:
            is_open = any(map(head.code.is_resource, head.code.sources(instance.block, frozenset({made_up.attribute}))))
            if not is_open or prefix_of(instance, made_up.attribute):
                names.remove(made_up.attribute)
            if not names:
                return
        sources = head.code.sources(instance.block, frozenset(name.partition(".")[0] for name in names))
        overwrites = rule.row and rule.row.native.create_overwrites and rule.row.marked and not rule.row.part
        # A child of what is yet to be made can't exist, but a name or a tag that is made from it may be taken.
        fields = {name: field for field, name in rule.row.key.items()} if rule.row else {}
        is_tag = any("." in fields.get(name, name) for name in names)
        has_own_name = "name" in fields.values() and "name" not in map(fields.get, names)
        is_child = has_own_name or all(name.endswith(("_id", "_arn")) for name in names)
        may_be_taken = "create" in instance.actions and ((overwrites and not is_child) or is_tag)
        is_awaited = not sources.isdisjoint(head.checkout.unknown)  # such a plan is never applied
        if not is_awaited and (may_be_taken or not sources & made):
            remedy = "Make it of values that are known in a plan. One unknown entry makes a whole mapping unknown."
            raise InstanceError(
                "no_key", f"`{'`, `'.join(names)}` says which object is meant, and is not known yet.", remedy
            )
    elif declared and search.slot != declared.slot and (rule.is_tag_keyed or _keeps_old_key(item, search.slot)):
        if search.scope != declared.scope:
            message = f"it would stay in {search.scope}, and the next run would look in {declared.scope}."
            remedy = (
                "Terraform doesn't move an object with its provider. Write the `region` that you mean in its block."
            )
            raise InstanceError("key_ignored", message, remedy)
        message = (
            f"it would keep {key_text(search.naming)}, and the next run would look for {key_text(declared.naming)}."
        )
        raise InstanceError("key_ignored", message, "Take the key out of `ignore_changes`.")


def _check_prefix(instance: Instance, search: Search | None) -> None:
    for field, prefix in search.prefixes.items() if search else ():
        name = search.rule.row.key[field] if search and search.rule.row else field
        if isinstance(value := dig(instance.after, name), str) and not value.lower().startswith(prefix.lower()):
            message = (
                f"it would keep the {name} {value}, and the next run would look for one that starts with {prefix}."
            )
            raise InstanceError("key_ignored", message, f"Take `{name}_prefix` out of `ignore_changes`.")


def _keeps_old_key(item: PlannedInstance, slot: str) -> bool:
    return bool(item.placed and item.placed.old and item.placed.match.search.slot == slot)


def _check_import(item: PlannedInstance, placement: Placement, head: Evaluation, context: RunContext) -> None:
    instance, match = item.instance, head.matches.get(item.instance.address)
    if item.placed or instance.before is None:
        is_taken_by_create = match and match.found and match.found.type.comes_with_parent
        if match and match.marked and not (item.placed or is_taken_by_create):
            raise InstanceError(
                "conflict", f"{match.live.id} has its key, and no `import` block takes it.", "Import it."
            )
        return
    id, owner = instance.before.get("id"), context.rules.mark_of(instance, instance.before)
    if owner and owner not in context.owners and owner != head.checkout.settings.adopt:
        raise InstanceError(
            "conflict", f"it would import {id}, which belongs to {owner}.", f"If that is meant, set `adopt: {owner}`."
        )
    others = [placed.match for placed in placement.placed.values() if placed.match.marked]
    if any(other.instance.type == instance.type and other.attributes.get("id") == id for other in others):
        raise InstanceError(
            "conflict", f"it would import {id}, which another address has or had.", "Use a `moved` block."
        )
    if match and match.marked and match.attributes.get("id") != id:
        raise InstanceError(
            "ambiguous_key", f"it would import {id}, but {match.live.id} has its key.", "Change the key."
        )


def _check_removal(item: PlannedInstance, data: Sequence[Values], head: Evaluation, changing: set[str]) -> None:
    """`data` is what the code goes on reading."""
    instance, placed = item.instance, item.placed
    if "delete" not in instance.actions:
        return
    if placed is None:
        raise InstanceError(
            "conflict", "it would be replaced before it is ours.", "Adopt it as it is, and then change it."
        )
    if instance.after is None:
        id = (instance.before or {}).get("id")
        if reader := next((d for d in data if d["type"] == instance.type and d["values"].get("id") == id), None):
            remedy = f"To go on using it, add to gitstate.yaml:\n{removed_lines([placed.match.address], 'keep')}"
            raise InstanceError("still_read", f"it would be deleted, and {reader['address']} reads it.", remedy)
    elif (instance.record or {}).get("action_reason") == "replace_by_triggers" and not head.code.dependencies(
        instance.block
    ) & changing:
        message = "`replace_triggered_by` would replace it, though nothing that it names changes."
        raise InstanceError("not_rebuilt", message, "Name single attributes there, and not whole resources.")
