"""What is decided for the instances that live only in a state, before Terraform plans."""

from __future__ import annotations

from dataclasses import replace

from gitstate.diagnostics import Diagnostic
from gitstate.sdk import Values
from gitstate.terraform.process.plan_json import Instance, known
from gitstate.terraform.process.state_file import Seed
from gitstate.terraform.rebuild.evaluation import Evaluation
from gitstate.terraform.rebuild.state_only.flows import flows_in
from gitstate.terraform.rebuild.state_only.kinds import MADE
from gitstate.terraform.rebuild.state_only.values import Held

NEW_VALUE = "To give it a new value, change its `keepers`."


class Ledger:
    def __init__(self, head: Evaluation, destroy: bool) -> None:
        self._own, self._code, self.destroy = head.state_only, head.code, destroy
        self.diagnostics: list[Diagnostic] = []
        self.seeds: dict[str, Seed] = {}
        self.shown: dict[str, Instance] = {}  # in place of what Terraform plans, where that is nothing
        self.secrets: dict[str, Values] = {}  # of real objects
        self.replaced = set(self._own.after_builds)
        self.resent: set[tuple[str, str]] = set()  # blocks and arguments

    def seed(self, instance: Instance, attributes: Values) -> None:
        needs = self._code.dependencies(instance.block) if instance.block in self._code.definitions else ()
        self.seeds[instance.address] = Seed(instance, attributes, needs)

    def change(self, held: Held, old: Held | None, outputs: Values) -> None:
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
        if not self.destroy:
            self.shown[instance.address] = shown

    def send_again(self, held: Held) -> None:
        """Nothing shows that the objects have it. Terraform reads it anew from those that can tell."""
        uses = flows_in(self._code).uses(held.instance.block)
        self.resent |= {(use.block, use.argument) for use in uses if use.meaning == "secret" and not use.is_store}

    def refuse(self, held: Held, code: str, message: str, remedy: str) -> None:
        self.diagnostics.append(self._own.diagnostic(held.instance, code, message, remedy))
