"""A survey that keeps to the objects of one Terraform state."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from gitstate.diagnostics import some, warning
from gitstate.discover.parents import Parents
from gitstate.discover.survey import Survey
from gitstate.live.client import Client
from gitstate.live.found import Found, ObjectId
from gitstate.live.scan import ScanListener
from gitstate.project.project import Project
from gitstate.sdk import ProviderError, Query, Runtime, State, TerraformType
from gitstate.terraform.adopt.state_json import Recorded
from gitstate.terraform.process.plan_json import dig
from gitstate.terraform.rebuild.keys import InstanceError, KeyRule, KeyRules
from gitstate.values.inputs import Inputs


class Untranslatable(Exception):
    """Says why, as a clause."""


class StateSurvey(Survey):
    """`places` has each instance's object, which for a part is its parent, or why there is none."""

    def __init__(
        self,
        project: Project,
        entries: Mapping[Recorded, TerraformType],
        rules: KeyRules,
        inputs: Inputs,
        runtime: Runtime,
        listener: ScanListener,
    ) -> None:
        self._entries, self._rules = entries, rules
        names = {row.native.name for row in entries.values()}
        # A block inside a resource, such as a table's `route`, may be an object of its own here.
        self._inlined = {
            row.native.name
            for table in rules.tables.values()
            for row in table.types.values()
            if row.inlined_as and row.parent and row.parent[1].name in names
        }
        super().__init__(project, names | self._inlined, inputs, runtime, listener)

    def parents_of(self, found: Found) -> list[Found]:
        return Parents(self.mentions, self.config_of).of(found)

    def adoptable(self, undeclared: list[Found], types: Collection[str]) -> list[Found]:
        """Those with our mark too: `gitstate tf` may have managed them so far."""
        self.scanned = {found.id: found for found in self.found}
        self.places = dict(zip(self._entries, self.connections.runtime.map(self._place, self._entries), strict=True))
        if unread := [each.address for each, place in self.places.items() if isinstance(place, ProviderError)]:
            self.diagnostics.append(warning("scan_incomplete", f"These could not be read: {some(unread)}."))
        whole = (place for each, place in self.places.items() if not self._entries[each].part)
        chosen: set[ObjectId] = {place.id for place in whole if isinstance(place, Found)}
        meant = [
            found
            for found in undeclared
            if found.id in chosen
            or (found.type.name in self._inlined and any(each.id in chosen for each in self.parents_of(found)))
        ]
        ours = [found for found in meant if found.live.owner in self._owners]
        unmarked = [found for found in meant if found.live.owner is None]
        ours += [found for found in unmarked if found.type.item_of]  # whoever owns their parents
        return [*ours, *super().adoptable([found for found in unmarked if not found.type.item_of], types)]

    def _place(self, instance: Recorded) -> Found | Untranslatable | ProviderError:
        try:
            return self._find(instance, self._entries[instance])
        except (Untranslatable, ProviderError) as problem:
            return problem

    def _find(self, instance: Recorded, row: TerraformType) -> Found:
        rule, id = KeyRule(row), instance.attributes.get("id")
        naming = rule.naming(instance.attributes)
        needed = [name for name in rule.required if not (rule.is_tag_keyed and "." in name)]
        if missing := [name for name in needed if dig(naming, name) is None]:
            raise Untranslatable(f"gitstate has a type only for those with `{missing[0]}`")
        try:
            key = rule.native_key(naming)
        except InstanceError as refusal:
            raise Untranslatable(refusal.message) from None
        query = Query(key, row.wanted, dig(naming, row.by_id) if row.by_id else id if rule.is_tag_keyed else None)
        matches = [
            Found(client, key, live)
            for client in self._clients(instance, row)
            for live in client.find([query])[0]
            if live.state is not State.GOING and row.exists(naming, live)
        ]
        matches = [found for found in matches if found.id in self.scanned] or matches
        matches = [found for found in matches if found.live.id == id] or matches
        if len(matches) > 1:
            raise Untranslatable(f"several objects fit it, in {some(sorted({each.client.scope for each in matches}))}")
        if not matches:
            raise Untranslatable("its object no longer exists, or these credentials lead elsewhere")
        return matches[0]

    def _clients(self, instance: Recorded, row: TerraformType) -> list[Client]:
        """A state doesn't say which `provider` block an instance has, so its attributes have to tell."""
        name, table = next((n, each) for n, each in self._rules.tables.items() if instance.type in each.types)
        provider, located = self._rules.providers[name], table.located(instance.attributes, row.native)
        clients: dict[str, Client] = {}
        for config in (each for each in self._configs if each.provider is provider):
            client, here = self.connections.client(config, row.native), self.connections.connection(config).attributes
            if provider.pinned_scope({**here, **located}, row.native) in (None, client.scope):
                clients.setdefault(client.scope, client)
        if not clients:
            where = " and ".join(f"`{name}: {value}`" for name, value in located.items())
            raise Untranslatable(f"none of this project's `providers` has {where}")
        return list(clients.values())
