"""What a real state would have carried over from the last run, for the instances that live only in one.

Terraform is given each random value as the head means it, and so plans nothing for it: its change is worked out here.
A one-shot is given the applied commit's triggers, and Terraform decides.
"""

from __future__ import annotations

import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from gitstate.config import Tree
from gitstate.diagnostics import Diagnostic, warning
from gitstate.project.record import Record
from gitstate.sdk import Values, is_known
from gitstate.terraform.process.local_files import ARCHIVE
from gitstate.terraform.process.plan_json import Instance, ShownPlan, block_of, known
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.evaluation import Evaluation, RunContext
from gitstate.terraform.rebuild.past import PastObjects, is_within, tree_signatures
from gitstate.terraform.rebuild.state_only import times
from gitstate.terraform.rebuild.state_only.addresses import keys_in, plain
from gitstate.terraform.rebuild.state_only.builds import is_build
from gitstate.terraform.rebuild.state_only.derivation import Draws, draw, outputs_of
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import (
    MADE,
    ONE_SHOTS,
    RANDOM,
    TIMES,
    arguments_of,
    deciding,
    is_state_only,
)
from gitstate.terraform.rebuild.state_only.pins import FILE, digest, pin_lines
from gitstate.terraform.rebuild.state_only.values import Held
from gitstate.values.inputs import texts

_NEW_VALUE = "To give it a new value, change its `keepers`."
_NEW_OBJECT = "To get a new one, delete it by hand and run again."
_UNCHANGED: Values = {"change": {}}
_TRIGGER = re.compile(r"([\w-]+\.[\w-]+)(?:\[([^\]]*)\])?")

Version = tuple[Held, Evaluation]


class Carried:
    def __init__(self, context: RunContext, head: Evaluation, past: PastObjects, record: Record, destroy: bool) -> None:
        self._context, self._head, self._past, self._record, self._destroy = context, head, past, record, destroy
        self._own, self._code = head.state_only, head.code
        self.diagnostics: list[Diagnostic] = []
        self._seeds: dict[str, Seed] = {}
        self._shown: dict[str, Instance] = {}  # in place of what Terraform plans, where that is nothing
        self._secrets: dict[str, Values] = {}  # of real objects
        self._replaced = set(self._own.after_builds)
        self._resent: set[tuple[str, str]] = set()  # blocks and arguments
        self._before = before = self._applied_versions()
        self._earlier = _predecessors(head, before)
        for held in self._own.held.values():
            old = self._earlier.get(held.instance.address)
            if held.instance.type == ARCHIVE:
                self._archive(held, old and old[0])
            elif held.nature == "one_shot":
                self._one_shot(held, old)
            elif not is_state_only(held.instance.type):
                self._object(held, old and old[0])
            elif held.nature == "stored":
                self._stored(held, old and old[0])
            else:
                self._derived(held, old and old[0])
            self.diagnostics += self._unseen(held)
        followed = {held for held, _ in self._earlier.values()}
        for held, evaluation in before.values():
            if held not in followed and is_state_only(held.instance.type):
                self._remove(held, evaluation)

    def seeds(self, objects: Sequence[Seed]) -> list[Seed]:
        """The whole state, from that of the real objects."""
        seeds = []
        for seed in (*objects, *self._seeds.values()):
            instance = seed.instance
            attributes = {**seed.attributes, **self._secrets.get(instance.address, {})}
            attributes = {name: v for name, v in attributes.items() if (instance.block, name) not in self._resent}
            replaced = not self._destroy and (instance.address in self._replaced or self._is_triggered(instance))
            seeds.append(replace(seed, attributes=attributes, replaced=replaced))
        return seeds

    def show(self, planned: ShownPlan) -> list[Diagnostic]:
        """Adds the changes that Terraform can't see, and hides what it doesn't know to be secret. Gives refusals."""
        instances = planned.instances
        found = list(self._of_another_object(instances))
        for address, held in self._own.held.items():
            if (instance := instances.get(address)) is None:
                continue
            if held.nature in ("name", "derived") and "create" in instance.actions:
                message = "its arguments are known only in the apply, which is too late to derive its value."
                remedy = "Give it values that the code writes out."
                found.append(self._own.diagnostic(instance, "state_only", message, remedy))
            elif self._destroy and instance.type in {*RANDOM, *TIMES} and address not in self._earlier:
                del instances[address]  # it was never made
        for address, shown in self._shown.items():
            if address not in instances or not {"create", "delete"} & {*instances[address].actions}:
                instances[address] = shown
        changing = [each for each in instances.values() if each.actions != ("no-op",)]
        if all(map(self._is_idle_build, changing)):  # nothing would use what they build
            instances |= {each.address: replace(each, actions=("no-op",), record=_UNCHANGED) for each in changing}
        blocks = {held.instance.block for held in self._own.held.values() if held.nature in ("stored", "derived")}
        hidden = {(use.block, use.argument) for block in blocks for use in flows_in(self._code).uses(block)}
        hidden |= {(block, name) for block in blocks for name in MADE[self._code.definitions[block].type]}
        hidden |= {(block, "id") for block in blocks if self._code.definitions[block].type in RANDOM}
        for address, instance in instances.items():
            if names := {name: True for block, name in hidden if block == instance.block}:
                instances[address] = replace(instance, sensitive={**(instance.sensitive or {}), **names})
        return found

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

    def _applied_versions(self) -> dict[str, Version]:
        if (applied := self._applied_tree()) is None or not applied.terraform:
            return {}
        evaluations = [each for each in self._past.evaluations if each.tree.commit == applied.commit]
        if not (self._own.held or any(each.state_only.held for each in evaluations)):
            return {}
        then, now = tree_signatures(applied, None), tree_signatures(self._head.tree, None)
        same = [name for name in now if then.get(name) == now[name]]
        return {
            address: (held, evaluation)
            for evaluation in (*evaluations, self._head)
            for address, held in evaluation.state_only.held.items()
            if any(is_within(held.instance.block, name) for name in same) == (evaluation is self._head)
        }

    def _applied_tree(self) -> Tree | None:
        """With no record, the base counts as applied only if something shows that there has been a run."""
        record, past = self._record, self._past
        if record.applied or record.inherited:
            return past.applied
        if record.attempted or past.is_first_run:
            return None
        matches = [*self._head.matches.values(), *(old.match for olds in past.objects.values() for old in olds)]
        has_run = any(match.live.owner in self._context.owners for match in matches)
        return past.applied if has_run or not record.is_kept else None

    @cached_property
    def _may_be_adopted(self) -> bool:
        """No commit says what the last run applied, so the pins do."""
        applied = self._applied_tree()
        return not (applied and applied.terraform) and not self._past.is_first_run

    def _is_unsure(self, held: Held, old: Held | None) -> bool:
        """Whether an unfinished run may have given some of its users another value."""
        return bool(self._record.attempted) and (
            old is None or any(e.arguments != held.arguments for e in self._attempts(held))
        )

    def _one_shot(self, held: Held, old: Version | None) -> None:
        instance, block = held.instance, self._code.definitions[held.instance.block].block
        attempts = [each for each in self._attempts(held) if each.arguments != held.arguments]
        is_adopted = held.pin.get("ran") in ("", digest(known(held.arguments))) and self._may_be_adopted
        was_begun = self._destroy and bool(self._record.attempted)
        if earlier := old[0] if old else held if is_adopted or was_begun else None:
            earlier = attempts[0] if attempts and earlier.arguments == held.arguments else earlier
            self._seed(instance, earlier.seed.attributes)
            always = deciding(block) and "plantimestamp" in self._code.functions(instance.block, deciding(block))
            may_have_missed = block.provisions("create") and self._may_have_missed(held, old)
            if always or may_have_missed or self._is_needed(instance.block):
                self._replaced.add(instance.address)
        elif instance.address in self._own.after_builds:
            return
        elif not (block.nested("provisioner") or instance.type == "time_sleep" or held.outputs is None):
            self._seed(instance, held.seed.attributes)  # there is nothing to run, and its `output` may be in a key
            if not self._destroy:
                self._shown[instance.address] = instance

    def _archive(self, held: Held, old: Held | None) -> None:
        """Reading one makes it anew, from the head's files. A new one may need what the apply makes first."""
        is_adopted = "ran" in held.pin and not self._before
        if (old or is_adopted) and held.outputs is not None and held.instance.address not in self._own.withdrawn:
            self._seed(held.instance, held.seed.attributes)
            if old and {**old.attributes, "id": ""} != {**held.attributes, "id": ""}:
                self._replaced.add(held.instance.address)

    def _is_needed(self, block: str) -> bool:
        """Whether it builds a file for an object that is yet to be made."""
        head = self._head
        absent = (head.instances[address].block for address in head.searches.keys() - head.matches.keys())
        return is_build(self._code, block) and any(block in self._code.dependencies(each) for each in absent)

    def _is_idle_build(self, instance: Instance) -> bool:
        """Its triggers are as the applied commit's, but for those that differ each time that they are read."""
        held = self._own.held.get(instance.address)
        if not (held and is_build(self._code, instance.block)) or instance.address in self._replaced:
            return False
        then, now, again = (
            (each or {}).get("triggers") or {} for each in (instance.before, held.attributes, instance.after)
        )
        is_same = (then.get(name) == value or now.get(name) != value for name, value in again.items())
        return instance.before is not None and is_known(again) and then.keys() == again.keys() and all(is_same)

    def _attempts(self, held: Held) -> Iterator[Held]:
        """As the commits of the unfinished runs have it, where they differ from the head."""
        for evaluation in self._past.evaluations:
            if evaluation.tree.commit in self._record.attempted and held.instance.address in evaluation.state_only.held:
                yield evaluation.state_only.held[held.instance.address]

    def _may_have_missed(self, held: Held, old: Version | None) -> bool:
        """An unfinished run may have replaced an object that triggers it. Every commit then sees the new object."""
        record, code, block = self._record, self._code, held.instance.block
        names = deciding(code.definitions[block].block) | {"lifecycle"}
        sources = (code.definitions[name] for name in code.sources(block, names) if code.is_resource(name))
        if not record.attempted or all(each.type in RANDOM or each.type in TIMES for each in sources):
            return False
        is_edited = old is None or old[1] is not self._head or any(self._attempts(held))
        return is_edited or record.applied in record.attempted

    def _derived(self, held: Held, old: Held | None) -> None:
        if held.outputs is None:
            return
        self._seed(held.instance, held.seed.attributes)
        for each in (old, *self._still_in_use.get(held.instance.address, ())):
            if each and (refusal := self._lost_by_move(held, each)):
                self.diagnostics.append(refusal)
                return
        ends = held.outputs.get("rotation_rfc3339")
        if ends and times.has_passed(ends) and not self._destroy:
            self._refuse(held, "value_unpinned", f"it was due at {ends}.", self._own.pinning(held, times.now()))
        elif held.nature == "derived" and (old is None or self._is_unsure(held, old)):
            self._send_again(held)
        elif not held.pin and "value" in self._own.pins.at(held.addresses) and self._may_be_adopted:
            message = "its pin is for other arguments, and no commit says what that value named."
            remedy = f"Apply the code that it was pinned for first. If nothing has that value, take it out of {FILE}."
            self._refuse(held, "value_would_change", message, remedy)
        if old is None and not held.pin:
            self._change(held, None, held.outputs)
        elif old and (old.outputs != held.outputs or not self._is_alike(held, old)):
            self._change(held, old, held.outputs)

    @cached_property
    def _still_in_use(self) -> dict[str, list[Held]]:
        """By the head's addresses, the versions of any earlier commit whose objects may never have left them."""
        claimed, found = {match.identity for match in self._head.matches.values()}, defaultdict[str, list[Held]](list)
        for evaluation in self._past.evaluations:
            ours = [m for m in evaluation.matches.values() if m.live.owner in self._context.owners or not m.shows_owner]
            versions = {address: (each, evaluation) for address, each in evaluation.state_only.held.items()}
            for address, (old, _) in _predecessors(self._head, versions).items() if ours else ():
                users = [m for m in ours if old.instance.block in evaluation.code.dependencies(m.instance.block)]
                # An object shows its name, but only a record says that it has been given a password.
                if any(m.identity not in claimed or (old.check and not self._record.applied) for m in users):
                    found[address].append(old)
        return found

    def _lost_by_move(self, held: Held, old: Held) -> Diagnostic | None:
        """Only new arguments, a pin or a new secret ask for a new value."""
        instance = held.instance
        if not self._is_alike(held, old) or held.outputs == old.outputs or "value" in held.pin:
            return None
        if held.nature != old.nature:
            why = {"name": "is no longer a credential", "derived": "is no longer stored"}.get(held.nature)
            why = "is now a credential" if old.nature == "name" else why
            message, remedy = f"it would get a new value, since it {why}.", f"Undo that. {_NEW_VALUE}"
        elif held.check != old.check or old.outputs is None:
            return None
        else:
            place, former = (" in ".join(reversed(each.derived_from)) for each in (held, old))
            why = "its pin is gone" if old.pin or place == former else f"it was {former}"
            message = f"it would get a new value, since {why}."
            entry = {"derived_from": old.derived_from}
            lines = f"Commit {pin_lines(self._code, self._head.tree.environment, instance.address, entry)}"
            remedy = f"{self._own.pinning(held, old.value) if held.nature == 'name' else lines}\n{_NEW_VALUE}"
        return self._own.diagnostic(instance, "value_would_change", message, remedy)

    def _stored(self, held: Held, old: Held | None) -> None:
        instance, readings = held.instance, self._own.readings
        uses = flows_in(self._code).uses(instance.block)
        only_stored = all(use.is_store for use in uses)
        is_unplaced = readings.is_complete and instance.address not in readings.placed
        outputs = self._read_back(held, old)
        if old and old.nature == "name" and self._is_alike(held, old):
            self.diagnostics += filter(None, [self._lost_by_move(replace(held, outputs=None), old)])
        elif old and not self._is_alike(held, old):
            self._renew(held, old)
        elif outputs is not None:
            self._seed(instance, {**held.attributes, **outputs})
            if self._is_unsure(held, old):
                self._send_again(held)
        elif is_unplaced and not only_stored:
            message = "the code stores it only in a case that doesn't hold here, so it would be lost."
            self._refuse(held, "state_only", message, "Store it whenever it is used.")
        elif only_stored and (is_unplaced or (instance.address in readings.with_store and self._is_placeholder(held))):
            self._renew(held, None)
            self._shown.pop(instance.address, None)  # it goes nowhere
        elif old and (instance.address in readings.with_store or self._has_users(held)) and not self._destroy:
            stores = ", ".join(sorted({use.block for use in uses if use.is_store}))
            message = f"its value is in use, and can't be read back: {stores} is gone, or holds something else."
            self._refuse(held, "value_lost", message, f"Put the value back there. {_NEW_VALUE}")
        else:
            self._renew(held, None)

    def _read_back(self, held: Held, old: Held | None) -> Values | None:
        """The applied commit knows best where it is. What that commit wrote out is no credential."""
        needed = {use.attribute for use in flows_in(self._code).uses(held.instance.block)}
        if old and old.outputs is not None and needed <= old.outputs.keys():
            return old.outputs
        code = self._past.applied.terraform.code if self._past.applied and self._past.applied.terraform else None
        stores = {use.block for use in flows_in(self._code).uses(held.instance.block) if use.is_store}
        written = {text for name in stores if code and name in code.definitions for text in code.strings(name)}
        return held.outputs if held.outputs is None or written.isdisjoint(held.outputs[n] for n in needed) else None

    def _is_placeholder(self, held: Held) -> bool:
        """Whether each store keeps whatever somebody has put there since."""
        uses = flows_in(self._code).uses(held.instance.block)
        ignored = ((use, self._code.definitions[use.block].block.lifecycle("ignore_changes") or "") for use in uses)
        return all({use.argument, "all"} & set(re.findall(r"\w+", text)) for use, text in ignored)

    def _has_users(self, held: Held) -> bool:
        """Objects that were given it, or one-shots, which may have passed it on."""
        users = {use.block for use in flows_in(self._code).uses(held.instance.block) if not use.is_store}
        existing = {match.instance.block for match in self._head.matches.values()}
        return not users.isdisjoint(existing | {each.instance.block for each, _ in self._before.values()})

    def _renew(self, held: Held, old: Held | None) -> None:
        """Made here where that is possible, so that it is hidden in whatever the apply says."""
        instance = held.instance
        needed = {use.attribute for use in flows_in(self._code).uses(instance.block)}
        if instance.type not in RANDOM or "bcrypt_hash" in needed or not is_known(held.arguments):
            if old:
                self._seed(instance, {"id": "none", **old.seed.attributes})
            return
        try:
            value = draw(instance.type, held.attributes, Draws("", secrets.token_bytes(32)))
        except ValueError as problem:
            self._refuse(held, "state_only", f"{problem}.", "")
            return
        fresh = replace(held, outputs=outputs_of(instance.type, held.attributes, value))
        self._own.hide(fresh)
        self._seed(instance, fresh.seed.attributes)
        self._change(held, old, fresh.outputs or {})

    def _object(self, held: Held, old: Held | None) -> None:
        """A real one, whose secret only its create gave."""
        instance, match = held.instance, self._head.matches.get(held.instance.address)
        if match is None or self._destroy:
            return
        uses, outputs = flows_in(self._code).uses(instance.block), self._read_back(held, old)
        is_new = old is None and self._past.was_attempted(match)
        is_expected = old or is_new or match.marked or self._head.checkout.settings.adopt or not self._applied_tree()
        if outputs is None and is_new:
            self._replaced.add(instance.address)  # the run that made it ended before the secret was stored
        elif outputs is None and old:
            stores = ", ".join(sorted({use.block for use in uses if use.is_store}))
            message = f"its secret can't be read back: {stores} is gone, or holds something else."
            self._refuse(held, "value_lost", message, f"Put the secret back there. {_NEW_OBJECT}")
        elif outputs is None or not (uses or is_expected):
            self._refuse(held, "conflict", "it exists already, and nothing shows that a run made it.", _NEW_OBJECT)
        else:
            self._secrets[instance.address] = outputs

    def _of_another_object(self, instances: Mapping[str, Instance]) -> Iterator[Diagnostic]:
        """Where an update would put its id in place of another, the stored secret is that of the other."""
        updates = [each for each in instances.values() if each.before and each.after and each.actions != ("no-op",)]
        for address in (a for a, outputs in self._secrets.items() if outputs and a in instances):
            own = instances[address]
            id = str((own.after or {}).get("id"))
            users = (each for each in updates if own.block in self._code.dependencies(each.block))
            for user in (each for each in users if _swaps_in(id, each)):
                message = f"{user.address} has another id than its {id}, so the stored secret is not its own."
                yield self._own.diagnostic(own, "value_lost", message, f"Store its id and its secret. {_NEW_OBJECT}")

    def _remove(self, held: Held, evaluation: Evaluation) -> None:
        """As with a state, a provisioner runs at the end only if the head still says what it is."""
        instance = held.instance
        peers = (a for a, (old, _) in self._earlier.items() if old.instance.resource == instance.resource)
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
            self._seed(instance, held.seed.attributes)
        else:
            self._shown[instance.address] = replace(instance, actions=("delete",), before={}, after=None)

    def _unseen(self, held: Held) -> Iterator[Diagnostic]:
        """Every commit gets today's value of what no commit decides."""
        instance, code = held.instance, self._code
        names = deciding(code.definitions[instance.block].block)
        sources = code.sources(instance.block, names) if names else set()
        outside = [f"TF_VAR_{name.removeprefix('var.')}" for name in sources & self._head.checkout.from_environment]
        for name in sources & code.named("data").keys() if held.nature != "name" else ():
            type, tables = code.definitions[name].type, self._context.rules.tables
            outside += [name] if (table := tables.get(type.partition("_")[0])) and type not in table.steady else []
        for variable in sorted(outside)[:1]:
            remedy = "Commit the value, as in a file under `var_files`, or a version number in its place."
            if held.nature in ("name", "derived"):
                message = f"{variable} decides its value, so a run with another would lose the old one."
                yield self._own.diagnostic(instance, "key_from_outside", message, remedy)
            else:
                message = f"{instance.block}: no commit shows a change in {variable}, so none is acted on."
                yield warning("trigger_unseen", message, remedy, code.location(instance.block))

    def _is_alike(self, held: Held, old: Held) -> bool:
        block = self._code.definitions[held.instance.block].block
        return is_known(held.arguments) and arguments_of(block, {**old.attributes, **old.arguments}) == held.arguments

    def _is_triggered(self, instance: Instance) -> bool:
        """By a new value that Terraform takes for the old one."""
        definition = self._code.definitions.get(instance.block) if instance.address in self._head.instances else None
        for name, key in _TRIGGER.findall((definition and definition.block.lifecycle("replace_triggered_by")) or ""):
            start = ".".join(filter(None, [instance.module, name]))
            own = instance.address[instance.address.rindex(instance.name) + len(instance.name) :]
            address = start + (own if key in ("each.key", "count.index") else f"[{key}]" if key else "")
            if any(is_within(a, address) and each.actions == ("delete", "create") for a, each in self._shown.items()):
                return True
        return False

    def _send_again(self, held: Held) -> None:
        """Nothing shows that the objects have it. Terraform reads it anew from those that can tell."""
        uses = flows_in(self._code).uses(held.instance.block)
        self._resent |= {(use.block, use.argument) for use in uses if use.meaning == "secret" and not use.is_store}

    def _seed(self, instance: Instance, attributes: Values) -> None:
        needs = self._code.dependencies(instance.block) if instance.block in self._code.definitions else ()
        self._seeds[instance.address] = Seed(instance, attributes, needs)

    def _change(self, held: Held, old: Held | None, outputs: Values) -> None:
        instance, name = held.instance, MADE.get(held.instance.type, ("rfc3339",))[0]
        shown = replace(instance, after={**held.arguments, name: outputs[name]})
        if old:
            changed = (n for n in {**old.arguments, **held.arguments} if old.arguments.get(n) != held.arguments.get(n))
            shown = replace(
                instance,
                actions=("delete", "create"),
                before={**known(old.arguments), name: (old.outputs or {}).get(name)},
                after={**dict.fromkeys(old.arguments), **(shown.after or {})},
                record={"change": {"replace_paths": [[each] for each in changed]}},
                sensitive={**(instance.sensitive or {}), **({} if old.nature == "name" else {name: True})},
            )
        if not self._destroy:
            self._shown[instance.address] = shown

    def _refuse(self, held: Held, code: str, message: str, remedy: str) -> None:
        self.diagnostics.append(self._own.diagnostic(held.instance, code, message, remedy))


def _swaps_in(id: str, instance: Instance) -> bool:
    for name, value in (instance.after or {}).items():
        for old, new in zip(texts((instance.before or {}).get(name)), texts(value), strict=False):
            if id in new and id not in old and re.fullmatch(r"\w+".join(map(re.escape, new.split(id))), old):
                return True
    return False


def _predecessors(head: Evaluation, before: Mapping[str, Version]) -> dict[str, Version]:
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
