"""Which marks the private copy adds to each instance: the owner's, and the address of one that no key singles out."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gitstate.sdk import UNKNOWN
from gitstate.terraform.process.addresses import digest_of
from gitstate.terraform.process.mark_overrides import Added
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.keys import InstanceError, KeyRules


def marks_to_add(head: Evaluation, rules: KeyRules) -> dict[str, Added]:
    """By address."""
    added = {}
    for address, instance in head.instances.items():
        if address in head.refusals or not (table := rules.table_of(instance)):
            continue
        search = head.searches.get(address)
        if not (table.mark[0] and rules.has_mark(instance, search.rule if search else head.keys.rule_of(instance))):
            continue
        mark = rules.mark_of(instance, instance.after)
        mark = table.default_mark(head.providers.values.get(instance.provider, {})) if mark is UNKNOWN else mark
        marks = {} if mark == head.tree.owner else {table.mark[1]: head.tree.owner}
        marks |= (
            {table.address_mark: digest_of(address)} if table.address_mark and head.has_address_mark(address) else {}
        )
        if table.creator_mark and (creator := _creator(head, address)):
            marks[table.creator_mark] = creator
        if marks:
            added[address] = Added(table, marks)
    return added


def _creator(head: Evaluation, address: str) -> str | None:
    match = head.matches.get(address)
    if match and not (match.is_tainted and match.definition.block.provisions("create")):
        return match.live.creator
    return head.tree.owner if head.checkout.settings.created_deletion else None


def needing_address(instances: Iterable[Instance], head: Evaluation, rules: KeyRules) -> Iterator[str]:
    """What only the whole plan shows: a key that has turned unknown, and tags copied with another's address."""
    for instance in instances:
        if instance.after is None or instance.address not in head.instances or instance.address in head.refusals:
            continue
        try:
            search = head.keys.search_for(instance) if "create" in instance.actions else None
        except InstanceError:
            continue  # the guards say why
        if (search and search.needs_address) or isinstance(rules.address_of(instance, instance.after), str):
            yield instance.address
