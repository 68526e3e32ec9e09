"""Whether a one-shot has run. It is given the applied commit's triggers, and Terraform decides."""

from __future__ import annotations

from gitstate.sdk import is_known
from gitstate.terraform.process.plan_json import Instance, ShownPlan, known
from gitstate.terraform.rebuild.carried.last_run import LastRun, Version
from gitstate.terraform.rebuild.carried.ledger import Ledger
from gitstate.terraform.rebuild.state_only.builds import is_build
from gitstate.terraform.rebuild.state_only.kinds import ONE_SHOTS, RANDOM, TIMES, deciding, is_state_only
from gitstate.terraform.rebuild.state_only.pins import digest
from gitstate.terraform.rebuild.state_only.values import Held


class OneShots:
    def __init__(self, last: LastRun, ledger: Ledger) -> None:
        self._last, self._ledger, self._head = last, ledger, last.head
        self._own, self._code = last.head.state_only, last.head.code

    def carry(self, held: Held, old: Version | None) -> None:
        instance, block = held.instance, self._code.definitions[held.instance.block].block
        attempts = [each for each in self._last.attempts(held) if each.arguments != held.arguments]
        is_adopted = held.pin.get("ran") in ("", digest(known(held.arguments))) and self._last.may_be_adopted
        was_begun = self._ledger.destroy and bool(self._last.record.attempted)
        if earlier := old[0] if old else held if is_adopted or was_begun else None:
            earlier = attempts[0] if attempts and earlier.arguments == held.arguments else earlier
            self._ledger.seed(instance, earlier.seed.attributes)
            always = deciding(block) and "plantimestamp" in self._code.functions(instance.block, deciding(block))
            always = always or self._own.pins.reruns(instance.block) == "always"
            may_have_missed = block.provisions("create") and self._may_have_missed(held, old)
            if always or may_have_missed or self._is_needed(instance.block):
                self._ledger.replaced.add(instance.address)
        elif instance.address in self._own.after_builds:
            return
        elif not (block.nested("provisioner") or instance.type == "time_sleep" or held.outputs is None):
            self._ledger.seed(
                instance, held.seed.attributes
            )  # there is nothing to run, and its `output` may be in a key
            if not self._ledger.destroy:
                self._ledger.shown[instance.address] = instance

    def carry_archive(self, held: Held, old: Held | None) -> None:
        """Reading one makes it anew, from the head's files. A new one may need what the apply makes first."""
        is_adopted = "ran" in held.pin and not self._last.versions
        if (old or is_adopted) and held.outputs is not None and held.instance.address not in self._own.withdrawn:
            self._ledger.seed(held.instance, held.seed.attributes)
            if old and {**old.attributes, "id": ""} != {**held.attributes, "id": ""}:
                self._ledger.replaced.add(held.instance.address)

    def is_idle_build(self, instance: Instance) -> bool:
        """Its triggers are as the applied commit's, but for those that differ each time that they are read."""
        held = self._own.held.get(instance.address)
        if not (held and is_build(self._code, instance.block)) or instance.address in self._ledger.replaced:
            return False
        then, now, again = (
            (each or {}).get("triggers") or {} for each in (instance.before, held.attributes, instance.after)
        )
        is_same = (then.get(name) == value or now.get(name) != value for name, value in again.items())
        return instance.before is not None and is_known(again) and then.keys() == again.keys() and all(is_same)

    def must_plan_again(self, planned: ShownPlan) -> bool:
        """If an object changes after a build, what it reads of the product must stay unknown until then.

        Code waits for a build through a one-shot, such as a `terraform_data`. Replacing that has this effect.
        """
        needs = self._code.dependencies
        changing = [each for each in planned.instances.values() if each.after and each.actions != ("no-op",)]
        builds = {each.block for each in changing if is_state_only(each.type) and is_build(self._code, each.block)}
        between = {block for each in changing if not is_state_only(each.type) for block in needs(each.block)}
        waiting = {
            address
            for address, held in self._own.held.items()
            if held.instance.type in ONE_SHOTS and (block := held.instance.block) in between and builds & needs(block)
            if not self._code.definitions[block].block.nested("provisioner")
        }
        new = waiting - self._own.after_builds - {each.address for each in changing}
        self._own.after_builds |= new
        return bool(new)

    def _is_needed(self, block: str) -> bool:
        """Whether it builds a file for an object that is yet to be made."""
        head = self._head
        absent = (head.instances[address].block for address in head.searches.keys() - head.matches.keys())
        return is_build(self._code, block) and any(block in self._code.dependencies(each) for each in absent)

    def _may_have_missed(self, held: Held, old: Version | None) -> bool:
        """An unfinished run may have replaced an object that triggers it. Every commit then sees the new object."""
        record, code, block = self._last.record, self._code, held.instance.block
        names = deciding(code.definitions[block].block) | {"lifecycle"}
        sources = (code.definitions[name] for name in code.sources(block, names) if code.is_resource(name))
        if not record.attempted or all(each.type in RANDOM or each.type in TIMES for each in sources):
            return False
        is_edited = old is None or old[1] is not self._head or any(self._last.attempts(held))
        return is_edited or record.applied in record.attempted
