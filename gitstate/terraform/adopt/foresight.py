"""Look-ups that see a state's objects as they will be once marked, so that a plan can come before any write."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from gitstate.live.found import Found, ObjectId
from gitstate.sdk import Live, Runtime
from gitstate.terraform.process.addresses import digest_of
from gitstate.terraform.process.real_state import Stated
from gitstate.terraform.rebuild.keys import KeyRules
from gitstate.terraform.rebuild.search import Finder, Search
from gitstate.terraform.rebuild.stated import is_object_of, names_of


class Foresight(Finder):
    def __init__(self, state: Iterable[Stated], owner: str, rules: KeyRules, runtime: Runtime) -> None:
        super().__init__(rules, runtime)
        self.real: dict[ObjectId, Live] = {}  # the state's objects, as they are now
        self.owners: dict[str, str] = {}  # the marks that they have, by their addresses in the state
        self._owner = owner
        self._by_address: dict[tuple[str, str], Stated] = {}
        self._by_name = defaultdict[tuple[str, str], list[Stated]](list)
        for stated in state:
            rule = rules.named(stated.type)
            if rule and (row := (rule.by_address or rule).row) and row.marked and not row.part:
                self._by_address[stated.type, digest_of(stated.address)] = stated
                for name in names_of(stated, rules):
                    self._by_name[row.native.name, name].append(stated)

    def objects(self, search: Search) -> list[Found]:
        found = super().objects(search)
        own = self._by_address.get((search.type, search.address)) if search.needs_address else None
        if own and search.lists:
            found += [each for each in self.listed(search) if is_object_of(own, each, self._rules)]
        return [self._as_marked(each, search, own) for each in {each.id: each for each in found}.values()]

    def _as_marked(self, found: Found, search: Search, own: Stated | None) -> Found:
        live, names = found.live, [found.live.id, *found.identifiers]
        if not (stated := [each for name in names for each in self._by_name.get((found.type.name, name), ())]):
            return found
        self.real[found.id] = live
        self.owners |= {each.address: live.owner for each in stated if live.owner}
        address = search.address if own in stated else live.address
        return replace(found, live=replace(live, owner=live.owner or self._owner, address=address))
