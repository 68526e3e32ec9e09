"""What the last run applied, and which of its instances each of the head's follows on from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from gitstate.config import Tree
from gitstate.config.terraform.code import Code
from gitstate.project.record import Record
from gitstate.sdk import is_known
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.past import PastObjects, is_within, tree_signatures
from gitstate.terraform.rebuild.state_only.addresses import keys_in, plain
from gitstate.terraform.rebuild.state_only.kinds import arguments_of
from gitstate.terraform.rebuild.state_only.values import Held

Version = tuple[Held, Evaluation]


class LastRun:
    def __init__(self, context: RunContext, head: Evaluation, past: PastObjects, record: Record) -> None:
        if record.made:  # for what lives only in a state, that run was complete
            since = record.attempted[: record.attempted.index(record.made)]
            record = replace(record, applied=record.made, attempted=since)
        self.owners, self.head, self.past, self.record = context.owners, head, past, record
        self.tree = self._applied_tree()
        self.versions = self._applied_versions()
        self.earlier = predecessors(head, self.versions)  # by the head's addresses

    @property
    def may_be_adopted(self) -> bool:
        """No commit says what the last run applied, so the pins do."""
        return not (self.tree and self.tree.terraform) and not self.past.is_first_run

    def is_unsure(self, held: Held, old: Held | None) -> bool:
        """Whether an unfinished run may have given some of its users another value."""
        return bool(self.record.attempted) and (
            old is None or any(e.arguments != held.arguments for e in self.attempts(held))
        )

    def attempts(self, held: Held) -> Iterator[Held]:
        """As the commits of the unfinished runs have it, where they differ from the head."""
        for evaluation in self.past.evaluations:
            if evaluation.tree.commit in self.record.attempted and held.instance.address in evaluation.state_only.held:
                yield evaluation.state_only.held[held.instance.address]

    def _applied_tree(self) -> Tree | None:
        """With no record, the base counts as applied only if something shows that there has been a run."""
        record, past = self.record, self.past
        if record.made:
            return next((tree for tree in (self.head.tree, *past.trees) if tree.commit == record.made), past.applied)
        if record.applied or record.inherited:
            return past.applied
        if record.attempted or past.is_first_run:
            return None
        matches = [*self.head.matches.values(), *(old.match for olds in past.objects.values() for old in olds)]
        has_run = any(match.live.owner in self.owners for match in matches)
        return past.applied if has_run or not record.is_kept else None

    def _applied_versions(self) -> dict[str, Version]:
        if (applied := self.tree) is None or not applied.terraform:
            return {}
        evaluations = [each for each in self.past.evaluations if each.tree.commit == applied.commit]
        if not (self.head.state_only.held or any(each.state_only.held for each in evaluations)):
            return {}
        then, now = tree_signatures(applied, None), tree_signatures(self.head.tree, None)
        same = [name for name in now if then.get(name) == now[name]]
        return {
            address: (held, evaluation)
            for evaluation in (*evaluations, self.head)
            for address, held in evaluation.state_only.held.items()
            if any(is_within(held.instance.block, name) for name in same) == (evaluation is self.head)
        }


def is_alike(code: Code, held: Held, old: Held) -> bool:
    """In the arguments that count at the head."""
    block = code.definitions[held.instance.block].block
    return is_known(held.arguments) and arguments_of(block, {**old.attributes, **old.arguments}) == held.arguments


def predecessors(head: Evaluation, before: Mapping[str, Version]) -> dict[str, Version]:
    """For each of the head's instances, the earlier one at its address, or at one that it was moved or renamed from."""
    left, found = {plain(address): version for address, version in before.items()}, {}
    helds = head.state_only.held
    for address, held in helds.items():
        if former := next((each for each in held.addresses if each in left), None):
            found[address] = left.pop(former)
    for address in sorted(helds.keys() - found.keys()):
        if former := next(_renamed((helds[address], head), left.items()), None):
            found[address] = left.pop(former)
    return found


def _renamed(new: Version, olds: Iterable[tuple[str, Version]]) -> Iterator[str]:
    def says(version: Version) -> object:
        held, code = version[0], version[1].code
        written = sorted(each.text for each in code.expressions(held.instance.block, None))
        shape = held.instance.type, keys_in(held.instance.address), held.arguments
        return shape, written if held.nature == "one_shot" else None

    return (address for address, old in sorted(olds, key=lambda pair: pair[0]) if says(old) == says(new))
