"""Credentials that are read back from where the code stores them."""

from __future__ import annotations

import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import replace

from gitstate.diagnostics import Diagnostic
from gitstate.sdk import Values, is_known
from gitstate.terraform.process.plan_json import Instance
from gitstate.terraform.rebuild.carried.derived import lost_value
from gitstate.terraform.rebuild.carried.last_run import LastRun, is_alike
from gitstate.terraform.rebuild.carried.ledger import NEW_VALUE, Ledger
from gitstate.terraform.rebuild.state_only.derivation import Draws, draw, outputs_of
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import RANDOM
from gitstate.terraform.rebuild.state_only.values import Held
from gitstate.values.inputs import texts

_NEW_OBJECT = "To get a new one, delete it by hand and run again."


class StoredValues:
    def __init__(self, last: LastRun, ledger: Ledger) -> None:
        self._last, self._ledger, self._head = last, ledger, last.head
        self._own, self._code = last.head.state_only, last.head.code

    def carry(self, held: Held, old: Held | None) -> None:
        instance, readings = held.instance, self._own.readings
        uses = flows_in(self._code).uses(instance.block)
        only_stored = all(use.is_store for use in uses)
        is_unplaced = readings.is_complete and instance.address not in readings.placed
        outputs = self._read_back(held, old)
        if old and old.nature == "name" and is_alike(self._code, held, old):
            self._ledger.diagnostics += filter(None, [lost_value(self._head, replace(held, outputs=None), old)])
        elif old and not is_alike(self._code, held, old):
            self._renew(held, old)
        elif outputs is not None:
            self._ledger.seed(instance, {**held.attributes, **outputs})
            if self._last.is_unsure(held, old):
                self._ledger.send_again(held)
        elif is_unplaced and not only_stored:
            message = "the code stores it only in a case that doesn't hold here, so it would be lost."
            self._ledger.refuse(held, "state_only", message, "Store it whenever it is used.")
        elif only_stored and (is_unplaced or (instance.address in readings.with_store and self._is_placeholder(held))):
            self._renew(held, None)
            self._ledger.shown.pop(instance.address, None)  # it goes nowhere
        elif old and (instance.address in readings.with_store or self._has_users(held)) and not self._ledger.destroy:
            stores = ", ".join(sorted({use.block for use in uses if use.is_store}))
            message = f"its value is in use, and can't be read back: {stores} is gone, or holds something else."
            self._ledger.refuse(held, "value_lost", message, f"Put the value back there. {NEW_VALUE}")
        else:
            self._renew(held, None)

    def carry_secret(self, held: Held, old: Held | None) -> None:
        """A real one, whose secret only its create gave."""
        instance, match = held.instance, self._head.matches.get(held.instance.address)
        if match is None or self._ledger.destroy:
            return
        uses, outputs = flows_in(self._code).uses(instance.block), self._read_back(held, old)
        is_new = old is None and self._last.past.was_attempted(match)
        is_expected = old or is_new or match.marked or self._head.checkout.settings.adopt or not self._last.tree
        if outputs is None and is_new:
            self._ledger.replaced.add(instance.address)  # the run that made it ended before the secret was stored
        elif outputs is None and old:
            stores = ", ".join(sorted({use.block for use in uses if use.is_store}))
            message = f"its secret can't be read back: {stores} is gone, or holds something else."
            self._ledger.refuse(held, "value_lost", message, f"Put the secret back there. {_NEW_OBJECT}")
        elif outputs is None or not (uses or is_expected):
            self._ledger.refuse(
                held, "conflict", "it exists already, and nothing shows that a run made it.", _NEW_OBJECT
            )
        else:
            self._ledger.secrets[instance.address] = outputs

    def of_another_object(self, instances: Mapping[str, Instance]) -> Iterator[Diagnostic]:
        """Where an update would put its id in place of another, the stored secret is that of the other."""
        updates = [each for each in instances.values() if each.before and each.after and each.actions != ("no-op",)]
        for address in (a for a, outputs in self._ledger.secrets.items() if outputs and a in instances):
            own = instances[address]
            id = str((own.after or {}).get("id"))
            users = (each for each in updates if own.block in self._code.dependencies(each.block))
            for user in (each for each in users if _swaps_in(id, each)):
                message = f"{user.address} has another id than its {id}, so the stored secret is not its own."
                yield self._own.diagnostic(own, "value_lost", message, f"Store its id and its secret. {_NEW_OBJECT}")

    def _read_back(self, held: Held, old: Held | None) -> Values | None:
        """The applied commit knows best where it is. What that commit wrote out is no credential."""
        needed = {use.attribute for use in flows_in(self._code).uses(held.instance.block)}
        if old and old.outputs is not None and needed <= old.outputs.keys():
            return old.outputs
        code = (
            self._last.past.applied.terraform.code
            if self._last.past.applied and self._last.past.applied.terraform
            else None
        )
        stores = {use.block for use in flows_in(self._code).uses(held.instance.block) if use.is_store}
        written = {text for name in stores if code and name in code.definitions for text in code.strings(name)}
        return held.outputs if held.outputs is None or written.isdisjoint(held.outputs[n] for n in needed) else None

    def _is_placeholder(self, held: Held) -> bool:
        """Whether each store keeps whatever somebody has put there since."""
        uses = flows_in(self._code).uses(held.instance.block)
        ignored = ((use, self._code.definitions[use.block].block.lifecycle("ignore_changes") or "") for use in uses)
        return all({use.argument, "all"} & set(re.findall(r"\w+", text)) for use, text in ignored)

    def _has_users(self, held: Held) -> bool:
        """Objects that were given it, also from its store, or one-shots, which may have passed it on."""
        flows, code = flows_in(self._code), self._code
        uses = flows.uses(held.instance.block)
        users = {use.block for use in uses if not use.is_store}
        readers = {reader for use in uses if use.is_store for reader in flows.readers(use.block, {use.argument})}
        users |= {name for name in code.named("resource") if readers and readers & code.reached(name)}
        existing = {match.instance.block for match in self._head.matches.values()}
        return not users.isdisjoint(existing | {each.instance.block for each, _ in self._last.versions.values()})

    def _renew(self, held: Held, old: Held | None) -> None:
        """Made here where that is possible, so that it is hidden in whatever the apply says."""
        instance = held.instance
        needed = {use.attribute for use in flows_in(self._code).uses(instance.block)}
        if instance.type not in RANDOM or "bcrypt_hash" in needed or not is_known(held.arguments):
            if old:
                self._ledger.seed(instance, {"id": "none", **old.seed.attributes})
            return
        try:
            value = draw(instance.type, held.attributes, Draws("", secrets.token_bytes(32)))
        except ValueError as problem:
            self._ledger.refuse(held, "state_only", f"{problem}.", "")
            return
        fresh = replace(held, outputs=outputs_of(instance.type, held.attributes, value))
        self._own.hide(fresh)
        self._ledger.seed(instance, fresh.seed.attributes)
        self._ledger.change(held, old, fresh.outputs or {})


def _swaps_in(id: str, instance: Instance) -> bool:
    for name, value in (instance.after or {}).items():
        for old, new in zip(texts((instance.before or {}).get(name)), texts(value), strict=False):
            if id in new and id not in old and re.fullmatch(r"\w+".join(map(re.escape, new.split(id))), old):
                return True
    return False
