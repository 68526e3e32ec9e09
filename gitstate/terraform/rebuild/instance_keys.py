"""How to look for the object of each instance in one version of the code: by its key, its address, or an id."""

from __future__ import annotations

from dataclasses import replace

from gitstate.sdk import Query, Values
from gitstate.terraform.process.addresses import digest_of
from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.plan_json import Instance, dig, known
from gitstate.terraform.rebuild import templates
from gitstate.terraform.rebuild.keys import (
    InstanceError,
    Keyless,
    KeyRule,
    KeyRules,
    fixed_prefixes,
    may_turn_out_keyless,
    naming_of,
)
from gitstate.terraform.rebuild.made_up_names import made_up_by
from gitstate.terraform.rebuild.outside_ids import ids_from_outside
from gitstate.terraform.rebuild.provider_blocks import ProviderBlocks
from gitstate.terraform.rebuild.search import Search
from gitstate.terraform.rebuild.state_only.kinds import is_state_only


class InstanceKeys:
    def __init__(self, checkout: Checkout, rules: KeyRules, providers: ProviderBlocks) -> None:
        self._checkout, self._rules, self._providers = checkout, rules, providers

    def rule_of(self, instance: Instance) -> KeyRule:
        return self._rules.of(instance, self._checkout.settings.keys)

    def search_for(self, instance: Instance) -> Search | None:
        """None while its key waits for another object, and for one that has no object or name to look for."""
        if is_state_only(instance.type):
            return None
        rule = self.rule_of(instance)
        table = self._rules.table_of(instance)
        by_address = rule.by_address if table and table.address_mark else None
        if by_address and ids_from_outside(instance.block, rule, self._checkout):
            return self._by_address(instance, by_address)
        try:
            if (naming := naming_of(instance, rule, self._checkout.code, self._checkout.unknown)) is not None:
                search = self._by_key(instance, rule, naming)
                return replace(search, address=digest_of(instance.address)) if by_address is rule else search
        except Keyless as lack:
            if made_up_by(rule, instance) and not lack.is_written:
                return None
            if not by_address:
                raise
            return self._by_address(instance, by_address)
        is_pending = by_address and may_turn_out_keyless(instance, rule, self._checkout.code)
        return replace(self._by_address(instance, by_address), by="pending") if by_address and is_pending else None

    def _by_key(self, instance: Instance, rule: KeyRule, naming: Values) -> Search:
        if not (client := self._providers.client(instance, rule)) or not rule.row:
            return self._by_template(instance, rule, naming)
        id = dig(naming, rule.row.by_id) if rule.row.by_id else None
        return Search(
            instance.type, rule, naming, client.scope, client, Query(rule.native_key(naming), rule.row.wanted, id)
        )

    def _by_address(self, instance: Instance, rule: KeyRule) -> Search:
        client = self._providers.client(instance, rule)
        assert client and rule.row
        shown = {name: value for name, value in (instance.after or {}).items() if name not in instance.secret_names}
        return Search(
            instance.type,
            rule,
            rule.naming(known(shown)),
            client.scope,
            client,
            Query({}, rule.row.wanted),
            digest_of(instance.address),
            by="address",
            lists=True,
            prefixes=fixed_prefixes(instance, rule, self._checkout.code),
        )

    def _by_template(self, instance: Instance, rule: KeyRule, naming: Values) -> Search:
        assert rule.template
        values = {**naming, templates.PROVIDER: (provider := self._providers.probed_values(instance))}
        for name in (name for name in templates.parts_of(rule.template) if dig(values, name) is None):
            usable = ", ".join(f"`{templates.PROVIDER}.{each}`" for each in provider) or "none"
            raise InstanceError(
                "no_key", f"its key has `{name}`.", f"Of its provider's values, a key can use {usable}."
            )
        query = Query({}, id=templates.id_of(rule.template, values))
        return Search(
            instance.type, rule, naming, self._providers.scope(instance, rule), None, query, provider=provider
        )
