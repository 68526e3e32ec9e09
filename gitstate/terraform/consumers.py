"""The projects that use a root module's objects, and the deletes that wait for them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from gitstate.changes.model import Change
from gitstate.config import Declaration, Tree
from gitstate.config.terraform_outputs import TerraformOutput, root_module_of
from gitstate.diagnostics import Failure, Finding
from gitstate.graphs import reachable
from gitstate.live.found import ObjectId
from gitstate.live.key_index import KeyIndex
from gitstate.plan.remove.consumers import Consumers
from gitstate.safety.findings.siblings import AwaitsProjects, UsedByProjects
from gitstate.safety.in_use import waiting_for_consumers
from gitstate.safety.proposal import Doomed, Proposal
from gitstate.sdk import ProviderError
from gitstate.terraform.changes import PlannedInstance, delete_of
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.placement import Placement


class OutputConsumers(Consumers):
    """Also those that read an output, whose objects only Terraform can name."""

    def _looked_up(
        self, tree: Tree, objects: Mapping[ObjectId, Doomed], index: KeyIndex
    ) -> Iterator[tuple[ObjectId, Declaration]]:
        yield from super()._looked_up(tree, objects, index)
        if tree.commit == self._project.store.commit:  # its outputs mean the successors
            objects = {id: each for id, each in objects.items() if not has_new_key(each.change)}
        for lookup in (each for each in tree.resources.values() if each.type is TerraformOutput):
            if root_module_of(lookup).owner in self._project.tree.owners:
                possible = {id for id in objects if _may_come_from(lookup, id[1])}
                yield from ((id, lookup) for id in self._behind(tree, lookup, possible))

    def _behind(self, tree: Tree, lookup: Declaration, possible: set[ObjectId]) -> set[ObjectId]:
        try:
            answers = self._read(tree, [lookup.address]).matches(lookup.address) if possible else ()
        except (Failure, ProviderError):
            return possible
        return possible.intersection(id for found in answers for id in found.live.outputs["objects"])


def has_new_key(change: Change) -> bool:
    """What Terraform calls a replace is then the create of one object, and the delete of another."""
    return change.action == "replace" and change.existing is not None and change.key != change.existing.key


def put_off(
    proposal: Proposal, items: Sequence[PlannedInstance], placement: Placement
) -> tuple[list[PlannedInstance], list[Finding]]:
    """The instances whose objects must outlast this run, with their parts and all that they need, and why."""
    going = {item: item.placed for item in items if item.placed and item.change and item.change.destroys}

    def needed(item: PlannedInstance) -> Iterator[PlannedInstance]:
        own, blocks = going[item].match.found, placement.needs[going[item]]
        for other, placed in going.items():
            is_its_part = placed.match.is_part and own and placed.match.found and placed.match.found.id == own.id
            if placed.instance.block in blocks or (is_its_part and _can_stay(other)):
                yield other

    staying = dict[PlannedInstance, set[str]]()  # with the owners that each waits for
    by_change = {item.change: item for item in going}
    for doomed in (each for each in proposal.doomed if each.found and each.found.id in proposal.consumers):
        assert doomed.found
        item = by_change[doomed.change]
        finding = waiting_for_consumers(
            delete_of(going[item], doomed.change.reason), proposal.consumers[doomed.found.id]
        )
        if finding and all(map(_can_stay, with_it := reachable([item], needed))):
            for each in with_it:
                staying.setdefault(each, set()).update(finding.names)
    findings: list[Finding] = [
        AwaitsProjects(delete_of(going[item], item.change.reason), names=tuple(sorted(names)), severity="warning")
        for item, names in staying.items()
        if item.change
    ]
    return list(staying), findings


def still_used(proposal: Proposal) -> Iterator[Finding]:
    """The guard takes a replace to leave an object for those that only copy a value. One with a new key doesn't."""
    for each in proposal.doomed:
        consumers = proposal.consumers.get(each.found.id, ()) if each.found and has_new_key(each.change) else ()
        if consumers and not any(consumer.holds for consumer in consumers):
            owners = tuple(dict.fromkeys(consumer.owner for consumer in consumers))
            yield UsedByProjects(each.change, any(consumer.at_head for consumer in consumers), names=owners)


def _can_stay(item: PlannedInstance) -> bool:
    return bool(item.change and (item.change.action == "delete" or has_new_key(item.change)))


def _may_come_from(lookup: Declaration, kind: str) -> bool:
    """Judged by types alone, which spares most deletes a run of Terraform."""
    module = root_module_of(lookup).terraform
    assert module
    code, rules, output = module.code, KeyRules(module.keys), f"output.{lookup.key['name']}"
    rules_used = (rules.named(code.definitions[name].type) for name in code.dependencies(output))
    is_named = any(rule and rule.row and rule.row.native.name == kind for rule in rules_used)
    return is_named or not code.reached(output).isdisjoint(code.closed)
