"""Where the `provider` blocks of one version of the code lead, and our clients for those places."""

from __future__ import annotations

from dataclasses import replace

from gitstate.config import ProviderConfig
from gitstate.config.terraform.providers import BlockName, type_in, type_of
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.live.client import Client
from gitstate.sdk import ProviderError, Values, is_known
from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.plan_json import Instance, ShownPlan
from gitstate.terraform.rebuild.awaited import empty_server, made_from
from gitstate.terraform.rebuild.keys import (
    InstanceError,
    KeyRule,
    KeyRules,
)
from gitstate.terraform.rebuild.search import Finder, Search


class ProviderBlocks:
    def __init__(self, checkout: Checkout, rules: KeyRules, finder: Finder, is_head: bool) -> None:
        self._checkout, self._rules, self._finder, self._is_head = checkout, rules, finder, is_head
        self.values: Values = {}  # what each block comes to
        self.awaited: dict[str, Diagnostic] = {}  # the blocks that lead nowhere so far, and why
        self._settings: dict[str, Values] = {}

    def reaching(self, instance: Instance, search: Search) -> list[str]:
        """Those that lead to where another version's instance was found, its own name first."""
        names = [name for name in self._settings if type_of(self._checkout.code, name) == type_in(instance.source)]
        names.sort(key=lambda name: name != instance.provider)
        return [name for name in names if self.scope(replace(instance, provider=name), search.rule) == search.scope]

    def give_up(self, name: str) -> None:
        self.awaited.pop(name, None)
        self._checkout.probes.needed.remove(name)
        self._settings = {other: each for other, each in self._settings.items() if other.partition("[")[0] != name}

    def follow(self, planned: ShownPlan) -> None:
        """From a plan with the probes in it."""
        self.values, configs = planned.providers, []
        for each in (each for each in self._checkout.probed if each.name not in self._settings):
            location = self._checkout.code.location(BlockName.of(each.name).definition)
            values = self.values.get(each.name)
            try:
                if not isinstance(values, dict) or not is_known(values):
                    remedy = "Apply what they come from first, with `--exclude`, or give them fixed values."
                    raise ProviderError("its settings are not known until an apply", remedy)
                each.table.check(values)
                self._settings[each.name] = self._checkout.settings_of(each, values)
            except ProviderError as problem:
                self.awaited[each.name] = error(
                    "connection", f"Provider {each.name}: {problem}", problem.remedy, location
                )
                if not (each.table.endpoints and made_from(self._checkout.code, each.name)):
                    raise Failure(self.awaited[each.name]) from None
                continue
            self.awaited.pop(each.name, None)
            config = self._finder.config(each.table, each.name, self._settings[each.name])
            configs.append(replace(config, location=location) if location else config)
        if self._is_head:
            self._finder.connections.open(configs)

    def client(self, instance: Instance, rule: KeyRule) -> Client | None:
        if rule.row and instance.provider in self.awaited:
            return empty_server(instance.provider, rule.row.native)
        return self._finder.connections.client(self._config(instance), rule.row.native) if rule.row else None

    def scope(self, instance: Instance, rule: KeyRule) -> str:
        if client := self.client(instance, rule):
            return client.scope
        if (table := self._rules.table_of(instance)) and table.probes:
            ignored = table.overrides if rule.template and rule.template.is_global else ()
            return "/".join(str(v) for name, v in self.probed_values(instance).items() if name not in ignored)
        return instance.provider

    def probed_values(self, instance: Instance) -> Values:
        """Where its provider leads, such as an account and a region."""
        table = self._rules.table_of(instance)
        return {name: self._config(instance).settings.get(name) for name in table.probes} if table else {}

    def _config(self, instance: Instance) -> ProviderConfig:
        table = self._rules.table_of(instance)
        if not table or instance.provider not in self._settings:
            message = f"gitstate can't tell where its provider, {instance.provider}, leads."
            remedy = (
                "Give it a `provider` block. If that has `for_each`, choose its key by values that the code writes out."
            )
            raise InstanceError("unknown_provider", message, remedy)
        return self._finder.config(table, instance.provider, self._settings[instance.provider], instance)
