"""Finds instances' objects with the providers' own types: in bulk, and each key once in a run."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gitstate.config import ProviderConfig
from gitstate.diagnostics import Location, some
from gitstate.live.connections import Client, Connections
from gitstate.sdk import Live, Query, Runtime, State, TerraformProvider, Values
from gitstate.terraform.process.plan_json import Instance, dig
from gitstate.terraform.rebuild.keys import InstanceError, KeyRule, KeyRules
from gitstate.values.keys import canonical_key


@dataclass(frozen=True, eq=False)
class Search:
    """What an instance's key comes to."""

    rule: KeyRule
    naming: Values
    client: Client
    query: Query

    @property
    def slot(self) -> str:
        """Equal for two instances that mean one object, even one that does not exist yet."""
        native = self.rule.row.native if self.rule.row else None
        return self.identity([canonical_key(native, self.query.key) if native else None, self.query.id])

    def identity(self, which: object) -> str:
        row = self.rule.row
        part = [row.part, [dig(self.naming, name) for name in row.also]] if row and row.part else None
        return json.dumps([self.client.scope, row.native.name if row else None, which, part], sort_keys=True)


class Finder:
    def __init__(self, rules: KeyRules, runtime: Runtime) -> None:
        self.connections = Connections(runtime)
        self._rules, self._runtime = rules, runtime
        self._answers: dict[str, Sequence[Live]] = {}

    def config(
        self, table: TerraformProvider, name: str, settings: Values, instance: Instance | None = None
    ) -> ProviderConfig:
        own = instance.attributes if instance else {}
        settings = {**settings, **{each: own[each] for each in table.overrides if each in own}}
        return ProviderConfig(name, self._rules.providers[table.name], settings, Location(""))

    def read(self, searches: Sequence[Search], afresh: bool = False) -> None:
        """A read that fails raises."""
        groups: dict[tuple[str, type], dict[str, Search]] = defaultdict(dict)
        for search in searches:
            if afresh or _question(search) not in self._answers:
                groups[search.client.scope, type(search.client.api)][_question(search)] = search

        def find(group: dict[str, Search]) -> Sequence[Sequence[Live]]:
            return next(iter(group.values())).client.api.find([search.query for search in group.values()])

        for group, answers in zip(groups.values(), self._runtime.map(find, groups.values()), strict=True):
            self._answers.update(zip(group, answers, strict=True))

    def objects(self, search: Search) -> list[Live]:
        assert search.rule.row
        return [live for live in self._answers[_question(search)] if search.rule.row.exists(search.naming, live)]


def the_object(objects: Sequence[Live], owners: Collection[str], is_old: bool) -> Live | None:
    """Of several, the only one with our mark. Only one with our mark is of any concern to an old commit."""
    ours = [live for live in objects if live.owner in owners]
    if len(objects) > 1 and (len(ours) > 1 or not (ours or is_old)):
        message = f"its key matches several objects: {some([live.id for live in ours or objects])}."
        raise InstanceError(
            "ambiguous_key", message, "Give it a key of its own, or delete or retag those it doesn't mean."
        )
    live = next(iter(ours if len(objects) > 1 else objects), None)
    if live and live.state is State.GOING:
        if not is_old:
            raise InstanceError("busy", f"its object, {live.id}, is being deleted.", "Run again once it is gone.")
        return None
    return live


def _question(search: Search) -> str:
    query, reader = search.query, type(search.client.api).__qualname__  # a table may use a subclass that reads more
    return json.dumps([search.client.scope, reader, query.key, query.id, sorted(query.wanted)], sort_keys=True)
