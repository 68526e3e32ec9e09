"""What a real state would have carried over from the last run, for the instances that live only in one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from gitstate.diagnostics import Diagnostic
from gitstate.project.record import Record
from gitstate.sdk import Values
from gitstate.terraform.process.local_files import ARCHIVE
from gitstate.terraform.process.plan_json import Instance, ShownPlan, block_of
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.carried.derived import DerivedValues
from gitstate.terraform.rebuild.carried.last_run import LastRun
from gitstate.terraform.rebuild.carried.ledger import Ledger
from gitstate.terraform.rebuild.carried.one_shots import OneShots
from gitstate.terraform.rebuild.carried.stored import StoredValues
from gitstate.terraform.rebuild.carried.unseen import unseen
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.past import PastObjects, is_within
from gitstate.terraform.rebuild.state_only.kinds import (
    RANDOM,
    TIMES,
    is_state_only,
    replacers,
)
from gitstate.terraform.rebuild.state_only.values import Held

_UNCHANGED: Values = {"change": {}}


class Carried:
    def __init__(self, context: RunContext, head: Evaluation, past: PastObjects, record: Record, destroy: bool) -> None:
        self._head, self._own, self._code = head, head.state_only, head.code
        self._last = last = LastRun(context, head, past, record)
        self._ledger = ledger = Ledger(head, destroy)
        self.diagnostics = ledger.diagnostics
        self._one_shots, self._stored = OneShots(last, ledger), StoredValues(last, ledger)
        derived = DerivedValues(last, ledger)
        for address, held in self._own.held.items():
            old = last.earlier.get(address)
            if held.instance.type == ARCHIVE:
                self._one_shots.carry_archive(held, old and old[0])
            elif held.nature == "one_shot":
                self._one_shots.carry(held, old)
            elif not is_state_only(held.instance.type):
                self._stored.carry_secret(held, old and old[0])
            else:
                (self._stored if held.nature == "stored" else derived).carry(held, old and old[0])
            self.diagnostics += (
                () if destroy and held.nature == "one_shot" else unseen(head, context.rules, held.instance)
            )
        followed = {held for held, _ in last.earlier.values()}
        for held, evaluation in last.versions.values():
            if held not in followed and is_state_only(held.instance.type):
                self._remove(held, evaluation)

    def seeds(self, objects: Sequence[Seed]) -> list[Seed]:
        """The whole state, from that of the real objects."""
        seeds = []
        for seed in (*objects, *self._ledger.seeds.values()):
            instance = seed.instance
            attributes = {**seed.attributes, **self._ledger.secrets.get(instance.address, {})}
            attributes = {
                name: v for name, v in attributes.items() if (instance.block, name) not in self._ledger.resent
            }
            replaced = not self._ledger.destroy and (
                instance.address in self._ledger.replaced or self._is_triggered(instance)
            )
            seeds.append(replace(seed, attributes=attributes, replaced=replaced))
        return seeds

    def show(self, planned: ShownPlan) -> list[Diagnostic]:
        """Adds the changes that Terraform can't see, and hides what it doesn't know to be secret. Gives refusals."""
        instances = planned.instances
        found = list(self._stored.of_another_object(instances))
        for address, held in self._own.held.items():
            if (instance := instances.get(address)) is None:
                continue
            if held.nature in ("name", "derived") and "create" in instance.actions:
                message = "its arguments are known only in the apply, which is too late to derive its value."
                remedy = "Give it values that the code writes out."
                remedy += f" Or apply the rest first, with `--exclude {instance.block}`." * (held.nature == "name")
                found.append(self._own.diagnostic(instance, "state_only", message, remedy))
            elif self._ledger.destroy and instance.type in {*RANDOM, *TIMES} and address not in self._last.earlier:
                del instances[address]  # it was never made
        for address, shown in self._ledger.shown.items():
            if address not in instances or not {"create", "delete"} & {*instances[address].actions}:
                instances[address] = shown
        changing = [each for each in instances.values() if each.actions != ("no-op",)]
        if all(map(self._one_shots.is_idle_build, changing)):  # nothing would use what they build
            instances |= {each.address: replace(each, actions=("no-op",), record=_UNCHANGED) for each in changing}
        evaluations = {self._head, *(evaluation for _, evaluation in self._last.versions.values())}
        hidden = {place for each in evaluations for place in each.state_only.with_credentials()}
        for address, instance in instances.items():
            if names := {name: True for block, name in hidden if block == instance.block}:
                instances[address] = replace(instance, sensitive={**(instance.sensitive or {}), **names})
        return found

    def must_plan_again(self, planned: ShownPlan) -> bool:
        return self._one_shots.must_plan_again(planned)

    def _remove(self, held: Held, evaluation: Evaluation) -> None:
        """As with a state, a provisioner runs at the end only if the head still says what it is."""
        instance = held.instance
        peers = (a for a, (old, _) in self._last.earlier.items() if old.instance.resource == instance.resource)
        if peer := next((self._head.instances[address] for address in peers), None):  # its block may have been moved
            address = peer.resource + instance.address.removeprefix(instance.resource)
            instance = replace(peer, address=address, index=instance.index)
        if instance.address in self._head.instances:
            return
        removed = {
            block_of(m.prefix + each.arguments.get("from", "")): each for m, each in self._code.unnamed("removed")
        }
        self._own.gone[instance.address] = evaluation.subject(held.instance, {})._replace(address=instance.address)
        last = removed.get(instance.block)
        if held.nature == "one_shot" and (
            instance.block in self._code.definitions or (last and last.provisions("destroy"))
        ):
            self._ledger.seed(instance, held.seed.attributes)
        else:
            self._ledger.shown[instance.address] = replace(instance, actions=("delete",), before={}, after=None)

    def _is_triggered(self, instance: Instance) -> bool:
        """By a new value that Terraform takes for the old one."""
        definition = self._code.definitions.get(instance.block) if instance.address in self._head.instances else None
        for name, key in replacers(definition.block) if definition else ():
            start = ".".join(filter(None, [instance.module, name]))
            own = instance.address.removeprefix(instance.resource)
            address = start + (own if key in ("each.key", "count.index") else f"[{key}]" if key else "")
            if any(
                is_within(a, address) and each.actions == ("delete", "create") for a, each in self._ledger.shown.items()
            ):
                return True
        return False
