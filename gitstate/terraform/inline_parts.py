"""Resources that say what an attribute of their parent's block says too, such as a bucket's policy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from gitstate.config.terraform.syntax import Block, Expression, Template
from gitstate.safety.proposal import Part, Whole
from gitstate.sdk import is_known
from gitstate.terraform.changes import PlannedInstance
from gitstate.terraform.process.plan_json import dig
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.ownership import inlined_names


def parts_and_wholes(
    head: Evaluation, items: Sequence[PlannedInstance], identifiers: Sequence[str]
) -> tuple[list[Part], dict[tuple[Hashable, str], list[Whole]]]:
    """Only where one of the two is to change: code that says the same in both places has nothing to undo."""
    declared = [item for item in items if item.instance.after and item.instance.address in head.instances]
    by_name: dict[tuple[str, str, str], list[PlannedInstance]] = defaultdict(list)  # by scope, type and each name
    by_block: dict[tuple[str, str], list[PlannedInstance]] = defaultdict(list)  # by block and type
    for item in declared:
        instance, rule = item.instance, head.keys.rule_of(item.instance)
        if rule.row and not rule.row.part:
            by_block[instance.block, rule.row.native.name].append(item)
            for name in {n for each in (*identifiers, *rule.names) if isinstance(n := dig(instance.after, each), str)}:
                by_name[head.providers.scope(instance, rule), rule.row.native.name, name].append(item)

    parts, wholes = list[Part](), dict[tuple[Hashable, str], list[Whole]]()
    for item in declared:
        instance, rule = item.instance, head.keys.rule_of(item.instance)
        if not (row := rule.row) or not row.inlined_as:
            continue
        attribute, kind = row.parent or (row.by_id or next(iter(row.key.values())), row.native)
        if is_known(name := dig(instance.after, attribute)):
            parents = by_name.get((head.providers.scope(instance, rule), kind.name, str(name)), [])
        else:  # a new parent's id is unknown, so then the reference tells
            blocks = head.code.sources(instance.block, frozenset({attribute}))
            parents = [parent for block in blocks for parent in by_block.get((block, kind.name), ())]
        naming = rule.naming(instance.after)
        for parent in parents if len(parents) == 1 else ():
            address, definition = parent.instance.address, head.code.definitions[parent.instance.block]
            for inlined in inlined_names(rule, naming, head.instances[address], definition):
                is_changing = item.change or (parent.change and inlined in parent.change.diff)
                if is_changing and not _ignores(definition.block, inlined):
                    parts.append(Part(head.subject(instance, naming), address, inlined))
                    wholes[address, inlined] = [Whole(address, definition.location)]
    return parts, wholes


def _ignores(block: Block, attribute: str) -> bool:
    lists = (each.expressions.get("ignore_changes") for each in block.nested("lifecycle"))
    return any(each.reads("all") or each.reads(attribute) or _quotes(each, attribute) for each in lists if each)


def _quotes(expression: Expression, attribute: str) -> bool:
    """The old spelling, `["route"]`, still works."""
    return any(template.literal == attribute for template in expression.all(Template))
