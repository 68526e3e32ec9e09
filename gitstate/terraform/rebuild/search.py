"""Finds instances' objects with the providers' own types: in bulk, and each key once in a run."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from gitstate.config import ProviderConfig
from gitstate.diagnostics import Location
from gitstate.live.client import Client
from gitstate.live.connections import Connections
from gitstate.live.found import Found
from gitstate.sdk import Live, MadeUpName, Query, Runtime, TerraformProvider, Values
from gitstate.terraform.process.plan_json import Instance, dig
from gitstate.terraform.rebuild.keys import KeyRule, KeyRules
from gitstate.terraform.rebuild.templates import seed_of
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
    address: str = ""  # the mark for its address, if its object can have one
    by: Literal["key", "shared", "address", "pending"] = "key"
    """What singles the object out: its key; its address among those with its key; only its address; that, so far."""
    lists: bool = False  # in place of `query`, all objects of its type are read for their address marks
    prefixes: Mapping[str, str] = field(default_factory=dict)  # with which its native key's attributes start
    provider: Values = field(default_factory=dict)  # what a template may use of where the provider leads

    @property
    def needs_address(self) -> bool:
        return self.by != "key"

    @property
    def can_share_key(self) -> bool:
        return bool(self.address and self.client and (self.rule.is_tag_keyed or not self.client.type.unique))

    def narrowed_to(self, found: Found) -> Search:
        """For reading the same object again, whatever found it."""
        if not (self.lists or self.needs_address or (self.address and found.live.address)):
            return self
        return replace(self, query=Query(found.key, self.query.wanted, found.live.id), lists=False)

    def seed(self, attributes: Values) -> Values:
        """What a template lays over the attributes, so that Terraform can read the object."""
        assert self.rule.template
        return seed_of(self.rule.template, self.query.id or "", attributes, self.provider)

    @property
    def slot(self) -> str:
        """Equal for two instances that mean one object, even one that does not exist yet."""
        if self.needs_address:
            return self.identity({"address": self.address})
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
        self._made_up: dict[Hashable, Mapping[str, object]] = {}
        self._scans: dict[Hashable, list[Query]] = {}
        self._listings: dict[Hashable, dict[str | None, list[Found]]] = {}  # each by address mark

    def config(
        self, table: TerraformProvider, name: str, settings: Values, instance: Instance | None = None
    ) -> ProviderConfig:
        own = instance.attributes if instance else {}
        settings = {**settings, **{each: own[each] for each in table.overrides if each in own}}
        return ProviderConfig(name, self._rules.providers[table.name], settings, Location(""))

    def read(self, searches: Iterable[Search], afresh: bool = False) -> None:
        """A read that fails raises."""
        searches = [search for search in searches if search.client]
        listing = {_listing(each): each for each in searches if each.lists}
        listing = {name: each for name, each in listing.items() if afresh or name not in self._listings}
        clients = {_reader(each): each.client for each in listing.values() if each.client}
        clients = {reader: client for reader, client in clients.items() if afresh or reader not in self._scans}
        self._scans.update(zip(clients, self._runtime.map(lambda c: list(c.scan()), clients.values()), strict=True))
        listed = {name: self._within(each) for name, each in listing.items()}
        groups: dict[Client, dict[Hashable, Query]] = defaultdict(dict)
        for search in (*(each for each in searches if not each.lists), *(e for one in listed.values() for e in one)):
            if search.client and (afresh or _question(search) not in self._answers):
                groups[search.client][_question(search)] = search.query
        answers = self._runtime.map(lambda client: client.find(list(groups[client].values())), groups)
        for questions, lives in zip(groups.values(), answers, strict=True):
            self._answers.update(zip(questions, lives, strict=True))
        for name, each in listed.items():
            by_address = defaultdict[str | None, list[Found]](list)
            for found in {found.live.id: found for search in each for found in self._answer(search)}.values():
                by_address[found.live.address].append(found)
            self._listings[name] = by_address

    def objects(self, search: Search) -> list[Found]:
        """Whoever's they are."""
        if not (search.client and (row := search.rule.row)):
            return []
        found = self._listings[_listing(search)].get(search.address, []) if search.lists else self._answer(search)
        return [each for each in found if row.exists(search.naming, each.live)]

    def listed(self, search: Search) -> list[Found]:
        """All the objects that a search by address looks through, with an address mark or without."""
        self.read([search := replace(search, lists=True)])
        return [found for each in self._listings[_listing(search)].values() for found in each]

    def made_up(self, parent: Search, how: MadeUpName, prefix: str) -> Mapping[str, object]:
        assert parent.client
        if (question := (parent.type, _question(parent), prefix)) not in self._made_up:
            self._made_up[question] = parent.client.made_up(how, parent.query.key, prefix)
        return self._made_up[question]

    def _answer(self, search: Search) -> list[Found]:
        assert search.client
        return [Found(search.client, search.query.key, live) for live in self._answers[_question(search)]]

    def _within(self, search: Search) -> list[Search]:
        """A search for each listed object, but for those whose names show that they are not meant."""
        assert search.client
        # Unless it is asked for the tags, a type may work out the owner in bulk, and miss the address.
        wanted = search.query.wanted | (search.client.type.properties.keys() & {"tags"})
        return [
            replace(search, query=replace(query, wanted=wanted), lists=False)
            for query in self._scans[_reader(search)]
            if all(
                str(query.key.get(name, start)).lower().startswith(start.lower())
                for name, start in search.prefixes.items()
            )
        ]


def _reader(search: Search) -> Hashable:
    return search.scope, search.client and search.client.type  # a table may use a subclass that reads more


def _listing(search: Search) -> Hashable:
    return _reader(search), search.query.wanted, tuple(search.prefixes.items())


def _question(search: Search) -> Hashable:
    query = search.query
    return _reader(search), json.dumps(query.key, sort_keys=True), query.id, query.wanted
