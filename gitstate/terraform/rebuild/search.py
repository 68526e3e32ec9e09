"""Finds instances' objects with the providers' own types: in bulk, and each key once in a run."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from gitstate.config import ProviderConfig
from gitstate.diagnostics import Location
from gitstate.live.client import Client
from gitstate.live.connections import Connections
from gitstate.live.found import Found
from gitstate.sdk import Live, Query, Runtime, TerraformProvider, Values
from gitstate.terraform.process.plan_json import Instance, dig
from gitstate.terraform.rebuild.keys import KeyRule, KeyRules
from gitstate.values.keys import canonical_key


@dataclass(frozen=True, eq=False)
class Search:
    """What an instance's key comes to."""

    type: str
    rule: KeyRule
    naming: Values
    scope: str
    client: Client | None  # None where only Terraform can read the object
    query: Query

    @property
    def slot(self) -> str:
        """Equal for two instances that mean one object, even one that does not exist yet."""
        native = self.rule.row.native if self.rule.row else None
        return self.identity([canonical_key(native, self.query.key) if native else None, self.query.id])

    def identity(self, which: object) -> str:
        row = self.rule.row
        part = [row.part, [dig(self.naming, name) for name in row.also]] if row and row.part else None
        return json.dumps([self.scope, row.native.name if row else self.type, which, part], sort_keys=True)


class Finder:
    def __init__(self, rules: KeyRules, runtime: Runtime) -> None:
        self.connections = Connections(runtime)
        self._rules, self._runtime = rules, runtime
        self._answers: dict[Hashable, Sequence[Live]] = {}

    def config(
        self, table: TerraformProvider, name: str, settings: Values, instance: Instance | None = None
    ) -> ProviderConfig:
        own = instance.attributes if instance else {}
        settings = {**settings, **{each: own[each] for each in table.overrides if each in own}}
        return ProviderConfig(name, self._rules.providers[table.name], settings, Location(""))

    def read(self, searches: Iterable[Search], afresh: bool = False) -> None:
        """A read that fails raises."""
        groups: dict[Client, dict[Hashable, Query]] = defaultdict(dict)
        for search in searches:
            if search.client and (afresh or _question(search) not in self._answers):
                groups[search.client][_question(search)] = search.query
        answers = self._runtime.map(lambda client: client.find(list(groups[client].values())), groups)
        for questions, lives in zip(groups.values(), answers, strict=True):
            self._answers.update(zip(questions, lives, strict=True))

    def objects(self, search: Search) -> list[Found]:
        if not (search.client and (row := search.rule.row)):
            return []
        lives = (live for live in self._answers[_question(search)] if row.exists(search.naming, live))
        return [Found(search.client, search.query.key, live) for live in lives]


def _question(search: Search) -> Hashable:
    query, reader = search.query, search.client and search.client.type  # a table may use a subclass that reads more
    return search.scope, reader, json.dumps(query.key, sort_keys=True), query.id, query.wanted
